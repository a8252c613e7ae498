//! JSON Schema, JSONPath and `match`, for the kernel.

use crate::catalog::widen;
use crate::matching::Matcher;
use permit_kernel::json::nests_deeper_than;
use permit_kernel::{Arguments, HANDLE_PATTERN, Match, ToolDefinition, Validator};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashMap;

/// Under a recursive schema, explaining a misfit costs twice as much for each level of nesting.
const EXPLAINED_DEPTH: usize = 8;
/// A client of the proxy may bring other schemas with every request.
const COMPILED_SCHEMAS: usize = 1000;

/// Each schema is compiled when it is first used.
#[derive(Default)]
pub(crate) struct Schemas {
    exact: Compiled,
    widened: Compiled,
    matchers: RefCell<HashMap<Match, Option<Matcher>>>,
}

#[derive(Default)]
struct Compiled(RefCell<HashMap<Value, Option<jsonschema::Validator>>>);

impl Validator for Schemas {
    fn arguments(&self, tool: &ToolDefinition, arguments: &Arguments) -> Result<(), String> {
        self.exact.check(&tool.schema, Value::clone, arguments)
    }

    fn template(&self, tool: &ToolDefinition, template: &Arguments) -> Result<(), String> {
        self.widened.check(&tool.schema, |schema| widen(schema, HANDLE_PATTERN).into(), template)
    }

    fn path(&self, path: &str) -> Result<(), String> {
        permit_reader::check_path(path)
    }

    fn matches(&self, setting: &Match, text: &str) -> bool {
        let mut matchers = self.matchers.borrow_mut();
        let matcher = matchers.entry(setting.clone()).or_insert_with(|| Matcher::new(setting).ok());
        matcher.as_ref().is_some_and(|matcher| matcher.admits(text))
    }
}

impl Compiled {
    /// A schema that does not compile is left to its server. The gate does not rest on it.
    fn check(
        &self,
        schema: &Value,
        prepare: impl FnOnce(&Value) -> Value,
        arguments: &Arguments,
    ) -> Result<(), String> {
        let mut compiled = self.0.borrow_mut();
        if !compiled.contains_key(schema) {
            if compiled.len() >= COMPILED_SCHEMAS {
                compiled.clear();
            }
            let validator =
                jsonschema::options().should_validate_formats(false).build(&prepare(schema));
            compiled.insert(schema.clone(), validator.ok());
        }
        let Some(Some(validator)) = compiled.get(schema) else { return Ok(()) };
        let arguments = Value::Object(arguments.clone());
        match (validator.is_valid(&arguments), !nests_deeper_than(&arguments, EXPLAINED_DEPTH)) {
            (true, _) => Ok(()),
            (false, true) => validator.validate(&arguments).map_err(|error| describe(&error)),
            (false, false) => Err("something in the nested arguments is not allowed".into()),
        }
    }
}

/// The value itself is left out: a long one would push the reason out of the excerpt.
fn describe(error: &jsonschema::ValidationError<'_>) -> String {
    if let jsonschema::error::ValidationErrorKind::AnyOf { context } = error.kind()
        && let Some(first) = context.first().and_then(|errors| errors.first())
    {
        return describe(first);
    }
    match error.instance_path().to_string() {
        root if root.is_empty() => error.masked().to_string(),
        place => format!("at {place}, {}", error.masked()),
    }
}
