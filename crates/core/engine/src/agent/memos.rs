//! What surfaces keep of their conversations.

use super::Agent;
use crate::Result;
use crate::memory::Memory;
use permit_store::{Lock, SurfaceKey};

/// A surface's own memos. They return to the agent, so they are attested, and must hold only what it
/// may see.
#[derive(Clone)]
pub struct Memos(Memory);

impl Agent {
    pub fn memos(&self) -> Memos {
        Memos(self.memory.clone())
    }
}

impl Memos {
    /// Stores values under keys, all or none.
    pub fn keep(&self, memos: &[(SurfaceKey, String)]) -> Result<()> {
        self.0.write(|stepper| {
            memos.iter().try_for_each(|(key, value)| stepper.keep(&key.clone().into(), value))
        })
    }

    /// The latest value of each key. Whoever has the database can hide a memo, but not forge one.
    pub fn read(&self, keys: &[SurfaceKey]) -> Result<Vec<Option<String>>> {
        self.0.read(|view| keys.iter().map(|key| view.memo(&key.clone().into())).collect())
    }

    /// A number that grows with each erasure, by any process. Whoever caches memos polls it.
    pub fn erasures(&self) -> Result<u64> {
        self.0.read(|view| view.erasures())
    }

    /// Waits for the lock of this name, which makes a read and the write after it one step among processes.
    pub fn lock(&self, name: &'static str) -> Result<Lock> {
        self.0.home().lock(name)
    }
}
