//! Exact bytes with their JSON type: the unit that is stored, shown and confirmed.

use crate::limits::EXCERPT_CHARS;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Which kind of JSON value a [`Datum`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JsonType {
    String,
    Number,
    Boolean,
    Null,
    Array,
    Object,
}

impl JsonType {
    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Null => "null",
            Self::Array => "array",
            Self::Object => "object",
        }
    }
}

/// A string's UTF-8, or the JSON text of anything else.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Datum {
    #[serde(rename = "type")]
    pub json_type: JsonType,
    pub text: String,
}

impl Datum {
    pub fn string(text: impl Into<String>) -> Self {
        Self { json_type: JsonType::String, text: text.into() }
    }

    pub fn of(value: &Value) -> Self {
        let json_type = match value {
            Value::String(text) => return Self::string(text),
            Value::Number(_) => JsonType::Number,
            Value::Bool(_) => JsonType::Boolean,
            Value::Null => JsonType::Null,
            Value::Array(_) => JsonType::Array,
            Value::Object(_) => JsonType::Object,
        };
        Self { json_type, text: value.to_string() }
    }

    /// The inverse of [`Datum::of`].
    pub fn to_json(&self) -> Value {
        match self.json_type {
            JsonType::String => Value::String(self.text.clone()),
            _ => serde_json::from_str(&self.text).unwrap_or(Value::Null),
        }
    }

    /// Whether it is `null`, or an empty array or object.
    pub(crate) fn is_nothing(&self) -> bool {
        self.json_type != JsonType::String && matches!(self.text.as_str(), "null" | "[]" | "{}")
    }

    /// Whether this is a string of the shape `YYYY-MM-DD`.
    pub(crate) fn is_date(&self) -> bool {
        let field = |range, most| {
            self.text.get(range).is_some_and(|digits: &str| {
                digits.bytes().all(|byte| byte.is_ascii_digit())
                    && digits.parse().is_ok_and(|number: u32| (1..=most).contains(&number))
            })
        };
        self.json_type == JsonType::String
            && matches!(self.text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _])
            && field(0..4, 9999)
            && field(5..7, 12)
            && field(8..10, 31)
    }
}

/// Whether it has more than `depth` levels of arrays and objects.
pub fn nests_deeper_than(value: &Value, depth: usize) -> bool {
    let deeper = |child| nests_deeper_than(child, depth.saturating_sub(1));
    match value {
        Value::Array(items) => depth == 0 || items.iter().any(deeper),
        Value::Object(members) => depth == 0 || members.values().any(deeper),
        _ => false,
    }
}

/// The start of some context, saying how much was cut. Never used on a value under decision.
pub(crate) fn excerpt(text: &str) -> String {
    let cut = text.char_indices().nth(EXCERPT_CHARS);
    match cut.and_then(|(at, _)| text.split_at_checked(at)) {
        Some((start, rest)) => format!("{start}… ({} more bytes)", rest.len()),
        None => text.to_owned(),
    }
}
