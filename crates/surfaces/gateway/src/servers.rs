//! The upstream servers, for a surface that has no MCP host.

use crate::Error;
use crate::running::Running;
use permit_engine::{Engine, Memory};

/// The configured servers, behind an engine. Dropping it kills them.
pub struct Servers(Running);

impl Servers {
    /// Waits a while for the servers whose definitions are not pinned yet.
    pub async fn start(memory: Memory) -> Result<Self, Error> {
        Running::start(memory).await.map(Self)
    }

    pub fn engine(&self) -> &Engine {
        &self.0.shared.engine
    }

    /// Lets started calls be recorded, and then stops the servers.
    pub async fn stop(self) {
        self.0.stop().await;
    }
}
