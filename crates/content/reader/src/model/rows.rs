//! The form that `fields` asks of an answer: one object, or a row for each record.

use permit_kernel::{Kind, Query};
use serde_json::{Map, Value, json};

pub(super) fn are_wanted(query: &Query) -> bool {
    !query.fields.is_empty() && query.wanted() == Some(Kind::List)
}

/// What each field is to be filled with. A field that does not say is described by its name.
pub(super) fn descriptions(query: &Query) -> impl Iterator<Item = &str> {
    query.fields.iter().map(|(name, it)| if it.trim().is_empty() { name } else { it }.as_str())
}

/// As it ends the sentence "The answer must be".
pub(super) fn describe(query: &Query) -> String {
    let shape = match are_wanted(query) {
        true => "a list with an object of those fields for each record that is asked for",
        false => "one object of those fields",
    };
    format!("{shape} (ids copied exactly, as strings; null for a field that is not stated)")
}

pub(super) fn schema(query: &Query) -> Value {
    let any = json!({"type": ["string", "number", "boolean", "null"]});
    let properties = Map::from_iter(query.fields.keys().map(|name| (name.clone(), any.clone())));
    let row = json!({
        "type": "object",
        "properties": properties,
        "required": Vec::from_iter(query.fields.keys()),
        "additionalProperties": false,
    });
    if are_wanted(query) { json!({"type": "array", "items": row}) } else { row }
}

/// Whether nothing in `value` is filled in.
pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(elements) => elements.iter().all(is_blank),
        Value::Object(members) => members.values().all(is_blank),
        Value::String(text) => ["", "null"].contains(&text.trim()),
        other => other.is_null(),
    }
}

/// `None` if `value` has another form.
pub(super) fn conform(query: &Query, value: Value) -> Option<Value> {
    match (are_wanted(query), value) {
        (true, Value::Array(rows)) => {
            rows.into_iter().filter(|it| !is_blank(it)).map(|it| row(query, it)).collect()
        }
        (true, _) => None,
        (false, value) => row(query, value),
    }
}

/// Only the agent's own names stay, since the engine checks an answer's values against its sources,
/// and not its keys. A blank field is left out, so that no call can take a `null` for its value.
fn row(query: &Query, value: Value) -> Option<Value> {
    let Value::Object(mut members) = value else { return None };
    members.retain(|name, value| query.fields.contains_key(name) && !is_blank(value));
    let is_scalar = |value: &Value| !value.is_object() && !value.is_array();
    let is_flat =
        |value: &Value| value.as_array().map_or(is_scalar(value), |all| all.iter().all(is_scalar));
    (!members.is_empty() && members.values().all(is_flat)).then(|| members.into())
}
