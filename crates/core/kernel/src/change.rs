//! Mutations. An [`Entry`] goes into the log for ever; its [`Content`] stays erasable.

use crate::{
    Arguments, BlockRef, Datum, Day, Decision, GrantId, Handle, JsonType, Label, Origin, Outcome,
    Pane, PaneId, Payload, Policy, ReadableId, UntrustedId,
};
use serde::{Deserialize, Serialize};

/// One record for the log: what happened, its content, and the blocks that it derives from.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub entry: Entry,
    /// The blocks that it derives from.
    pub parents: Vec<BlockRef>,
    pub content: Content,
}

/// What a record says happened. It holds no content, so it outlives an erasure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Readable {
        id: ReadableId,
        label: Label,
        basis: Basis,
        json_type: JsonType,
        day: Day,
    },
    Withdrawn {
        id: ReadableId,
        by: Withdrawer,
    },
    Restored {
        id: ReadableId,
    },
    /// Whether the block opens every conversation. Withdrawing it unpins it too.
    Pinned {
        id: ReadableId,
        pinned: bool,
    },
    /// Every confirmed block up to this one is past its lease.
    Lapsed {
        through: ReadableId,
    },
    Untrusted {
        id: UntrustedId,
        handle: Option<Handle>,
        origin: Origin,
        json_type: JsonType,
        day: Day,
        bytes: u64,
    },
    /// The untrusted blocks up to this one are gone, which freed `bytes`.
    Evicted {
        through: UntrustedId,
        bytes: u64,
        /// The class that went; with none, every block did.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        only: Option<crate::EvictionClass>,
    },
    /// A handle that holds nothing.
    Issued {
        handle: Handle,
    },
    /// The intent to run `tool`, or the reader if there is none. If its `pane` is still live, the call
    /// runs before the agent has come back for it.
    Started {
        handle: Handle,
        tool: Option<String>,
        pane: Option<PaneId>,
    },
    Ended {
        handle: Handle,
        outcome: Outcome,
        /// Whether the `outcome` rule told the agent. Of a query, it tells `found`.
        told: bool,
        /// What that took from the budget.
        #[serde(default, skip_serializing_if = "is_zero")]
        bits: u64,
    },
    /// The `outcome` rule told the agent that a handle in its request holds nothing, or does not fit.
    Stopped {
        is_empty: bool,
    },
    /// The owner revoked this grant, or its lease ran out.
    GrantEnded {
        grant: GrantId,
    },
    Opened {
        pane: PaneId,
    },
    Decided {
        pane: PaneId,
        decision: Decision,
    },
    /// The agent was told that the pane is still open.
    Pending {
        pane: PaneId,
    },
    Closed {
        pane: PaneId,
        closing: Closing,
    },
    Preview,
    Notice,
    Policy,
    Day(Day),
}

fn is_zero(bits: &u64) -> bool {
    *bits == 0
}

impl Entry {
    /// Whether it is put before the user. Equal transcripts give the agent equal replies.
    pub fn is_transcript(&self) -> bool {
        matches!(
            self,
            Self::Opened { .. }
                | Self::Decided { .. }
                | Self::Pending { .. }
                | Self::Closed { .. }
                | Self::Stopped { .. }
                | Self::Preview
                | Self::Notice
                | Self::Ended { told: true, .. }
        )
    }
}

/// What lets bytes into the readable tier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Typed outside any conversation, to be remembered. It authorises nothing.
    Keyboard,
    /// Typed to an agent.
    Conversation,
    Configuration,
    /// The decision on this pane keeps the value at this place.
    Accepted {
        pane: PaneId,
        value: usize,
    },
}

/// Who or what took a block out of use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Withdrawer {
    Agent,
    Owner,
}

/// How a pane was spent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closing {
    Ran(Handle),
    Released,
    Declined,
    /// Every decider passed.
    Unanswered,
    Expired,
    /// What it showed no longer holds.
    Stale,
    /// It was the owner's own, so no agent waits for its decision.
    Settled,
}

/// Something that the user is told and the agent is not.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub message: String,
    /// Somebody else's words, such as a tool's error.
    pub quote: Option<String>,
}

/// The erasable part of a record.
#[derive(Clone, PartialEq)]
pub enum Content {
    None,
    Readable(Datum),
    Untrusted(Payload),
    Calls(Vec<Arguments>),
    Pane(Box<Pane>),
    Preview(String),
    Notice(Notice),
    Policy(Box<Policy>),
}
