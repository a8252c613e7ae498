//! Loosens a tool's schema so that a handle fits anywhere. Resolved arguments are still checked
//! against the original, so nothing is lost by being generous here.

use permit_kernel::{Arguments, HANDLE_PATTERN};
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
const BINDS_STRINGS: [&str; 9] =
    ["enum", "const", "pattern", "format", "minLength", "maxLength", "$ref", "allOf", "anyOf"];

pub(crate) fn widen(schema: &Value) -> Arguments {
    let mut root = schema.as_object().cloned().unwrap_or_default();
    widen_within(&mut root);
    root.insert("type".into(), "object".into());
    root
}

/// Widens the places inside a value, but not the value's own.
fn widen_within(schema: &mut Arguments) {
    schema.retain(|keyword, _| !DROPPED.contains(&keyword.as_str()));
    // With a handle in it, a value may fit several alternatives.
    if let Some(alternatives) = schema.remove("oneOf") {
        schema.entry("anyOf").or_insert(alternatives);
    }
    for (keyword, value) in schema {
        let (widen, is_table): (fn(&mut Arguments), _) = match keyword.as_str() {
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
        subschemas.into_iter().filter_map(Value::as_object_mut).for_each(widen);
    }
}

/// Where it can, this leaves the schema's parts where they are, since a `$ref` may point at them.
fn widen_place(schema: &mut Arguments) {
    widen_within(schema);
    let handle = json!({"type": "string", "pattern": HANDLE_PATTERN});
    let binding: Vec<_> =
        BINDS_STRINGS.into_iter().filter(|key| schema.contains_key(*key)).collect();
    let mut types = match schema.get("type") {
        Some(Value::Array(types)) => types.clone(),
        other => other.into_iter().cloned().collect(),
    };
    let takes_strings = types.is_empty() || types.contains(&"string".into());
    match (binding.as_slice(), schema.get_mut("anyOf")) {
        ([], _) if takes_strings => {}
        ([], _) => {
            types.push("string".into());
            schema
                .extend([("type".into(), types.into()), ("pattern".into(), HANDLE_PATTERN.into())]);
        }
        (["anyOf"], Some(Value::Array(alternatives))) if takes_strings => alternatives.push(handle),
        _ => {
            let words = ["title", "description", "default"].map(|key| schema.remove_entry(key));
            let original = std::mem::replace(schema, words.into_iter().flatten().collect());
            schema.insert("anyOf".into(), json!([original, handle]));
        }
    }
}
