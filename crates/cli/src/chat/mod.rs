//! `permit chat` and `permit run`: the terminal's side of the agent loop.

mod editor;
mod interrupts;
mod keys;
mod screen;
mod session;
mod session_feed;
mod slash;
mod task;
mod turn;

pub use task::{Task, run as run_task};

use crate::context::{Context, block_on};
use crate::error::{Error, Result};
use crate::output::{BOLD, DIM, counted, local_time, tell, timestamp};
use crate::terminal::Terminal;
use crate::{learn, limit};
use clap::Args;
use interrupts::Interrupts;
use permit_chat::{Conversation, Summary};
use permit_engine::Runner;
use permit_gateway::Gateway;
use permit_owner::Owner;
use serde_json::json;
use std::io::{self, IsTerminal};
use std::time::Duration;

/// Longer than a server takes to stop when no call is under way.
const USUAL_STOP: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Chat {
    /// Go on with the conversation that you last wrote in
    #[arg(long = "continue", short = 'c', conflicts_with = "resume")]
    pub latest: bool,
    #[command(flatten)]
    pub task: Task,
    /// List the conversations, newest first, and start none
    #[arg(long, conflicts_with_all = ["latest", "resume", "max_steps"])]
    pub list: bool,
    /// List at most this many
    #[arg(long, value_name = "N", default_value = "50", value_parser = limit::parse, requires = "list")]
    pub limit: usize,
}

pub fn run(context: &Context, options: &Chat) -> Result {
    if options.list {
        return list(context, options.limit);
    }
    let terminal = Terminal::open().filter(|_| io::stdout().is_terminal() && !context.output.json);
    let terminal = terminal.ok_or_else(|| {
        Error::new(
            "`permit chat` needs a terminal, to tell your typing from other text, and has no JSON form",
            "Use `permit run TEXT`, which takes its standard input as untrusted.",
        )
    })?;
    let (owner, writer) = open(context, "chat")?;
    let chat = permit_chat::Chat::new(owner.config(), options.task.max_steps)?;
    let id = match options.latest {
        true => Some(Conversation::latest(&owner.agent().memos())?.ok_or_else(|| {
            Error::new("there is no conversation to continue", "Start one with `permit chat`.")
        })?),
        false => options.task.resume,
    };
    let conversation = Conversation::open(&owner.agent().memos(), id)?.bookmarked();
    let screen = screen::Screen::new(terminal, session_feed::SessionFeed::new(&owner, writer)?);
    let start_ms = permit_base::now_ms();
    with_servers(&owner, async |runner, interrupts| {
        session::run(&chat, &owner, runner, conversation, screen, interrupts).await
    })?;
    learn::after_conversation(context, &owner, start_ms, true);
    Ok(())
}

fn list(context: &Context, limit: usize) -> Result {
    let output = context.output;
    let memos = context.owner()?.agent().memos();
    let list = |most| Conversation::list(&memos, most);
    let found = limit::first(limit, "There are older conversations", list)?;
    let as_json = |Summary { id, title, turns, time_ms }: &Summary| json!({ "id": id.to_string(), "title": title, "turns": turns, "time": timestamp(*time_ms) });
    let as_text = |Summary { id, title, turns, time_ms }: &Summary| {
        let about = format!("{}, {}", local_time(*time_ms), counted(turns, "turn"));
        let (id, about) = (output.paint(BOLD, &id.to_string()), output.paint(DIM, &about));
        format!("{id}  {about}  {}", permit_display::line(title))
    };
    output.list(&found, as_json, as_text, "There is no conversation yet.")
}

/// The writer's name tells this process's previews from those of others on the same home.
fn open(context: &Context, surface: &str) -> Result<(Owner, String)> {
    let writer = format!("{surface}:{}", std::process::id());
    Ok((Owner::open(&context.home()?, &writer)?, writer))
}

/// Runs `work` with the configured servers, and lets the calls that it started be recorded.
fn with_servers(owner: &Owner, work: impl AsyncFnOnce(&Runner, &Interrupts) -> Result) -> Result {
    let _present = owner.home().announce_agent();
    block_on(async {
        let interrupts = Interrupts::watch()?;
        let starting = Gateway::start(owner.agent());
        let servers = interrupts.next().run_until_cancelled(starting).await;
        let servers = servers.ok_or_else(|| {
            Error::new("stopped while the servers were starting", "Nothing ran.").with_code(130)
        })??;
        let worked = work(servers.runner(), &interrupts).await;
        let second_signal = interrupts.next();
        let mut stopping = std::pin::pin!(second_signal.run_until_cancelled(servers.stop()));
        if tokio::time::timeout(USUAL_STOP, &mut stopping).await.is_err() {
            tell("Waiting for the calls under way to be recorded. Ctrl-C stops at once.");
            stopping.await;
        }
        worked
    })
}
