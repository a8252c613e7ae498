//! Takes the arguments that the owner has fixed out of a tool's schema.

use permit_kernel::Arguments;
use serde_json::{Value, json};

/// Drops the argument `name`. Another argument may be defined by a `$ref` into it, and then its
/// definition moves to `$defs`.
pub(super) fn drop_argument(schema: &mut Value, name: &str) {
    let Some(definition) = schema.as_object_mut().and_then(|root| take(root, name)) else { return };
    let key = name.replace('~', "~0").replace('/', "~1");
    let (from, to) = (format!("#/properties/{key}"), format!("#/$defs/fixed_{key}"));
    if redirect(schema, &from, &to)
        && let Some(root) = schema.as_object_mut()
        && let Value::Object(shared) = root.entry("$defs").or_insert(json!({}))
    {
        shared.insert(format!("fixed_{name}"), definition);
    }
}

/// Removes the argument here and in each alternative, and returns its definition here.
fn take(schema: &mut Arguments, name: &str) -> Option<Value> {
    for (keyword, value) in schema.iter_mut() {
        match (keyword.as_str(), value) {
            ("required", Value::Array(names)) => names.retain(|it| it != name),
            ("dependentRequired" | "dependencies", Value::Object(needs)) => {
                let lists = needs.values_mut().filter_map(Value::as_array_mut);
                lists.for_each(|names| names.retain(|it| it != name));
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(alternatives)) => {
                for alternative in alternatives.iter_mut().filter_map(Value::as_object_mut) {
                    take(alternative, name);
                }
            }
            _ => {}
        }
    }
    schema.get_mut("properties")?.as_object_mut()?.remove(name)
}

/// Whether any reference led to or into `from`.
fn redirect(schema: &mut Value, from: &str, to: &str) -> bool {
    let mut found = false;
    if let Some(Value::String(target)) = schema.get_mut("$ref")
        && let Some(rest) = target.strip_prefix(from)
        && (rest.is_empty() || rest.starts_with('/'))
    {
        *target = format!("{to}{rest}");
        found = true;
    }
    let children: Vec<&mut Value> = match schema {
        Value::Array(elements) => elements.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    for child in children {
        found |= redirect(child, from, to);
    }
    found
}
