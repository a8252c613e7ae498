//! What things are called within our own sentences.
//!
//! A server or an agent picks the names of tools and keys. Only a short name with no space or sign
//! in it may stand among our words: any other could pass for them, and goes in a zone.

use permit_kernel::{Argument, Origin, Pane, PaneValue, Scope, Source, Subject};
use serde_json::Value;

const NAME_BYTES: usize = 64;
/// How many items a sentence names before it counts the rest.
const LISTED: usize = 5;

/// What the pane asks, on one line, with the exact name of the tool that would run. Like
/// [`question`], it holds no untrusted text.
pub fn headline(pane: &Pane) -> String {
    match &pane.subject {
        Subject::Call { tool, .. } if plain(tool).is_some() => {
            format!("{} ({tool})", question(pane))
        }
        _ => question(pane),
    }
}

/// How the pane names `values[place]`.
pub fn value_name(pane: &Pane, place: usize) -> String {
    let name = Places::of(pane).name(place);
    match (&pane.subject, pane.values.get(place)) {
        (Subject::Call { batch: true, .. }, Some(value)) => {
            format!("{name} of row {}", value.call + 1)
        }
        _ => name,
    }
}

/// What the pane asks, without the count of its values.
pub fn question(pane: &Pane) -> String {
    match &pane.subject {
        Subject::Call { tool, batch: false, .. } => format!("{}?", action(tool)),
        Subject::Call { tool, calls, .. } => {
            format!("{}, {}?", action(tool), count(calls.len(), "time"))
        }
        Subject::Release { scope: Scope::Tool(name), .. } => {
            format!("Let the agent read this and pass it to {}?", tool(name))
        }
        Subject::Keep { replaces } => {
            let noun = kept_noun(pane);
            let instead = if replaces.is_empty() { "" } else { ", in place of older blocks" };
            match pane.values.len() {
                1 => format!("Let the agent recall this {noun}{instead}?"),
                many => format!("Let the agent recall these {}{instead}?", count(many, noun)),
            }
        }
        Subject::Release { .. } => "Let the agent read and recall this?".into(),
        Subject::Definitions { server, .. } => {
            format!(
                "Let the agent see the changed tools of {}?",
                plain(server).unwrap_or("a server")
            )
        }
        Subject::Publish { .. } => "Share this with your community?".into(),
        Subject::Blocked { tool: Some(name), .. } => {
            format!("Blocked: a request for {}", tool(name))
        }
        Subject::Blocked { tool: None, .. } => "Blocked: a request to read a value".into(),
    }
}

/// What the values of a pane of texts to keep are called.
fn kept_noun(pane: &Pane) -> &'static str {
    let is_note = |source: &Source| matches!(source.origin, Origin::Note);
    if pane.sources.iter().take(pane.values.len()).all(is_note) { "note" } else { "text" }
}

/// What a tool does, by its name: `mail__send_email` gives "Mail: send email".
fn action(name: &str) -> String {
    let (server, own) = name.split_once("__").unwrap_or(("", name));
    let deed = words(own).join(" ");
    let mut action = match plain(name) {
        Some(_) if !deed.is_empty() && server.is_empty() => deed,
        Some(_) if !deed.is_empty() => format!("{server}: {deed}"),
        _ => format!("run {}", tool(name)),
    };
    action.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    action
}

/// The words of a name such as `email_ids` or `calendarUrl`, in lower case.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut is_after_small = false;
    for c in name.chars() {
        if is_after_small && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        is_after_small = c.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// The tool that the pane is about.
pub fn tool_of(pane: &Pane) -> Option<&str> {
    match &pane.subject {
        Subject::Call { tool, .. }
        | Subject::Release { scope: Scope::Tool(tool), .. }
        | Subject::Blocked { tool: Some(tool), .. } => Some(tool),
        _ => None,
    }
}

/// A tool's name, if it may stand among our words, and else a phrase in its place.
pub fn tool(name: &str) -> &str {
    plain(name).unwrap_or("an oddly named tool")
}

/// What a confirmation is for, to follow "confirmed for".
pub fn scope(scope: &Scope) -> String {
    match scope {
        Scope::Read => "reading".into(),
        Scope::Tool(name) => tool(name).into(),
        Scope::Argument { tool: name, argument: at } => {
            format!("{} as {}", tool(name), argument(at))
        }
    }
}

pub(crate) fn argument(argument: &Argument) -> String {
    plain(&argument.to_string()).map_or("an oddly named argument".into(), |it| format!("`{it}`"))
}

/// `name`, if it may stand among our words.
pub(crate) fn plain(name: &str) -> Option<&str> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    ((1..=NAME_BYTES).contains(&name.len()) && name.bytes().all(allowed)).then_some(name)
}

/// "1 block", "2 blocks".
pub fn count(number: impl ToString, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

pub(crate) fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    list_at_most(LISTED, items)
}

/// "r1, r2 and 3 more".
pub fn list_at_most(most: usize, items: impl ExactSizeIterator<Item: ToString>) -> String {
    let more = items.len().saturating_sub(most);
    let named = items.take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{named} and {more} more") } else { named }
}

/// Names the places of a pane's values.
pub(crate) struct Places<'a> {
    pane: &'a Pane,
    released: Value,
}

impl<'a> Places<'a> {
    pub fn of(pane: &'a Pane) -> Self {
        let released = match &pane.subject {
            Subject::Release { scope: Scope::Tool(_), datum } => datum.to_json(),
            _ => Value::Null,
        };
        Self { pane, released }
    }

    pub fn name(&self, place: usize) -> String {
        let value = self.pane.values.get(place);
        let name = match value.and_then(|value| Some((self.path(value)?, value.is_key))) {
            Some((path, _)) if path.is_empty() => "the value".into(),
            Some((path, true)) => format!("the key {path}"),
            Some((path, false)) => path,
            None if value.is_some_and(|value| value.is_key) => {
                format!("value {} (a key)", place + 1)
            }
            None => format!("value {}", place + 1),
        };
        match self.pane.subject {
            Subject::Keep { .. } if self.pane.values.len() > 1 => {
                format!("{} {}", kept_noun(self.pane), place + 1)
            }
            Subject::Keep { .. } => format!("the {}", kept_noun(self.pane)),
            _ => name,
        }
    }

    /// Its place in the form `items[0].id`, if that may stand among our words.
    pub fn path(&self, value: &PaneValue) -> Option<String> {
        let mut steps = value.at.split('/').skip(1);
        let key = |step| plain(step).filter(|key| !key.contains('.'));
        let (mut path, mut node) = match &self.pane.subject {
            Subject::Call { calls, .. } => {
                let first = key(steps.next()?)?;
                (first.to_owned(), calls.get(value.call)?.get(first)?)
            }
            _ => (String::new(), &self.released),
        };
        for step in steps {
            if let Value::Array(elements) = node {
                let index: usize = step.parse().ok()?;
                node = elements.get(index)?;
                path = format!("{path}[{index}]");
            } else {
                node = node.get(key(step)?)?;
                path = if path.is_empty() { step.into() } else { format!("{path}.{step}") };
            }
        }
        (path.len() <= NAME_BYTES).then_some(path)
    }
}
