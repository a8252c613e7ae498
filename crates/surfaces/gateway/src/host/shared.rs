//! What all sessions with hosts share.

use permit_engine::{Catalog, Runner};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// The state of one gateway, as its sessions have it. It gives no way to reach an upstream server.
#[derive(Clone)]
pub(crate) struct SharedState {
    pub runner: Runner,
    pub catalog: watch::Receiver<Catalog>,
    /// Cancelled when no more requests will come, so that none waits for a person.
    pub closing: CancellationToken,
    /// The requests that are not answered yet.
    pub requests: TaskTracker,
}

impl SharedState {
    /// Ends every wait for a person, and returns when all requests are answered.
    pub async fn close(&self) {
        self.closing.cancel();
        self.requests.close();
        self.requests.wait().await;
    }
}
