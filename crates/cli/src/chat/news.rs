//! What this process has put in the transcript, and the user has not seen on the spot.

use crate::failure::Result;
use crate::feed::Feed;
use crate::output::{DIM, counted, paint};
use permit_display::Style;
use permit_engine::{Logged, Memory};
use permit_kernel::{Change, Decider, Entry};

pub struct News<'a> {
    pub memory: &'a Memory,
    pub writer: String,
    feed: Feed<'a>,
}

impl<'a> News<'a> {
    pub fn new(memory: &'a Memory, writer: String) -> Result<Self> {
        let is_news = |record: &Logged| match &record.change.entry {
            Entry::Decided { decision, .. } => !matches!(decision.decider, Decider::Person(_)),
            _ => crate::feed::is_news(record),
        };
        Ok(Self { memory, writer, feed: Feed::new(memory, is_news)? })
    }

    /// Previews, notices, and the decisions of rules, commands and verifiers.
    pub fn take(&mut self) -> Result<Vec<Change>> {
        self.feed.refresh()?;
        let ours = self.feed.news.drain(..).filter(|record| record.writer == self.writer);
        Ok(ours.map(|record| record.change).collect())
    }

    pub fn draw(&self, change: &Change, style: Style) -> Result<String> {
        let drawn = permit_display::change(change, style);
        let Entry::Decided { pane, .. } = change.entry else { return Ok(drawn) };
        let headline = self.memory.pane(pane)?.map(|status| permit_display::headline(&status.pane));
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
