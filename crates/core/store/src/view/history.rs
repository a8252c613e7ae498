//! What the owner's history needs beyond the transcript: calls, how they ended, and the rules of their time.

use super::{Logged, View};
use crate::log::Record;
use crate::row::Table;
use crate::{Error, Result};
use permit_kernel::{BlockRef, Content, Entry, Facts, Handle, Outcome, PaneId, Policy, ReadableId};
use std::ops::Range;

/// A call's end is nearly always among the next few records.
const FIRST_PAGE: usize = 8;
const PAGE: usize = 512;

impl View<'_> {
    /// Where among these records the transcript, the calls and the changes of policy lie, newest first.
    pub fn events_in(&self, records: Range<u64>, limit: usize) -> Vec<u64> {
        self.noting_all(self.tables.events_in(records, limit))
    }

    /// A record's entry and parents, without the cost of reading its content.
    pub fn entry(&self, index: u64) -> Option<(Entry, Vec<BlockRef>)> {
        let record = self.noting(self.required_record(index).map(Some))?;
        Some((record.entry()?.clone(), record.provenance.parents.clone()))
    }

    /// How the work that started at this record ended. `None` while it runs.
    pub fn outcome(&self, handle: Handle, started: u64) -> Option<Outcome> {
        if self.state().running.contains(&handle) {
            return None;
        }
        Some(self.noting(self.find_end(handle, started).map(Some)).unwrap_or(Outcome::Unknown))
    }

    /// The policy that was in force at this record, unless it was erased or lost, and where it began.
    pub fn policy_at(&self, index: u64) -> (u64, Option<Policy>) {
        if let Some(latest) = self.known.ledger.head.policy.filter(|latest| *latest < index) {
            return (latest, Some(self.policy().clone()));
        }
        let mut before = index;
        while let Some(candidate) = self.noting(self.tables.possible_policy_before(before)) {
            if matches!(self.entry(candidate), Some((Entry::Policy, _))) {
                return match self.logged(candidate).map(|logged| logged.change.content) {
                    Some(Content::Policy(policy)) => (candidate, Some(*policy)),
                    _ => (candidate, None),
                };
            }
            before = candidate;
        }
        (0, Some(Policy::default()))
    }

    /// The records that opened, decided and closed a pane. They outlast its erasure.
    pub fn pane_records(&self, id: PaneId) -> Vec<Logged> {
        let is_its = |logged: &Logged| {
            matches!(logged.change.entry, Entry::Opened { pane }
                | Entry::Decided { pane, .. }
                | Entry::Closed { pane, .. } if pane == id)
        };
        let indexes = self.noting_all(self.tables.pane_events(id.0));
        indexes.into_iter().filter_map(|index| self.logged(index)).filter(is_its).collect()
    }

    /// Their entries alone, without the cost of reading the pane.
    pub fn pane_entries(&self, id: PaneId) -> Vec<Entry> {
        let is_its = |entry: &Entry| {
            matches!(entry, Entry::Opened { pane }
                | Entry::Decided { pane, .. }
                | Entry::Closed { pane, .. } if *pane == id)
        };
        let indexes = self.noting_all(self.tables.pane_events(id.0));
        indexes.into_iter().filter_map(|index| Some(self.entry(index)?.0)).filter(is_its).collect()
    }

    /// The entry that stored a block, and its content unless that is gone.
    pub fn stored_as(&self, id: ReadableId) -> Option<(Entry, Content)> {
        let fetched = self.noting(self.fetch(Table::Readable.at(id.0)))?;
        Some((fetched.record.entry()?.clone(), fetched.content))
    }

    /// An end has no row of its own, so the log is read on. Only the record that is found is proved.
    fn find_end(&self, handle: Handle, started: u64) -> Result<Outcome> {
        let outcome_in = |record: &Record| match record.entry()? {
            Entry::Ended { handle: its, outcome, .. } if *its == handle => Some(*outcome),
            _ => None,
        };
        let mut from = started + 1;
        let mut size = FIRST_PAGE;
        loop {
            let page = self.tables.leaves_in(from..self.size(), size)?;
            let Some((last, _)) = page.last() else {
                return Error::tampered(format!("the end of the work for {handle} is missing"));
            };
            (from, size) = (last + 1, PAGE);
            for (index, leaf) in &page {
                if Record::from_leaf(leaf).as_ref().and_then(outcome_in).is_some()
                    && let Some(outcome) = self.record(*index)?.as_deref().and_then(outcome_in)
                {
                    return Ok(outcome);
                }
            }
        }
    }
}
