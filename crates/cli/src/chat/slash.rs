//! Slash commands. Only a typed slash starts one.

use crate::error::{Error, Result};
use permit_chat::Part;
use permit_kernel::limits::BLOCK_BYTES;
use std::path::{Path, PathBuf};

pub const HELP: &str = "\
/attach FILE   send a text file with the next message, as a handle
/review        answer the panes that are still open
/new           start another conversation
/quit          leave; so does Ctrl-D
Alt-Enter, or \\ and Enter, starts a new line. Ctrl-C stops the agent.
What you type is remembered, and trusted in this conversation. What you paste is not.";

/// What the user entered at the prompt.
pub enum Line {
    Message(Vec<Part>),
    Attach(Part),
    Help,
    Review,
    New,
    Quit,
}

pub fn parse(parts: Vec<Part>) -> Result<Line> {
    let start = if let Some(Part::Typed(start)) = parts.first() { start.as_str() } else { "" };
    let (word, argument) = start.split_once(char::is_whitespace).unwrap_or((start, ""));
    // A path such as /etc/hosts may well start a message.
    let Some(name) = word.strip_prefix('/').filter(|name| !name.contains('/')) else {
        return Ok(Line::Message(parts));
    };
    match (name, argument.trim(), parts.get(1..).unwrap_or_default()) {
        ("help", "", []) => Ok(Line::Help),
        ("review", "", []) => Ok(Line::Review),
        ("new", "", []) => Ok(Line::New),
        ("quit" | "exit", "", []) => Ok(Line::Quit),
        ("attach", name, []) if !name.is_empty() => attach(name, Some(name.into())),
        // A file that is dropped on the window has its name pasted.
        ("attach", "", [Part::Pasted { text, .. }, Part::Typed(end)]) if end.trim().is_empty() => {
            attach(text.trim(), None)
        }
        ("attach", ..) => Err(Error::new(
            "/attach takes the name of one file",
            "Type the whole name, or paste the whole name.",
        )),
        _ => Err(Error::new(
            format!("this is no form of a command: {word}"),
            "/help lists them. To send it to the agent, put a space before it.",
        )),
    }
}

fn attach(name: &str, typed_name: Option<String>) -> Result<Line> {
    let path = path_of(name);
    // A pipe or a device could be read for ever, and the terminal is one.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        let cause = format!("{} is not a plain file", path.display());
        return Err(Error::new(cause, "Attach one text file at a time."));
    }
    let text = permit_base::text::read(&path, BLOCK_BYTES as u64 >> 20)?;
    Ok(Line::Attach(Part::Attached { text, about: path.display().to_string(), typed_name }))
}

/// As a shell would take it, though spaces need no quotes.
fn path_of(name: &str) -> PathBuf {
    let unquoted = shlex::split(name).and_then(|words| <[_; 1]>::try_from(words).ok());
    let [name] = unquoted.unwrap_or_else(|| [name.into()]);
    match (name.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ if name == "-" => Path::new(".").join(name),
        _ => name.into(),
    }
}
