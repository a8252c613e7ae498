//! The log's records that have content, and the edges between them. Parents always come first.

use crate::log::{Record, Sealed};
use crate::row::Row;
use crate::{Error, Result, View};
use permit_base::merkle::Frontier;
use permit_kernel::{
    Basis, BlockRef, Decider, Decision, Entry, GrantId, Handle, Label, Origin, Outcome, PaneId,
    Withdrawer,
};
use serde::Serialize;
use std::collections::HashMap;
use std::sync::Arc;

/// Something that has a lineage. It is written as `r1`, `u2`, `$h3`, `p4` or `g4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
pub enum Id {
    #[strum(transparent)]
    Block(BlockRef),
    /// A tool call, by the handle that it got.
    #[strum(transparent)]
    Call(Handle),
    #[strum(transparent)]
    Pane(PaneId),
    /// It has no record of its own here: its pane stands for it.
    #[strum(transparent)]
    Grant(GrantId),
}

impl Id {
    pub(crate) fn of(record: &Record) -> Option<Self> {
        match *record.entry()? {
            Entry::Readable { id, .. } => Some(Self::Block(BlockRef::Readable(id))),
            Entry::Untrusted { id, .. } => Some(Self::Block(BlockRef::Untrusted(id))),
            Entry::Started { handle, tool: Some(_), .. } => Some(Self::Call(handle)),
            Entry::Opened { pane } => Some(Self::Pane(pane)),
            _ => None,
        }
    }
}

impl Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

/// How a record is related to the sources of a lineage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Ancestor,
    Source,
    Descendant,
}

/// The role, if any, of each of a graph's records, by its place.
pub(crate) type Marks = Vec<Option<Role>>;

/// The verified records that have content, linked by their parents.
#[derive(Default)]
pub(crate) struct Graph {
    /// In the log's order. A record's place is its position here.
    pub records: Vec<Arc<Record>>,
    pub outcomes: HashMap<Handle, Outcome>,
    /// The places of typed blocks that the owner typed over: the old, then the new.
    pub retyped: Vec<(usize, usize)>,
    places: HashMap<Id, usize>,
    decisions: HashMap<PaneId, Decision>,
}

impl Graph {
    /// Hashing every leaf up to the signed root proves at once that none is forged or left out.
    pub fn read(view: &View<'_>) -> Result<Self> {
        let mut graph = Self::default();
        let mut tree = Frontier::default();
        let mut is_known = true;
        view.tables.each_leaf(view.size(), |leaf| {
            tree.push(leaf);
            match Record::from_leaf(leaf) {
                Some(record) => graph.add(record),
                None => is_known = false,
            }
        })?;
        if tree.root() != view.known.ledger.tree.root() {
            return Error::tampered("the log's records are not the ones that were signed");
        }
        is_known.then_some(graph).ok_or(Error::NewerRecord)
    }

    fn add(&mut self, record: Record) {
        match record.entry() {
            Some(Entry::Decided { pane, decision }) => {
                self.decisions.insert(*pane, decision.clone());
            }
            Some(Entry::Ended { handle, outcome, .. }) => {
                self.outcomes.insert(*handle, *outcome);
            }
            Some(Entry::Withdrawn { id, by: Withdrawer::Owner }) => {
                let old = self.place(Id::Block(BlockRef::Readable(*id)));
                let new = self.records.last().filter(|new| is_retyping(new, &record));
                self.retyped.extend(old.zip(new.map(|_| self.records.len() - 1)));
            }
            _ if record.has_content() => {
                self.places.extend(Id::of(&record).map(|id| (id, self.records.len())));
                self.records.push(Arc::new(record));
            }
            _ => {}
        }
    }

    pub fn place(&self, id: Id) -> Option<usize> {
        self.places.get(&id).copied()
    }

    /// A tool's output comes from its call, and the call from the blocks that its arguments came
    /// from or that let them pass.
    pub fn parents(&self, record: &Record) -> Vec<Id> {
        match record.entry() {
            Some(Entry::Untrusted { origin: Origin::Tool(_), handle: Some(handle), .. })
                if self.places.contains_key(&Id::Call(*handle)) =>
            {
                vec![Id::Call(*handle)]
            }
            _ => record.provenance.parents.iter().copied().map(Id::Block).collect(),
        }
    }

    pub fn has_parent(&self, record: &Record, is_wanted: impl Fn(usize) -> bool) -> bool {
        self.parents(record).into_iter().filter_map(|parent| self.place(parent)).any(is_wanted)
    }

    /// The pane that the record opens, or that let it through.
    pub fn pane_of(record: &Record) -> Option<PaneId> {
        match *record.entry()? {
            Entry::Opened { pane }
            | Entry::Readable { basis: Basis::Accepted { pane, .. }, .. }
            | Entry::Started { pane: Some(pane), .. } => Some(pane),
            _ => None,
        }
    }

    pub fn decision_on(&self, record: &Record) -> Option<&Decision> {
        self.decisions.get(&Self::pane_of(record)?)
    }

    /// The grant that was made on this record's pane, if the record is that pane's own.
    pub fn grant_made_on(&self, record: &Record) -> Option<GrantId> {
        let Entry::Opened { pane } = record.entry()? else { return None };
        self.decisions.get(pane)?.answer.grant().map(|_| GrantId(pane.0))
    }

    /// The grant that accepted this pane or call.
    pub fn grant_used_by(&self, record: &Record) -> Option<GrantId> {
        match self.decision_on(record)?.decider {
            Decider::Grant { grant, .. } => Some(grant),
            _ => None,
        }
    }

    /// The places of a record's parents and, for a grant's use, of that grant's pane. That is no
    /// parent, since the use took no bytes from it.
    fn causes(&self, record: &Record) -> impl Iterator<Item = usize> {
        let grant = self.grant_used_by(record).map(|grant| Id::Pane(grant.pane()));
        self.parents(record).into_iter().chain(grant).filter_map(|id| self.place(id))
    }

    pub fn mark_descendants(&self, marks: &mut Marks) {
        for (place, record) in self.records.iter().enumerate() {
            if self.causes(record).any(|cause| is_marked(marks, cause)) {
                mark(marks, place, Role::Descendant);
            }
        }
    }

    /// Call it last: what else descends from an ancestor is no part of the lineage.
    pub fn mark_ancestors(&self, marks: &mut Marks) {
        for (place, record) in self.records.iter().enumerate().rev() {
            if matches!(marks.get(place), Some(Some(Role::Source | Role::Ancestor))) {
                self.causes(record).for_each(|cause| mark(marks, cause, Role::Ancestor));
            }
        }
    }

    pub fn marked<'a>(&'a self, marks: &'a Marks) -> impl Iterator<Item = (&'a Arc<Record>, Role)> {
        self.records.iter().zip(marks).filter_map(|(record, role)| Some((record, (*role)?)))
    }
}

/// A typed block has no parents. One that replaces another is followed at once by its withdrawal.
fn is_retyping(new: &Record, withdrawal: &Record) -> bool {
    matches!(new.entry(), Some(Entry::Readable { label: Label::Typed, .. }))
        && new.index() + 1 == withdrawal.index()
        && new.provenance.time_ms == withdrawal.provenance.time_ms
}

pub(crate) fn is_marked(marks: &Marks, place: usize) -> bool {
    marks.get(place).is_some_and(Option::is_some)
}

/// An earlier mark stands.
pub(crate) fn mark(marks: &mut Marks, place: usize, role: Role) {
    if let Some(mark) = marks.get_mut(place) {
        mark.get_or_insert(role);
    }
}

impl View<'_> {
    /// The content of a record that is verified already; `None` if the log says that it is gone.
    pub(crate) fn sealed(&self, record: &Record) -> Result<Option<Sealed>> {
        let ledger = &self.known.ledger;
        let Some(Row { place, .. }) = Row::describing(record, ledger) else { return Ok(None) };
        let Some(row) = self.tables.row(place)? else {
            return Error::tampered(format!("{place} is missing"));
        };
        row.verified_content(record, ledger)
    }
}
