//! Draws a turn on the terminal, and holds its panes.

use super::session_feed::{self, SessionFeed};
use super::turn::ShowsPanes;
use crate::error::{Error, Result};
use crate::output::{DIM, paint, wrapped};
use crate::review::dialogue::{self, Ending};
use crate::terminal::{Muted, Terminal, columns};
use permit_chat::{Asked, Event};
use permit_display::{Prose, Style, line};
use permit_engine::Ticket;
use permit_kernel::{PaneStatus, Status};
use tokio_util::sync::CancellationToken;

const THINKING: &str = "…";
const ERASE_ROW: &str = "\r\x1b[K";
/// No tool has a longer name, so the rest of one is only the model's words.
const NAME_CHARS: usize = 64;

/// The terminal of `permit chat`, as the agent loop draws on it.
pub struct Screen<'a> {
    pub terminal: Terminal,
    feed: SessionFeed<'a>,
    prose: Option<Prose>,
    is_thinking: bool,
    /// During a turn, but not under a pane.
    muted: Option<Muted>,
    /// What stopped the turn: it must not go on unseen.
    error: Option<Error>,
}

impl<'a> Screen<'a> {
    pub fn new(terminal: Terminal, feed: SessionFeed<'a>) -> Self {
        Self { terminal, feed, prose: None, is_thinking: false, muted: None, error: None }
    }

    pub fn begin_turn(&mut self, stop: CancellationToken) -> Result {
        self.terminal.stop = stop;
        self.muted = Some(Muted::new()?);
        Ok(())
    }

    pub fn end_turn(&mut self) -> Result {
        self.muted = None;
        self.terminal.stop = CancellationToken::new();
        self.error.take().map_or(Ok(()), Err)?;
        self.catch_up()
    }

    /// Our own words, which must be inert already.
    pub fn remark(&mut self, words: &str) -> Result {
        self.end_row()?;
        self.terminal.show(&paint(self.terminal.style, DIM, &wrapped(words, "")))
    }

    pub fn prose(&mut self, piece: &str) -> Result {
        let style = self.terminal.style;
        let drawn = self.prose.get_or_insert_with(|| Prose::new(style, columns())).push(piece);
        if drawn.is_empty() { Ok(()) } else { self.write(&drawn) }
    }

    /// Ends the agent's words, and shows the new records.
    pub fn catch_up(&mut self) -> Result {
        self.end_row()?;
        for item in self.feed.take()? {
            self.terminal.show(&self.feed.draw(&item, self.terminal.style)?)?;
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result {
        let rest = self.prose.take().map(|mut prose| prose.finish());
        self.write(&rest.unwrap_or_default())
    }

    fn write(&mut self, text: &str) -> Result {
        let erase = if std::mem::take(&mut self.is_thinking) { ERASE_ROW } else { "" };
        self.terminal.write(&[erase, text].concat())
    }

    fn draw(&mut self, event: Event<'_>) -> Result {
        match event {
            Event::Prose(piece) => self.prose(piece),
            Event::Stored { handle, about } => {
                self.remark(&format!("{handle} holds {}. The agent cannot read it.", line(about)))
            }
            Event::Dropped { turns } => self.remark(&session_feed::dropped(turns)),
            Event::Thinking => {
                self.catch_up()?;
                if self.terminal.style == Style::Ansi {
                    self.write(&paint(Style::Ansi, DIM, THINKING))?;
                    self.is_thinking = true;
                }
                Ok(())
            }
            Event::Calling { tool } => {
                let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
                let is_name = tool.len() <= NAME_CHARS && tool.bytes().all(is_name);
                self.remark(&format!("· {}", if is_name { tool } else { "an unknown tool" }))
            }
            Event::Replied { reply, .. } => {
                match (reply.status(), reply.handle()) {
                    (Status::Invalid, _) => self.remark("  not a valid call, so nothing ran")?,
                    (Status::Declined, _) => self.remark("  declined, so nothing ran")?,
                    (_, Some(handle)) => self.remark(&format!("  gave {handle}"))?,
                    _ => {}
                }
                self.catch_up()
            }
            Event::LeftOpen(pane) => {
                self.remark(&format!("  {pane} has no answer, so nothing ran"))
            }
        }
    }

    fn hold(&mut self, pane: &PaneStatus) -> Result<Asked> {
        self.catch_up()?;
        self.muted = None;
        let ending = dialogue::ask_for_agent(self.feed.owner, &mut self.terminal, pane)?;
        self.muted = Some(Muted::new()?);
        Ok(if matches!(ending, Ending::Quit) { Asked::Stop } else { Asked::Here })
    }

    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
        self.terminal.stop.cancel();
    }
}

impl permit_chat::Screen for Screen<'_> {
    fn tell(&mut self, event: Event<'_>) {
        if let Err(error) = self.draw(event) {
            self.fail(error);
        }
    }

    fn ask(&mut self, ticket: &Ticket) -> Asked {
        self.put_to_person(self.feed.owner.dialog().pane(ticket))
    }
}

impl ShowsPanes for Screen<'_> {
    fn put_to_person(&mut self, pane: &PaneStatus) -> Asked {
        self.hold(pane).unwrap_or_else(|error| {
            self.fail(error);
            Asked::Stop
        })
    }
}
