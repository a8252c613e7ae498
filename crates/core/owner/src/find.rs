//! The owner's own search, which unlike the agent's also looks inside words.

use crate::{Owner, Result};
use permit_kernel::{Readable, Untrusted};
use permit_store::Paged;

pub use permit_search::Fragments;

impl Owner {
    /// A page of the live readable blocks that hold all of `fragments`, newest first.
    pub fn readable_holding(
        &self,
        fragments: &Fragments,
        before: u64,
        limit: usize,
    ) -> Result<Paged<Readable>> {
        self.read(|view| view.readable_where(&|text| fragments.are_in(text), before, limit))
    }

    /// Likewise for the untrusted blocks, but for those that only repeat others.
    pub fn untrusted_holding(
        &self,
        fragments: &Fragments,
        before: u64,
        limit: usize,
    ) -> Result<Paged<Untrusted>> {
        self.read(|view| view.untrusted_where(&|text| fragments.are_in(text), before, limit))
    }
}
