//! A lineage as the owner sees it.

use super::graph::{Graph, Id, Role};
use super::source::{Source, decider_names};
use crate::log::Record;
use crate::{Result, View};
use permit_kernel::{Answer, Entry, Facts, Label, Origin, Outcome, Verdict};
use serde::Serialize;
use std::collections::BTreeMap;

const ABRIDGED_CHARS: usize = 200;

/// The blocks, calls and panes that are related to some sources.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Lineage {
    /// Parents first.
    pub nodes: Vec<Node>,
    /// How many more there are than the limit.
    pub omitted: usize,
    /// The sources and their descendants, omitted or not.
    pub counts: BTreeMap<Kind, usize>,
}

/// One block, call or pane of a lineage.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Node {
    pub id: Id,
    pub kind: Kind,
    pub role: Role,
    /// A block is `live`, `withdrawn`, `lapsed`, `untrusted`, `revoked`, `evicted`, `erased` or
    /// `lost`. A call is `running`, `succeeded`, `failed` or `unknown`. A pane is `open`,
    /// `accepted`, `declined` or `closed`.
    pub standing: &'static str,
    pub record: u64,
    pub time_ms: u64,
    /// The tool that was called, that gave the output, or that the value is confirmed for.
    pub tool: Option<String>,
    /// The pane that let it through, and who decided that, as `KIND NAME`.
    pub pane: Option<Id>,
    pub decider: Option<String>,
    /// The grant that was made on this pane, or that accepted this pane or call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<Id>,
    /// The start of a block's text or of a call's arguments. It is untrusted.
    pub text: Option<String>,
    pub parents: Vec<Id>,
}

/// What a node is. The kinds are in the order in which they matter to someone who follows poison.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Confirmation,
    Call,
    Note,
    Pane,
    Typed,
    /// The reader's.
    Answer,
    /// A tool's.
    Output,
    Paste,
    Import,
    Other,
}

impl Kind {
    pub(super) fn of(record: &Record) -> Option<Self> {
        Some(match record.entry()? {
            Entry::Readable { label: Label::Typed, .. } => Self::Typed,
            Entry::Readable { .. } => Self::Confirmation,
            Entry::Untrusted { origin, .. } => match origin {
                Origin::Note | Origin::Salvage | Origin::Edit | Origin::Tidy | Origin::Lesson => {
                    Self::Note
                }
                Origin::Reader { .. } => Self::Answer,
                Origin::Tool(_) => Self::Output,
                Origin::Paste => Self::Paste,
                Origin::Import | Origin::Community => Self::Import,
                _ => Self::Other,
            },
            Entry::Started { .. } => Self::Call,
            Entry::Opened { .. } => Self::Pane,
            _ => return None,
        })
    }
}

impl View<'_> {
    /// The sources, all that descends from them and, if each names one thing, their ancestors.
    pub fn lineage(&self, sources: &[Source], limit: usize) -> Result<Lineage> {
        let graph = Graph::read(self)?;
        let mut marks = graph.select(self, sources)?;
        graph.mark_descendants(&mut marks);
        let are_single = sources.iter().all(Source::is_single);
        if are_single {
            graph.mark_ancestors(&mut marks);
        }
        let marked = graph.marked(&marks);
        let mut found: Vec<_> =
            marked.filter_map(|(record, role)| Some((record, role, Kind::of(record)?))).collect();
        let mut counts = BTreeMap::new();
        for (.., kind) in found.iter().filter(|(_, role, _)| *role != Role::Ancestor) {
            *counts.entry(*kind).or_default() += 1;
        }
        // What has to be left out is what matters least.
        let is_named = |record: &Record| matches!(Id::of(record), Some(Id::Block(block)) if sources.contains(&Source::Block(block)));
        found.sort_by_key(|(record, role, kind)| {
            (!is_named(record), *role != Role::Ancestor, *kind)
        });
        let omitted = found.len().saturating_sub(limit);
        found.truncate(limit);
        found.sort_by_key(|(record, ..)| record.index());
        let nodes =
            found.into_iter().filter_map(|(record, role, _)| self.node(&graph, record, role));
        Ok(Lineage { nodes: nodes.collect(), omitted, counts })
    }

    pub(super) fn node(&self, graph: &Graph, record: &Record, role: Role) -> Option<Node> {
        let id = Id::of(record)?;
        let kind = Kind::of(record)?;
        let tool = match record.entry() {
            Some(
                Entry::Started { tool: Some(tool), .. }
                | Entry::Untrusted { origin: Origin::Tool(tool), .. },
            ) => Some(tool.clone()),
            Some(Entry::Readable { label, .. }) => label.tool().map(String::from),
            _ => None,
        };
        let decider = graph.decision_on(record).map(|decision| decider_names(&decision.decider));
        // A row that does not verify raises the alarm, and must not hide the rest of the lineage.
        let content = self.noting(self.sealed(record)).filter(|_| kind != Kind::Pane);
        Some(Node {
            id,
            kind,
            role,
            standing: self.standing(graph, record),
            record: record.index(),
            time_ms: record.provenance.time_ms,
            tool,
            pane: Graph::pane_of(record).map(Id::Pane).filter(|pane| *pane != id),
            decider: decider.map(|(kind, name)| format!("{kind} {name}")),
            grant: graph.grant_made_on(record).or(graph.grant_used_by(record)).map(Id::Grant),
            text: content.map(|content| abridged(&content.text)),
            parents: graph.parents(record),
        })
    }

    fn standing(&self, graph: &Graph, record: &Record) -> &'static str {
        let sets = &self.known.ledger.sets;
        let state = self.state();
        let index = record.index();
        match record.entry() {
            Some(Entry::Started { handle, .. }) => match graph.outcomes.get(handle) {
                None => "running",
                Some(Outcome::Succeeded) => "succeeded",
                Some(Outcome::Failed) => "failed",
                Some(Outcome::Unknown) => "unknown",
            },
            Some(Entry::Opened { pane }) => match graph.decision_on(record) {
                Some(decision) if accepts_any(&decision.answer) => "accepted",
                Some(_) => "declined",
                None if state.live_panes.contains_key(pane) => "open",
                None => "closed",
            },
            _ if sets.erased.contains(index) => "erased",
            _ if sets.gone.contains(index) => "lost",
            Some(Entry::Readable { id, .. }) if sets.withdrawn.contains(id.0) => "withdrawn",
            Some(Entry::Readable { id, label, .. }) if state.has_lapsed(*id, label) => "lapsed",
            Some(Entry::Readable { .. }) => "live",
            _ if !self.known.ledger.keeps_content(record) => "evicted",
            _ if sets.revoked.contains(index) => "revoked",
            _ => "untrusted",
        }
    }

    pub(crate) fn is_live_block(&self, record: &Record) -> bool {
        let ledger = &self.known.ledger;
        matches!(record.entry(), Some(Entry::Readable { id, label, .. })
            if !ledger.sets.withdrawn.contains(id.0) && !self.state().has_lapsed(*id, label))
            && ledger.keeps_content(record)
    }
}

pub(super) fn accepts_any(answer: &Answer) -> bool {
    match answer {
        Answer::Each(verdicts) => verdicts.iter().any(|verdict| *verdict != Verdict::Reject),
        all => all.accepts_all(),
    }
}

pub(crate) fn abridged(text: &str) -> String {
    let cut = text.char_indices().nth(ABRIDGED_CHARS);
    match cut.and_then(|(at, _)| text.split_at_checked(at)) {
        Some((start, rest)) => format!("{start}… ({} more bytes)", rest.len()),
        None => text.to_owned(),
    }
}
