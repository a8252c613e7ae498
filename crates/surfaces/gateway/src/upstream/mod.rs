//! The side that faces the owner's servers. What they say leaves this module in three ways only:
//! as a [`ToolResult`], as an offer of definitions, and as the quote of a notice to the user.

mod call;
mod child;
mod connection;
mod definitions;
mod http;
mod remote;
mod secrets;
mod supervisor;

use crate::Error;
use connection::Connection;
use futures::FutureExt;
use futures::future::BoxFuture;
use permit_engine::{Agent, Server, Tools};
use permit_kernel::{Call, Outcome, ToolResult};
use secrets::Secrets;
use std::collections::{BTreeMap, BTreeSet};
use supervisor::{Supervisor, SupervisorHandle};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

/// All of one user's configured servers, as the tools that the engine runs.
pub(crate) struct Upstreams {
    servers: BTreeMap<String, SupervisorHandle>,
    agent: Agent,
}

impl Upstreams {
    /// Starts every configured server, and waits for none.
    pub fn start(agent: &Agent, stop: &CancellationToken, tasks: &mut JoinSet<()>) -> Self {
        let servers = agent.config().servers.iter().map(|(name, server)| {
            let (supervisor, handle) = Supervisor::new(name, server, agent);
            tasks.spawn(supervisor.run(stop.clone()));
            (name.clone(), handle)
        });
        Self { servers: servers.collect(), agent: agent.clone() }
    }

    /// Returns when the server has offered its definitions, or has failed to start.
    pub async fn wait_for_start(&self, name: &str) {
        if let Some(server) = self.servers.get(name) {
            // The supervisor tells the user of a failure.
            let _ = server.link().await;
        }
    }
}

impl Tools for Upstreams {
    fn servers(&self) -> BTreeSet<String> {
        self.servers.keys().cloned().collect()
    }

    fn run(&self, call: Call) -> BoxFuture<'_, ToolResult> {
        let settings = self.agent.config().servers.get(call.server());
        match self.servers.get(call.server()).zip(settings) {
            Some((server, settings)) => call::run(server, settings, call).boxed(),
            None => {
                let cause = "the server was added after this gateway started: restart it";
                std::future::ready(ToolResult::lost(Outcome::Failed, cause)).boxed()
            }
        }
    }
}

/// A tool that [`probe`] found, with its server's own hints. Those are only a suggestion to the
/// owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Probed {
    pub name: String,
    /// The names of its arguments.
    pub arguments: Vec<String>,
    pub read_only: bool,
    pub open_world: bool,
}

/// Starts a server, lists its tools and stops it. Nothing is pinned.
pub fn probe(server: &Server) -> BoxFuture<'_, Result<Vec<Probed>, Error>> {
    Box::pin(async {
        let secrets = Secrets::of(server);
        let (connection, tools) =
            Connection::open(server, &secrets).await.map_err(Error::Upstream)?;
        connection.close(&secrets).await;
        let probed = tools.into_iter().map(|tool| {
            let hints = tool.annotations.unwrap_or_default();
            let properties = tool.input_schema.get("properties").and_then(|it| it.as_object());
            Probed {
                arguments: properties.into_iter().flat_map(|it| it.keys().cloned()).collect(),
                name: tool.name.into_owned(),
                read_only: hints.read_only_hint.unwrap_or(false),
                open_world: hints.open_world_hint.unwrap_or(true),
            }
        });
        Ok(probed.collect())
    })
}
