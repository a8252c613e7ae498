//! What time has made due. Whatever cannot be shown to be young counts as old, so
//! that no edit of the tables keeps a lease or a pane alive.

use super::View;
use crate::log::Record;
use crate::row::{Place, Row, Table};
use permit_kernel::{Entry, Event, Facts, GrantId, PaneId, ReadableId};
use std::sync::Arc;

/// A record from further in the future was written by a wrong clock.
const CLOCK_SLACK_MS: u64 = 5 * 60 * 1000;

impl View<'_> {
    /// The lapse of the confirmations that are older than the lease, if any are left.
    pub fn due_lapse(&self, now_ms: u64) -> Option<Event> {
        let lease_ms = self.policy().settings.lease_ms?;
        let is_young = |id| self.is_young(Table::Readable.at(id), now_ms, lease_ms);
        let mut old = self.state().lapsed_through + 1;
        let mut young = self.state().counters.readable + 1;
        if old >= young || is_young(old) {
            return None;
        }
        while young - old > 1 {
            let middle = old.midpoint(young);
            if is_young(middle) { young = middle } else { old = middle }
        }
        Some(Event::Lapse { through: ReadableId(old) })
    }

    /// The end of a grant whose decision is older than the lease, if one is left.
    pub fn due_grant_end(&self, now_ms: u64) -> Option<Event> {
        let lease_ms = self.policy().settings.lease_ms?;
        let is_old = |grant: &GrantId| {
            self.grant_record(*grant).is_none_or(|made| !is_young(&made, now_ms, lease_ms))
        };
        self.state().grants.keys().copied().find(is_old).map(Event::EndGrant)
    }

    /// How long ago a readable block was stored, by its signed record.
    pub fn age_ms(&self, id: ReadableId, now_ms: u64) -> u64 {
        self.record_of(Table::Readable.at(id.0)).map_or(u64::MAX, |record| age_ms(&record, now_ms))
    }

    /// The expiry of the oldest live pane, if it has lived for `life_ms`.
    pub fn due_expiry(&self, now_ms: u64, life_ms: u64) -> Option<Event> {
        let pane = *self.state().live_panes.keys().next()?;
        (!self.pane_is_young(pane, now_ms, life_ms)).then_some(Event::Expire(pane))
    }

    fn pane_is_young(&self, pane: PaneId, now_ms: u64, life_ms: u64) -> bool {
        let events = self.noting_all(self.tables.pane_events(pane.0));
        let first = events.first().and_then(|index| self.noting(self.record(*index)));
        first.is_some_and(|record| {
            record.entry() == Some(&Entry::Opened { pane }) && is_young(&record, now_ms, life_ms)
        })
    }

    fn is_young(&self, place: Place, now_ms: u64, life_ms: u64) -> bool {
        self.record_of(place).is_some_and(|record| is_young(&record, now_ms, life_ms))
    }

    pub(crate) fn record_of(&self, place: Place) -> Option<Arc<Record>> {
        let record = self.noting(self.record(self.noting(self.tables.claimed_record(place))?))?;
        (Row::describing(&record, &self.known.ledger)?.place == place).then_some(record)
    }
}

fn is_young(record: &Record, now_ms: u64, life_ms: u64) -> bool {
    age_ms(record, now_ms) < life_ms
}

fn age_ms(record: &Record, now_ms: u64) -> u64 {
    let written = record.provenance.time_ms;
    let is_credible = written <= now_ms.saturating_add(CLOCK_SLACK_MS);
    if is_credible { now_ms.saturating_sub(written) } else { u64::MAX }
}
