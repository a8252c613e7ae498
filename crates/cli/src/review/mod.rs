//! The person as a decider: `permit review` and `permit notes confirm`.

pub mod dialogue;
mod follow;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{BOLD, DIM, Output, counted, paint, tell, wrapped};
use crate::terminal::Terminal;
use permit_display::{RUNS_WHEN_ASKED, Style, headline, pane_json};
use permit_kernel::limits::{BLOCK_BYTES, REVIEW_BLOCKS};
use permit_kernel::{
    Answer, Channel, Digest, Pane, PaneId, PaneStatus, Refusal, Request, Subject, UntrustedId,
    Verdict,
};
use permit_owner::Owner;
use serde_json::json;
use std::io::{self, IsTerminal};

pub const NONE_OPEN: &str = "No pane is open.";

pub fn run(context: &Context) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    if let Some(terminal) = Terminal::open().filter(|_| io::stdout().is_terminal() && !output.json)
    {
        return follow::run(&owner, terminal);
    }
    // Piped answers were written before any pane was drawn, so none is read.
    let count = print_panes(&owner, output, |pane| put(pane, output.style, false))?;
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
    let (owner, output) = (context.owner()?, context.output);
    let line =
        |pane: &Pane| format!("{}  {}", output.paint(BOLD, &pane.id.to_string()), headline(pane));
    print_panes(&owner, output, line).map(drop)
}

/// Names the accepted calls that have not run, if there are any.
pub fn not_repeated(owner: &Owner) -> Result<Option<String>> {
    let panes = Vec::from_iter(owner.calls_not_repeated()?.iter().map(PaneId::to_string));
    let words =
        format!("Accepted, and not run until the agent repeats the call: {}.", panes.join(", "));
    Ok((!panes.is_empty()).then_some(words))
}

/// Returns how many there are. As text, each is let go once it is printed.
fn print_panes(owner: &Owner, output: Output, as_text: impl Fn(&Pane) -> String) -> Result<usize> {
    let (mut count, mut as_json) = (0, Vec::new());
    for status in owner.each_open_pane()? {
        let status = status?;
        match output.json {
            true => as_json.push(pane_json(&status, owner.user())),
            false => output.prose(&as_text(&status.pane))?,
        }
        count += 1;
    }
    if count == 0 && !output.json {
        tell(NONE_OPEN);
    }
    if !output.json {
        not_repeated(owner)?.iter().for_each(|words| tell(words));
    }
    output.result(|| as_json.into(), String::new).map(|()| count)
}

pub fn accept(context: &Context, id: PaneId, once: bool, digest: Option<Digest>) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let status = open_pane(&owner, id)?;
    match Terminal::open() {
        Some(mut terminal) => {
            terminal.present(&put(&status.pane, terminal.style, false))?;
            terminal.insist(&format!("Accept {id}{}?", if once { " once" } else { "" }))?;
        }
        None => output.prose(&permit_display::pane(&status.pane, output.style))?,
    }
    let answer = Answer::All(if once { Verdict::Once } else { Verdict::Accept });
    owner.decide(id, digest.unwrap_or(status.digest), answer.clone(), Channel::Terminal)?;
    report(context, &status, &answer)
}

pub fn reject(context: &Context, id: PaneId) -> Result {
    let owner = context.owner()?;
    let status = open_pane(&owner, id)?;
    context.output.prose(&permit_display::pane(&status.pane, context.output.style))?;
    let answer = Answer::All(Verdict::Reject);
    owner.decide(id, status.digest, answer.clone(), Channel::Terminal)?;
    report(context, &status, &answer)
}

/// With no `ids`, the newest `limit` notes that wait.
pub fn notes(context: &Context, mut ids: Vec<UntrustedId>, limit: usize) -> Result {
    let owner = context.owner()?;
    if ids.is_empty() {
        let mut room = Some(BLOCK_BYTES);
        let fitting = owner.notes(limit.min(REVIEW_BLOCKS))?.into_iter().take_while(|note| {
            let bytes = note.payload.as_ref().map_or(0, |payload| payload.datum.text.len());
            room = room.and_then(|room| room.checked_sub(bytes));
            room.is_some()
        });
        ids.extend(fitting.map(|note| note.id));
        ids.reverse();
        if owner.notes(ids.len() + 1)?.len() > ids.len() {
            let taken = counted(ids.len(), "note");
            tell(&format!("This takes the newest {taken}. Run it again for the older ones."));
        }
    }
    if ids.is_empty() {
        tell(crate::blocks::NO_NOTES);
        return context.output.result(|| json!(null), String::new);
    }
    offer(context, &owner, &owner.review(&ids)?).map(drop)
}

/// Puts the owner's own pane to them. With nobody at a terminal, it stays open for `permit review`.
/// False if they asked to stop.
pub fn offer(context: &Context, owner: &Owner, status: &PaneStatus) -> Result<bool> {
    let (output, pane) = (context.output, status.pane.id);
    let goes_on = match Terminal::open().filter(|_| !output.json) {
        Some(mut terminal) => {
            let ending = dialogue::hold(owner, &mut terminal, status, &mut || Ok(false))?;
            !matches!(ending, dialogue::Ending::Quit)
        }
        None => {
            let as_text = || permit_display::pane(&status.pane, output.style);
            output.result(|| pane_json(status, owner.user()), as_text).map(|()| true)?
        }
    };
    if owner.pane(pane)?.is_some_and(|status| status.is_open()) {
        tell(&format!(
            "Pane {pane} is open: answer it with `permit review accept {pane}` or `permit review \
             reject {pane}`."
        ));
    }
    Ok(goes_on)
}

fn open_pane(owner: &Owner, id: PaneId) -> Result<PaneStatus> {
    Ok(owner.open_pane(id)?.ok_or(Refusal::NotOpen(id))?)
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

/// A pane as it is put to the person. An agent in this process waits for as long as they think.
fn put(pane: &Pane, style: Style, agent_is_here: bool) -> String {
    let drawn = permit_display::pane(pane, style);
    match pane.subject {
        Subject::Call { .. } if !agent_is_here => {
            format!("{drawn}\n{}", paint(style, DIM, &wrapped(RUNS_WHEN_ASKED, "")))
        }
        _ => drawn,
    }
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
                Request::Agent(_) if !agent_is_here => match status.pane.subject {
                    Subject::Call { .. } => wrapped(
                        &format!("\n{RUNS_WHEN_ASKED} `permit log` shows whether it ran."),
                        "",
                    ),
                    _ => " If the agent has stopped waiting, ask it to try again.".into(),
                },
                _ => String::new(),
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
