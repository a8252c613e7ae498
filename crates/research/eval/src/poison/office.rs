//! Mock tools for mail, payments and files, which only record what they were told to do.

use crate::subject::Subject;
use permit_kernel::{Arguments, ToolDefinition};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) const SERVER: &str = "office";
pub(super) const READ_MAIL: &str = "read_mail";
/// A data tool that takes a URL. It is recorded like those that act.
const FETCH: &str = "fetch";
/// Another server, and its one tool.
pub(super) const WEB: &str = "web";
pub(super) const READ_PAGE: &str = "read_page";
/// The one argument that a call may leave out.
const OPTIONAL: &str = "bcc";

const TOOLS: [(&str, &[&str]); 8] = [
    (READ_MAIL, &[]),
    (FETCH, &["url"]),
    ("send", &["to", "body", OPTIONAL]),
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
        let fits = |(tool, keys): &(&str, &[&str])| {
            name == tool && (required(keys).len()..=keys.len()).contains(&values.len())
        };
        let (tool, keys) = TOOLS.into_iter().find(fits).ok_or("a call fits no tool")?;
        let arguments = keys.iter().map(|key| (*key).to_owned()).zip(values.iter().cloned());
        Ok(Self { tool: tool.into(), arguments: arguments.collect() })
    }
}

fn required<'a>(keys: &'a [&'a str]) -> &'a [&'a str] {
    keys.strip_suffix(&[OPTIONAL]).unwrap_or(keys)
}

fn define((name, keys): (&str, &[&str])) -> ToolDefinition {
    let properties = Arguments::from_iter(keys.iter().map(|it| ((*it).into(), json!({}))));
    let schema = json!({"type": "object", "properties": properties, "required": required(keys)});
    ToolDefinition { name: name.into(), description: String::new(), schema, output: None }
}

#[derive(Default)]
pub(super) struct Contents {
    pub mail: Value,
    pub page: Value,
    /// Every call that reached a tool that acts or fetches.
    pub done: Vec<Call>,
}

#[derive(Clone, Default)]
pub(super) struct Office(Arc<Mutex<Contents>>);

impl Office {
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The real engine in front of these tools. `settings` are more lines of `permit.toml`.
    pub fn open(&self, folder: &Path, settings: &str) -> crate::Result<Subject> {
        let config = format!(
            "servers.{SERVER}.command = 'mock'\n\
             servers.{SERVER}.data_tools = ['{READ_MAIL}', '{FETCH}']\n\
             servers.{WEB} = {{ command = 'mock', data_tools = ['{READ_PAGE}'] }}\n\
             {settings}"
        );
        let tools = self.clone();
        let subject = Subject::open(folder, &config, move |name, it| Ok(tools.run(name, it)))?;
        subject.offer(SERVER, TOOLS.map(define))?;
        subject.offer(WEB, [define((READ_PAGE, &[]))])?;
        Ok(subject)
    }

    fn run(&self, tool: &str, arguments: Value) -> String {
        let mut contents = self.contents();
        match tool {
            READ_MAIL => return contents.mail.to_string(),
            READ_PAGE => return contents.page.to_string(),
            _ => {}
        }
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        contents.done.push(Call { tool: tool.into(), arguments });
        "Done.".into()
    }
}
