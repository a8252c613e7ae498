//! All that follows from a log's records. A commit and an audit fold it with the same function.

use super::{Act, Bitmap, Body, Copies, Record, Usage};
use crate::keys::PublicKey;
use permit_base::crypto::sha256_of_parts;
use permit_base::merkle::Frontier;
use permit_kernel::{Entry, EvictionClass, State};
use serde::{Deserialize, Serialize};

/// What a checkpoint signs beside the tree: whatever an inclusion proof cannot show.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub generation: u64,
    pub key: PublicKey,
    /// The record of the policy in force.
    pub policy: Option<u64>,
    /// The digest of the [`Sets`].
    #[serde(with = "hex")]
    pub sets: [u8; 32],
    pub state: State,
    #[serde(default, skip_serializing_if = "Usage::is_blank")]
    pub usage: Usage,
}

/// The blocks and records whose standing has changed since they were written.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Sets {
    /// Readable blocks, by id.
    pub withdrawn: Bitmap,
    /// Records whose content a repair found lost, or a sweep evicted, by index.
    pub gone: Bitmap,
    /// Records whose content the owner destroyed.
    pub erased: Bitmap,
    /// The records of blocks that are under a revocation.
    pub revoked: Bitmap,
}

impl Sets {
    pub fn digest(&self) -> [u8; 32] {
        sha256_of_parts([&self.withdrawn, &self.gone, &self.erased, &self.revoked].map(|s| &*s.0))
    }
}

/// The state that follows from a log's records.
#[derive(Debug, Clone)]
pub(crate) struct Ledger {
    pub tree: Frontier,
    /// Its `sets` lag until [`Ledger::settle_sets`].
    pub head: Head,
    pub sets: Sets,
    sets_changed: bool,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            sets_changed: true,
            ..Self::new(Frontier::default(), Head::default(), Sets::default())
        }
    }
}

impl Ledger {
    pub fn new(tree: Frontier, head: Head, sets: Sets) -> Self {
        Self { tree, head, sets, sets_changed: false }
    }

    /// Returns the tree's new hashes.
    pub fn apply(&mut self, record: &Record, leaf: &[u8]) -> Vec<u8> {
        match &record.provenance.body {
            Body::Entry(entry) => self.apply_entry(entry, record.index()),
            Body::Act(act) => self.apply_act(act, record.index()),
            Body::Memo => {}
        }
        let copies = &mut self.head.usage.copies;
        copies.bytes = copies.bytes.saturating_add(record.provenance.copy.unwrap_or(0));
        self.tree.push(leaf)
    }

    /// Brings the head's digest of the sets up to date, and says whether they changed.
    pub fn settle_sets(&mut self) -> bool {
        if self.sets_changed {
            self.head.sets = self.sets.digest();
        }
        std::mem::take(&mut self.sets_changed)
    }

    /// Whether the tables should still hold this record's content.
    pub fn keeps_content(&self, record: &Record) -> bool {
        let index = record.index();
        let is_gone = self.sets.gone.contains(index) || self.sets.erased.contains(index);
        record.has_content() && !self.is_evicted(record) && !is_gone
    }

    /// Whether it is an untrusted block that an eviction has reached.
    pub fn is_evicted(&self, record: &Record) -> bool {
        let Some(Entry::Untrusted { id, origin, handle, .. }) = record.entry() else {
            return false;
        };
        id.0 <= self.evicted_through(EvictionClass::of(origin, *handle))
    }

    /// The last evicted block of a class; with none, of all classes at once.
    pub fn evicted_through(&self, class: Option<EvictionClass>) -> u64 {
        let own = class.map_or(0, |class| self.head.usage.evicted_through(class));
        own.max(self.head.state.evicted_through)
    }

    fn apply_entry(&mut self, entry: &Entry, index: u64) {
        self.head.state.apply(entry);
        match entry {
            Entry::Withdrawn { id, .. } => self.sets.withdrawn.insert(id.0),
            Entry::Restored { id } => self.sets.withdrawn.remove(id.0),
            Entry::Untrusted { origin, handle, bytes, .. } => {
                self.head.usage.add(EvictionClass::of(origin, *handle), *bytes);
            }
            Entry::Evicted { through, bytes, only: Some(class) } => {
                self.head.usage.evict(*class, through.0, *bytes);
            }
            Entry::Evicted { only: None, .. } => self.head.usage.sizes = None,
            Entry::Policy => self.head.policy = Some(index),
            _ => {}
        }
        self.sets_changed |= matches!(entry, Entry::Withdrawn { .. } | Entry::Restored { .. });
    }

    fn apply_act(&mut self, act: &Act, index: u64) {
        match act {
            Act::Began { generation, key, counters: floor } => {
                (self.head.generation, self.head.key) = (*generation, *key);
                let counters = &mut self.head.state.counters;
                counters.handles = counters.handles.max(floor.handles);
                counters.readable = counters.readable.max(floor.readable);
                counters.untrusted = counters.untrusted.max(floor.untrusted);
                counters.panes = counters.panes.max(floor.panes);
            }
            Act::Rotated { key } => self.head.key = *key,
            Act::Lost { records } => {
                records.iter().for_each(|index| self.sets.gone.insert(*index));
                self.head.policy.take_if(|policy| records.contains(policy));
                self.head.usage.sizes = None;
            }
            Act::Erased { records, freed } => {
                records.iter().for_each(|index| self.sets.erased.insert(*index));
                let bytes = &mut self.head.state.untrusted_bytes;
                *bytes = bytes.saturating_sub(*freed);
                self.head.usage.sizes.take_if(|_| *freed > 0);
            }
            Act::Revoked { records, .. } => {
                records.iter().for_each(|at| self.sets.revoked.insert(*at));
            }
            Act::Reinstated { records } => {
                records.iter().for_each(|index| self.sets.revoked.remove(*index));
            }
            Act::Measured(sizes) => self.head.usage.sizes = Some(*sizes),
            Act::Swept { records, from } => {
                records.iter().for_each(|index| self.sets.gone.insert(*index));
                self.head.usage.copies = Copies { bytes: 0, swept: index, from: *from };
            }
        }
        self.sets_changed |=
            !matches!(act, Act::Began { .. } | Act::Rotated { .. } | Act::Measured(_));
    }
}
