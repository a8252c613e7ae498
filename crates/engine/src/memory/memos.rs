//! What surfaces keep of their conversations. A memo returns to the agent, so it is attested.

use super::Memory;
use crate::Result;
use permit_kernel::{Facts, Label, ReadableId};

impl Memory {
    /// Stores values under keys, all or none. They must hold only what the agent may see.
    pub fn keep(&self, memos: &[(String, String)]) -> Result<()> {
        self.write(|stepper| memos.iter().try_for_each(|(key, value)| stepper.keep(key, value)))
    }

    /// Makes words that were typed before the latest instruction again, unless they are forgotten.
    pub fn type_again(&self, id: ReadableId) -> Result<()> {
        let earlier = self.read(|view| {
            let is_latest = view.state().instruction == Some(id);
            view.readable(id).filter(|block| !is_latest && view.state().is_live(block))
        })?;
        match earlier.filter(|block| block.label == Label::Typed) {
            Some(block) => self.type_in(&block.datum.text).map(drop),
            None => Ok(()),
        }
    }

    /// The latest value of each key. Whoever has the database can hide a memo, but not forge one.
    pub fn kept(&self, keys: &[String]) -> Result<Vec<Option<String>>> {
        self.read(|view| keys.iter().map(|key| view.memo(key)).collect())
    }
}
