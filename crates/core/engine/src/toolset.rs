//! Which tools an agent has: those of the owner's servers, or a client's own.

use crate::tool_name::{CLIENT, is_memory_tool};
use permit_kernel::{
    Datum, Definitions, Facts, Handle, PaneId, PaneStatus, Pin, Policy, Readable, ReadableId,
    Request, Scope, Settings, State, ToolDefinition, Untrusted, UntrustedId,
};
use std::collections::BTreeSet;
use std::sync::Arc;

const NAME_BYTES: usize = 128;

/// An agent's tools, beside the memory's own.
#[derive(Clone, Default)]
pub(crate) enum Toolset {
    /// The pinned tools of the configured servers. Their results come back to this process.
    #[default]
    Servers,
    /// Tools that a client defines and runs. Their results may come back to any process.
    Client(Arc<ClientTools>),
}

impl Toolset {
    /// Runs `work` on the stored facts, with these tools as the only ones.
    pub fn with_facts<T>(&self, stored: &dyn Facts, work: impl FnOnce(&dyn Facts) -> T) -> T {
        match self {
            Self::Servers => work(stored),
            Self::Client(tools) => work(&WithPolicy(stored, policy_for(tools, stored.policy()))),
        }
    }
}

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
    /// Adds a sensitive tool. The error completes "The tool NAME …".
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

/// The owner's options, with a client's tools as the only tools. It is never stored: the client is
/// as free to change its tools as its system prompt.
fn policy_for(tools: &ClientTools, stored: &Policy) -> Policy {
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
struct WithPolicy<'a>(&'a dyn Facts, Policy);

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
