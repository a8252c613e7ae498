//! Taking back all that descends from a source, in one step that can be undone.

use super::graph::{Graph, Id, Marks, Role, is_marked, mark};
use super::in_force::WithdrawnValues;
use super::{HeldElsewhere, InForce, Kind, Source};
use crate::log::{Act, Body, Record};
use crate::{Error, Result, Transaction, View};
use permit_base::crypto::sha256;
use permit_kernel::{
    BlockRef, Change, Closing, Content, Entry, Facts, GrantId, UntrustedId, Withdrawer,
};
use serde::Serialize;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

/// What a revocation takes out of use, and what it has to leave.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Revocation {
    /// Readable blocks.
    pub withdrawn: Vec<Id>,
    /// Untrusted blocks. They are kept, but no handle, search or pane reaches them.
    pub set_aside: Vec<Id>,
    /// Live grants, which end for good.
    pub grants: Vec<Id>,
    /// Live panes whose calls have not started, which are closed.
    pub panes: Vec<Id>,
    /// Calls that have run, which nothing takes back.
    pub calls: Vec<Id>,
    /// Typed blocks among the sources. The owner's own words stay unless named by id.
    pub typed: Vec<Id>,
    pub held_elsewhere: HeldElsewhere,
    /// What lets the same values pass all the same.
    pub in_force: InForce,
    /// What [`Transaction::reinstate`] takes. `None` in a dry run, or if no block changed.
    pub record: Option<u64>,
}

/// What the undoing of a revocation brought back, and what it could not.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Reinstatement {
    pub restored: Vec<Id>,
    /// The grants that the revocation ended. Only a person makes one, on a pane.
    pub ended_grants: Vec<Id>,
}

/// A revocation, with what has to be written for it.
struct RevocationPlan {
    report: Revocation,
    /// The blocks and panes that go.
    records: Vec<Arc<Record>>,
    grants: BTreeSet<GrantId>,
}

impl View<'_> {
    /// What [`Transaction::revoke`] would do.
    pub fn revocation(&self, sources: &[Source]) -> Result<Revocation> {
        Ok(self.plan_revocation(sources)?.report)
    }

    fn plan_revocation(&self, sources: &[Source]) -> Result<RevocationPlan> {
        let graph = Graph::read(self)?;
        let (mut marks, mut grants) = self.select_to_revoke(&graph, sources)?;
        graph.mark_descendants(&mut marks);
        let is_spared = |record: &Record| match Id::of(record) {
            Some(Id::Block(block)) if sources.contains(&Source::Block(block)) => false,
            _ => Kind::of(record) == Some(Kind::Typed),
        };
        let copies = self.live_copies(&graph, &marks, is_spared);
        copies.iter().for_each(|place| mark(&mut marks, *place, Role::Descendant));

        let panes = graph.marked(&marks).filter_map(|(record, _)| graph.grant_made_on(record));
        grants.extend(panes.filter_map(|grant| self.grant_on(grant.pane())));
        // A grant takes its panes and calls with it, and leaves what those calls brought.
        for (place, record) in graph.records.iter().enumerate() {
            if graph.grant_used_by(record).is_some_and(|grant| grants.contains(&grant)) {
                mark(&mut marks, place, Role::Descendant);
            }
        }

        let mut revocation = Revocation::default();
        revocation.grants.extend(grants.iter().copied().map(Id::Grant));
        let mut records = Vec::new();
        let ledger = &self.known.ledger;
        for (place, record) in graph.records.iter().enumerate() {
            let (Some(Some(_)), Some(id)) = (marks.get(place), Id::of(record)) else { continue };
            let (list, changes) = match id {
                Id::Call(_) => (&mut revocation.calls, false),
                Id::Pane(pane) if self.can_stop(pane) => (&mut revocation.panes, true),
                Id::Block(BlockRef::Untrusted(_))
                    if ledger.keeps_content(record)
                        && !ledger.sets.revoked.contains(record.index()) =>
                {
                    (&mut revocation.set_aside, true)
                }
                _ if !self.is_live_block(record) => continue,
                _ if is_spared(record) && !copies.contains(&place) => {
                    (&mut revocation.typed, false)
                }
                _ => (&mut revocation.withdrawn, true),
            };
            list.push(id);
            records.extend(changes.then(|| record.clone()));
        }
        revocation.held_elsewhere = graph.held_elsewhere(self, |at| is_marked(&marks, at))?;
        let mut wanted = WithdrawnValues::default();
        sources.iter().filter_map(Source::words).for_each(|words| wanted.add_words(words));
        // Also those that went earlier, so that a second run gives the same answer.
        let taken = graph.marked(&marks).filter(|(record, _)| !is_spared(record));
        taken
            .filter_map(|(record, _)| self.readable_of(record))
            .for_each(|it| wanted.add_block(it));
        let going = records.iter().filter_map(|record| Id::of(record));
        let going: HashSet<_> = going.chain(revocation.grants.iter().copied()).collect();
        revocation.in_force = self.in_force(&graph, wanted, |id| going.contains(&id));
        // The person accepted a grant's first call themselves, so it does not end with the grant.
        let first_calls = grants.iter().map(|grant| grant.pane());
        for pane in first_calls.filter(|pane| self.can_stop(*pane)).map(Id::Pane) {
            if !going.contains(&pane) && !revocation.in_force.accepted.contains(&pane) {
                revocation.in_force.accepted.push(pane);
            }
        }
        Ok(RevocationPlan { report: revocation, records, grants })
    }

    /// The records and the live grants that the sources name. A grant's id names the grant alone.
    fn select_to_revoke(
        &self,
        graph: &Graph,
        sources: &[Source],
    ) -> Result<(Marks, BTreeSet<GrantId>)> {
        let live = self.grants();
        let mut grants = BTreeSet::new();
        let mut naming_grants = Vec::new();
        for source in sources {
            if let Source::Grant(grant) = source {
                graph.pane_with(*grant).ok_or_else(|| Error::NoMatch(source.to_string()))?;
                grants.extend(self.grant_on(grant.pane()));
            }
            for grant in &live {
                if grant.is_named_by(source)? {
                    grants.insert(grant.id);
                    naming_grants.push(source);
                }
            }
        }
        let others = sources.iter().filter(|source| !matches!(source, Source::Grant(_)));
        let marks = graph.select_beside(self, others, |source| naming_grants.contains(&source))?;
        Ok((marks, grants))
    }

    /// A value would go on passing by another copy with the same label.
    fn live_copies(
        &self,
        graph: &Graph,
        marks: &Marks,
        is_spared: impl Fn(&Record) -> bool,
    ) -> HashSet<usize> {
        let identity = |record: &Record| {
            let Some(Entry::Readable { label, json_type, .. }) = record.entry() else {
                return None;
            };
            let content =
                self.is_live_block(record).then(|| self.noting(self.sealed(record)))??;
            Some((
                serde_json::json!([label, json_type]).to_string(),
                sha256(content.text.as_bytes()),
            ))
        };
        let going = graph.marked(marks).filter(|(record, _)| !is_spared(record));
        let going: HashSet<_> = going.filter_map(|(record, _)| identity(record)).collect();
        let is_copy = |record: &Record| {
            !going.is_empty() && identity(record).is_some_and(|copy| going.contains(&copy))
        };
        let all = graph.records.iter().enumerate();
        all.filter(|(_, record)| is_copy(record)).map(|(place, _)| place).collect()
    }
}

impl Transaction<'_> {
    /// Withdraws the confirmations that descend from the sources, sets the untrusted blocks aside,
    /// closes the panes and ends the grants.
    pub fn revoke(&mut self, sources: &[Source]) -> Result<Revocation> {
        let RevocationPlan { report: mut revocation, records, grants } =
            self.view.plan_revocation(sources)?;
        grants.iter().try_for_each(|grant| self.end_grant(*grant))?;
        records.iter().try_for_each(|record| self.take_out_of_use(record))?;
        let blocks = records.iter().filter(|record| matches!(Id::of(record), Some(Id::Block(_))));
        let records: Vec<_> = blocks.map(|record| record.index()).collect();
        if !records.is_empty() {
            let count = records.len();
            let index = self.view.size();
            self.act(Act::Revoked { records, grants: Vec::from_iter(grants) })?;
            self.notify(format!(
                "Blocks revoked: {count}. `permit revoke --undo {index}` brings them back."
            ))?;
            revocation.record = Some(index);
        }
        Ok(revocation)
    }

    /// Undoes the revocation with this record, for the blocks that have not gone or lapsed since.
    pub fn reinstate(&mut self, revocation: u64) -> Result<Reinstatement> {
        let record = self.view.record(revocation)?;
        let Some(Body::Act(Act::Revoked { records, grants })) =
            record.as_ref().map(|r| &r.provenance.body)
        else {
            return Err(Error::NoRevocation(revocation));
        };
        let ended_grants = grants.iter().copied().map(Id::Grant).collect();
        let is_revoked = |index: &u64| self.view.known.ledger.sets.revoked.contains(*index);
        let records: Vec<u64> = records.iter().copied().filter(is_revoked).collect();
        if records.is_empty() {
            return Ok(Reinstatement { restored: Vec::new(), ended_grants });
        }
        self.act(Act::Reinstated { records: records.clone() })?;
        let mut reinstated = Vec::new();
        for index in records {
            let record = self.view.required_record(index)?;
            let ledger = &self.view.known.ledger;
            match record.entry().filter(|_| ledger.keeps_content(&record)) {
                Some(Entry::Readable { id, label, .. })
                    if ledger.sets.withdrawn.contains(id.0)
                        && !self.view.state().has_lapsed(*id, label) =>
                {
                    self.log(Entry::Restored { id: *id })?;
                }
                Some(Entry::Untrusted { id, .. }) => self.search_again_from(*id)?,
                _ => continue,
            }
            reinstated.extend(Id::of(&record));
        }
        self.notify(format!("Blocks brought back: {}.", reinstated.len()))?;
        Ok(Reinstatement { restored: reinstated, ended_grants })
    }

    /// Afterwards no search finds it, the gate does not count it, and nobody can accept it. A pane
    /// whose call has run stays live, so that the agent's repeat runs nothing.
    pub(crate) fn take_out_of_use(&mut self, record: &Arc<Record>) -> Result<()> {
        // It was verified with the whole log, so it needs no proof of its own.
        self.view.known.remember(record.clone());
        match Id::of(record) {
            Some(Id::Pane(pane)) if self.view.can_stop(pane) => {
                self.log(Entry::Closed { pane, closing: Closing::Stale })
            }
            Some(Id::Block(BlockRef::Readable(id)))
                if !self.view.known.ledger.sets.withdrawn.contains(id.0) =>
            {
                self.log(Entry::Withdrawn { id, by: Withdrawer::Owner })
            }
            Some(Id::Block(block @ BlockRef::Untrusted(_))) => self.drop_from_search(block),
            _ => Ok(()),
        }
    }

    /// The untrusted index is built on demand, from where it last got to.
    fn search_again_from(&self, id: UntrustedId) -> Result<()> {
        // While it read as empty, it may have been embedded so.
        self.drop_from_search(BlockRef::Untrusted(id))?;
        let tables = self.view.tables;
        tables.set_untrusted_indexed(tables.untrusted_indexed()?.min(id.0.saturating_sub(1)))
    }

    pub(super) fn log(&mut self, entry: Entry) -> Result<()> {
        self.commit(vec![Change { entry, parents: Vec::new(), content: Content::None }])
    }
}
