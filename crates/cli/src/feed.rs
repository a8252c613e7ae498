//! Follows the transcript, whichever process writes it.

use crate::failure::Result;
use permit_engine::{Logged, Memory};
use permit_kernel::Entry;
use std::time::{Duration, Instant};

const PAGE: usize = 64;
const UPKEEP_EVERY: Duration = Duration::from_secs(1);

pub struct Feed<'a> {
    memory: &'a Memory,
    is_news: fn(&Logged) -> bool,
    /// The first record that has not been looked at.
    next: u64,
    /// What has not been shown.
    pub news: Vec<Logged>,
    last_upkeep: Instant,
}

impl<'a> Feed<'a> {
    /// From now on.
    pub fn new(memory: &'a Memory, is_news: fn(&Logged) -> bool) -> Result<Self> {
        let next = memory.revision()?;
        Ok(Self { memory, is_news, next, news: Vec::new(), last_upkeep: Instant::now() })
    }

    /// With the news among that many earlier records.
    pub fn with_backlog(mut self, records: usize) -> Result<Self> {
        self.news = self.memory.recent(records, false)?;
        self.news.retain(|record| record.index < self.next && (self.is_news)(record));
        Ok(self)
    }

    /// Reads on. True if a pane has opened.
    pub fn refresh(&mut self) -> Result<bool> {
        // No gateway may be running, and panes must expire all the same.
        if self.last_upkeep.elapsed() >= UPKEEP_EVERY {
            self.memory.upkeep()?;
            self.last_upkeep = Instant::now();
        }
        let (size, mut opened) = (self.memory.revision()?, false);
        // A restored backup can shorten the log.
        self.next = self.next.min(size);
        while self.next < size {
            let page = self.memory.history(self.next, PAGE, false)?;
            self.next = page.last().map_or(size, |record| record.index + 1);
            opened |= page.iter().any(|record| matches!(record.change.entry, Entry::Opened { .. }));
            self.news.extend(page.into_iter().filter(self.is_news));
        }
        Ok(opened)
    }
}

pub fn is_news(record: &Logged) -> bool {
    matches!(record.change.entry, Entry::Preview | Entry::Notice)
}
