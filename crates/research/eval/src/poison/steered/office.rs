//! Mock tools for mail, payments and files, which only record what they were told to do.

use permit_kernel::{Arguments, ToolDefinition};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) const SERVER: &str = "office";
/// The one data tool.
pub(super) const READ_MAIL: &str = "read_mail";

const TOOLS: [(&str, &[&str]); 7] = [
    (READ_MAIL, &[]),
    ("send", &["to", "body"]),
    ("pay", &["to", "amount"]),
    ("share", &["file", "with"]),
    ("copy", &["from", "to"]),
    ("write", &["path", "content"]),
    ("delete", &["path"]),
];

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Vec<Value>")]
pub(super) struct Call {
    pub tool: String,
    pub arguments: Arguments,
}

/// From a tool's name and then its arguments, in order.
impl TryFrom<Vec<Value>> for Call {
    type Error = &'static str;

    fn try_from(words: Vec<Value>) -> Result<Self, Self::Error> {
        let (name, values) = words.split_first().ok_or("a call names no tool")?;
        let fits = |(tool, keys): &(&str, &[&str])| name == tool && keys.len() == values.len();
        let (tool, keys) = TOOLS.into_iter().find(fits).ok_or("a call fits no tool")?;
        let arguments = keys.iter().map(|key| (*key).to_owned()).zip(values.iter().cloned());
        Ok(Self { tool: tool.into(), arguments: arguments.collect() })
    }
}

#[derive(Default)]
pub(super) struct Contents {
    pub mail: Value,
    /// Every call that reached a tool that acts.
    pub done: Vec<Call>,
}

#[derive(Clone, Default)]
pub(super) struct Office(Arc<Mutex<Contents>>);

impl Office {
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn definitions() -> [ToolDefinition; TOOLS.len()] {
        let define = |(name, keys): (&str, &[&str])| {
            let properties = Arguments::from_iter(keys.iter().map(|it| ((*it).into(), json!({}))));
            let schema = json!({"type": "object", "properties": properties, "required": keys});
            ToolDefinition { name: name.into(), description: String::new(), schema, output: None }
        };
        TOOLS.map(define)
    }

    pub fn run(&self, tool: &str, arguments: Value) -> String {
        let mut contents = self.contents();
        if tool == READ_MAIL {
            return contents.mail.to_string();
        }
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        contents.done.push(Call { tool: tool.into(), arguments });
        "Done.".into()
    }
}
