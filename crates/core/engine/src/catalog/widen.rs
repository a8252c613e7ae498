//! Loosens a tool's schema so that a handle fits anywhere. Resolved arguments are still checked
//! against the original, so nothing is lost by being generous here.

use permit_kernel::Arguments;
use serde_json::{Value, json};

/// Keywords that a handle in a value's place could wrongly trip. A header's value must be primitive.
const DROPPED: [&str; 13] = [
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "dependentSchemas",
    "unevaluatedProperties",
    "unevaluatedItems",
    "contentEncoding",
    "contentMediaType",
    "x-mcp-header",
];
/// Keywords that a string with a handle in it might not satisfy.
const BINDS_STRINGS: [&str; 7] = ["enum", "const", "pattern", "format", "$ref", "allOf", "anyOf"];
/// Limits on a string's length that leave room for any handle, from `$h1` to one with several fields.
const SHORTEST: u64 = 3;
const LONGEST: u64 = 128;

/// Where the schema would refuse a handle, it also takes a string in which `pattern` finds a match.
pub(crate) fn widen(schema: &Value, pattern: &str) -> Arguments {
    let mut root = schema.as_object().cloned().unwrap_or_default();
    widen_within(&mut root, pattern);
    root.insert("type".into(), "object".into());
    root
}

/// Widens the places inside a value, but not the value's own.
fn widen_within(schema: &mut Arguments, pattern: &str) {
    schema.retain(|keyword, _| !DROPPED.contains(&keyword.as_str()));
    // With a handle in it, a value may fit several alternatives.
    if let Some(alternatives) = schema.remove("oneOf") {
        schema.entry("anyOf").or_insert(alternatives);
    }
    for (keyword, value) in schema {
        let (widen, is_table): (fn(&mut Arguments, &str), _) = match keyword.as_str() {
            "properties" | "patternProperties" => (widen_place, true),
            "additionalProperties" | "items" | "prefixItems" | "additionalItems" => {
                (widen_place, false)
            }
            "$defs" | "definitions" => (widen_within, true),
            "allOf" | "anyOf" => (widen_within, false),
            _ => continue,
        };
        let subschemas: Vec<&mut Value> = match (value, is_table) {
            (Value::Object(table), true) => table.values_mut().collect(),
            (Value::Array(list), _) => list.iter_mut().collect(),
            (one, _) => vec![one],
        };
        subschemas.into_iter().filter_map(Value::as_object_mut).for_each(|it| widen(it, pattern));
    }
}

/// Where it can, this leaves the schema's parts where they are, since a `$ref` may point at them.
fn widen_place(schema: &mut Arguments, pattern: &str) {
    widen_within(schema, pattern);
    let handle = json!({"type": "string", "pattern": pattern});
    match (binding(schema).as_slice(), has_string_type(schema)) {
        ([], true) => {}
        ([], false) => {
            let mut types = types(schema);
            types.push("string".into());
            schema.extend([("type".into(), types.into()), ("pattern".into(), pattern.into())]);
        }
        (["anyOf"], true) => {
            if let Some(Value::Array(alternatives)) = schema.get_mut("anyOf")
                && !alternatives.iter().filter_map(Value::as_object).any(takes_handles)
            {
                alternatives.push(handle);
            }
        }
        _ => {
            let words = ["title", "description", "default"].map(|key| schema.remove_entry(key));
            let original = std::mem::replace(schema, words.into_iter().flatten().collect());
            schema.insert("anyOf".into(), json!([original, handle]));
        }
    }
}

fn takes_handles(schema: &Arguments) -> bool {
    has_string_type(schema) && binding(schema).is_empty()
}

/// The schema's keywords that could refuse a string with a handle in it.
fn binding(schema: &Arguments) -> Vec<&str> {
    let binds = |(keyword, value): &(&String, &Value)| match keyword.as_str() {
        "minLength" => value.as_u64().is_none_or(|least| least > SHORTEST),
        "maxLength" => value.as_u64().is_none_or(|most| most < LONGEST),
        other => BINDS_STRINGS.contains(&other),
    };
    schema.iter().filter(binds).map(|(keyword, _)| keyword.as_str()).collect()
}

fn has_string_type(schema: &Arguments) -> bool {
    let types = types(schema);
    types.is_empty() || types.contains(&"string".into())
}

fn types(schema: &Arguments) -> Vec<Value> {
    match schema.get("type") {
        Some(Value::Array(types)) => types.clone(),
        other => other.into_iter().cloned().collect(),
    }
}
