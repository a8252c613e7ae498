//! A real community's server on a loopback port, for as long as this lives.

use crate::Result;
use crate::subject::{Subject, runtime};
use permit_member::protocol::Rules;
use permit_member::{Charter, Grant, Name};
use permit_sequencer::{Issuer, Limits, Sequencer, Server};
use std::path::Path;
use std::time::Duration;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

/// Short, so that a promotion's window costs a run little.
pub(crate) const EPOCH: Duration = Duration::from_millis(100);

/// A community that members can join. Its server stops when it is dropped.
pub(crate) struct CommunityServer {
    issuer: Issuer,
    url: String,
    closing: CancellationToken,
    serving: JoinHandle<std::io::Result<()>>,
}

impl CommunityServer {
    pub fn found(folder: &Path, rules: Rules) -> Result<Self> {
        let rules = Rules { expiry: u32::MAX, ..rules };
        let issuer =
            Issuer::found(folder, Charter { rules, epoch_ms: EPOCH.as_millis() as u64 }, None)?;
        let server = Server::new(Sequencer::new(&issuer)?, Limits { rate: 100_000 });
        let listener = runtime()?.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("http://{}", listener.local_addr()?);
        let closing = CancellationToken::new();
        let serving = runtime()?.spawn(server.serve(listener, closing.clone().cancelled_owned()));
        Ok(Self { issuer, url, closing, serving })
    }

    pub fn admit(&self, subject: &Subject, pool: &str) -> Result<()> {
        let pool = Name::new(pool).unwrap_or_default();
        let grant = Grant { weight: 1, pool, name: Name::default() };
        let invitation = self.issuer.invite(grant, Duration::from_hours(1))?;
        subject.owner().join_community(&self.url, &invitation.to_string(), false)?;
        subject.sync()
    }
}

impl Drop for CommunityServer {
    fn drop(&mut self) {
        self.closing.cancel();
        let _stopped = runtime().map(|runtime| runtime.block_on(&mut self.serving));
    }
}
