//! Asking the servers for their tools.

use super::draft::Draft;
use crate::context::block_on;
use crate::error::{Error, Result};
use crate::progress;
use permit_gateway::Probed;

/// What one server said when it was asked for its tools.
pub struct Probe {
    pub server: String,
    pub tools: Result<Vec<Probed>>,
}

/// Starts every server at once.
pub fn all(draft: &Draft) -> Result<Vec<Probe>> {
    let servers = &draft.config().servers;
    if servers.is_empty() {
        return Ok(Vec::new());
    }
    let probes = servers.iter().map(async |(name, server)| Probe {
        server: name.clone(),
        tools: permit_gateway::probe(server).await.map_err(Error::from),
    });
    let all = async { Ok(futures::future::join_all(probes).await) };
    progress::during("Asking the servers for their tools", |_| block_on(all))
}
