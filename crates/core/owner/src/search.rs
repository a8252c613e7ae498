//! Adding to the memory, and searching it.

use crate::report::Report;
use crate::{Owner, Result};
use permit_kernel::{Event, ReadableId, Recalled, Untrusted};
use permit_store::admin::Progress;

impl Report {
    /// For [`Owner::add`].
    pub fn of_adding(ids: &[ReadableId]) -> Self {
        Self::says(match ids {
            [] => "Stored nothing: every line is blank.".into(),
            [id] => format!("Stored {id}."),
            [first, .., last] => format!("Stored {} blocks, {first} to {last}.", ids.len()),
        })
    }
}

impl Owner {
    /// Stores the owner's own words as typed blocks: all of them, or none. They belong to no
    /// conversation, so they are remembered and authorise nothing.
    pub fn add(&self, texts: &[String]) -> Result<Vec<ReadableId>> {
        self.write(|stepper| {
            texts.iter().map(|text| stepper.step_to_block(Event::Typed(text.into()))).collect()
        })
    }

    /// The blocks that the agent's `recall` would find, with none left out for its size.
    pub fn recall(&self, query: &str, limit: usize) -> Result<Vec<Recalled>> {
        self.upkeep()?;
        Ok(self.memory.recall(query, limit)?)
    }

    /// The untrusted blocks that match, best first.
    pub fn search_untrusted(&self, query: &str, limit: usize) -> Result<Vec<Untrusted>> {
        Ok(self.memory.search_untrusted(query, limit)?)
    }

    /// Embeds the readable blocks that have no vector yet, as the next search would, and says how
    /// many those were. With no model set, it does nothing.
    pub fn embed_readable(&self, progress: Progress<'_>) -> Result<u64> {
        Ok(self.memory.embed_readable(progress)?)
    }

    /// Likewise for both tiers.
    pub fn embed_all(&self, progress: Progress<'_>) -> Result<u64> {
        Ok(self.memory.embed_all(progress)?)
    }
}
