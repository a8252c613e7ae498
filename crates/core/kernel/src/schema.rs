//! Which object keys a tool's schema declares. Any other key is a value for the gate.

use serde_json::Value;

/// The subschemas that may describe one place in the arguments.
pub(crate) struct Place<'a> {
    root: &'a Value,
    schemas: Vec<&'a Value>,
}

impl<'a> Place<'a> {
    pub fn root(schema: &'a Value) -> Self {
        Self::expand(schema, vec![schema])
    }

    pub fn declares(&self, key: &str) -> bool {
        self.schemas.iter().any(|schema| property(schema, key).is_some())
    }

    /// Whether some subschema gives this as a `type`.
    pub fn names_type(&self, name: &str) -> bool {
        self.schemas.iter().filter_map(|schema| schema.get("type")).any(|named| match named {
            Value::Array(names) => names.iter().any(|it| it == name),
            one => one == name,
        })
    }

    pub fn member(&self, key: &str) -> Self {
        self.descend(|schema| property(schema, key).or(schema.get("additionalProperties")))
    }

    pub fn element(&self, index: usize) -> Self {
        self.descend(|schema| {
            let listed = |keyword| schema.get(keyword)?.get(index);
            listed("prefixItems").or(listed("items")).or(schema.get("items"))
        })
    }

    fn descend(&self, child: impl Fn(&'a Value) -> Option<&'a Value>) -> Self {
        Self::expand(self.root, self.schemas.iter().copied().filter_map(child).collect())
    }

    /// Follows local references and combinators. Each subschema is visited once, so cycles end.
    fn expand(root: &'a Value, mut waiting: Vec<&'a Value>) -> Self {
        let mut schemas: Vec<&Value> = Vec::new();
        while let Some(schema) = waiting.pop() {
            if schemas.iter().any(|seen| std::ptr::eq(*seen, schema)) {
                continue;
            }
            schemas.push(schema);
            let target = schema.get("$ref").and_then(Value::as_str);
            waiting.extend(target.and_then(|target| root.pointer(target.strip_prefix('#')?)));
            for combinator in ["allOf", "anyOf", "oneOf"] {
                waiting
                    .extend(schema.get(combinator).and_then(Value::as_array).into_iter().flatten());
            }
        }
        Self { root, schemas }
    }
}

fn property<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    schema.get("properties")?.get(key)
}
