//! What runs behind a host, on either transport: the engine, the upstream servers and the upkeep.

use crate::Error;
use crate::upstream::Upstreams;
use permit_engine::report;
use permit_engine::{Catalog, Engine, Memory};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// How long a host is kept waiting for servers whose definitions are not pinned yet.
const FIRST_START: Duration = Duration::from_secs(15);
/// How often to look for definitions that the owner accepted in another process.
const CATALOG_POLL: Duration = Duration::from_millis(300);

/// What all sessions with hosts share. It gives no way to reach an upstream server.
#[derive(Clone)]
pub(crate) struct Shared {
    pub engine: Engine,
    pub catalog: watch::Receiver<Catalog>,
    /// Cancelled when no more requests will come, so that none waits for a person.
    pub closing: CancellationToken,
    /// The requests that are not answered yet.
    pub requests: TaskTracker,
}

impl Shared {
    /// Ends every wait for a person, and returns when all requests are answered.
    pub async fn close(&self) {
        self.closing.cancel();
        self.requests.close();
        self.requests.wait().await;
    }
}

/// Dropping it, in place of [`Running::stop`], kills the upstream servers.
pub(crate) struct Running {
    pub shared: Shared,
    supervisors: JoinSet<()>,
    stop: CancellationToken,
    _chores: JoinSet<()>,
}

impl Running {
    pub async fn start(memory: Memory) -> Result<Self, Error> {
        let (stop, mut supervisors) = (CancellationToken::new(), JoinSet::new());
        let upstreams = Upstreams::start(&memory, &stop, &mut supervisors);
        let mut unpinned = Vec::new();
        for name in memory.config().servers.keys() {
            if !memory.is_pinned(name)? {
                unpinned.push(upstreams.tried(name));
            }
        }
        // A server that is later than this is announced by `tools/list_changed`.
        let started = tokio::time::timeout(FIRST_START, futures::future::join_all(unpinned));
        let _ = tokio::join!(started, memory.greet_community());

        let revision = memory.revision()?;
        let (changes, catalog) = watch::channel(memory.catalog()?);
        let engine = Engine::new(memory.clone(), Arc::new(upstreams));
        let mut chores = JoinSet::new();
        let member = memory.clone();
        chores.spawn(async move { member.follow_community().await });
        chores.spawn(follow_catalog(memory, revision, changes));
        let housekeeper = engine.clone();
        chores.spawn(async move { housekeeper.run_maintenance().await });

        let (closing, requests) = (CancellationToken::new(), TaskTracker::new());
        let shared = Shared { engine, catalog, closing, requests };
        Ok(Self { shared, supervisors, stop, _chores: chores })
    }

    /// Lets started calls be recorded, and only then stops their servers.
    pub async fn stop(mut self) {
        self.shared.close().await;
        self.shared.engine.drain().await;
        self.stop.cancel();
        while self.supervisors.join_next().await.is_some() {}
    }
}

/// Signals only a catalog that differs, since a mere write to the log may be an upstream's doing.
async fn follow_catalog(memory: Memory, mut seen: u64, changes: watch::Sender<Catalog>) {
    let mut look = || -> Result<(), permit_engine::Error> {
        let revision = memory.revision()?;
        if revision != seen {
            let catalog = memory.catalog()?;
            if catalog != *changes.borrow() {
                changes.send_replace(catalog);
            }
            seen = revision;
        }
        Ok(())
    };
    loop {
        tokio::time::sleep(CATALOG_POLL).await;
        look().unwrap_or_else(|error| report(&error));
    }
}
