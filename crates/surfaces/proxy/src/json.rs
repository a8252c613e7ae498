//! Reading and writing the providers' JSON.

use crate::error::{Error, Result};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use std::collections::BTreeSet;

pub(crate) type Object = Map<String, Value>;

/// Lenient access, for what a provider sent. What is missing reads as null or as empty.
pub(crate) trait Json {
    fn at(&self, key: &str) -> &Value;
    fn text(&self, key: &str) -> &str;
    fn list(&self, key: &str) -> &[Value];
    /// Those of these members that are not null.
    fn only(&self, keys: &[&str]) -> Value;
    fn set(&mut self, key: &str, value: impl Into<Value>);
    fn append(&mut self, key: &str, more: &str);
    fn extend(&mut self, members: Object);
}

impl Json for Value {
    fn at(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::Null)
    }

    fn text(&self, key: &str) -> &str {
        self.at(key).as_str().unwrap_or_default()
    }

    fn list(&self, key: &str) -> &[Value] {
        self.at(key).as_array().map(Vec::as_slice).unwrap_or_default()
    }

    fn only(&self, keys: &[&str]) -> Value {
        let present = keys.iter().filter(|key| !self.at(key).is_null());
        present.map(|key| (*key, self.at(key).clone())).collect()
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        if !self.is_object() {
            *self = Object::new().into();
        }
        if let Value::Object(members) = self {
            members.insert(key.into(), value.into());
        }
    }

    fn append(&mut self, key: &str, more: &str) {
        match self.get_mut(key) {
            Some(Value::String(text)) => text.push_str(more),
            _ => self.set(key, more),
        }
    }

    fn extend(&mut self, members: Object) {
        members.into_iter().for_each(|(key, value)| self.set(&key, value));
    }
}

/// Unlike `json!`, it moves its values.
pub(crate) fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().collect()
}

/// The members of a client's object that have not been read yet. Null counts as absent.
pub(crate) struct Fields(pub Object);

impl Fields {
    pub fn of(value: Value) -> Result<Self> {
        match value {
            Value::Object(members) => Ok(Self(members)),
            _ => Err(Error::invalid("Expected a JSON object.")),
        }
    }

    pub fn take(&mut self, key: &str) -> Option<Value> {
        self.0.remove(key).filter(|value| !value.is_null())
    }

    pub fn optional_text(&mut self, key: &str) -> Result<Option<String>> {
        match self.take(key) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(Error::invalid(format!("`{key}` must be a string."))),
        }
    }

    pub fn text(&mut self, key: &str) -> Result<String> {
        self.optional_text(key)?.ok_or_else(|| Error::invalid(format!("`{key}` is required.")))
    }

    pub fn flag(&mut self, key: &str) -> Result<bool> {
        let flag = self.take(key).map_or(Some(false), |value| value.as_bool());
        flag.ok_or_else(|| Error::invalid(format!("`{key}` must be true or false.")))
    }

    /// Reads each object of a list, which may be absent.
    pub fn each<T>(
        &mut self,
        key: &str,
        mut read: impl FnMut(Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let elements = match self.take(key) {
            None => Vec::new(),
            Some(Value::Array(elements)) => elements,
            Some(_) => return Err(Error::invalid(format!("`{key}` must be a list."))),
        };
        let read_one = |(index, element)| {
            let read = Self::of(element).and_then(&mut read);
            read.map_err(|error| error.at(format!("{key}[{index}]")))
        };
        elements.into_iter().enumerate().map(read_one).collect()
    }

    /// Takes a member that is a string, and leaves one of any other type.
    pub fn plain(&mut self, key: &str) -> Option<String> {
        self.0.get(key).filter(|value| value.is_string())?;
        self.optional_text(key).ok().flatten()
    }
}

/// Somebody else's word in a message of ours, at a bounded length.
pub(crate) fn quote(word: &str) -> String {
    const LONGEST: usize = 200;
    let more = if word.chars().nth(LONGEST).is_some() { "…" } else { "" };
    format!("`{word:.LONGEST$}{more}`")
}

/// Adds one round's usage to the total, count by count.
pub(crate) fn add_up(total: &mut Value, more: &Value) {
    match (total.as_u64().zip(more.as_u64()), &mut *total, more) {
        (Some((sum, count)), ..) => *total = sum.saturating_add(count).into(),
        (_, Value::Object(sums), Value::Object(counts)) => {
            for (key, count) in counts {
                add_up(sums.entry(key).or_insert(Value::Null), count);
            }
        }
        (_, _, Value::Null) => {}
        _ => *total = more.clone(),
    }
}

pub(crate) fn response(body: &Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}

/// Writes a schema's `properties` in the order of its `required`. A constrained model fills them in
/// that order, and our maps, which are sorted, would put an answer before its reasons.
pub(crate) struct InOrder<'a>(pub &'a Value);

struct Properties<'a>(&'a Object, &'a [Value]);

#[derive(Serialize)]
#[serde(untagged)]
enum Member<'a> {
    Plain(InOrder<'a>),
    Properties(Properties<'a>),
}

impl Serialize for InOrder<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(elements) => out.collect_seq(elements.iter().map(InOrder)),
            Value::Object(members) => out.collect_map(members.iter().map(|(key, value)| {
                match value.as_object().filter(|_| key == "properties") {
                    Some(all) => {
                        (key, Member::Properties(Properties(all, self.0.list("required"))))
                    }
                    None => (key, Member::Plain(InOrder(value))),
                }
            })),
            leaf => leaf.serialize(out),
        }
    }
}

impl Serialize for Properties<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let Self(all, required) = self;
        let first = required.iter().filter_map(|name| all.get_key_value(name.as_str()?));
        let mut written = BTreeSet::new();
        let ordered = first.chain(*all).filter(|(name, _)| written.insert(*name));
        out.collect_map(ordered.map(|(name, schema)| (name, InOrder(schema))))
    }
}
