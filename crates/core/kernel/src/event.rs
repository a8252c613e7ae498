//! Everything that can happen to the kernel. Time is among the inputs.

use crate::{
    Answer, BlockRef, Day, Decider, Definitions, Deposit, Digest, GrantId, Handle, Job, Notice,
    Operation, PaneId, Query, ReadableId, Rule, Settings, UntrustedId,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One input of [`crate::step`].
#[derive(Clone, PartialEq)]
pub enum Event {
    Agent(Operation),
    /// An operation that waits on this pane looks again. If its wait is `over`, it must be answered.
    Collect {
        pane: PaneId,
        over: bool,
    },
    /// The reader came back. The error is for the user.
    Answered {
        handle: Handle,
        query: Query,
        finding: Result<Finding, String>,
    },
    /// The calls of a permit came back, in order.
    Returned {
        job: Job,
        results: Vec<ToolResult>,
    },

    /// A person or a program answered the pane with this digest.
    Decide {
        pane: PaneId,
        digest: Digest,
        answer: Answer,
        decider: Decider,
    },
    /// It is this rule's turn in the chain of deciders.
    Consult {
        pane: PaneId,
        rule: Rule,
    },
    /// The person's grants have their turn.
    ConsultGrants(PaneId),
    /// This accepted call can run now, although the agent is not waiting for it.
    RunAccepted(PaneId),
    /// The owner revokes this grant, or its lease has run out.
    EndGrant(GrantId),
    /// Every decider passed.
    Unanswered(PaneId),

    /// The user typed this outside any conversation.
    Typed(String),
    /// The user typed this to an agent. Its conversation lists the block from then on.
    Heard(String),
    Pasted {
        text: String,
        about: String,
    },
    Forget(ReadableId),
    Restore(ReadableId),
    /// The owner typed these words in the place of a typed block.
    Retyped {
        id: ReadableId,
        text: String,
    },
    Deposit(Deposit),
    /// The owner wants to confirm these blocks, each on its own.
    Review(Vec<UntrustedId>),
    /// The owner wants to share this block, which seems to hold these things.
    Publish {
        id: ReadableId,
        warnings: Vec<String>,
    },
    Pin {
        id: ReadableId,
        pinned: bool,
    },
    /// A conversation asks for the pinned blocks.
    RecallPinned,
    Configure(Settings),
    /// A server listed its definitions.
    Offer {
        server: String,
        definitions: Definitions,
    },
    Notice(Notice),

    Day(Day),
    Lapse {
        through: ReadableId,
    },
    Expire(PaneId),
    Evict {
        through: UntrustedId,
        bytes: u64,
        only: Option<crate::EvictionClass>,
    },
    /// The process that ran this handle's work is gone.
    Abandon(Handle),
}

/// A reader's result.
#[derive(Clone, PartialEq)]
pub struct Finding {
    pub value: Value,
    /// The blocks that the engine saw it read.
    pub read: Vec<BlockRef>,
    /// Whether the engine found the value, byte for byte, in those blocks.
    pub verbatim: bool,
}

/// Ordered so that a batch's outcome is the greatest of its calls'.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    Failed,
    Unknown,
}

/// What came of one call. All of it is untrusted.
#[derive(Clone, PartialEq)]
pub struct ToolResult {
    pub outcome: Outcome,
    /// The text of the output's parts.
    pub text: Option<String>,
    pub structured: Option<Value>,
    /// Its other parts, such as images.
    pub parts: Vec<Value>,
    /// Why some or all of the output is missing, for the user.
    pub loss: Option<String>,
    /// The call's arguments, abridged, as [`crate::Call::about`] gives them.
    pub about: String,
}

impl ToolResult {
    /// A call that left no output.
    pub fn lost(outcome: Outcome, loss: impl Into<String>) -> Self {
        Self { loss: Some(loss.into()), ..Self::empty(outcome) }
    }

    pub fn empty(outcome: Outcome) -> Self {
        let about = String::new();
        Self { outcome, text: None, structured: None, parts: Vec::new(), loss: None, about }
    }
}
