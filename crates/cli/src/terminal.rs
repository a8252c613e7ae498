//! Asking the person. An answer counts only if it was typed after its question was drawn.

use crate::failure::{Failure, Result};
use crate::output::{BOLD, ended, paint, style_of};
use permit_display::Style;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::termios::{QueueSelector, tcflush};
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

/// How long keys are ignored after a pane is drawn: they were meant for what was there before.
const SETTLING: Duration = Duration::from_millis(600);
const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// Standard input and standard error, when both are a terminal.
pub struct Terminal {
    pub style: Style,
    /// The line so far, which Ctrl-D can hand over unfinished.
    unfinished: Vec<u8>,
}

pub enum Typed {
    /// A whole line, trimmed and in lower case.
    Line(String),
    NothingYet,
    End,
}

impl Terminal {
    pub fn open() -> Option<Self> {
        let present = io::stdin().is_terminal() && io::stderr().is_terminal();
        present.then(|| Self { style: style_of(&io::stderr()), unfinished: Vec::new() })
    }

    /// Unlike a remark, this must reach the screen: the person is about to decide on it.
    pub fn show(&self, text: &str) -> Result {
        io::stderr().write_all(ended(text).as_bytes()).map_err(lost)
    }

    /// Shows something to decide on, and lets the keys meant for something else arrive.
    pub fn present(&self, text: &str) -> Result {
        self.show(text)?;
        std::thread::sleep(SETTLING);
        Ok(())
    }

    /// Discards all that was typed so far, an unfinished line too, and then asks.
    pub fn prompt(&mut self, question: &str) -> Result {
        tcflush(io::stdin(), QueueSelector::IFlush).map_err(lost)?;
        self.unfinished.clear();
        let question = format!("{} ", paint(self.style, BOLD, question));
        io::stderr().write_all(question.as_bytes()).map_err(lost)
    }

    /// Waits a moment for a line. It reads the descriptor itself, since a buffer of ours would be
    /// out of reach of [`Terminal::prompt`]'s flush.
    pub fn listen(&mut self) -> Result<Typed> {
        let stdin = io::stdin();
        match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&PATIENCE)) {
            Ok(0) | Err(Errno::INTR) => return Ok(Typed::NothingYet),
            ready => ready.map_err(lost)?,
        };
        let mut buffer = [0; 4096];
        let count = match rustix::io::read(&stdin, &mut buffer) {
            Ok(0) | Err(Errno::IO) => return Ok(Typed::End),
            Err(Errno::INTR | Errno::AGAIN) => return Ok(Typed::NothingYet),
            count => count.map_err(lost)?,
        };
        self.unfinished.extend(buffer.iter().take(count));
        if !self.unfinished.ends_with(b"\n") {
            return Ok(Typed::NothingYet);
        }
        let line = String::from_utf8_lossy(&self.unfinished).trim().to_lowercase();
        self.unfinished.clear();
        Ok(Typed::Line(line))
    }

    /// The next line; empty at the end of input.
    pub fn ask(&mut self, question: &str) -> Result<String> {
        self.prompt(question)?;
        loop {
            match self.listen()? {
                Typed::Line(line) => return Ok(line),
                Typed::End => return self.show("").map(|()| String::new()),
                Typed::NothingYet => {}
            }
        }
    }

    /// Anything but a yes is a no.
    pub fn agrees(&mut self, question: &str) -> Result<bool> {
        Ok(matches!(self.ask(&format!("{question} [y/N]"))?.as_str(), "y" | "yes"))
    }

    pub fn insist(&mut self, question: &str) -> Result {
        if self.agrees(question)? {
            return Ok(());
        }
        Err(Failure::new("cancelled, and nothing was changed", "Answer y to go ahead."))
    }
}

/// "Are you sure?", on a terminal only.
pub fn make_sure(question: &str) -> Result {
    Terminal::open().map_or(Ok(()), |mut terminal| terminal.insist(question))
}

fn lost(error: impl std::fmt::Display) -> Failure {
    Failure::new(format!("cannot use the terminal: {error}"), "Run the command in a new terminal.")
}
