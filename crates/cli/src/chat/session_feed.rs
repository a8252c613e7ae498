//! What has come of this process's work, and the user has not seen on the spot.

use crate::error::Result;
use crate::feed::Feed;
use crate::output::{DIM, counted, paint};
use crate::transcript;
use permit_display::Style;
use permit_kernel::{Decider, Entry};
use permit_owner::{HistoryItem, Owner};

/// A [`Feed`] of the records that this process wrote, under the name `writer`.
pub struct SessionFeed<'a> {
    pub owner: &'a Owner,
    pub writer: String,
    feed: Feed<'a>,
}

impl<'a> SessionFeed<'a> {
    pub fn new(owner: &'a Owner, writer: String) -> Result<Self> {
        let is_shown = |item: &HistoryItem| match &item.logged.change.entry {
            Entry::Decided { decision, .. } => !matches!(decision.decider, Decider::Person(_)),
            _ => crate::feed::is_shown(item),
        };
        Ok(Self { owner, writer, feed: Feed::new(owner, is_shown)? })
    }

    /// Previews, notices, calls, the decisions of commands and verifiers, and the acceptances
    /// that came to nothing. Any process may be the one that closes such a pane.
    pub fn take(&mut self) -> Result<Vec<HistoryItem>> {
        self.feed.refresh()?;
        let concerns_us = |HistoryItem { logged, .. }: &HistoryItem| {
            logged.writer == self.writer || matches!(logged.change.entry, Entry::Closed { .. })
        };
        Ok(self.feed.unseen.drain(..).filter(concerns_us).collect())
    }

    pub fn draw(&self, item: &HistoryItem, style: Style) -> Result<String> {
        let drawn = transcript::as_update(item, style);
        let Entry::Decided { pane, .. } = item.logged.change.entry else { return Ok(drawn) };
        let headline = self.owner.pane(pane)?.map(|status| permit_display::headline(&status.pane));
        let headline = format!("{pane}: {}", headline.unwrap_or_default());
        Ok(format!("{}\n{drawn}", paint(style, DIM, &headline)))
    }
}

pub fn dropped(turns: usize) -> String {
    format!(
        "The model's context is full, so it no longer sees the oldest {}. It can still recall what \
         you typed.",
        counted(turns, "turn")
    )
}
