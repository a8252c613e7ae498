//! `permit chat` and `permit run`: the terminal's side of the agent loop.

mod editor;
mod interrupts;
mod keys;
mod news;
mod screen;
mod session;
mod slash;
mod task;
mod turn;

pub use task::run as run_task;

use crate::arguments::Chat;
use crate::context::{Context, block_on};
use crate::failure::{Failure, Result};
use crate::learn;
use crate::output::{BOLD, DIM, counted, local_time, tell, timestamp};
use crate::terminal::Terminal;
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

pub fn run(context: &Context, options: &Chat) -> Result {
    if options.list {
        return list(context, options.limit.get());
    }
    let terminal = Terminal::open().filter(|_| io::stdout().is_terminal() && !context.output.json);
    let terminal = terminal.ok_or_else(|| {
        Failure::new(
            "`permit chat` needs a terminal, to tell your typing from other text, and has no JSON form",
            "Use `permit run TEXT`, which takes its standard input as untrusted.",
        )
    })?;
    let (owner, writer) = open(context, "chat")?;
    let chat = permit_chat::Chat::new(owner.config(), options.task.max_steps)?;
    let id = match options.latest {
        true => Some(Conversation::latest(&owner.agent().memos())?.ok_or_else(|| {
            Failure::new("there is no conversation to continue", "Start one with `permit chat`.")
        })?),
        false => options.task.resume,
    };
    let conversation = Conversation::open(&owner.agent().memos(), id)?.bookmarked();
    let screen = screen::Screen::new(terminal, news::News::new(&owner, writer)?);
    let start_ms = permit_base::now_ms();
    with_servers(&owner, async |runner, interrupts| {
        session::run(&chat, &owner, runner, conversation, screen, interrupts).await
    })?;
    learn::after_conversation(context, &owner, start_ms, true);
    Ok(())
}

fn list(context: &Context, limit: usize) -> Result {
    let output = context.output;
    let mut found = Conversation::list(&context.owner()?.agent().memos(), limit.saturating_add(1))?;
    if found.len() > limit {
        found.truncate(limit);
        tell(&format!("There are older conversations than these {limit}: raise --limit."));
    }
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
    block_on(async {
        let interrupts = Interrupts::watch()?;
        let starting = Gateway::start(owner.agent());
        let servers = interrupts.next().run_until_cancelled(starting).await;
        let servers = servers.ok_or_else(|| {
            Failure::new("stopped while the servers were starting", "Nothing ran.").with_code(130)
        })??;
        let worked = work(servers.runner(), &interrupts).await;
        let impatience = interrupts.next();
        let mut stopping = std::pin::pin!(impatience.run_until_cancelled(servers.stop()));
        if tokio::time::timeout(USUAL_STOP, &mut stopping).await.is_err() {
            tell("Waiting for the calls under way to be recorded. Ctrl-C stops at once.");
            stopping.await;
        }
        worked
    })
}
