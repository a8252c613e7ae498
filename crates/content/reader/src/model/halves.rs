//! Cuts a text in two between its records, so that no row is made from half of one.

use super::direct::BETWEEN_TEXTS;
use super::passages::piece;
use permit_kernel::json;
use serde_json::Value;

/// `None` for a single JSON record.
pub(super) fn of_text(text: &str) -> Option<[String; 2]> {
    let joints = text.match_indices(BETWEEN_TEXTS).map(|(at, _)| at);
    let (first, second) = match joints.min_by_key(|at| at.abs_diff(text.len() / 2)) {
        Some(at) => (text.get(..at)?, text.get(at + BETWEEN_TEXTS.len()..)?),
        None => match parsed(text) {
            Some(value) => return Some(of_json(&value)?.map(|half| half.to_string())),
            None => text.split_at_checked(piece(text, text.len() * 2 / 3).len())?,
        },
    };
    Some([first.into(), second.into()])
}

fn parsed(text: &str) -> Option<Value> {
    json::parse(text).ok().filter(|value| value.is_array() || value.is_object())
}

/// Each half keeps the objects around its records, which may say whose they are.
fn of_json(value: &Value) -> Option<[Value; 2]> {
    match value {
        Value::Array(elements) => match elements.as_slice() {
            [] => None,
            [only] => of_json(only),
            all => all.split_at_checked(all.len() / 2).map(|(a, b)| [a.into(), b.into()]),
        },
        Value::Object(members) => {
            let (key, largest) = members.iter().max_by_key(|(_, it)| it.to_string().len())?;
            // A long list of a mail's recipients is part of that one record.
            if largest.as_array().is_some_and(|all| !all.iter().any(Value::is_object)) {
                return None;
            }
            Some(of_json(largest)?.map(|half| {
                let mut around = members.clone();
                around.insert(key.clone(), half);
                around.into()
            }))
        }
        // A batch holds each call's output as text.
        Value::String(text) => of_json(&parsed(text)?),
        _ => None,
    }
}
