//! The person as a decider: `permit review` and `permit notes confirm`.

pub mod dialogue;
mod follow;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{BOLD, Output, counted, tell};
use crate::terminal::Terminal;
use permit_display::{headline, pane_json};
use permit_engine::Memory;
use permit_kernel::limits::{BLOCK_BYTES, REVIEW_BLOCKS};
use permit_kernel::{
    Answer, Channel, Digest, Pane, PaneId, PaneStatus, Refusal, Request, Subject, UntrustedId,
    Verdict,
};
use serde_json::json;
use std::io::{self, IsTerminal};

pub const NONE_OPEN: &str = "No pane is open.";

pub fn run(context: &Context) -> Result {
    let (memory, output) = (context.memory()?, context.output);
    if let Some(terminal) = Terminal::open().filter(|_| io::stdout().is_terminal() && !output.json)
    {
        return follow::run(&memory, terminal);
    }
    // Piped answers were written before any pane was drawn, so none is read.
    let count = print_panes(&memory, output, |pane| permit_display::pane(pane, output.style))?;
    if count > 0 && !output.json {
        tell(&format!(
            "{} open. Answers are read only on a terminal; elsewhere, use `permit review accept \
             ID --once`, `permit review accept ID` or `permit review reject ID`.",
            counted(count, "pane")
        ));
    }
    Ok(())
}

pub fn list(context: &Context) -> Result {
    let (memory, output) = (context.memory()?, context.output);
    let line =
        |pane: &Pane| format!("{}  {}", output.paint(BOLD, &pane.id.to_string()), headline(pane));
    print_panes(&memory, output, line).map(drop)
}

/// Returns how many there are. As text, each is let go once it is printed.
fn print_panes(
    memory: &Memory,
    output: Output,
    as_text: impl Fn(&Pane) -> String,
) -> Result<usize> {
    let (mut count, mut as_json) = (0, Vec::new());
    for status in memory.each_open_pane()? {
        let status = status?;
        match output.json {
            true => as_json.push(pane_json(&status, memory.user())),
            false => output.prose(&as_text(&status.pane))?,
        }
        count += 1;
    }
    if count == 0 && !output.json {
        tell(NONE_OPEN);
    }
    output.result(|| as_json.into(), String::new).map(|()| count)
}

pub fn accept(context: &Context, id: PaneId, once: bool, digest: Option<Digest>) -> Result {
    let (memory, output) = (context.memory()?, context.output);
    let status = open_pane(&memory, id)?;
    match Terminal::open() {
        Some(mut terminal) => {
            terminal.present(&permit_display::pane(&status.pane, terminal.style))?;
            terminal.insist(&format!("Accept {id}{}?", if once { " once" } else { "" }))?;
        }
        None => output.prose(&permit_display::pane(&status.pane, output.style))?,
    }
    let answer = Answer::All(if once { Verdict::Once } else { Verdict::Accept });
    memory.decide(id, digest.unwrap_or(status.digest), answer.clone(), Channel::Terminal)?;
    report(context, &status, &answer)
}

pub fn reject(context: &Context, id: PaneId) -> Result {
    let memory = context.memory()?;
    let status = open_pane(&memory, id)?;
    context.output.prose(&permit_display::pane(&status.pane, context.output.style))?;
    let answer = Answer::All(Verdict::Reject);
    memory.decide(id, status.digest, answer.clone(), Channel::Terminal)?;
    report(context, &status, &answer)
}

/// With no `ids`, the newest `limit` notes that wait.
pub fn notes(context: &Context, mut ids: Vec<UntrustedId>, limit: usize) -> Result {
    let memory = context.memory()?;
    if ids.is_empty() {
        let mut room = Some(BLOCK_BYTES);
        let fitting = memory.notes(limit.min(REVIEW_BLOCKS))?.into_iter().take_while(|note| {
            let bytes = note.payload.as_ref().map_or(0, |payload| payload.datum.text.len());
            room = room.and_then(|room| room.checked_sub(bytes));
            room.is_some()
        });
        ids.extend(fitting.map(|note| note.id));
        ids.reverse();
    }
    if ids.is_empty() {
        tell("The agent has no unconfirmed notes.");
        return context.output.result(|| json!(null), String::new);
    }
    offer(context, &memory, &memory.review(&ids)?).map(drop)
}

/// Puts the owner's own pane to them. With nobody at a terminal, it stays open for `permit review`.
/// False if they asked to stop.
pub fn offer(context: &Context, memory: &Memory, status: &PaneStatus) -> Result<bool> {
    let (output, pane) = (context.output, status.pane.id);
    let goes_on = match Terminal::open().filter(|_| !output.json) {
        Some(mut terminal) => {
            let ending = dialogue::hold(memory, &mut terminal, status, &mut || Ok(false))?;
            !matches!(ending, dialogue::Ending::Quit)
        }
        None => {
            let as_text = || permit_display::pane(&status.pane, output.style);
            output.result(|| pane_json(status, memory.user()), as_text).map(|()| true)?
        }
    };
    if memory.pane(pane)?.is_some_and(|status| status.is_open()) {
        tell(&format!(
            "Pane {pane} is open: answer it with `permit review accept {pane}` or `permit review \
             reject {pane}`."
        ));
    }
    Ok(goes_on)
}

fn open_pane(memory: &Memory, id: PaneId) -> Result<PaneStatus> {
    Ok(memory.open_pane(id)?.ok_or(Refusal::NotOpen(id))?)
}

fn report(context: &Context, status: &PaneStatus, answer: &Answer) -> Result {
    let word = match (answer, &status.pane.subject) {
        (_, Subject::Blocked { .. }) => "dismiss",
        (Answer::All(Verdict::Accept), _) => "accept",
        (Answer::All(Verdict::Once), _) => "once",
        _ => "reject",
    };
    let id = status.pane.id.to_string();
    context.output.result(
        || json!({ "id": id, "digest": hex::encode(status.digest.0), "answer": word }),
        || context.output.paint(BOLD, &consequence(status, answer, false)),
    )
}

/// What a recorded answer does.
fn consequence(status: &PaneStatus, answer: &Answer, agent_is_here: bool) -> String {
    let id = status.pane.id;
    match (answer, &status.pane.subject) {
        (Answer::Dismiss, _) | (_, Subject::Blocked { .. }) => format!("Dismissed {id}."),
        (Answer::All(Verdict::Reject), _) => format!("Rejected {id}."),
        (answer, Subject::Keep { .. }) => reviewed(&status.pane, answer),
        (answer, _) if !answer.accepts_all() => {
            format!("Declined {id}, since a value was rejected. Nothing runs, and nothing is kept.")
        }
        (answer, _) => {
            let once = if *answer == Answer::All(Verdict::Once) { " once" } else { "" };
            let next = match status.pane.request {
                Request::Agent(_) if !agent_is_here => {
                    " If the agent has stopped waiting, ask it to try again."
                }
                _ => "",
            };
            format!("Accepted {id}{once}.{next}")
        }
    }
}

fn reviewed(pane: &Pane, answer: &Answer) -> String {
    let given = |verdict| {
        (0..pane.values.len()).filter(|place| answer.verdict(*place) == Some(verdict)).count()
    };
    let mut words = match answer {
        Answer::All(Verdict::Accept) => format!("Accepted {}.", pane.id),
        _ => {
            let [accepted, rejected, later] =
                [Verdict::Accept, Verdict::Reject, Verdict::Once].map(given);
            format!("Settled {}: {accepted} accepted, {rejected} rejected, {later} left.", pane.id)
        }
    };
    for id in pane.outdated_by(answer) {
        words += &format!("\n{id} is withdrawn. `permit restore {id}` brings it back.");
    }
    words
}
