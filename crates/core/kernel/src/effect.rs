//! What a step asks of its caller.

use crate::datum::excerpt;
use crate::limits::{BLOCK_BYTES, GRANTS, OPEN_PANES, PINNED_BLOCKS, PINNED_BYTES, REVIEW_BLOCKS};
use crate::{
    Arguments, BlockRef, Change, GrantId, Handle, PaneId, Query, ReadableId, Reply, Tool,
    UntrustedId,
};
use std::fmt;

/// `changes` must be durable, all or none, before anything is done about `next`.
#[derive(Debug)]
#[must_use]
pub struct Step {
    pub changes: Vec<Change>,
    pub next: Next,
}

/// What the caller does once a step's changes are durable.
#[derive(Debug)]
pub enum Next {
    Done,
    Reply(Reply),
    /// Run the reader, then send [`crate::Event::Answered`].
    Read(Reading),
    /// Run the calls, then send [`crate::Event::Returned`].
    Run(Permit),
    /// Put the pane to the deciders, and send [`crate::Event::Collect`] to look again.
    Wait(PaneId),
    Stored(ReadableId),
    /// The owner's or a decider's request changed nothing.
    Refused(Refusal),
}

/// A query for the reader, and the handle that its answer will get.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub handle: Handle,
    pub query: Query,
}

/// The kernel's leave to run these calls, once each and in order.
#[derive(Debug)]
#[must_use]
pub struct Permit {
    pub job: Job,
    pub calls: Vec<Call>,
}

/// What a permit's results are filed under.
#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    pub handle: Handle,
    pub tool: String,
    pub batch: bool,
    /// The blocks that the arguments derive from.
    pub parents: Vec<BlockRef>,
}

/// One call that passed the gate. It cannot be built, copied or changed outside the kernel.
pub struct Call {
    server: String,
    name: String,
    arguments: Arguments,
}

impl Call {
    pub(crate) fn new(tool: Tool<'_>, arguments: Arguments) -> Self {
        Self { server: tool.server.to_owned(), name: tool.definition.name.clone(), arguments }
    }

    pub fn server(&self) -> &str {
        &self.server
    }

    /// The server's own name for the tool.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments, abridged, for later panes to say where a value came from.
    pub fn about(&self) -> String {
        excerpt(&serde_json::to_string(&self.arguments).unwrap_or_default())
    }

    pub fn into_arguments(self) -> Arguments {
        self.arguments
    }
}

/// Why a request of the owner or of a decider changed nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    EmptyText,
    TextTooLarge,
    NoSuchBlock(ReadableId),
    Lapsed(ReadableId),
    Forgotten(ReadableId),
    NotTyped(ReadableId),
    NotConfirmed(ReadableId),
    NoSuchNote(UntrustedId),
    /// No block, too many, or too much text for one pane.
    ReviewSize,
    TooMuchPinned,
    TooManyPanes,
    NotOpen(PaneId),
    WrongDigest(PaneId),
    OnlyDismiss(PaneId),
    /// Not one verdict for each gated value, several for a batch, or rows that cannot be left out.
    WrongAnswer(PaneId),
    WrongDecider(PaneId),
    NotRunning(Handle),
    /// The pane takes no grant, or the grant loosens an argument that the pane does not show.
    WrongGrant(PaneId),
    TooManyGrants,
    NoSuchGrant(GrantId),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyText => write!(f, "the text is empty"),
            Self::TextTooLarge => write!(f, "the text is over the limit of {BLOCK_BYTES} bytes"),
            Self::NoSuchBlock(id) => write!(f, "there is no readable block {id}"),
            Self::Lapsed(id) => write!(f, "the lease of {id} has run out"),
            Self::Forgotten(id) => write!(f, "{id} is forgotten"),
            Self::NotTyped(id) => write!(f, "{id} was not typed, so an edit of it is untrusted"),
            Self::NotConfirmed(id) => {
                write!(f, "{id} was typed, and only a confirmed block can be published")
            }
            Self::NoSuchNote(id) => write!(f, "there is no note {id}"),
            Self::ReviewSize => {
                write!(f, "one pane holds 1 to {REVIEW_BLOCKS} blocks, and {BLOCK_BYTES} bytes")
            }
            Self::TooMuchPinned => {
                write!(f, "at most {PINNED_BLOCKS} blocks and {PINNED_BYTES} bytes can be pinned")
            }
            Self::TooManyPanes => write!(f, "{OPEN_PANES} panes are open, which is the limit"),
            Self::NotOpen(id) => write!(f, "pane {id} is not open"),
            Self::WrongDigest(id) => write!(f, "pane {id} is not the pane that was shown"),
            Self::OnlyDismiss(id) => write!(f, "pane {id} holds nothing that can be accepted"),
            Self::WrongAnswer(id) => write!(f, "the answer does not fit the values of pane {id}"),
            Self::WrongDecider(id) => write!(f, "this decider may not answer pane {id}"),
            Self::NotRunning(handle) => write!(f, "no work is under way for {handle}"),
            Self::WrongGrant(id) => write!(f, "this grant cannot be made on pane {id}"),
            Self::TooManyGrants => write!(f, "{GRANTS} grants are live, which is the limit"),
            Self::NoSuchGrant(id) => write!(f, "there is no live grant {id}"),
        }
    }
}

impl std::error::Error for Refusal {}
