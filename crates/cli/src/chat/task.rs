//! `permit run`: one turn, with nobody at a terminal.

use super::session_feed::{self, SessionFeed};
use super::turn::ShowsPanes;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limit;
use crate::output::{Output, print_piece, style_of, tell};
use clap::Args;
use clap::builder::TypedValueParser;
use permit_chat::{Asked, Conversation, ConversationId, Ending, Event, Part};
use permit_display::Prose;
use permit_engine::Ticket;
use permit_kernel::limits::BLOCK_BYTES;
use permit_kernel::{Change, Content, Entry, Outcome, PaneId, PaneStatus, Status};
use permit_owner::Owner;
use rustix::fs::FileType;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io;
use std::num::NonZeroUsize;
use std::path::Path;
use tokio_util::sync::CancellationToken;

/// Records read at a time.
const PAGE: usize = 16;

#[derive(Args)]
pub struct Task {
    /// Go on with this conversation, as `permit chat --list` names it: c3 or 3
    #[arg(long, value_name = "ID")]
    pub resume: Option<ConversationId>,
    /// Ask the model at most this many times in one turn
    #[arg(long, value_name = "N", default_value = "25")]
    #[arg(value_parser = limit::parse.try_map(NonZeroUsize::try_from))]
    pub max_steps: NonZeroUsize,
}

pub fn run(context: &Context, text: String, options: &Task) -> Result {
    if text.trim().is_empty() {
        return Err(permit_chat::Error::Empty.into());
    }
    let (owner, writer) = super::open(context, "run")?;
    let chat = permit_chat::Chat::new(owner.config(), options.max_steps)?;
    let mut conversation = Conversation::open(&owner.agent().memos(), options.resume)?;
    let parts = std::iter::once(Part::Typed(text)).chain(standard_input()?).collect();
    let (start, feed) = (owner.revision()?, SessionFeed::new(&owner, writer)?);
    let start_ms = permit_base::now_ms();
    super::with_servers(&owner, async |runner, interrupts| {
        let stop = interrupts.next();
        let mut recorder = Recorder::new(context.output, feed, stop.clone());
        let ending =
            super::turn::run(&chat, &owner, runner, &mut conversation, parts, &mut recorder, &stop)
                .await;
        recorder.catch_up()?;
        recorder.error.take().map_or(Ok(()), Err)?;
        let id = conversation.summary().map(|summary| summary.id.to_string()).unwrap_or_default();
        recorder.end(ending?, &id, start)
    })?;
    crate::learn::after_conversation(context, &owner, start_ms, false);
    Ok(())
}

/// Whether there is a handle must not follow from the content, so an empty pipe gives one too.
fn standard_input() -> Result<Option<Part>> {
    let kind = rustix::fs::fstat(io::stdin()).map(|stat| FileType::from_raw_mode(stat.st_mode));
    // A terminal, or /dev/null.
    if kind == Ok(FileType::CharacterDevice) {
        return Ok(None);
    }
    let text = permit_base::text::read(Path::new("-"), BLOCK_BYTES as u64 >> 20)?;
    let about = "standard input".into();
    Ok(Some(Part::Attached { text, about, typed_name: None }))
}

/// Prints a turn as it goes, and gathers what the exit code and `--json` need.
struct Recorder<'a> {
    output: Output,
    feed: SessionFeed<'a>,
    prose: Prose,
    /// What the model has said since it was last asked.
    answer: String,
    previews: Vec<String>,
    notices: Vec<Value>,
    left_open: BTreeSet<PaneId>,
    was_declined: bool,
    stop: CancellationToken,
    error: Option<Error>,
}

impl<'a> Recorder<'a> {
    fn new(output: Output, feed: SessionFeed<'a>, stop: CancellationToken) -> Self {
        Self {
            output,
            feed,
            prose: Prose::new(output.style, crate::terminal::columns()),
            answer: String::new(),
            previews: Vec::new(),
            notices: Vec::new(),
            left_open: BTreeSet::new(),
            was_declined: false,
            stop,
            error: None,
        }
    }

    fn note(&mut self, event: Event<'_>) -> Result {
        if let Event::Prose(piece) = event {
            self.answer.push_str(piece);
            return if self.output.json { Ok(()) } else { print_piece(&self.prose.push(piece)) };
        }
        match event {
            Event::Thinking => self.answer.clear(),
            Event::Dropped { turns } => tell(&session_feed::dropped(turns)),
            Event::Replied { reply, .. } => self.was_declined |= reply.status() == Status::Declined,
            Event::LeftOpen(pane) => drop(self.left_open.insert(pane)),
            _ => {}
        }
        self.catch_up()
    }

    fn catch_up(&mut self) -> Result {
        print_piece(&self.prose.finish())?;
        for item in self.feed.take()? {
            if let Content::Preview(text) = &item.logged.change.content {
                self.output.prose(&self.feed.draw(&item, self.output.style)?)?;
                self.previews.push(text.clone());
                continue;
            }
            tell(&self.feed.draw(&item, style_of(&io::stderr()))?);
            if let Content::Notice(notice) = item.logged.change.content {
                self.notices.push(json!({ "message": notice.message, "quote": notice.quote }));
            }
        }
        Ok(())
    }

    /// `start` is the log's size before the turn.
    fn end(self, ending: Ending, id: &str, start: u64) -> Result {
        let mut pending = Vec::new();
        for pane in &self.left_open {
            if self.feed.owner.pane(*pane)?.is_some_and(|status| status.closing.is_none()) {
                pending.push(pane.to_string());
            }
        }
        let resume = format!("`permit run --resume {id} TEXT` goes on from there.");
        let see_log = "`permit log` shows why.";
        let (status, code, cause, hint) = match ending {
            Ending::Stopped => ("stopped", 130, "the task was stopped".into(), resume),
            _ if !pending.is_empty() => {
                let cause = format!(
                    "a call has not run, since it waited for your answer to {}",
                    pending.join(", ")
                );
                (
                    "pending",
                    3,
                    cause,
                    format!(
                        "Answer in `permit review`. It runs when the agent repeats it: {resume}"
                    ),
                )
            }
            Ending::OutOfSteps => {
                ("out_of_steps", 6, "the agent used all of --max-steps".into(), resume)
            }
            _ if self.was_declined => ("declined", 4, "a call was declined".into(), see_log.into()),
            _ if a_call_failed(self.feed.owner, &self.feed.writer, start)? => {
                ("failed", 5, "a call failed, or its outcome is unknown".into(), see_log.into())
            }
            Ending::Answered => ("ok", 0, String::new(), String::new()),
        };
        let Self { output, answer, previews, notices, .. } = self;
        let as_json = || {
            json!({
                "status": status,
                "conversation": id,
                "answer": answer,
                "previews": previews,
                "notices": notices,
                "pending": pending,
            })
        };
        output.result(as_json, String::new)?;
        if code == 0 { Ok(()) } else { Err(Error::new(cause, hint).with_code(code)) }
    }
}

impl permit_chat::Screen for Recorder<'_> {
    fn tell(&mut self, event: Event<'_>) {
        if let Err(error) = self.note(event) {
            self.error.get_or_insert(error);
            self.stop.cancel();
        }
    }

    fn ask(&mut self, ticket: &Ticket) -> Asked {
        self.put_to_person(self.feed.owner.dialog().pane(ticket))
    }
}

impl ShowsPanes for Recorder<'_> {
    fn put_to_person(&mut self, PaneStatus { pane, .. }: &PaneStatus) -> Asked {
        tell(&format!("{} waits in `permit review`: {}", pane.id, permit_display::headline(pane)));
        Asked::Elsewhere
    }
}

/// The agent is not told, so its answer cannot be relied on for this.
fn a_call_failed(owner: &Owner, writer: &str, mut from: u64) -> Result<bool> {
    let mut calls = BTreeSet::new();
    loop {
        let page = owner.history(from, PAGE, true)?;
        let Some(last) = page.last() else { return Ok(false) };
        from = last.index + 1;
        for Change { entry, .. } in
            page.iter().filter(|it| it.writer == writer).map(|it| &it.change)
        {
            match entry {
                Entry::Started { handle, tool: Some(_), .. } => drop(calls.insert(*handle)),
                Entry::Ended { handle, outcome, .. }
                    if *outcome != Outcome::Succeeded && calls.contains(handle) =>
                {
                    return Ok(true);
                }
                _ => {}
            }
        }
    }
}
