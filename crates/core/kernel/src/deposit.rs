//! Untrusted text that the owner brings in, outside any conversation.

use crate::datum::{excerpt, nests_deeper_than};
use crate::limits::{BLOCK_BYTES, JSON_DEPTH};
use crate::{BlockRef, Datum, JsonType, Origin, Payload, Refusal};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// It gets no handle, so the agent cannot tell that it was made.
#[derive(Clone, PartialEq)]
pub struct Deposit {
    pub intake: Intake,
    pub text: String,
    /// Where it comes from, such as a file and its format.
    pub about: String,
    /// What its source says of it. It is kept, and decides nothing.
    pub claims: Option<Value>,
    /// Once it is accepted, it replaces those that are readable.
    pub parents: Vec<BlockRef>,
}

/// The origins that a deposit can have, so that none passes for a tool's output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intake {
    Import,
    Paste,
    Edit,
    Tidy,
    Lesson,
    /// An item keeps its type, since a verdict is on both.
    Community(JsonType),
}

impl Deposit {
    /// With no claims and no parents.
    pub fn new(intake: Intake, text: impl Into<String>, about: impl Into<String>) -> Self {
        Self { intake, text: text.into(), about: about.into(), claims: None, parents: Vec::new() }
    }

    /// Why it would be refused.
    pub fn check(&self) -> Result<(), Refusal> {
        check_text(&self.text)?;
        let is_large = |claims: &Value| {
            nests_deeper_than(claims, JSON_DEPTH) || claims.to_string().len() > BLOCK_BYTES
        };
        if self.claims.as_ref().is_some_and(is_large) { Err(Refusal::TextTooLarge) } else { Ok(()) }
    }

    pub(crate) fn into_block(self) -> (Origin, Payload, Vec<BlockRef>) {
        let (origin, json_type) = match self.intake {
            Intake::Import => (Origin::Import, JsonType::String),
            Intake::Paste => (Origin::Paste, JsonType::String),
            Intake::Edit => (Origin::Edit, JsonType::String),
            Intake::Tidy => (Origin::Tidy, JsonType::String),
            Intake::Lesson => (Origin::Lesson, JsonType::String),
            Intake::Community(json_type) => (Origin::Community, json_type),
        };
        let extra = self.claims.map(|claims| json!({ "structured": claims }).to_string());
        let (datum, about) = (Datum { json_type, text: self.text }, excerpt(&self.about));
        (origin, Payload { datum, extra, about }, self.parents)
    }
}

pub(crate) fn check_text(text: &str) -> Result<(), Refusal> {
    if text.trim().is_empty() {
        return Err(Refusal::EmptyText);
    }
    if text.len() > BLOCK_BYTES { Err(Refusal::TextTooLarge) } else { Ok(()) }
}
