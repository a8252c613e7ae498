//! The chain of deciders, up to the person.

use crate::Result;
use crate::blocking::blocking;
use crate::config::{DeciderConfig, Gate};
use crate::memory::{Caller, Memory, Stepper};
use crate::verifier::{self, Judgement};
use permit_kernel::{Answer, Decider, Event, Facts, PaneId, PaneStatus, Rule, Subject, Verdict};
use permit_models::{Model, ModelConfig};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

/// More than any of the four words, with white space around it.
const ANSWER_BYTES: u64 = 1024;

/// A verdict, a pass, or what went wrong, in words for the user.
type Answered = std::result::Result<Option<Verdict>, String>;

/// Gives a new pane to the leading rules and to the grants, in the transaction that opens it. So the
/// person never sees a pane that one of them accepts.
pub(crate) fn consult_at_once(
    stepper: &mut Stepper<'_, '_>,
    gate: &Gate,
    pane: PaneId,
) -> Result<()> {
    let rules = gate.leading_rules().map(|rule| Event::Consult { pane, rule });
    for event in rules.chain([Event::ConsultGrants(pane)]) {
        if stepper.view().state().is_undecided(pane) {
            stepper.step(event)?;
        }
    }
    Ok(())
}

/// Puts an agent's pane to the other deciders. It ends when the pane is decided, when it is the person's
/// turn, or when everyone has passed.
pub(crate) async fn consult(memory: &Memory, caller: &Caller, status: &PaneStatus) -> Result<()> {
    run_chain(memory, caller, status, |_| unanswered(memory, status)).await.map(drop)
}

/// Likewise for a pane that the owner opened.
pub async fn consult_until_person(memory: &Memory, status: &PaneStatus) -> Result<()> {
    consult(memory, &Caller::default(), status).await
}

/// Likewise for a pane that can wait: if a decider fails, it stays open. Returns whether one did.
pub async fn consult_patiently(memory: &Memory, status: &PaneStatus) -> Result<bool> {
    run_chain(memory, &Caller::default(), status, |has_failed| {
        unanswered(memory, status).filter(|_| !has_failed)
    })
    .await
}

/// Consents to a publication in the person's place, if every decider passes. One that broke down
/// might have refused, so the pane then stays open.
pub async fn consent_unattended(memory: &Memory, status: &PaneStatus) -> Result<()> {
    let consent =
        decision(status, Verdict::Accept, Decider::Command("[learn] unattended_consent".into()));
    run_chain(memory, &Caller::default(), status, |has_failed| (!has_failed).then_some(consent))
        .await
        .map(drop)
}

fn unanswered(memory: &Memory, status: &PaneStatus) -> Option<Event> {
    (!memory.config().gate.asks_the_person()).then_some(Event::Unanswered(status.pane.id))
}

/// Gives each decider before the person its turn. `if_all_pass` is told, and this returns, whether a decider failed.
async fn run_chain(
    memory: &Memory,
    caller: &Caller,
    status: &PaneStatus,
    if_all_pass: impl FnOnce(bool) -> Option<Event>,
) -> Result<bool> {
    let pane = status.pane.id;
    memory.follow_settings()?;
    let chain = &memory.config().gate.deciders;
    let submit = |event| {
        // A decider may take minutes, and the owner may have removed it meanwhile.
        memory.follow_settings()?;
        if memory.config().gate.deciders != *chain {
            let message = format!("The deciders changed, so pane {pane} is left to you.");
            return blocking(|| memory.notify(message, None));
        }
        match blocking(|| memory.write_for(caller, |stepper| stepper.step(event))) {
            // The person got there first.
            Err(error) if error.refusal().is_some() => Ok(()),
            submitted => submitted.map(drop),
        }
    };
    let has_failed = AtomicBool::new(false);
    let record = |answer: Answered, decider, name: &str| match answer {
        Ok(None) => Ok(()),
        Ok(Some(verdict)) => submit(decision(status, verdict, decider)),
        Err(error) => {
            has_failed.store(true, Ordering::Relaxed);
            let message = format!("A decider failed on pane {pane}, which counts as a pass.");
            blocking(|| memory.notify(message, Some(format!("{name}: {error}"))))
        }
    };
    // The leading rules had their turn when the pane opened, and take none of the owner's.
    let in_turn = chain.iter().filter(|decider| decider.takes_a_turn());
    for decider in in_turn.skip_while(|decider| decider.rule().is_some()) {
        if memory.config().gate.deciders != *chain || !memory.is_undecided(pane)? {
            return Ok(false);
        }
        match decider {
            DeciderConfig::Person {} | DeciderConfig::Outcome {} => break,
            DeciderConfig::SmallAnswers { .. } => {
                submit(Event::Consult { pane, rule: Rule::SmallAnswers })?;
            }
            DeciderConfig::RoundTrip { .. } => {
                submit(Event::Consult { pane, rule: Rule::RoundTrip })?
            }
            DeciderConfig::Command { command, args, timeout } => {
                // The name stays in the log for ever, and a URL or a later argument may be a secret.
                let script =
                    args.first().filter(|it| !it.starts_with('-') && !it.contains([':', '=']));
                let name = script.map_or(command.clone(), |script| format!("{command} {script}"));
                let answer = ask(memory, command, args, *timeout, status).await;
                record(answer, Decider::Command(name.clone()), &name)?;
            }
            // It is measured on spotting poison, and not on keeping the owner's secrets.
            DeciderConfig::Verifier { .. }
                if matches!(status.pane.subject, Subject::Publish { .. }) => {}
            DeciderConfig::Verifier { model } => {
                let Some(config) = memory.config().models.judge(*model) else { continue };
                let answer = verify(memory, config, status).await;
                record(answer, Decider::Model(config.model.clone()), &config.model)?;
            }
        }
    }
    let has_failed = has_failed.into_inner();
    if_all_pass(has_failed).map_or(Ok(()), submit).map(|()| has_failed)
}

pub(crate) fn decision(status: &PaneStatus, verdict: Verdict, decider: Decider) -> Event {
    let answer = match status.pane.subject {
        Subject::Blocked { .. } => Answer::Dismiss,
        _ => Answer::All(verdict),
    };
    Event::Decide { pane: status.pane.id, digest: status.digest, answer, decider }
}

/// Puts the pane to a verifier. A blocked pane goes like any other, so that the agent cannot tell it from a refusal.
async fn verify(memory: &Memory, config: &ModelConfig, status: &PaneStatus) -> Answered {
    let pane = serde_json::from_value(permit_display::pane_json(status, memory.home().user()));
    let pane = pane.map_err(|error| format!("the pane cannot be put to it: {error}"))?;
    let judged = async { verifier::judge(&Model::new(config)?, &pane).await };
    match judged.await.map_err(|error| format!("{error}. {}", error.hint()))? {
        Judgement::Verdict(verdict) => Ok(Some(verdict)),
        Judgement::Unsure => Ok(None),
        Judgement::TooLong => {
            Err("the pane may not fit its `context_tokens`, so it was not asked".into())
        }
    }
}

/// Puts the pane to a `command` decider. It runs in the home, so that the folder that a host happens to be in cannot supply the
/// script.
async fn ask(
    memory: &Memory,
    program: &str,
    args: &[String],
    timeout: Duration,
    status: &PaneStatus,
) -> Answered {
    let input = format!("{}\n", permit_display::pane_json(status, memory.home().user()));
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
