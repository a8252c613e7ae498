//! Agents that bring their own tools and run them themselves.

use crate::{Catalog, Engine, Result, Ticket};
use permit_kernel::{
    Arguments, Call, Datum, Definitions, Facts, Handle, Operation, PaneId, PaneStatus, Pin, Policy,
    Readable, ReadableId, Reply, Request, Scope, Settings, State, ToolDefinition, Untrusted,
    UntrustedId,
};
use std::collections::BTreeSet;

/// The server that a client's tools belong to. No name in the configuration can be this.
pub(crate) const CLIENT: &str = "(client)";

const NAME_BYTES: usize = 128;

/// The engine as one request of such an agent meets it.
#[derive(Clone)]
pub struct Client(pub(crate) Engine);

/// A client's tools, and those of them that its own code declares to only read.
#[derive(Debug, Clone, Default)]
pub struct ClientTools {
    pub definitions: Definitions,
    pub data_tools: BTreeSet<String>,
}

impl From<Definitions> for ClientTools {
    fn from(definitions: Definitions) -> Self {
        Self { definitions, data_tools: BTreeSet::new() }
    }
}

impl ClientTools {
    /// The error completes "The tool NAME …".
    pub fn add(&mut self, tool: ToolDefinition) -> Result<(), &'static str> {
        let fits_a_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        if !(1..=NAME_BYTES).contains(&tool.name.len()) || !tool.name.bytes().all(fits_a_name) {
            Err("needs a name of 1 to 128 ASCII letters, digits, `_`, `-` and `.`")
        } else if is_memory_tool(&tool.name) {
            Err("has the name of a memory tool, which permit adds and runs itself. Rename it")
        } else if !tool.schema.is_object() {
            Err("needs a JSON Schema object for its arguments")
        } else if self.definitions.tools.contains_key(&tool.name) {
            Err("is defined twice")
        } else {
            self.definitions.tools.insert(tool.name.clone(), tool);
            Ok(())
        }
    }
}

pub fn is_memory_tool(name: &str) -> bool {
    !matches!(Operation::parse(name, Arguments::new()), Ok(Operation::Call { .. }))
}

#[derive(Debug)]
pub enum Begun {
    Done(Dispatch),
    /// It is the person's turn.
    Asking(Ticket),
}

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

    /// As [`Engine::begin`].
    pub async fn begin(&self, tool: &str, arguments: Arguments) -> Result<Begun> {
        self.0.start(tool, arguments).await
    }

    /// As [`Engine::finish`].
    pub async fn finish(&self, ticket: Ticket) -> Result<Dispatch> {
        self.0.wait(ticket, std::future::pending()).await
    }

    /// Calls that the model made at once, with one result for each. Their panes are open together,
    /// and nothing is handed over until all are decided or `gate.wait` is over.
    pub async fn perform_all(&self, calls: Vec<(String, Arguments)>) -> Result<Vec<Dispatch>> {
        self.0.dispatch_all(calls).await
    }
}

/// The owner's options, with a client's tools as the only tools. It is never stored: the client is
/// as free to change its tools as its system prompt.
pub(crate) fn policy_for(tools: &ClientTools, stored: &Policy) -> Policy {
    let mut rules = stored.settings.servers.get(CLIENT).cloned().unwrap_or_default();
    rules.data_tools.extend(tools.data_tools.iter().cloned());
    let settings = Settings {
        servers: [(CLIENT.to_owned(), rules)].into(),
        // The rule stays within one server, and a client's tools may front many.
        round_trip: Default::default(),
        ..stored.settings.clone()
    };
    let pin = Pin { definitions: tools.definitions.clone(), refused: None };
    Policy { settings, pins: [(CLIENT.to_owned(), pin)].into(), declared: stored.declared.clone() }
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

    fn search_kept(&self, query: &str, limit: usize) -> Vec<Readable> {
        self.0.search_kept(query, limit)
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
