//! The live session: each open pane in turn, with previews and notices as they come.

use super::dialogue::{self, Ending};
use crate::failure::Result;
use crate::output::{DIM, counted, paint};
use crate::terminal::{Terminal, Typed};
use crate::transcript;
use permit_engine::{Logged, Memory};
use permit_kernel::{Entry, PaneId};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// Of this many latest transcript records, the previews and notices are shown at the start.
const BACKLOG: usize = 5;
const PAGE: usize = 64;
const UPKEEP_EVERY: Duration = Duration::from_secs(1);

pub fn run(memory: &Memory, mut terminal: Terminal) -> Result {
    let mut feed = Feed::new(memory)?;
    let mut skipped = BTreeSet::<PaneId>::new();
    loop {
        feed.refresh()?;
        for record in feed.news.drain(..) {
            terminal.show(&format!("\n{}", transcript::as_text(&record, terminal.style)))?;
        }
        let panes = memory.open_panes()?;
        skipped.retain(|id| panes.iter().any(|status| status.pane.id == *id));
        let Some(status) = panes.iter().find(|status| !skipped.contains(&status.pane.id)) else {
            if !wait(&mut feed, &mut terminal, &mut skipped)? {
                return Ok(());
            }
            continue;
        };
        terminal.show("")?;
        if panes.len() > 1 {
            terminal.show(&paint(
                terminal.style,
                DIM,
                &format!("{} panes are open.", panes.len()),
            ))?;
        }
        let mut interrupts = || feed.refresh().map(|_| !feed.news.is_empty());
        match dialogue::hold(memory, &mut terminal, status, &mut interrupts)? {
            Ending::Over | Ending::Interrupted => {}
            Ending::Skipped => drop(skipped.insert(status.pane.id)),
            Ending::Quit => return Ok(()),
        }
    }
}

/// Idles until there is something to draw. False if the person leaves.
fn wait(
    feed: &mut Feed<'_>,
    terminal: &mut Terminal,
    skipped: &mut BTreeSet<PaneId>,
) -> Result<bool> {
    let back = match skipped.len() {
        0 => String::new(),
        count => format!(" Enter goes back to {}.", counted(count, "skipped pane")),
    };
    let waiting = format!("Waiting for the agent.{back} Type q to quit.");
    terminal.show(&format!("\n{}", paint(terminal.style, DIM, &waiting)))?;
    loop {
        match terminal.listen()? {
            Typed::End => return Ok(false),
            Typed::Line(line) if line == "q" || line == "quit" => return Ok(false),
            Typed::Line(_) if !skipped.is_empty() => {
                skipped.clear();
                return Ok(true);
            }
            Typed::Line(_) | Typed::NothingYet => {}
        }
        if feed.refresh()? || !feed.news.is_empty() {
            return Ok(true);
        }
    }
}

/// Follows the transcript, whichever process writes it.
struct Feed<'a> {
    memory: &'a Memory,
    /// The first record that has not been looked at.
    next: u64,
    /// Previews and notices that have not been shown.
    news: Vec<Logged>,
    last_upkeep: Instant,
}

impl<'a> Feed<'a> {
    fn new(memory: &'a Memory) -> Result<Self> {
        let next = memory.revision()?;
        let mut news = memory.recent(BACKLOG, false)?;
        news.retain(|record| record.index < next && is_news(record));
        Ok(Self { memory, next, news, last_upkeep: Instant::now() })
    }

    /// Reads on. True if a pane has opened.
    fn refresh(&mut self) -> Result<bool> {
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
            self.news.extend(page.into_iter().filter(is_news));
        }
        Ok(opened)
    }
}

fn is_news(record: &Logged) -> bool {
    matches!(record.change.entry, Entry::Preview | Entry::Notice)
}
