//! What can happen in a community, and what may come of it.

use serde::{Deserialize, Serialize};

/// An identity, by the order of admission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Who(pub u32);

/// Some bytes, by the order of their first submission. The number outlasts every attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemId(pub u32);

/// A tool, by the order in which the log first names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ToolId(pub u32);

/// Where the publisher says that the bytes came from. It can only raise the quorum.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// The agent wrote them.
    #[default]
    Agent,
    Tool,
    /// An import or a paste.
    File,
}

/// A member's decision on an item, for one tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Accept,
    Reject,
}

/// One entry of a community's log, in the protocol's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Submit {
        who: Who,
        item: ItemId,
        class: Class,
    },
    Judge {
        who: Who,
        item: ItemId,
        tool: ToolId,
        verdict: Verdict,
    },
    Leave(Who),

    // The rest are the operator's.
    /// With no weight, a member can use and submit items, and its verdicts count for nothing.
    Admit {
        pool: u8,
        weight: u8,
    },
    /// The boundary between two epochs.
    Epoch,
    /// Also takes back the identity's endorsements.
    Revoke(Who),
    /// Ends the identity's right to submit.
    Finding(Who),
    /// Lifts a finding, and forgets the overturned rejections.
    Pardon(Who),
    Remove(ItemId),
    /// Asks a member to look at a promoted item again.
    SpotCheck {
        who: Who,
        item: ItemId,
    },
}

/// What an event did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Endorsed,
    Froze,
    /// The verdict took a seat on the panel, which is still sitting.
    Seated,
    Vindicated,
    Evicted,
    /// A rejection that took no seat, of an item that is frozen already.
    Corroborated,
    Inert(Inert),
}

/// Why an event changed no tally. A verdict spends its freshness all the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Inert {
    #[error("the identity is not a member")]
    NoMember,
    #[error("the pool or the weight is out of bounds")]
    OutOfBounds,
    #[error("the operator has logged a finding against this publisher")]
    Barred,
    #[error("this identity has used up its submissions for this epoch")]
    OverQuota,
    #[error("these bytes are published already")]
    Duplicate,
    #[error("the item is not in the shared tier")]
    Absent,
    #[error("the item is not promoted")]
    NotPromoted,
    #[error("the identity has decided on these bytes before")]
    Stale,
    #[error("the identity could not have disputed the item")]
    NoAuthority,
    #[error("the identity's pool has all the seats that it may hold")]
    PoolFull,
}

impl From<Inert> for Outcome {
    fn from(why: Inert) -> Self {
        Self::Inert(why)
    }
}

/// People name an identity as `m3` and an item as `c12`. The letter is optional.
macro_rules! named {
    ($type:ident, $letter:literal) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}{}", $letter, self.0)
            }
        }

        impl std::str::FromStr for $type {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let digits = text.strip_prefix($letter).unwrap_or(text);
                digits.parse().map(Self).map_err(|_| concat!("it must look like ", $letter, "12"))
            }
        }
    };
}
named!(Who, 'm');
named!(ItemId, 'c');
