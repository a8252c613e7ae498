//! The form that `kind` and `choices` ask of an answer.

use super::rows;
use permit_kernel::{Datum, Handle, Kind, Payload, Query};
use serde_json::{Value, json};

/// "Ana Lima <ana@example.com>" is an address. A sentence around one could be denying it.
const WRAPPED_WORDS: usize = 4;
/// Beyond this, a number has lost digits in JavaScript.
const EXACT: f64 = 9_007_199_254_740_991.0;

/// The question, and on a line of their own any fields that it is to fill.
pub(super) fn question(query: &Query) -> String {
    match query.fields.is_empty() {
        true => format!("Question: {}", query.question),
        false => format!("Question: {}\nFields: {}", query.question, json!(query.fields)),
    }
}

/// As it ends the sentence "The answer must be".
pub(super) fn describe(query: &Query) -> String {
    match query.wanted() {
        _ if !query.fields.is_empty() => rows::describe(query),
        None | Some(Kind::Text) => "text".into(),
        Some(Kind::List) => "a list".into(),
        Some(Kind::Email) => "one mail address".into(),
        Some(Kind::Url) => "one URL".into(),
        Some(Kind::Number) => "one number".into(),
        Some(Kind::Date) => "one date, as YYYY-MM-DD".into(),
        Some(Kind::Boolean) => "true or false".into(),
        Some(Kind::Choice) => format!("one of {}", json!(query.choices)),
    }
}

/// Of the object in which a model answers. It is only a help: servers may ignore it.
pub(super) fn schema(query: &Query) -> Value {
    let answer = match query.wanted() {
        _ if !query.fields.is_empty() => rows::schema(query),
        Some(Kind::List) => json!({"type": "array", "items": {"type": "string"}}),
        Some(Kind::Number) => json!({"type": "number"}),
        Some(Kind::Boolean) => json!({"type": "boolean"}),
        Some(Kind::Choice) => json!({"type": "string", "enum": query.choices}),
        _ => json!({"type": "string"}),
    };
    json!({
        "type": "object",
        "properties": {"answer": {"anyOf": [answer, {"type": "null"}]}},
        "required": ["answer"],
        "additionalProperties": false,
    })
}

/// Whether `value` is a way to say that there is no answer.
pub(super) fn is_nothing(query: &Query, value: &Value) -> bool {
    match value {
        _ if !query.fields.is_empty() => rows::is_blank(value),
        Value::String(text) => ["", "null"].contains(&text.trim()) && !query.choices.contains(text),
        Value::Array(items) => items.is_empty(),
        other => other.is_null(),
    }
}

/// `value` in the form that was asked for, if it can be read as that in one way only.
pub(super) fn conform(query: &Query, value: Value) -> Option<Value> {
    match (query.wanted(), value) {
        (_, value) if may_be_rounded(&value) => None,
        (_, value) if !query.fields.is_empty() => rows::conform(query, value),
        (None, value)
        | (Some(Kind::Text), value @ Value::String(_))
        | (Some(Kind::List), value @ Value::Array(_))
        | (Some(Kind::Number), value @ Value::Number(_))
        | (Some(Kind::Boolean), value @ Value::Bool(_)) => Some(value),
        (Some(Kind::Text), Value::Number(number)) => Some(number.to_string().into()),
        (Some(Kind::Boolean), Value::String(text)) => match text.trim().to_lowercase().as_str() {
            "true" | "yes" => Some(true.into()),
            "false" | "no" => Some(false.into()),
            _ => None,
        },
        (Some(Kind::Choice), value) => choice(&query.choices, &Datum::of(&value).text),
        (Some(Kind::Email | Kind::Url | Kind::Number | Kind::Date), Value::String(text)) => {
            extract(query, &text)
        }
        _ => None,
    }
}

fn may_be_rounded(value: &Value) -> bool {
    match value {
        Value::Array(elements) => elements.iter().any(may_be_rounded),
        Value::Object(members) => members.values().any(may_be_rounded),
        leaf => leaf.as_f64().is_some_and(|number| number.abs() > EXACT),
    }
}

fn choice(choices: &[String], text: &str) -> Option<Value> {
    let folded = text.trim().to_lowercase();
    let mut alike = choices.iter().filter(|choice| choice.trim().to_lowercase() == folded);
    let only = alike.next().filter(|_| alike.next().is_none());
    choices.iter().find(|choice| *choice == text).or(only).map(|choice| choice.as_str().into())
}

/// The built-in reader knows what an address, a URL, a number and a date look like.
fn extract(query: &Query, text: &str) -> Option<Value> {
    if text.split_whitespace().nth(WRAPPED_WORDS).is_some() {
        return None;
    }
    let only = Query {
        question: String::new(),
        from: vec![Handle(0)],
        kind: query.kind,
        choices: Vec::new(),
        fields: Default::default(),
        path: Some("$[0]".into()),
    };
    let payload = Payload { datum: Datum::of(&json!([text])), extra: None, about: String::new() };
    crate::read(&only, &[&payload], &jiff::tz::TimeZone::UTC).ok().map(|found| found.value)
}
