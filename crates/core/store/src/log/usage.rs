//! What the signed head keeps for the quota. A log that has never come near it has none of this.

use permit_kernel::EvictionClass;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A preview or pane of more bytes counts as a copy. A smaller one costs little more than the
/// records of any operation do.
pub(crate) const LARGE_COPY: u64 = 16 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Usage {
    /// Up to which block each class is evicted.
    pub evicted: BTreeMap<EvictionClass, u64>,
    /// Followed from the latest measurement on. An erasure or a loss calls for another.
    pub sizes: Option<Sizes>,
    pub copies: Copies,
}

/// The bytes of the untrusted tier, by class.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sizes {
    pub output: u64,
    pub notes: u64,
    pub pastes: u64,
    /// Imports and the like, which are never evicted.
    pub lasting: u64,
}

/// Large previews and panes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Copies {
    /// Written since the last sweep.
    pub bytes: u64,
    /// That sweep's record.
    pub swept: u64,
    /// The record at which the next sweep starts.
    pub from: u64,
}

impl Usage {
    pub fn is_blank(&self) -> bool {
        *self == Self::default()
    }

    pub fn evicted_through(&self, class: EvictionClass) -> u64 {
        self.evicted.get(&class).copied().unwrap_or(0)
    }

    pub fn add(&mut self, class: Option<EvictionClass>, bytes: u64) {
        if let Some(size) = self.sizes.as_mut().map(|sizes| sizes.of(class)) {
            *size = size.saturating_add(bytes);
        }
    }

    pub fn evict(&mut self, class: EvictionClass, through: u64, bytes: u64) {
        self.evicted.insert(class, self.evicted_through(class).max(through));
        if let Some(size) = self.sizes.as_mut().map(|sizes| sizes.of(Some(class))) {
            *size = size.saturating_sub(bytes);
        }
    }
}

impl Sizes {
    pub fn of(&mut self, class: Option<EvictionClass>) -> &mut u64 {
        match class {
            Some(EvictionClass::Output) => &mut self.output,
            Some(EvictionClass::Notes) => &mut self.notes,
            Some(EvictionClass::Pastes) => &mut self.pastes,
            None => &mut self.lasting,
        }
    }
}
