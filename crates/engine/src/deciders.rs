//! The chain of deciders, up to the person.

use crate::engine::blocking;
use crate::{DeciderConfig, Memory, Result};
use permit_kernel::{Answer, Decider, Event, Facts, PaneId, PaneStatus, Rule, Subject, Verdict};
use std::process::Stdio;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

/// More than any of the four words, with white space around it.
const ANSWER_BYTES: u64 = 1024;

/// Ends when the pane is decided, when it is the person's turn, or when everyone has passed.
pub(crate) async fn consult(memory: &Memory, status: &PaneStatus) -> Result<()> {
    let pane = status.pane.id;
    let submit = |event| match blocking(|| memory.submit(event)) {
        // The person got there first.
        Err(error) if error.refusal().is_some() => Ok(()),
        submitted => submitted.map(drop),
    };
    for decider in memory.config().gate.deciders.iter().filter(|decider| decider.takes_a_turn()) {
        if !is_open(memory, pane)? {
            return Ok(());
        }
        match decider {
            DeciderConfig::Person {} | DeciderConfig::Outcome {} => return Ok(()),
            DeciderConfig::SmallAnswers { .. } => {
                submit(Event::Consult { pane, rule: Rule::SmallAnswers })?;
            }
            DeciderConfig::RoundTrip { .. } => {
                submit(Event::Consult { pane, rule: Rule::RoundTrip })?
            }
            DeciderConfig::Command { command, args, timeout } => {
                let name = Vec::from_iter([command].into_iter().chain(args).cloned()).join(" ");
                match ask(memory, command, args, *timeout, status).await {
                    Ok(None) => {}
                    Ok(Some(verdict)) => submit(decision(status, verdict, name))?,
                    Err(trouble) => {
                        let message =
                            format!("A decider failed on pane {pane}, which counts as a pass.");
                        blocking(|| memory.notify(message, Some(format!("{name}: {trouble}"))))?;
                    }
                }
            }
        }
    }
    submit(Event::Unanswered(pane))
}

pub(crate) fn is_open(memory: &Memory, pane: PaneId) -> Result<bool> {
    memory.read(|view| view.state().live_panes.get(&pane) == Some(&false))
}

fn decision(status: &PaneStatus, verdict: Verdict, command: String) -> Event {
    let answer = match status.pane.subject {
        Subject::Blocked { .. } => Answer::Dismiss,
        _ => Answer::All(verdict),
    };
    let decider = Decider::Command(command);
    Event::Decide { pane: status.pane.id, digest: status.digest, answer, decider }
}

/// `None` is a pass. The program runs in the home, so that the folder that a host happens to be in
/// cannot supply the script.
async fn ask(
    memory: &Memory,
    program: &str,
    args: &[String],
    timeout: Duration,
    status: &PaneStatus,
) -> std::result::Result<Option<Verdict>, String> {
    let input = format!("{}\n", permit_display::pane_json(status, memory.user()));
    let mut command = tokio::process::Command::new(program);
    command.args(args).current_dir(memory.home().root()).kill_on_drop(true);
    // What it prints for people may quote the pane, and hosts keep our stderr.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(|error| format!("it did not start: {error}"))?;
    let (Some(mut stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) else {
        return Err("it has no pipes".into());
    };
    let mut output = String::new();
    let run = async {
        // It need not read the pane.
        let write = async move { drop(stdin.write_all(input.as_bytes()).await) };
        let read = async { stdout.take(ANSWER_BYTES).read_to_string(&mut output).await };
        tokio::join!(write, read).1?;
        child.wait().await
    };
    let ended = tokio::time::timeout(timeout, run).await;
    let ended = ended.map_err(|_| format!("it gave no answer in {timeout:?}"))?;
    let exit = ended.map_err(|error| format!("its answer cannot be read: {error}"))?;
    match output.trim() {
        _ if output.len() as u64 == ANSWER_BYTES => Err("it printed more than one word".into()),
        _ if !exit.success() => Err(format!("it ended with {exit}")),
        "accept" => Ok(Some(Verdict::Accept)),
        "once" => Ok(Some(Verdict::Once)),
        "reject" => Ok(Some(Verdict::Reject)),
        "pass" => Ok(None),
        other => Err(format!("it must print accept, once, reject or pass, and printed {other:?}")),
    }
}
