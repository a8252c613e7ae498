//! The state of a home, at a glance.

use crate::Owner;
use crate::{Home, Result};
use permit_engine::Server;
use permit_kernel::{EvictionClass, Facts, Policy, UntrustedId};

/// What one memory holds, and what awaits its user.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Overview {
    pub typed: u64,
    pub confirmed: u64,
    /// Forgotten, or past their lease.
    pub withdrawn: u64,
    pub untrusted: u64,
    pub untrusted_bytes: u64,
    /// The newest note, and the newest paste, that the quota had no room for.
    pub evicted_note: Option<UntrustedId>,
    pub evicted_paste: Option<UntrustedId>,
    pub open_panes: usize,
    pub log_size: u64,
    pub verifier_key: String,
    pub alarms: usize,
    pub servers: Vec<ServerOverview>,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ServerOverview {
    pub name: String,
    pub pinned: bool,
    /// Each by the name that the agent sees, and whether it is a data tool.
    pub tools: Vec<(String, bool)>,
    /// Named in the configuration, but not among the pinned definitions.
    pub unknown_tools: Vec<String>,
    /// A warning, if its settings give it a folder that holds the home.
    pub exposed_home: Option<String>,
}

impl Owner {
    pub fn status(&self) -> Result<Overview> {
        self.upkeep()?;
        let alarms = crate::audit::alarms(self.home())?.len();
        self.read(|view| {
            let (census, state) = (view.block_counts()?, view.state());
            let servers = self.config().servers.iter();
            Ok(Overview {
                typed: census.typed,
                confirmed: census.confirmed,
                withdrawn: census.withdrawn,
                untrusted: census.untrusted,
                untrusted_bytes: state.untrusted_bytes,
                evicted_note: view.last_evicted(EvictionClass::Notes),
                evicted_paste: view.last_evicted(EvictionClass::Pastes),
                open_panes: state.live_panes.values().filter(|decided| !**decided).count(),
                log_size: view.size(),
                verifier_key: view.verifier_key(),
                alarms,
                servers: servers
                    .map(|(name, server)| describe(name, server, view.policy(), self.home()))
                    .collect(),
            })
        })?
    }
}

fn describe(name: &str, server: &Server, policy: &Policy, home: &Home) -> ServerOverview {
    let tools: Vec<_> = policy.tools().filter(|tool| tool.server == name).collect();
    let pinned = policy.pins.contains_key(name);
    let is_unknown = |named: &&String| !tools.iter().any(|tool| tool.definition.name == **named);
    let unknown_tools =
        server.named_tools().into_iter().filter(|named| pinned && is_unknown(named));
    ServerOverview {
        name: name.into(),
        pinned,
        exposed_home: server.warn_of_exposed_home(name, home.root()),
        unknown_tools: unknown_tools.cloned().collect(),
        tools: tools.iter().map(|tool| (tool.name.to_owned(), tool.is_data())).collect(),
    }
}
