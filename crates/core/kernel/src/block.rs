//! Blocks: immutable bytes, a label and provenance.

use crate::{Argument, Basis, BlockRef, Datum, Day, Handle, ReadableId, UntrustedId};
use serde::{Deserialize, Serialize};

/// What a confirmation is good for. Each kind makes its bytes readable.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Read,
    /// Any argument of this tool.
    Tool(String),
    /// One argument of one tool.
    Argument {
        tool: String,
        argument: Argument,
    },
}

impl Scope {
    /// Its tool, or `read`.
    pub fn name(&self) -> &str {
        self.tool().unwrap_or("read")
    }

    pub fn tool(&self) -> Option<&str> {
        match self {
            Self::Read => None,
            Self::Tool(tool) | Self::Argument { tool, .. } => Some(tool),
        }
    }

    pub fn argument(&self) -> Option<&Argument> {
        if let Self::Argument { argument, .. } = self { Some(argument) } else { None }
    }
}

/// Why a stored block is readable. Untrusted blocks are a type of their own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Typed,
    Confirmed(Scope),
}

impl Label {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Typed => "typed",
            Self::Confirmed(_) => "confirmed",
        }
    }

    pub fn scope(&self) -> Option<&Scope> {
        match self {
            Self::Typed => None,
            Self::Confirmed(scope) => Some(scope),
        }
    }

    /// The tool that its bytes may go to, at one argument or at all.
    pub fn tool(&self) -> Option<&str> {
        self.scope()?.tool()
    }

    /// The argument that it was kept for, if it is a value of an accepted call. All other readable
    /// blocks are facts.
    pub fn argument(&self) -> Option<&Argument> {
        self.scope()?.argument()
    }
}

/// A block that the agent may read.
#[derive(Debug, Clone, PartialEq)]
pub struct Readable {
    pub id: ReadableId,
    pub label: Label,
    pub basis: Basis,
    pub datum: Datum,
    /// The day on which it became readable.
    pub day: Day,
    pub withdrawn: bool,
}

/// The channel through which an untrusted block came.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Tool(String),
    Reader {
        /// Whether the query named a JSONPath.
        by_path: bool,
        /// Among how many of the agent's own choices the value was picked; 0 if it gave none.
        choices: usize,
        /// Whether the value occurs, byte for byte, in the blocks that were read.
        verbatim: bool,
    },
    Note,
    /// The list of the notes that one `map` stored.
    Notes,
    Paste,
    /// Text found in the database with no valid record.
    Salvage,
    Import,
    /// The owner's edit of its parent.
    Edit,
    /// What tidying would put in the place of its parents.
    Tidy,
    /// A copy of a community's item, for the reader or for a spot check.
    Community,
    /// What the reader distilled from its parents, and from a conversation.
    Lesson,
}

impl Origin {
    /// Whether its text is taken from other blocks, which a search should find instead.
    pub fn repeats_others(&self) -> bool {
        matches!(self, Self::Reader { .. } | Self::Notes | Self::Tidy | Self::Community)
    }

    /// Whether the owner may confirm it with no agent asking.
    pub fn can_be_reviewed(&self) -> bool {
        !matches!(self, Self::Tool(_) | Self::Reader { .. } | Self::Notes)
    }
}

/// The erasable part of an untrusted block.
#[derive(Clone, PartialEq)]
pub struct Payload {
    /// What the block's handle stands for.
    pub datum: Datum,
    /// The rest of a tool's output, as the JSON text of `{"structured"?, "parts"?}`.
    pub extra: Option<String>,
    /// The question or the arguments that produced it, abridged.
    pub about: String,
}

impl Payload {
    pub fn bytes(&self) -> usize {
        self.datum.text.len() + self.extra.as_ref().map_or(0, String::len) + self.about.len()
    }

    /// The JSON documents in it: its value, parsed if that is JSON text, then any structured content.
    pub fn documents(&self) -> impl Iterator<Item = serde_json::Value> {
        let parse = |text: &str| crate::json::parse(text).ok();
        let structured = std::iter::once_with(move || {
            let mut extra = parse(self.extra.as_deref()?)?;
            extra.get_mut("structured").map(serde_json::Value::take)
        });
        parse(&self.datum.text).into_iter().chain(structured.flatten())
    }
}

/// A block that the agent reaches only through a handle.
#[derive(Debug, Clone, PartialEq)]
pub struct Untrusted {
    pub id: UntrustedId,
    pub handle: Option<Handle>,
    pub origin: Origin,
    pub day: Day,
    pub parents: Vec<BlockRef>,
    /// `None` once the block is evicted.
    pub payload: Option<Payload>,
}

/// An untrusted block as a pane describes it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub id: UntrustedId,
    pub origin: Origin,
    pub day: Day,
    /// `None` if the block was evicted.
    pub about: Option<String>,
    pub parents: Vec<BlockRef>,
}

impl From<&Untrusted> for Source {
    fn from(block: &Untrusted) -> Self {
        Self {
            id: block.id,
            origin: block.origin.clone(),
            day: block.day.clone(),
            about: block.payload.as_ref().map(|payload| payload.about.clone()),
            parents: block.parents.clone(),
        }
    }
}
