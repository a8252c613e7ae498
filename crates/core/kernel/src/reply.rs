//! All that the agent is ever told. Only this crate can build one.

use crate::{Day, Handle, Outcome, Promoted, Readable};
use serde::Serialize;
use std::fmt;

/// How an operation ended, as far as the agent is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Declined,
    Pending,
    Invalid,
}

impl Status {
    /// The word that the agent gets.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Declined => "declined",
            Self::Pending => "pending",
            Self::Invalid => "invalid",
        }
    }
}

/// A readable block as `recall` gives it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Recalled {
    pub id: String,
    pub text: String,
    pub label: &'static str,
    pub scope: Option<String>,
    /// The one argument of that tool at which the value passes, if it was kept from a call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<String>,
    pub day: Day,
}

impl From<Readable> for Recalled {
    fn from(block: Readable) -> Self {
        Self {
            id: block.id.to_string(),
            text: block.datum.text,
            label: block.label.name(),
            scope: block.label.scope().map(|scope| scope.name().to_owned()),
            argument: block.label.argument().map(ToString::to_string),
            day: block.day,
        }
    }
}

impl From<Promoted> for Recalled {
    fn from(item: Promoted) -> Self {
        let Promoted { id, tool, datum, day } = item;
        Self { id, text: datum.text, label: "community", scope: Some(tool), argument: None, day }
    }
}

/// The answer to one operation of the agent. It serialises to the JSON object that the agent gets.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reply {
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    handle: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    found: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<Vec<Recalled>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

/// Its JSON text.
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Reply {
    pub fn status(&self) -> Status {
        self.status
    }

    pub fn handle(&self) -> Option<&str> {
        self.handle.as_deref()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Whether a query had an answer, if the `outcome` rule tells.
    pub fn found(&self) -> Option<bool> {
        self.found
    }

    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    pub fn blocks(&self) -> &[Recalled] {
        self.blocks.as_deref().unwrap_or_default()
    }

    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// The same, but silent about a success. It tells no more than the whole reply does.
    #[must_use]
    pub fn without_success(self) -> Self {
        Self { outcome: self.outcome.filter(|outcome| *outcome != Outcome::Succeeded), ..self }
    }

    fn new(status: Status, message: Option<String>) -> Self {
        Self { status, handle: None, outcome: None, found: None, text: None, blocks: None, message }
    }

    pub(crate) fn ok() -> Self {
        Self::new(Status::Ok, None)
    }

    pub(crate) fn issued(handle: Handle, outcome: Option<Outcome>) -> Self {
        Self { handle: Some(handle.to_string()), outcome, ..Self::ok() }
    }

    pub(crate) fn answered(handle: Handle, found: Option<bool>) -> Self {
        Self { found, ..Self::issued(handle, None) }
    }

    /// It does not say which handle, since that would tell more than it is charged for.
    pub(crate) fn stopped(is_empty: bool) -> Self {
        Self::invalid(String::from(match is_empty {
            true => {
                "A handle or a field in this call holds nothing, or its list is empty, so nothing ran."
            }
            false => {
                "What a handle in this call holds does not fit there, so nothing ran. Take just the value that is needed with memory_query."
            }
        }))
    }

    pub(crate) fn kept(kept: usize, asked: usize) -> Self {
        Self::new(Status::Ok, Some(format!("The user kept {kept} of these {asked} notes.")))
    }

    pub(crate) fn no_schema() -> Self {
        let message = "This tool has no output schema. Ask memory_query by `question` or `fields`.";
        Self::new(Status::Ok, Some(message.into()))
    }

    pub(crate) fn noted(handle: Handle) -> Self {
        let message = "Stored as an unconfirmed note. memory_recall finds a note only once the user \
                       has confirmed it.";
        Self { message: Some(message.into()), ..Self::issued(handle, None) }
    }

    pub(crate) fn released(text: String) -> Self {
        Self { text: Some(text), ..Self::ok() }
    }

    pub(crate) fn recalled(blocks: Vec<Recalled>, left_out: Option<String>) -> Self {
        Self { blocks: Some(blocks), ..Self::new(Status::Ok, left_out) }
    }

    pub(crate) fn declined() -> Self {
        let message = "This was not approved, and nothing ran. Tell the user, and do not try to get \
                       around it.";
        Self::new(Status::Declined, Some(message.into()))
    }

    pub(crate) fn crowded() -> Self {
        let message = "Too many requests are waiting for the user, so nothing ran. Ask them to run \
                       `permit review` in a terminal.";
        Self::new(Status::Declined, Some(message.into()))
    }

    pub(crate) fn pending() -> Self {
        let message = "The user has not answered yet, and nothing ran. Ask them to run `permit \
                       review` in a terminal, then repeat this call with exactly the same arguments.";
        Self::new(Status::Pending, Some(message.into()))
    }

    /// `message` must be built from the operation and the pinned definitions alone.
    pub(crate) fn invalid(message: String) -> Self {
        Self::new(Status::Invalid, Some(message))
    }
}
