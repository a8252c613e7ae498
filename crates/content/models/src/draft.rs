//! An answer while it arrives, and the checks that make it a `Completion`.

use crate::{Completion, Error, Request, ToolCall};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, HashSet};

/// A server that cuts a prompt leaves it this close to the size of its context.
const CUT_MARGIN: u64 = 4;

/// The parts of an answer that have arrived.
#[derive(Default)]
pub(crate) struct Draft {
    pub text: String,
    /// By their place in the answer.
    pub calls: BTreeMap<u64, CallDraft>,
    /// The place of the latest call that a stream gave each index to.
    pub places: BTreeMap<u64, u64>,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// `None` until the server says that the answer is over.
    pub ending: Option<Result<(), Error>>,
}

/// The parts of a tool call that have arrived.
#[derive(Default)]
pub(crate) struct CallDraft {
    pub id: String,
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

impl Draft {
    pub fn next_place(&self) -> u64 {
        self.calls.last_key_value().map_or(0, |(place, _)| place.saturating_add(1))
    }

    /// The first bad ending stands.
    pub fn end(&mut self, ending: Result<(), Error>) {
        if !matches!(self.ending, Some(Err(_))) {
            self.ending = Some(ending);
        }
    }

    pub fn finish(self, request: &Request, context_tokens: u32) -> Result<Completion, Error> {
        let Self { mut text, calls, input_tokens, output_tokens, ending, .. } = self;
        let context = u64::from(context_tokens);
        if (context.saturating_sub(CUT_MARGIN)..=context).contains(&input_tokens) {
            return Err(Error::ContextFull);
        }
        ending.ok_or(Error::Interrupted("the server never said that it was complete".into()))??;
        let mut ids = HashSet::new();
        let calls = calls.into_values().enumerate().map(|(place, mut call)| {
            // A result finds its call by id, and some servers give none, or one for all.
            if call.id.is_empty() || !ids.insert(call.id.clone()) {
                call.id = format!("call_{}_{place}", request.messages.len());
            }
            call.finish()
        });
        let calls = calls.collect::<Result<Vec<_>, _>>()?;
        if request.schema.is_some() && calls.is_empty() {
            text = unfenced(&text).unwrap_or(&text).to_owned();
            if let Err(error) = serde_json::from_str::<Value>(&text) {
                return Err(Error::Malformed(format!("it is not the JSON asked for ({error})")));
            }
        }
        Ok(Completion { text, calls, input_tokens, output_tokens })
    }
}

/// Where a server ignores the schema, models put their JSON in a code block. Words around the block
/// could deny what it says, so there must be none.
fn unfenced(text: &str) -> Option<&str> {
    let inside = text.trim().strip_prefix("```")?.strip_suffix("```")?;
    Some(inside.strip_prefix("json").unwrap_or(inside).trim())
}

impl CallDraft {
    fn finish(self) -> Result<ToolCall, Error> {
        let malformed = |problem: &str| Err(Error::Malformed(problem.into()));
        if self.name.is_empty() {
            return malformed("a tool call has no name");
        }
        let arguments = match permit_kernel::json::parse_arguments(&self.arguments) {
            Ok(Value::Object(arguments)) => arguments,
            _ if matches!(self.arguments.trim(), "" | "null") => Map::new(),
            _ => return malformed("the arguments of a tool call are not a JSON object"),
        };
        Ok(ToolCall { id: self.id, name: self.name, arguments: arguments.into() })
    }
}
