//! What surfaces keep of their conversations. A memo returns to the agent, so it is attested.

use super::Memory;
use crate::Result;

impl Memory {
    /// Stores values under keys, all or none. They must hold only what the agent may see.
    pub fn keep(&self, memos: &[(String, String)]) -> Result<()> {
        self.write(|stepper| memos.iter().try_for_each(|(key, value)| stepper.keep(key, value)))
    }

    /// The latest value of each key. Whoever has the database can hide a memo, but not forge one.
    pub fn kept(&self, keys: &[String]) -> Result<Vec<Option<String>>> {
        self.read(|view| keys.iter().map(|key| view.memo(key)).collect())
    }
}
