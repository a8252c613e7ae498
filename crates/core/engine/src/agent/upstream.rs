//! What whoever runs the owner's servers tells the engine about them.

use super::Agent;
use crate::Result;
use crate::config::Server;
use crate::memory::Memory;
use permit_kernel::{Definitions, Facts};

/// The way in for all that a server says apart from results: its definitions, and its faults.
pub struct Upstream<'a>(&'a Memory);

impl Agent {
    pub fn upstream(&self) -> Upstream<'_> {
        Upstream(&self.memory)
    }
}

impl Upstream<'_> {
    /// Pins a server's first definitions, and puts any later change to the owner.
    pub fn offer(&self, server: &str, definitions: Definitions) -> Result<()> {
        self.0.offer(server, definitions)
    }

    /// Whether the server has offered definitions before.
    pub fn is_pinned(&self, server: &str) -> Result<bool> {
        self.0.read(|view| view.policy().pins.contains_key(server))
    }

    /// Tells the user, and not the agent, what befell a server. `quote` may be the server's own words.
    pub fn report(&self, server: &str, what: &'static str, quote: String) -> Result<()> {
        tracing::info!("server {server} {what}");
        self.0.notify(format!("Server {server} {what}."), Some(quote))
    }

    /// Warns the user if the server's settings give it a folder that holds the home.
    pub fn check_folders(&self, name: &str, server: &Server) -> Result<()> {
        let warning = server.warn_of_exposed_home(name, self.0.home().root());
        warning.map_or(Ok(()), |warning| self.0.notify(warning, None))
    }
}
