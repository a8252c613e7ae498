//! A leaf of the log: a commitment to one mutation's data, and its provenance.

use crate::keys::PublicKey;
use permit_kernel::{BlockRef, Counters, Decider, Entry, GrantId, PaneId};
use serde::{Deserialize, Serialize};
use tlog_tiles::Hash;

const FORMAT: u8 = 1;

/// One entry of the signed log.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Record {
    /// All zeros if the mutation has no content.
    pub commitment: [u8; 32],
    pub provenance: Provenance,
}

/// The public part of a record: who wrote what kind of thing, when, and from what.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub index: u64,
    pub time_ms: u64,
    pub writer: String,
    pub source: SourceClass,
    pub decision: Option<Ruling>,
    pub parents: Vec<BlockRef>,
    pub body: Body,
    /// The size of a large preview or pane.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<u64>,
}

/// Whose words a record stores.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SourceClass {
    UserTyped,
    OperatorSigned,
    ExternalUntrusted,
    InternalAgent,
    /// The program's own bookkeeping, which stores no block.
    System,
}

/// What the policy decided about a block: keep it from the agent, or allow it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ruling {
    Quarantine,
    Allow { pane: PaneId, decider: Decider },
}

/// What a record says has happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Body {
    Entry(Entry),
    Act(Act),
    /// Something that a surface keeps, such as a turn of a conversation. Its key is in its content.
    Memo,
}

/// Something done to the log itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Act {
    /// The first record, and the first after a restore or salvage. No counter falls below `counters`.
    Began {
        generation: u64,
        key: PublicKey,
        counters: Counters,
    },
    Rotated {
        key: PublicKey,
    },
    /// A repair found the content of these records missing or changed.
    Lost {
        records: Vec<u64>,
    },
    /// The owner destroyed their content, which freed this much of the untrusted tier.
    Erased {
        records: Vec<u64>,
        freed: u64,
    },
    /// The owner took these blocks out of use together. The readable ones were withdrawn just before.
    Revoked {
        records: Vec<u64>,
        /// The grants that ended with them, and that no reinstating brings back.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        grants: Vec<GrantId>,
    },
    Reinstated {
        records: Vec<u64>,
    },
    /// What each class of the untrusted tier held at this point.
    Measured(super::Sizes),
    /// The content of these large previews and panes was evicted. The next sweep starts at `from`.
    Swept {
        records: Vec<u64>,
        from: u64,
    },
}

impl Record {
    pub fn to_leaf(&self) -> serde_json::Result<Vec<u8>> {
        let mut leaf = Vec::with_capacity(384);
        leaf.push(FORMAT);
        leaf.extend(self.commitment);
        serde_json::to_writer(&mut leaf, &self.provenance)?;
        Ok(leaf)
    }

    pub fn from_leaf(leaf: &[u8]) -> Option<Self> {
        let (commitment, provenance) = leaf.strip_prefix(&[FORMAT])?.split_first_chunk()?;
        Some(Self { commitment: *commitment, provenance: serde_json::from_slice(provenance).ok()? })
    }

    pub fn index(&self) -> u64 {
        self.provenance.index
    }

    pub fn entry(&self) -> Option<&Entry> {
        match &self.provenance.body {
            Body::Entry(entry) => Some(entry),
            Body::Act(_) | Body::Memo => None,
        }
    }

    /// The grant that its decision made.
    pub fn grant_made(&self) -> Option<GrantId> {
        let Entry::Decided { pane, decision } = self.entry()? else { return None };
        decision.answer.grant().map(|_| GrantId(pane.0))
    }

    pub fn has_content(&self) -> bool {
        self.commitment != [0; 32]
    }

    /// The key in force signs, so a rotation is vouched for by the key that it retires.
    pub fn signer(&self, in_force: PublicKey) -> PublicKey {
        match self.provenance.body {
            Body::Act(Act::Began { key, .. }) => key,
            _ => in_force,
        }
    }
}

/// What a record's signature covers. The root binds it to all that came before, and the zero bytes
/// keep it apart from any checkpoint.
pub(crate) fn signed_bytes(user: &str, root_before: Hash, leaf: &[u8]) -> Vec<u8> {
    [b"permit record\0", user.as_bytes(), b"\0", &root_before.0, leaf].concat()
}
