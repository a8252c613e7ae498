//! Agents that bring their own tools and run them themselves.

use crate::{Catalog, Engine, Result};
use permit_kernel::{
    Arguments, Call, Datum, Definitions, Facts, Handle, PaneId, PaneStatus, Pin, Policy, Readable,
    ReadableId, Reply, Request, Scope, Settings, State, Untrusted, UntrustedId,
};

/// The server that a client's tools belong to. No name in the configuration can be this.
pub(crate) const CLIENT: &str = "(client)";

/// The engine as one request of such an agent meets it.
pub struct Client(pub(crate) Engine);

#[derive(Debug)]
pub enum Dispatch {
    Reply(Reply),
    Calls(Handover),
}

/// Calls that have passed the gate and are durably logged. Their results go to
/// [`crate::Memory::deliver`].
#[derive(Debug)]
#[must_use]
pub struct Handover {
    pub handle: Handle,
    pub calls: Vec<Call>,
}

impl Client {
    /// The memory tools, and the client's with widened schemas.
    pub fn catalog(&self) -> Result<Catalog> {
        self.0.memory().catalog()
    }

    /// As [`Engine::perform`], except that a permitted call is handed over and not run.
    pub async fn perform(&self, tool: &str, arguments: Arguments) -> Result<Dispatch> {
        self.0.dispatch(tool, arguments).await
    }

    /// Calls that the model made at once, with one result for each. Their panes are open together,
    /// and nothing is handed over until all are decided or `gate.wait` is over.
    pub async fn perform_all(&self, calls: Vec<(String, Arguments)>) -> Result<Vec<Dispatch>> {
        self.0.dispatch_all(calls).await
    }
}

/// The owner's options, with a client's tools as the only tools. It is never stored: the client is
/// as free to change its tools as its system prompt.
pub(crate) fn policy_for(tools: &Definitions, stored: &Policy) -> Policy {
    let rules = stored.settings.servers.get(CLIENT).cloned().unwrap_or_default();
    let settings = Settings {
        servers: [(CLIENT.to_owned(), rules)].into(),
        // The rule stays within one server, and a client's tools may front many.
        round_trip: Default::default(),
        ..stored.settings.clone()
    };
    let pin = Pin { definitions: tools.clone(), refused: None };
    Policy { settings, pins: [(CLIENT.to_owned(), pin)].into(), ..Policy::default() }
}

/// The stored facts under another policy.
pub(crate) struct WithPolicy<'a>(pub &'a dyn Facts, pub Policy);

impl Facts for WithPolicy<'_> {
    fn policy(&self) -> &Policy {
        &self.1
    }

    fn state(&self) -> &State {
        self.0.state()
    }

    fn readable(&self, id: ReadableId) -> Option<Readable> {
        self.0.readable(id)
    }

    fn untrusted(&self, id: UntrustedId) -> Option<Untrusted> {
        self.0.untrusted(id)
    }

    fn held(&self, handle: Handle) -> Option<Untrusted> {
        self.0.held(handle)
    }

    fn pane(&self, id: PaneId) -> Option<PaneStatus> {
        self.0.pane(id)
    }

    fn search(&self, query: &str, limit: usize) -> Vec<Readable> {
        self.0.search(query, limit)
    }

    fn find_typed(&self, text: &str) -> Option<Readable> {
        self.0.find_typed(text)
    }

    fn find_confirmed(&self, scope: &Scope, datum: &Datum) -> Option<Readable> {
        self.0.find_confirmed(scope, datum)
    }

    fn find_pane(&self, request: &Request) -> Option<PaneStatus> {
        self.0.find_pane(request)
    }
}
