//! Drawing one pane on a terminal, and taking the answer to that very pane.

use super::draw_to_ask;
use crate::error::Result;
use crate::output::{DIM, draw, paint};
use crate::terminal::{Terminal, Typed};
use permit_display::PastPane;
use permit_kernel::{
    Answer, Channel, Closing, Pane, PaneId, PaneStatus, Refusal, Request, Subject, Verdict,
};
use permit_owner::Owner;

/// Why the dialogue about a pane ended.
pub enum Ending {
    /// It was answered, here or elsewhere, or it was closed.
    Over,
    Skipped,
    /// There is something else to show, after which the pane must be drawn again.
    Interrupted,
    Quit,
}

#[derive(Clone, Copy)]
enum Choice {
    Give(Verdict),
    Later,
    Dismiss,
    Each,
    Skip,
    Quit,
}

impl Choice {
    /// Its first letter does as well as the word.
    fn word(self) -> &'static str {
        match self {
            Self::Give(Verdict::Accept) => "accept",
            Self::Give(Verdict::Once) => "once",
            Self::Give(Verdict::Reject) => "reject",
            Self::Later => "later",
            Self::Dismiss => "dismiss",
            Self::Each => "values",
            Self::Skip => "skip",
            Self::Quit => "quit",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Give(Verdict::Accept) => "allow it, and keep what the pane says it keeps",
            Self::Give(Verdict::Once) => "allow it this time only, and keep nothing",
            Self::Give(Verdict::Reject) => "refuse it",
            Self::Later => "leave this one unconfirmed for now, and go on",
            Self::Dismiss => "close it; nothing runs",
            Self::Each => "decide value by value",
            Self::Skip => "leave it open for later",
            Self::Quit => "leave it open, and stop",
        }
    }
}

/// Polled while the person thinks: is there something else to show?
type Interruption<'a> = &'a mut dyn FnMut() -> Result<bool>;

pub fn ask(
    owner: &Owner,
    terminal: &mut Terminal,
    status: &PaneStatus,
    interrupts: Interruption<'_>,
) -> Result<Ending> {
    converse(owner, terminal, status, interrupts, false)
}

/// For a pane on which this process's own agent waits.
pub fn ask_for_agent(
    owner: &Owner,
    terminal: &mut Terminal,
    status: &PaneStatus,
) -> Result<Ending> {
    converse(owner, terminal, status, &mut || Ok(false), true)
}

fn converse(
    owner: &Owner,
    terminal: &mut Terminal,
    status: &PaneStatus,
    interrupts: Interruption<'_>,
    agent_is_here: bool,
) -> Result<Ending> {
    terminal.present(&draw_to_ask(owner, &status.pane, terminal.style, agent_is_here))?;
    let mut dialogue = Dialogue { owner, terminal, status, revision: None };
    let answer = match dialogue.answer(interrupts)? {
        Ok(answer) => answer,
        Err(ending) => return Ok(ending),
    };
    match owner.decide(status.pane.id, status.digest, answer, Channel::Terminal) {
        Ok(decided) => terminal.show(&draw(&decided.report(agent_is_here), terminal.style))?,
        Err(error) if matches!(error.refusal(), Some(Refusal::NotOpen(_))) => {
            let fate = fate(owner, status.pane.id)?;
            terminal.show(&format!("{fate} Your answer was not used."))?;
        }
        Err(error) => return Err(error.into()),
    }
    Ok(Ending::Over)
}

struct Dialogue<'a> {
    owner: &'a Owner,
    terminal: &'a mut Terminal,
    status: &'a PaneStatus,
    /// The log's size when the pane was last seen to be open.
    revision: Option<u64>,
}

type Response<T> = Result<std::result::Result<T, Ending>>;

impl Dialogue<'_> {
    fn answer(&mut self, interrupts: Interruption<'_>) -> Response<Answer> {
        let pane = &self.status.pane;
        Ok(match self.choose(&pane.id.to_string(), &choices(pane), interrupts)? {
            Ok(Choice::Give(verdict)) => Ok(Answer::All(verdict)),
            Ok(Choice::Dismiss) => Ok(Answer::Dismiss),
            Ok(Choice::Each) => self.each_value()?,
            other => Err(ending(other)),
        })
    }

    fn each_value(&mut self) -> Response<Answer> {
        let pane = &self.status.pane;
        let mut offered = choices(pane);
        offered.retain(|choice| !matches!(choice, Choice::Each));
        if matches!(pane.subject, Subject::Keep { .. }) {
            offered.insert(2, Choice::Later);
        }
        let count = pane.gated().count();
        let mut verdicts = Vec::new();
        for (place, _) in pane.gated() {
            let value = permit_display::value(pane, place, self.terminal.style);
            self.terminal.show(&format!("\n{value}"))?;
            let subject = format!("{}, value {} of {count}", pane.id, verdicts.len() + 1);
            match self.choose(&subject, &offered, &mut || Ok(false))? {
                // An agent's request stands or falls whole, but each answer may count in a community.
                Ok(Choice::Give(Verdict::Reject))
                    if matches!(pane.request, Request::Agent(_))
                        && !verdicts.contains(&Verdict::Reject) =>
                {
                    self.terminal.show("The request will not run, and nothing will be kept.")?;
                    verdicts.push(Verdict::Reject);
                }
                Ok(Choice::Give(verdict)) => verdicts.push(verdict),
                Ok(Choice::Later) => verdicts.push(Verdict::Once),
                other => return Ok(Err(ending(other))),
            }
        }
        Ok(Ok(Answer::Each(verdicts)))
    }

    /// Asks until one of `offered` is typed. No choice is the default.
    fn choose(
        &mut self,
        subject: &str,
        offered: &[Choice],
        interrupts: Interruption<'_>,
    ) -> Response<Choice> {
        let keys = offered.iter().filter_map(|choice| choice.word().split_at_checked(1));
        let keys: Vec<_> = keys.map(|(key, rest)| format!("[{key}]{rest}")).collect();
        let question = format!("{subject}: {}, [?]", keys.join(", "));
        self.terminal.prompt(&question)?;
        loop {
            match self.terminal.listen()? {
                Typed::Line(line) => {
                    let typed = |word: &str| line == word || word.get(..1) == Some(&line);
                    if let Some(choice) = offered.iter().find(|choice| typed(choice.word())) {
                        return Ok(Ok(*choice));
                    }
                    for choice in offered {
                        let help = format!("  {:8} {}", choice.word(), choice.meaning());
                        self.terminal.show(&paint(self.terminal.style, DIM, &help))?;
                    }
                    self.terminal.prompt(&question)?;
                }
                Typed::End => return self.leave("", Ending::Quit),
                Typed::NothingYet => {
                    if let Some(fate) = self.closed_meanwhile()? {
                        return self.leave(&format!("\n{fate}"), Ending::Over);
                    }
                    if interrupts()? {
                        return self.leave("", Ending::Interrupted);
                    }
                }
            }
        }
    }

    fn leave<T>(&self, words: &str, ending: Ending) -> Response<T> {
        self.terminal.show(words).map(|()| Err(ending))
    }

    /// What became of the pane, if it is no longer open.
    fn closed_meanwhile(&mut self) -> Result<Option<String>> {
        let revision = Some(self.owner.revision()?);
        if std::mem::replace(&mut self.revision, revision) == revision {
            return Ok(None);
        }
        let id = self.status.pane.id;
        let is_open = self.owner.pane(id)?.is_some_and(|status| status.is_open());
        (!is_open).then(|| fate(self.owner, id)).transpose()
    }
}

/// Only what makes sense for this pane is offered. The kernel has the last word.
fn choices(pane: &Pane) -> Vec<Choice> {
    let [accept, once, reject] =
        [Verdict::Accept, Verdict::Once, Verdict::Reject].map(Choice::Give);
    let mut choices = match (&pane.subject, &pane.request) {
        (Subject::Blocked { .. }, _) => vec![Choice::Dismiss],
        (_, Request::Review(_) | Request::Server(_) | Request::Publish(_)) => vec![accept, reject],
        (_, Request::Agent(_)) => vec![once, accept, reject],
    };
    if pane.takes_each() && pane.gated().count() > 1 {
        choices.push(Choice::Each);
    }
    choices.extend([Choice::Skip, Choice::Quit]);
    choices
}

fn ending(response: std::result::Result<Choice, Ending>) -> Ending {
    match response {
        Ok(Choice::Quit) => Ending::Quit,
        Ok(_) => Ending::Skipped,
        Err(ending) => ending,
    }
}

/// Of a pane that is no longer open, and was not answered here.
fn fate(owner: &Owner, id: PaneId) -> Result<String> {
    let past = owner.past_pane(id)?;
    if let Some(verdicts) = past.as_ref().and_then(PastPane::verdicts) {
        return Ok(format!("Pane {id} was answered elsewhere: {verdicts}."));
    }
    let what = match past.map(|past| (past.decision, past.closing)) {
        Some((Some(decision), _)) if decision.answer.accepts_all() => "was accepted elsewhere",
        Some((Some(_), _)) => "was declined elsewhere",
        Some((None, Some(Closing::Expired))) => "has expired",
        Some((None, Some(Closing::Stale))) => "is out of date, and was closed",
        _ => "was closed with no answer",
    };
    Ok(format!("Pane {id} {what}."))
}
