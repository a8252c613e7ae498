//! Keeps the untrusted tier within its quota, and the transcript's copies of it within bounds.
//!
//! Tool output gives way to everything else. Notes and pastes give way only to newer ones of their
//! own class, and what the owner brought in stays. Each class is sure of a part of the quota, so
//! that a full tier never leaves a new handle empty.

use crate::log::{Act, Copies, Sizes};
use crate::row::Table;
use crate::{Result, Transaction, View};
use permit_kernel::EvictionClass::{self, Notes, Output, Pastes};
use permit_kernel::{BlockRef, Decider, Entry, Facts, PaneId, UntrustedId};

const BATCH_BLOCKS: usize = 1000;
/// The parts of the quota that tool output is sure of, and that notes and pastes each are.
const OUTPUT_PART: u64 = 8;
const OTHER_PART: u64 = 16;
/// An eviction leaves this part of its class's room free, so that it is rare.
const SLACK_PART: u64 = 16;
/// A sweep is due whenever this part of the quota has been written as large copies.
const COPIES_PART: u64 = 64;

/// The oldest blocks of a class, which are due to go.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Eviction {
    pub class: EvictionClass,
    pub through: UntrustedId,
    pub blocks: u64,
    pub bytes: u64,
}

impl Sizes {
    /// The most that a class may hold beside the others.
    fn room(&self, class: Option<EvictionClass>, quota: u64) -> u64 {
        let output = quota / OUTPUT_PART;
        let other = quota / OTHER_PART;
        let notes = self.notes.max(other);
        let pastes = self.pastes.max(other);
        let (taken, sure) = match class {
            Some(Output) => (self.lasting + self.notes + self.pastes, output),
            Some(Notes) => (self.lasting + pastes + output, other),
            Some(Pastes) => (self.lasting + notes + output, other),
            None => (notes + pastes + output, 0),
        };
        quota.saturating_sub(taken).max(sure)
    }
}

impl View<'_> {
    /// The last block of this class that has been evicted, if any has.
    pub fn last_evicted(&self, class: EvictionClass) -> Option<UntrustedId> {
        self.known.ledger.head.usage.evicted.get(&class).copied().map(UntrustedId)
    }

    /// Whether no class can be out of room, even with so many bytes more.
    fn is_far_from(&self, quota: u64, more: u64) -> bool {
        let reserved = quota / OUTPUT_PART + 2 * (quota / OTHER_PART);
        self.state().untrusted_bytes.saturating_add(more) <= quota - reserved
    }

    fn oldest(&self, class: EvictionClass, bytes: u64) -> Result<Option<Eviction>> {
        let ledger = &self.known.ledger;
        let mut due = Eviction { class, through: UntrustedId(0), blocks: 0, bytes: 0 };
        let ids =
            self.tables.held_after(ledger.evicted_through(Some(class)), Some(class), BATCH_BLOCKS);
        for record in ids?.into_iter().filter_map(|id| self.record_of(Table::Untrusted.at(id))) {
            if let Some(Entry::Untrusted { id, origin, handle, bytes, .. }) = record.entry()
                && EvictionClass::of(origin, *handle) == Some(class)
                && ledger.keeps_content(&record)
            {
                due = Eviction {
                    class,
                    through: *id,
                    blocks: due.blocks + 1,
                    bytes: due.bytes + bytes,
                };
            }
            if due.bytes >= bytes {
                break;
            }
        }
        Ok((due.blocks > 0).then_some(due))
    }

    /// Whether a spent pane shows what a person decided, or what was let through.
    fn is_evidence(&self, pane: PaneId) -> bool {
        self.pane(pane).and_then(|status| status.decision).is_some_and(|decision| {
            matches!(decision.decider, Decider::Person(_))
                || decision.answer.accepts_all()
                || !decision.keeps.is_empty()
        })
    }
}

impl Transaction<'_> {
    /// The next eviction that this transaction's writes call for.
    pub fn due_eviction(&mut self, quota: u64) -> Result<Option<Eviction>> {
        if self.view.is_far_from(quota, 0) {
            return Ok(None);
        }
        let mut sizes = self.sizes()?;
        let grown = [Notes, Pastes].into_iter().filter(|class| self.grown.contains(class));
        for class in grown.chain([Output]) {
            let room = sizes.room(Some(class), quota);
            if let excess @ 1.. = sizes.of(Some(class)).saturating_sub(room)
                && let Some(due) = self.view.oldest(class, excess + room / SLACK_PART)?
            {
                return Ok(Some(due));
            }
        }
        Ok(None)
    }

    /// Whether so many bytes can be imported at the cost of nothing but tool output.
    pub fn has_room_to_import(&mut self, bytes: u64, quota: u64) -> Result<bool> {
        if self.view.is_far_from(quota, bytes) {
            return Ok(true);
        }
        let sizes = self.sizes()?;
        Ok(sizes.lasting.saturating_add(bytes) <= sizes.room(None, quota))
    }

    /// If a sweep is due, evicts the large previews, and the large panes that came to nothing, from
    /// before the last one. So the newest always stay.
    pub fn sweep_copies(&mut self, quota: u64) -> Result<()> {
        let view = &self.view;
        let tables = self.view.tables;
        let Copies { bytes, swept, from } = view.known.ledger.head.usage.copies;
        if bytes <= quota / COPIES_PART {
            return Ok(());
        }
        let mut records = Vec::new();
        let mut next = swept;
        for index in tables.large_events(from..swept)? {
            match view.record(index)?.as_ref().and_then(|record| record.entry()) {
                Some(Entry::Opened { pane }) if view.state().live_panes.contains_key(pane) => {
                    next = next.min(index);
                }
                Some(Entry::Opened { pane }) if !view.is_evidence(*pane) => records.push(index),
                Some(Entry::Preview) => records.push(index),
                _ => {}
            }
        }
        records.iter().try_for_each(|index| tables.clear_content(Table::Events.at(*index)))?;
        self.act(Act::Swept { records, from: next })
    }

    /// Takes the blocks of an eviction out of the tables and the indexes, before it is applied.
    pub(crate) fn clear_evicted(
        &self,
        through: UntrustedId,
        only: Option<EvictionClass>,
    ) -> Result<()> {
        let tables = self.view.tables;
        let mut after = self.view.known.ledger.evicted_through(only);
        while after < through.0 {
            let ids = tables.held_after(after, only, BATCH_BLOCKS)?;
            after = ids.last().copied().unwrap_or(u64::MAX);
            for id in ids.into_iter().take_while(|id| *id <= through.0) {
                self.drop_from_search(BlockRef::Untrusted(UntrustedId(id)))?;
                tables.clear_content(Table::Untrusted.at(id))?;
            }
        }
        Ok(())
    }

    /// Measured when first needed, and then followed by the log.
    fn sizes(&mut self) -> Result<Sizes> {
        if let Some(sizes) = self.view.known.ledger.head.usage.sizes {
            return Ok(sizes);
        }
        let sizes = self.view.tables.measure_untrusted()?;
        self.act(Act::Measured(sizes)).map(|()| sizes)
    }
}
