//! Follows the history, whichever process writes it.

use crate::error::Result;
use permit_display::Followup;
use permit_kernel::Entry;
use permit_owner::{HistoryItem, Owner};
use std::time::{Duration, Instant};

const UPKEEP_EVERY: Duration = Duration::from_secs(1);

/// The records that are logged from now on, as far as `is_shown` picks them.
pub struct Feed<'a> {
    owner: &'a Owner,
    is_shown: fn(&HistoryItem) -> bool,
    /// The first record that has not been looked at.
    next: u64,
    /// The records of the calls under way. A call is shown once it has ended.
    running: Vec<u64>,
    /// What has not been shown.
    pub unseen: Vec<HistoryItem>,
    last_upkeep: Instant,
}

impl<'a> Feed<'a> {
    pub fn new(owner: &'a Owner, is_shown: fn(&HistoryItem) -> bool) -> Result<Self> {
        let next = owner.revision()?;
        let running = Vec::new();
        let unseen = Vec::new();
        Ok(Self { owner, is_shown, next, running, unseen, last_upkeep: Instant::now() })
    }

    /// Also with those that are shown among that many earlier records.
    pub fn with_backlog(mut self, records: usize) -> Result<Self> {
        let earlier = self.owner.history_in(0..self.next, records)?.items;
        earlier.into_iter().rev().for_each(|item| self.take(item));
        Ok(self)
    }

    /// Reads on. True if a pane has opened.
    pub fn refresh(&mut self) -> Result<bool> {
        // No gateway may be running, and panes must expire all the same.
        if self.last_upkeep.elapsed() >= UPKEEP_EVERY {
            self.owner.upkeep()?;
            self.last_upkeep = Instant::now();
        }
        let owner = self.owner;
        let size = self.owner.revision()?;
        let mut opened = false;
        // A restored backup can shorten the log.
        let start = std::mem::replace(&mut self.next, size);
        if start >= size {
            return Ok(false);
        }
        let again = std::mem::take(&mut self.running).into_iter().rev().map(|at| at..at + 1);
        let mut newest_first = Vec::new();
        for item in
            std::iter::once(start..size).chain(again).flat_map(|it| owner.each_of_history(it))
        {
            let item = item?;
            opened |= matches!(item.logged.change.entry, Entry::Opened { .. });
            newest_first.extend((self.is_shown)(&item).then_some(item));
        }
        newest_first.into_iter().rev().for_each(|item| self.take(item));
        Ok(opened)
    }

    fn take(&mut self, item: HistoryItem) {
        match &item.followup {
            _ if !(self.is_shown)(&item) => {}
            Followup::Call(call) if call.outcome.is_none() => self.running.push(item.logged.index),
            _ => self.unseen.push(item),
        }
    }
}

/// Previews, notices, calls, and the acceptances that came to nothing.
pub fn is_shown(item: &HistoryItem) -> bool {
    match (&item.followup, &item.logged.change.entry) {
        (Followup::Call(_), _) => true,
        (Followup::Pane(pane), Entry::Closed { .. }) => pane.came_to_nothing(),
        _ => is_message(item),
    }
}

/// What was written for the person to read now.
pub fn is_message(item: &HistoryItem) -> bool {
    matches!(item.logged.change.entry, Entry::Preview | Entry::Notice)
}
