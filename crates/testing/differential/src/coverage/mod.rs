//! How often each rule and outcome was reached.

mod authority;
mod grants;
mod outcomes;
mod unasked;

use crate::world::Memory;
use authority::AUTHORITY;
use grants::GRANTS;
use outcomes::{OUTCOMES, Test};
use permit_kernel::{
    Closing, Community, Content, Decision, Entry, Event, Facts, Next, Obstacle, Operation, Pane,
    PaneValue, Refusal, Standing, Status, Step, Subject,
};
use std::fmt;
use unasked::UNASKED;

/// A step, with the memory before it and the pane that it opened.
struct Seen<'a> {
    memory: &'a Memory,
    event: &'a Event,
    step: &'a Step,
    pane: Option<&'a Pane>,
}

impl Seen<'_> {
    fn event(&self, test: fn(&Event) -> bool) -> bool {
        test(self.event)
    }

    fn operation(&self, test: fn(&Operation) -> bool) -> bool {
        matches!(self.event, Event::Agent(operation) if test(operation))
    }

    fn next(&self, test: fn(&Next) -> bool) -> bool {
        test(&self.step.next)
    }

    fn refusal(&self, test: fn(&Refusal) -> bool) -> bool {
        matches!(&self.step.next, Next::Refused(refusal) if test(refusal))
    }

    fn status(&self, test: fn(Status) -> bool) -> bool {
        matches!(&self.step.next, Next::Reply(reply) if test(reply.status()))
    }

    fn changes(&self, test: fn(usize) -> bool) -> bool {
        test(self.step.changes.len())
    }

    fn entry(&self, test: fn(&Entry) -> bool) -> bool {
        self.step.changes.iter().any(|change| test(&change.entry))
    }

    fn closing(&self, test: fn(Closing) -> bool) -> bool {
        let closes =
            |entry: &Entry| matches!(entry, Entry::Closed { closing, .. } if test(*closing));
        self.step.changes.iter().any(|change| closes(&change.entry))
    }

    fn decision(&self, test: fn(&Decision) -> bool) -> bool {
        let first = self.step.changes.first().map(|change| &change.entry);
        matches!(first, Some(Entry::Decided { decision, .. }) if test(decision))
    }

    fn decided(&self, test: fn(&Pane) -> bool) -> bool {
        let Some(Entry::Decided { pane, .. }) = self.step.changes.first().map(|it| &it.entry)
        else {
            return false;
        };
        self.memory.status(*pane).is_some_and(|status| test(&status.pane))
    }

    fn pane(&self, test: fn(&Pane) -> bool) -> bool {
        self.pane.is_some_and(test)
    }

    fn value(&self, test: fn(&PaneValue) -> bool) -> bool {
        self.pane.is_some_and(|pane| pane.values.iter().any(test))
    }

    fn obstacle(&self, test: fn(&Obstacle) -> bool) -> bool {
        let subject = self.pane.map(|pane| &pane.subject);
        matches!(subject, Some(Subject::Blocked { obstacle, .. }) if test(obstacle))
    }

    fn memory(&self, test: fn(&Memory) -> bool) -> bool {
        test(self.memory)
    }

    fn says(&self, words: &str) -> bool {
        let Next::Reply(reply) = &self.step.next else { return false };
        reply.message().is_some_and(|message| message.contains(words))
    }

    fn complains(&self, words: &str) -> bool {
        self.status(|status| status == Status::Invalid) && self.says(words)
    }

    fn notifies(&self, words: &str) -> bool {
        self.step.changes.iter().any(
            |change| matches!(&change.content, Content::Notice(it) if it.message.contains(words)),
        )
    }

    fn recalls(&self, label: &str) -> bool {
        let Next::Reply(reply) = &self.step.next else { return false };
        reply.blocks().iter().any(|block| block.label == label)
    }

    fn passes_listed_value(&self) -> bool {
        let Some((pane, scope)) = self.pane.zip(self.pane.and_then(Pane::scope)) else {
            return false;
        };
        let mut passing = pane.values.iter().filter(|value| !value.standing.is_gated());
        passing.any(|value| self.memory.listing(&scope, &value.datum).is_some())
    }

    fn gates_data_tool(&self) -> bool {
        let Some(Subject::Call { tool, .. }) = self.pane.map(|pane| &pane.subject) else {
            return false;
        };
        self.value(|value| value.standing == Standing::Unknown)
            && self.memory.policy().tool(tool).is_some_and(|tool| tool.is_data())
    }
}

fn all_outcomes() -> impl Iterator<Item = &'static (&'static str, Test)> {
    OUTCOMES.iter().chain(AUTHORITY).chain(UNASKED).chain(GRANTS)
}

/// A count for each outcome that a comparison must reach.
pub struct Coverage {
    pub steps: u64,
    counts: Vec<u64>,
}

impl Coverage {
    pub fn new() -> Self {
        Self { steps: 0, counts: vec![0; all_outcomes().count()] }
    }

    pub fn count(&mut self, memory: &Memory, event: &Event, step: &Step) {
        let pane = step.changes.iter().find_map(|change| match &change.content {
            Content::Pane(pane) => Some(&**pane),
            _ => None,
        });
        let seen = Seen { memory, event, step, pane };
        self.steps += 1;
        for (count, (_, test)) in self.counts.iter_mut().zip(all_outcomes()) {
            *count += u64::from(test(&seen));
        }
    }

    pub fn missed(&self) -> Vec<String> {
        let missed = self.counts.iter().zip(all_outcomes()).filter(|(count, _)| **count == 0);
        missed.map(|(_, (name, _))| (*name).to_owned()).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = self.counts.iter().zip(all_outcomes());
        rows.try_for_each(|(count, (name, _))| writeln!(f, "{count:>10}  {name}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{input::Input, run::Run};

    #[test]
    fn a_step_counts_towards_its_own_outcomes_only() {
        let mut coverage = Coverage::new();
        let typed = Input::Event(Event::Typed("hello".into()));
        Run::default()
            .feed(typed, |memory, event, step| coverage.count(memory, event, step))
            .unwrap();
        assert_eq!(coverage.missed().len(), all_outcomes().count() - 1);
        assert!(!coverage.missed().contains(&"owner: typed".to_owned()));
    }
}
