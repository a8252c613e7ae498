//! The live session: each open pane in turn, with previews, notices and calls as they come.

use super::dialogue::{self, Ending};
use crate::error::Result;
use crate::feed::{Feed, is_message, is_shown};
use crate::output::{DIM, counted, paint};
use crate::terminal::{Terminal, Typed};
use crate::transcript;
use permit_kernel::PaneId;
use permit_owner::Owner;
use std::collections::BTreeSet;

/// How many earlier records of the history are looked at when the session starts.
const BACKLOG: usize = 5;

pub fn run(owner: &Owner, mut terminal: Terminal) -> Result {
    let mut feed = Feed::new(owner, is_shown)?.with_backlog(BACKLOG)?;
    let mut skipped = BTreeSet::<PaneId>::new();
    loop {
        feed.refresh()?;
        for item in feed.unseen.drain(..) {
            let drawn = transcript::as_update(&item, terminal.style);
            let stamped = transcript::stamped(&item.logged, &drawn, terminal.style);
            terminal.show(&format!("\n{stamped}"))?;
        }
        owner.upkeep()?;
        let panes = owner.snapshot()?.open_panes;
        skipped.retain(|id| panes.contains(id));
        let next = panes.iter().find(|id| !skipped.contains(id));
        let Some(status) = &next.map(|id| owner.pane(*id)).transpose()?.flatten() else {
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
                &format!(
                    "{} panes are open. `permit review reject --all` rejects them all.",
                    panes.len()
                ),
            ))?;
        }
        // A busy agent's calls can wait, or the pane could never be answered.
        let mut interrupts = || feed.refresh().map(|_| feed.unseen.iter().any(is_message));
        match dialogue::ask(owner, &mut terminal, status, &mut interrupts)? {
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
        if feed.refresh()? || !feed.unseen.is_empty() {
            return Ok(true);
        }
    }
}
