//! What the kernel may ask. Every answer must be a function of the state before the step.

use crate::{
    Arguments, Datum, Day, Handle, Listing, Match, Message, PaneId, PaneStatus, Policy, Readable,
    ReadableId, Recalled, Request, Scope, State, ToolDefinition, Untrusted, UntrustedId,
};

/// All that a step may look at.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub facts: &'a dyn Facts,
    pub validator: &'a dyn Validator,
    pub community: &'a dyn Community,
    /// What the user typed in the conversation that the step belongs to, oldest first. It is empty
    /// for a surface that sees no typing.
    pub conversation: &'a [Message],
}

/// One user's stored state. Whatever these return must be authentic. The searches are only hints:
/// the kernel checks that what they find is live and is what it asked for.
pub trait Facts {
    fn state(&self) -> &State;
    fn policy(&self) -> &Policy;
    fn readable(&self, id: ReadableId) -> Option<Readable>;
    fn untrusted(&self, id: UntrustedId) -> Option<Untrusted>;
    fn held(&self, handle: Handle) -> Option<Untrusted>;
    fn pane(&self, id: PaneId) -> Option<PaneStatus>;

    /// The retriever: live facts with distinct texts, best first. It sees readable blocks only.
    fn search(&self, query: &str, limit: usize) -> Vec<Readable>;
    /// Likewise for the live values that are kept for an argument.
    fn search_kept(&self, query: &str, limit: usize) -> Vec<Readable>;
    /// A live typed block of which `text` is a typed value.
    fn find_typed(&self, text: &str) -> Option<Readable>;
    /// A live confirmed copy.
    fn find_confirmed(&self, scope: &Scope, datum: &Datum) -> Option<Readable>;
    /// The live pane that this request opened.
    fn find_pane(&self, request: &Request) -> Option<PaneStatus>;
}

/// JSON Schema, JSONPath, patterns and URLs. An error is built from the arguments of the call alone.
pub trait Validator {
    fn arguments(&self, tool: &ToolDefinition, arguments: &Arguments) -> Result<(), String>;
    /// Like `arguments`, but a string with a handle or `$item` in it fits anywhere.
    fn template(&self, tool: &ToolDefinition, template: &Arguments) -> Result<(), String>;
    fn path(&self, path: &str) -> Result<(), String>;
    /// Whether a value's text is as this setting requires. A setting that is faulty admits nothing.
    fn matches(&self, setting: &Match, text: &str) -> bool;
}

/// The pairs that a community has promoted and that are live now.
pub trait Community {
    fn promotes(&self, tool: &str, datum: &Datum) -> bool;
    /// Best first.
    fn search(&self, query: &str, limit: usize) -> Vec<Promoted>;
    /// For bytes that are published, whether or not they are promoted. It is only shown.
    fn listing(&self, _scope: &Scope, _datum: &Datum) -> Option<Listing> {
        None
    }
}

/// An item that the community has accepted for one tool.
#[derive(Debug, Clone, PartialEq)]
pub struct Promoted {
    pub id: String,
    pub tool: String,
    pub datum: Datum,
    pub day: Day,
}

/// The view of a user who belongs to no community.
#[derive(Debug, Clone, Copy)]
pub struct NoCommunity;

impl Community for NoCommunity {
    fn promotes(&self, _: &str, _: &Datum) -> bool {
        false
    }

    fn search(&self, _: &str, _: usize) -> Vec<Promoted> {
        Vec::new()
    }
}

impl World<'_> {
    pub(crate) fn live(&self, id: ReadableId) -> Option<Readable> {
        self.facts.readable(id).filter(|block| self.facts.state().is_live(block))
    }

    /// What `recall` finds, best first: at most `limit` each of facts, of the community's items and
    /// of kept values. Those come last, so that none takes the place of a fact.
    pub fn recall(&self, query: &str, limit: usize) -> impl Iterator<Item = Recalled> + use<> {
        let own = |found: Vec<Readable>, is_kept: bool| -> Vec<Recalled> {
            let belongs = |block: &Readable| {
                self.facts.state().is_live(block) && block.label.argument().is_some() == is_kept
            };
            found.into_iter().filter(belongs).map(Recalled::from).collect()
        };
        let facts = own(self.facts.search(query, limit), false);
        let shared = self.community.search(query, limit).into_iter().map(Recalled::from);
        facts.into_iter().chain(shared).chain(own(self.facts.search_kept(query, limit), true))
    }

    pub(crate) fn confirmed(&self, scope: &Scope, datum: &Datum) -> Option<ReadableId> {
        let block = self.facts.find_confirmed(scope, datum)?;
        (self.facts.state().is_live(&block)
            && block.label.scope() == Some(scope)
            && block.datum == *datum)
            .then_some(block.id)
    }

    pub(crate) fn live_pane(&self, request: &Request) -> Option<PaneStatus> {
        // As values, 0.0 and -0.0 are equal.
        let written = |request: &Request| serde_json::to_string(request).ok();
        let live = |status: &PaneStatus| {
            status.closing.is_none() && written(&status.pane.request) == written(request)
        };
        self.facts.find_pane(request).filter(live)
    }
}
