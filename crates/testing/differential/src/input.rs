//! The JSON form of a run's inputs, for the model and for kept cases.
//!
//! Each form mirrors a type of the kernel, so a new event or field stops this file compiling.

use crate::world::{Hints, Listed, digest};
use permit_kernel::{
    Answer, BlockRef, Datum, Day, Decider, Definitions, Deposit, Digest, Event, Finding, GrantId,
    Handle, Intake, Job, Message, Notice, Operation, Outcome, PaneId, Promoted, Query, ReadableId,
    Rule, Settings, ToolResult, UntrustedId,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// An event, or a change in the world that is no step of the kernel's.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Community(#[serde(with = "promoted")] Vec<Promoted>),
    Listings(Vec<Listed>),
    Hints(Hints),
    /// The conversation that the next steps belong to.
    Conversation(#[serde(with = "messages")] Vec<Message>),
    /// The settings stop declaring anything, though the policy still lists the blocks.
    Undeclare,
    /// Text that a repair found in the database.
    Salvage(String),
    #[serde(untagged)]
    Event(#[serde(with = "EventForm")] Event),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Event", rename_all = "snake_case")]
enum EventForm {
    Agent(Operation),
    Collect {
        pane: PaneId,
        over: bool,
    },
    Answered {
        handle: Handle,
        query: Query,
        #[serde(with = "finding")]
        finding: Result<Finding, String>,
    },
    Returned {
        #[serde(with = "JobForm")]
        job: Job,
        #[serde(with = "results")]
        results: Vec<ToolResult>,
    },
    Decide {
        pane: PaneId,
        #[serde(serialize_with = "write_digest", deserialize_with = "read_digest")]
        digest: Digest,
        answer: Answer,
        decider: Decider,
    },
    Consult {
        pane: PaneId,
        rule: Rule,
    },
    ConsultGrants(PaneId),
    RunAccepted(PaneId),
    EndGrant(GrantId),
    Unanswered(PaneId),
    Typed(String),
    Heard(String),
    Pasted {
        text: String,
        about: String,
    },
    Forget(ReadableId),
    Restore(ReadableId),
    Retyped {
        id: ReadableId,
        text: String,
    },
    Deposit(#[serde(with = "DepositForm")] Deposit),
    Review(Vec<UntrustedId>),
    Publish {
        id: ReadableId,
        warnings: Vec<String>,
    },
    Pin {
        id: ReadableId,
        pinned: bool,
    },
    RecallPinned,
    Configure(Settings),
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
        only: Option<permit_kernel::EvictionClass>,
    },
    Abandon(Handle),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Job")]
pub struct JobForm {
    handle: Handle,
    tool: String,
    batch: bool,
    parents: Vec<BlockRef>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Deposit")]
struct DepositForm {
    intake: Intake,
    text: String,
    about: String,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "read_present")]
    claims: Option<Value>,
    parents: Vec<BlockRef>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Finding")]
struct FindingForm {
    value: Value,
    read: Vec<BlockRef>,
    verbatim: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ToolResult")]
struct ToolResultForm {
    outcome: Outcome,
    text: Option<String>,
    /// Left out if there is none, since `null` is a value.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "read_present")]
    structured: Option<Value>,
    parts: Vec<Value>,
    loss: Option<String>,
    about: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Promoted")]
struct PromotedForm {
    id: String,
    tool: String,
    datum: Datum,
    day: Day,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Message")]
struct MessageForm {
    id: ReadableId,
    age_ms: u64,
}

fn read_present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

fn write_digest<S: Serializer>(digest: &Digest, out: S) -> Result<S::Ok, S::Error> {
    digest.0.first_chunk().map(|id| u64::from_le_bytes(*id)).serialize(out)
}

fn read_digest<'de, D: Deserializer<'de>>(from: D) -> Result<Digest, D::Error> {
    PaneId::deserialize(from).map(digest)
}

/// serde does not apply a form inside a container by itself.
macro_rules! list_of {
    ($module:ident, $item:ty, $form:literal) => {
        mod $module {
            use super::*;

            #[derive(Serialize, Deserialize)]
            struct Formed(#[serde(with = $form)] $item);

            pub fn serialize<S: Serializer>(items: &[$item], out: S) -> Result<S::Ok, S::Error> {
                out.collect_seq(items.iter().cloned().map(Formed))
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<$item>, D::Error> {
                Ok(Vec::deserialize(from)?.into_iter().map(|Formed(item)| item).collect())
            }
        }
    };
}

list_of!(results, ToolResult, "ToolResultForm");
list_of!(messages, Message, "MessageForm");
list_of!(promoted, Promoted, "PromotedForm");

mod finding {
    use super::*;

    type Found = Result<Finding, String>;

    #[derive(Serialize, Deserialize)]
    struct Formed(#[serde(with = "FindingForm")] Finding);

    pub fn serialize<S: Serializer>(found: &Found, out: S) -> Result<S::Ok, S::Error> {
        found.clone().map(Formed).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Found, D::Error> {
        Ok(Result::deserialize(from)?.map(|Formed(finding)| finding))
    }
}
