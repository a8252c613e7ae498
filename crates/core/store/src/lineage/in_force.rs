//! What still lets a value pass the gate, or lets the agent recall it, once a block is withdrawn.

use super::graph::{Graph, Id};
use super::node::abridged;
use crate::log::Record;
use crate::{Result, View};
use permit_base::now_ms;
use permit_kernel::words::is_typed_value;
use permit_kernel::{
    Basis, BlockRef, Datum, Decision, Entry, Facts, Label, PaneValue, Readable, ReadableId, Scope,
    Subject,
};
use serde::Serialize;
use std::collections::BTreeSet;

/// The other grounds on which a withdrawn value still passes the gate or is recalled.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct InForce {
    /// For another argument, for all of the tool, or for another tool.
    pub confirmed: Vec<Ground>,
    pub declared: Vec<Ground>,
    /// Messages that are recent enough to authorise it in their conversation.
    pub typed: Vec<Ground>,
    /// Grants that have it as an exact value, or take it where it was confirmed.
    pub grants: Vec<Ground>,
    /// Panes whose call carries it, and runs when the agent comes back.
    pub accepted: Vec<Id>,
    /// The tools that it was confirmed for, and that take any literal.
    pub data_tools: Vec<String>,
    pub promoted: Vec<Promotion>,
    /// Blocks with the very same text, which authorise nothing.
    pub recalled: Vec<Ground>,
    /// What was looked for. The store knows no community, so its caller fills `promoted` by these.
    #[serde(skip)]
    pub values: BTreeSet<Datum>,
}

/// A live block or grant that is such a ground.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ground {
    pub id: Id,
    pub tool: Option<String>,
    pub argument: Option<String>,
    /// The start of its text, or of the value that the grant takes.
    pub text: String,
}

/// A community's item that is promoted for some tools.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Promotion {
    pub item: String,
    /// This home's names for them, with `read` for reading.
    pub tools: Vec<String>,
}

/// What the owner takes back.
#[derive(Default)]
pub(super) struct WithdrawnValues {
    values: BTreeSet<Datum>,
    /// Those that were meant not to pass.
    literals: BTreeSet<String>,
    /// Those that were confirmed for a tool.
    confirmed: Vec<(Label, Datum)>,
}

impl WithdrawnValues {
    pub fn add_block(&mut self, Readable { label, basis, datum, .. }: Readable) {
        if label.tool().is_some() || matches!(basis, Basis::Configuration | Basis::Conversation) {
            self.literals.insert(datum.text.clone());
        }
        if label.tool().is_some() {
            self.confirmed.push((label, datum.clone()));
        }
        self.values.insert(datum);
    }

    pub fn add_words(&mut self, words: &str) {
        self.literals.insert(words.into());
        self.values.insert(Datum::string(words));
    }
}

impl Ground {
    fn of(Readable { id, label, datum, .. }: &Readable) -> Self {
        Self {
            id: Id::Block(BlockRef::Readable(*id)),
            tool: label.tool().map(String::from),
            argument: label.argument().map(ToString::to_string),
            text: abridged(&datum.text),
        }
    }
}

impl View<'_> {
    /// For a block that has just been forgotten. Only one that could authorise a call costs a pass
    /// over the log.
    pub fn in_force_without(&self, id: ReadableId) -> Result<InForce> {
        let mut wanted = WithdrawnValues::default();
        self.readable(id).into_iter().for_each(|block| wanted.add_block(block));
        if !wanted.literals.is_empty() {
            return Ok(self.in_force(&Graph::read(self)?, wanted, |_| false));
        }
        let equal = |datum| {
            [Label::Typed, Label::Confirmed(Scope::Read)]
                .map(|label| self.find_equal(&label, datum))
        };
        let recalled = wanted.values.iter().flat_map(equal).flatten().map(|it| Ground::of(&it));
        Ok(InForce { recalled: recalled.collect(), values: wanted.values, ..InForce::default() })
    }

    /// `goes` tells which blocks, panes and grants are about to be taken out of use.
    pub(super) fn in_force(
        &self,
        graph: &Graph,
        WithdrawnValues { values, literals, confirmed }: WithdrawnValues,
        goes: impl Fn(Id) -> bool,
    ) -> InForce {
        let settings = &self.policy().settings;
        let now = now_ms();
        let mut found = InForce::default();
        if values.is_empty() {
            return found;
        }
        let texts = BTreeSet::from_iter(values.iter().map(|datum| datum.text.as_str()));
        let authorises = |typed: &str| {
            let is_in = |text: &String| typed.contains(text) && is_typed_value(typed, text);
            !settings.first_use && literals.iter().any(is_in)
        };
        let staying = graph.records.iter().filter(|record| {
            self.is_live_block(record) && Id::of(record).is_some_and(|id| !goes(id))
        });
        for block in staying.filter_map(|record| self.readable_of(record)) {
            let text = block.datum.text.as_str();
            let list = match block.basis {
                _ if block.label.tool().is_some() && texts.contains(text) => &mut found.confirmed,
                Basis::Configuration if authorises(text) => &mut found.declared,
                Basis::Conversation
                    if self.age_ms(block.id, now) < settings.typed_for_ms && authorises(text) =>
                {
                    &mut found.typed
                }
                _ if texts.contains(text) => &mut found.recalled,
                _ => continue,
            };
            list.push(Ground::of(&block));
        }
        for live in self.grants().iter().filter(|live| !goes(Id::Grant(live.id))) {
            let exact = live.exact_values().find(|it| texts.contains(it.datum.text.as_str()));
            let loose = || {
                confirmed.iter().find_map(|(label, datum)| {
                    Some((Some(live.loosely_takes(label, datum)?), datum))
                })
            };
            let taken = exact.map(|value| (value.argument(), &value.datum)).or_else(loose);
            found.grants.extend(taken.map(|(argument, datum)| Ground {
                id: Id::Grant(live.id),
                tool: Some(live.grant.tool.clone()),
                argument: argument.map(ToString::to_string),
                text: abridged(&datum.text),
            }));
        }
        let decided = self.state().decided_panes();
        let decided = decided.filter(|pane| self.can_stop(*pane) && !goes(Id::Pane(*pane)));
        for status in decided.filter_map(|pane| self.pane(pane)) {
            // A value that needed no decision is checked again before the call runs.
            let runs = matches!(status.pane.subject, Subject::Call { .. })
                && status.decision.is_some_and(|Decision { answer, .. }| {
                    let carries = |(_, value): (_, &PaneValue)| {
                        !answer.left_out().contains(&value.call)
                            && literals.contains(&value.datum.text)
                    };
                    answer.accepts_all() && status.pane.gated().any(carries)
                });
            found.accepted.extend(runs.then_some(Id::Pane(status.pane.id)));
        }
        let takes_any_literal = |name: &String| {
            !settings.strict_data_tools && self.policy().tool(name).is_some_and(|it| it.is_data())
        };
        let tools = confirmed.iter().filter_map(|(label, _)| label.tool()).map(String::from);
        found.data_tools =
            BTreeSet::from_iter(tools).into_iter().filter(takes_any_literal).collect();
        InForce { values, ..found }
    }

    /// For a record that was verified with the whole log, and so needs no proof of its own.
    pub(super) fn readable_of(&self, record: &std::sync::Arc<Record>) -> Option<Readable> {
        let Some(Entry::Readable { id, .. }) = record.entry() else { return None };
        self.known.remember(record.clone());
        self.readable(*id)
    }
}
