//! A store in memory, folded from the kernel's changes. `proofs/Driver/Env.lean` has the twins of
//! its retriever, validator, community and digest.

use permit_kernel::words::is_typed_value;
use permit_kernel::{
    Arguments, Change, Community, Content, Datum, Digest, Entry, Facts, Handle, JsonType, Label,
    Listing, Match, Message, Origin, PaneId, PaneStatus, Payload, Policy, Promoted, Readable,
    ReadableId, Request, Scope, State, ToolDefinition, Untrusted, UntrustedId, Validator, World,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a search gives when nothing matches. The kernel must refuse each near miss.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hints {
    #[default]
    Exact,
    /// A withdrawn or lapsed block, or a closed pane.
    Stale,
    /// A block with another label or scope, such as a fact in the place of a kept value.
    AnyLabel,
    /// A block with another JSON type.
    AnyType,
    /// A block with other text, or another request's pane.
    AnyText,
}

/// Published bytes, and how they stand in one scope.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub scope: Scope,
    pub datum: Datum,
    pub listing: Listing,
}

/// All that the kernel can look up, held in vectors.
#[derive(Default)]
pub struct Memory {
    state: State,
    policy: Policy,
    pub readables: Vec<Readable>,
    pub untrusteds: Vec<Untrusted>,
    pub panes: Vec<PaneStatus>,
    pub promoted: Vec<Promoted>,
    pub listed: Vec<Listed>,
    pub hints: Hints,
    pub conversation: Vec<Message>,
}

/// Here a pane's digest is its number.
pub fn digest(pane: PaneId) -> Digest {
    let number = pane.0.to_le_bytes();
    Digest(std::array::from_fn(|place| number.get(place).copied().unwrap_or(0)))
}

impl Memory {
    pub fn world(&self) -> World<'_> {
        World { facts: self, validator: self, community: self, conversation: &self.conversation }
    }

    pub fn commit(&mut self, Change { entry, parents, content }: Change) {
        self.state.apply(&entry);
        match (entry, content) {
            (Entry::Readable { id, label, basis, day, .. }, Content::Readable(datum)) => {
                self.readables.push(Readable { id, label, basis, datum, day, withdrawn: false });
            }
            (Entry::Withdrawn { id, .. }, _) => self.withdraw(id, true),
            (Entry::Restored { id }, _) => self.withdraw(id, false),
            (Entry::Untrusted { id, handle, origin, day, .. }, Content::Untrusted(payload)) => {
                let payload = Some(payload);
                self.untrusteds.push(Untrusted { id, handle, origin, day, parents, payload });
            }
            (Entry::Evicted { through, only, .. }, _) => {
                let gone = self.untrusteds.iter_mut().filter(|block| {
                    let class = permit_kernel::EvictionClass::of(&block.origin, block.handle);
                    block.id <= through && (only.is_none() || only == class)
                });
                gone.for_each(|block| block.payload = None);
            }
            (Entry::Opened { pane: id }, Content::Pane(pane)) => {
                let pane = *pane;
                let digest = digest(id);
                self.panes.push(PaneStatus { pane, digest, decision: None, closing: None });
            }
            (Entry::Decided { pane, decision }, _) => {
                self.update(pane, |status| status.decision = Some(decision));
            }
            (Entry::Closed { pane, closing }, _) => {
                self.update(pane, |status| status.closing = Some(closing));
            }
            (Entry::Policy, Content::Policy(policy)) => self.policy = *policy,
            _ => {}
        }
    }

    pub fn salvage(&mut self, text: String) {
        let entry = Entry::Untrusted {
            id: UntrustedId(self.state.counters.untrusted + 1),
            handle: None,
            origin: Origin::Salvage,
            json_type: JsonType::String,
            day: self.state.day.clone(),
            bytes: text.len() as u64,
        };
        let payload = Payload { datum: Datum::string(text), extra: None, about: String::new() };
        self.commit(Change { entry, parents: Vec::new(), content: Content::Untrusted(payload) });
    }

    pub fn undeclare(&mut self) {
        self.policy.settings.declared.clear();
    }

    pub fn status(&self, id: PaneId) -> Option<&PaneStatus> {
        self.panes.iter().rfind(|status| status.pane.id == id)
    }

    fn withdraw(&mut self, id: ReadableId, withdrawn: bool) {
        let found = self.readables.iter_mut().filter(|block| block.id == id);
        found.for_each(|block| block.withdrawn = withdrawn);
    }

    fn update(&mut self, id: PaneId, change: impl FnOnce(&mut PaneStatus)) {
        self.panes.iter_mut().rfind(|status| status.pane.id == id).map(change);
    }

    /// The newest item that `matches` exactly, as in the model, or else the newest near miss.
    fn hint<'a, T: Clone>(
        &self,
        items: &'a [T],
        matches: impl Fn(&'a T, Hints) -> bool,
    ) -> Option<T> {
        let newest = |hints| items.iter().rfind(|item| matches(item, hints));
        let near_miss = || (self.hints != Hints::Exact).then(|| newest(self.hints)).flatten();
        newest(Hints::Exact).or_else(near_miss).cloned()
    }

    fn retrieve(&self, query: &str, limit: usize, is_kept: bool) -> Vec<Readable> {
        let found = self.readables.iter().rev().filter(|block| {
            self.passes_for_live(block, self.hints)
                && (self.hints == Hints::AnyLabel || block.label.argument().is_some() == is_kept)
                && block.datum.text.contains(query)
        });
        found.take(limit).cloned().collect()
    }

    fn passes_for_live(&self, block: &Readable, hints: Hints) -> bool {
        hints == Hints::Stale || self.state.is_live(block)
    }
}

impl Facts for Memory {
    fn state(&self) -> &State {
        &self.state
    }

    fn policy(&self) -> &Policy {
        &self.policy
    }

    fn readable(&self, id: ReadableId) -> Option<Readable> {
        self.readables.iter().rfind(|block| block.id == id).cloned()
    }

    fn untrusted(&self, id: UntrustedId) -> Option<Untrusted> {
        self.untrusteds.iter().rfind(|block| block.id == id).cloned()
    }

    fn held(&self, handle: Handle) -> Option<Untrusted> {
        self.untrusteds.iter().rfind(|block| block.handle == Some(handle)).cloned()
    }

    fn pane(&self, id: PaneId) -> Option<PaneStatus> {
        self.status(id).cloned()
    }

    fn search(&self, query: &str, limit: usize) -> Vec<Readable> {
        self.retrieve(query, limit, false)
    }

    fn search_kept(&self, query: &str, limit: usize) -> Vec<Readable> {
        self.retrieve(query, limit, true)
    }

    fn find_typed(&self, text: &str) -> Option<Readable> {
        let holds = |typed: &str| typed.contains(text) && is_typed_value(typed, text);
        self.hint(&self.readables, |block, hints| {
            self.passes_for_live(block, hints)
                && (hints == Hints::AnyLabel || block.label == Label::Typed)
                && (hints == Hints::AnyText || holds(&block.datum.text))
        })
    }

    fn find_confirmed(&self, scope: &Scope, datum: &Datum) -> Option<Readable> {
        self.hint(&self.readables, |block, hints| {
            self.passes_for_live(block, hints)
                && (hints == Hints::AnyLabel || block.label.scope() == Some(scope))
                && (hints == Hints::AnyType || block.datum.json_type == datum.json_type)
                && (hints == Hints::AnyText || block.datum.text == datum.text)
        })
    }

    fn find_pane(&self, request: &Request) -> Option<PaneStatus> {
        // As values, 0.0 and -0.0 are equal.
        let written = |request| serde_json::to_string(request).ok();
        let same = |other| other == request && written(other) == written(request);
        self.hint(&self.panes, |status, hints| {
            (hints == Hints::Stale || status.closing.is_none())
                && (hints == Hints::AnyText || same(&status.pane.request))
        })
    }
}

/// The two checks of arguments differ on `null`, so that using one for the other shows.
impl Validator for Memory {
    fn arguments(&self, tool: &ToolDefinition, arguments: &Arguments) -> Result<(), String> {
        fit(&tool.schema, arguments, |_| false)
    }

    fn template(&self, tool: &ToolDefinition, template: &Arguments) -> Result<(), String> {
        fit(&tool.schema, template, Value::is_null)
    }

    fn path(&self, path: &str) -> Result<(), String> {
        if path.starts_with('$') { Ok(()) } else { Err("no root".into()) }
    }

    /// A pattern is how a value starts, and an origin is any part of it.
    fn matches(&self, setting: &Match, text: &str) -> bool {
        match setting {
            Match::Pattern(start) => text.starts_with(start),
            Match::Origin { origin } => text.contains(origin),
        }
    }
}

/// A small part of JSON Schema: `required`, and top-level properties of type `string`.
fn fit(schema: &Value, arguments: &Arguments, excused: fn(&Value) -> bool) -> Result<(), String> {
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    if let Some(key) = required.filter_map(Value::as_str).find(|key| !arguments.contains_key(*key))
    {
        return Err(format!("{key} is required"));
    }
    let declared = |key| schema.get("properties")?.get(key)?.get("type")?.as_str();
    let misfit = arguments.iter().find(|(key, value)| {
        !value.is_string() && !excused(value) && declared(*key) == Some("string")
    });
    misfit.map_or(Ok(()), |(_, value)| Err(format!("{value} is not a string")))
}

impl Community for Memory {
    fn promotes(&self, tool: &str, datum: &Datum) -> bool {
        self.promoted.iter().any(|item| item.tool == tool && item.datum == *datum)
    }

    fn search(&self, query: &str, limit: usize) -> Vec<Promoted> {
        let found = self.promoted.iter().filter(|item| item.datum.text.contains(query));
        found.take(limit).cloned().collect()
    }

    fn listing(&self, scope: &Scope, datum: &Datum) -> Option<Listing> {
        let found = self.listed.iter().find(|it| it.scope == *scope && it.datum == *datum);
        found.map(|it| it.listing.clone())
    }
}
