//! How often each rule and outcome was reached.

use crate::world::{Hints, Memory};
use permit_kernel::limits::{OPEN_PANES, PANE_SOURCES};
use permit_kernel::{
    Answer, Basis, Channel, Closing, Content, Decider, Decision, Entry, Event, Facts, Label, Next,
    Obstacle, Operation, Origin, Outcome, Pane, PaneValue, Refusal, Repeated, Request, Rule, Scope,
    Standing, Status, Step, Subject, Verdict, Withdrawer,
};
use std::fmt;

/// A step, with the memory before it and the pane that it opened.
struct Seen<'a> {
    memory: &'a Memory,
    event: &'a Event,
    step: &'a Step,
    pane: Option<&'a Pane>,
}

type Test = fn(&Seen<'_>) -> bool;

/// `when!(part: pattern, ...)` holds if each named part of a step matches its pattern.
macro_rules! when {
    ($($part:ident: $pattern:pat $(if $guard:expr)?),+) => {
        |seen| $(seen.$part(|it| matches!(it, $pattern $(if $guard)?)))&&+
    };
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

    fn gates_data_tool(&self) -> bool {
        let Some(Subject::Call { tool, .. }) = self.pane.map(|pane| &pane.subject) else {
            return false;
        };
        self.value(|value| value.standing == Standing::Unknown)
            && self.memory.policy().tool(tool).is_some_and(|tool| tool.is_data())
    }
}

#[rustfmt::skip]
const OUTCOMES: &[(&str, Test)] = &[
    ("recall: typed", |seen| seen.recalls("typed")),
    ("recall: confirmed", |seen| seen.recalls("confirmed")),
    ("recall: community", |seen| seen.recalls("community")),
    ("recall: more match", |seen| matches!(seen.event, Event::Agent(Operation::Recall { .. })) && seen.says("More")),
    ("recall: too large", |seen| matches!(seen.event, Event::Agent(Operation::Recall { .. })) && seen.says("Left out")),
    ("query: started", when!(next: Next::Read(_))),
    ("query: answered", when!(entry: Entry::Untrusted { origin: Origin::Reader { .. }, .. })),
    ("query: no answer", when!(event: Event::Answered { finding: Err(_), .. }, entry: Entry::Notice)),
    ("query: answer not kept", when!(event: Event::Answered { finding: Ok(_), .. }, entry: Entry::Notice)),
    ("show: previewed", when!(entry: Entry::Preview)),
    ("show: not shown", when!(operation: Operation::Show { .. }, entry: Entry::Notice)),
    ("confirm: for reading", when!(operation: Operation::Confirm { tool: None, .. }, value: _)),
    ("confirm: for a tool", when!(operation: Operation::Confirm { tool: Some(_), .. }, value: _)),
    ("remember: stored", when!(entry: Entry::Untrusted { origin: Origin::Note, handle: Some(_), .. })),
    ("remember: with confirm", when!(operation: Operation::Remember { .. }, value: _)),
    ("remember: lost", when!(operation: Operation::Remember { .. }, entry: Entry::Issued { .. })),
    ("forget: withdrawn", when!(entry: Entry::Withdrawn { by: Withdrawer::Agent, .. })),
    ("forget: no live block", when!(operation: Operation::Forget { .. }, changes: 0)),
    ("map: calls put on a pane", when!(pane: Pane { subject: Subject::Call { batch: true, .. }, .. })),
    ("map: calls run", when!(next: Next::Run(permit) if permit.calls.len() > 1)),
    ("map: notes stored", when!(entry: Entry::Untrusted { origin: Origin::Notes, .. })),
    ("map: notes lost", when!(operation: Operation::Map { each: Repeated::Remember { .. }, .. }, entry: Entry::Notice)),
    ("call: runs with no pane", when!(entry: Entry::Started { tool: Some(_), pane: None, .. })),
    ("call: runs when collected", when!(event: Event::Collect { .. }, closing: Closing::Ran(_))),
    ("call: runs when repeated", when!(operation: _, closing: Closing::Ran(_))),
    ("call: stale when it would run", when!(closing: Closing::Stale, status: Status::Declined)),
    ("call: output stored", when!(entry: Entry::Untrusted { origin: Origin::Tool(_), .. })),
    ("call: output not kept", |seen| matches!(seen.event, Event::Returned { .. }) && seen.notifies("The output")),
    ("call: failed", when!(event: Event::Returned { .. }, entry: Entry::Ended { outcome: Outcome::Failed, .. })),
    ("call: outcome unknown", when!(event: Event::Returned { .. }, entry: Entry::Ended { outcome: Outcome::Unknown, .. })),
    ("call: abandoned", when!(event: Event::Abandon(_), changes: 1..)),
    ("gate: handle", when!(value: PaneValue { standing: Standing::FromHandle, .. })),
    ("gate: handle confirmed before", when!(value: PaneValue { standing: Standing::FromHandle, confirmed_before: true, .. })),
    ("gate: several handles in one string", when!(value: value if value.from.len() > 1)),
    ("gate: unknown literal", when!(value: PaneValue { standing: Standing::Unknown, .. })),
    ("gate: typed literal", when!(value: PaneValue { standing: Standing::Typed(_), .. })),
    ("gate: confirmed literal", when!(value: PaneValue { standing: Standing::Confirmed(_), .. })),
    ("gate: community literal", when!(value: PaneValue { standing: Standing::Community, .. })),
    ("gate: data tool's literal", when!(value: PaneValue { standing: Standing::DataLiteral, .. })),
    ("gate: undeclared key", when!(value: PaneValue { is_key: true, .. })),
    ("option: first_use", when!(value: PaneValue { standing: Standing::FirstUse(_), .. })),
    ("option: strict_data_tools", |seen| seen.gates_data_tool()),
    ("option: confirm_call", when!(operation: Operation::Call { .. }, value: _, pane: pane if pane.gated().count() == 0)),
    ("option: a call with no values", when!(pane: Pane { subject: Subject::Call { .. }, values, .. } if values.is_empty())),
    ("option: copy under a lease", when!(decision: it if !it.keeps.is_empty(), memory: it if it.policy().settings.lease_ms.is_some())),
    ("option: lapse", when!(entry: Entry::Lapsed { .. })),
    ("option: declared value", when!(entry: Entry::Readable { basis: Basis::Configuration, .. })),
    ("option: no longer declared", when!(event: Event::Configure(_), entry: Entry::Withdrawn { .. })),
    ("rule: small_answers accepts", when!(event: Event::Consult { rule: Rule::SmallAnswers, .. }, changes: 1..)),
    ("rule: small_answers passes", when!(event: Event::Consult { rule: Rule::SmallAnswers, .. }, changes: 0)),
    ("rule: round_trip accepts", when!(event: Event::Consult { rule: Rule::RoundTrip, .. }, changes: 1..)),
    ("rule: round_trip passes", when!(event: Event::Consult { rule: Rule::RoundTrip, .. }, changes: 0)),
    ("rule: outcome", when!(entry: Entry::Ended { told: true, .. })),
    ("decision: accept", when!(decision: Decision { answer: Answer::All(Verdict::Accept), .. })),
    ("decision: once", when!(decision: Decision { answer: Answer::All(Verdict::Once), .. })),
    ("decision: reject", when!(decision: Decision { answer: Answer::All(Verdict::Reject), .. })),
    ("decision: dismiss", when!(decision: Decision { answer: Answer::Dismiss, .. })),
    ("decision: value by value", when!(decision: Decision { answer: Answer::Each(_), .. })),
    ("decision: kept from an aborted call", when!(decision: it if !it.answer.accepts_all() && !it.keeps.is_empty())),
    ("decision: in the host's dialog", when!(decision: Decision { decider: Decider::Person(Channel::Elicitation), .. })),
    ("decision: by a command", when!(decision: Decision { decider: Decider::Command(_), .. })),
    ("decision: copy for reading", when!(entry: Entry::Readable { label: Label::Confirmed(Scope::Read), .. })),
    ("decision: copy for a tool", when!(entry: Entry::Readable { label: Label::Confirmed(Scope::Tool(_)), .. })),
    ("pane: joined", when!(operation: _, next: Next::Wait(_), changes: 0)),
    ("pane: pending", when!(status: Status::Pending)),
    ("pane: released", when!(closing: Closing::Released)),
    ("pane: declined", when!(closing: Closing::Declined)),
    ("pane: unanswered", when!(closing: Closing::Unanswered)),
    ("pane: expired", when!(event: Event::Expire(_), closing: Closing::Expired)),
    ("pane: collected again", when!(event: Event::Collect { .. }, status: Status::Ok, changes: 0)),
    ("pane: evicted source", when!(pane: pane if pane.sources.iter().any(|it| it.about.is_none()))),
    ("pane: most sources", when!(pane: pane if pane.sources.len() == PANE_SOURCES)),
    ("pane: gives way at the limit", when!(closing: Closing::Expired, pane: _)),
    ("pane: crowded out", when!(operation: _, status: Status::Declined, changes: 0, memory: it if it.state().live_panes.len() == OPEN_PANES)),
    ("blocked: holds nothing", when!(obstacle: Obstacle::Empty(_))),
    ("blocked: not a list", when!(obstacle: Obstacle::NotAList)),
    ("blocked: empty list", when!(obstacle: Obstacle::EmptyList)),
    ("blocked: list too long", when!(obstacle: Obstacle::ListTooLong)),
    ("blocked: too large", when!(obstacle: Obstacle::TooLarge)),
    ("blocked: misfit", when!(obstacle: Obstacle::Misfit(_))),
    ("invalid: choices and kind", |seen| seen.complains("go together")),
    ("invalid: too many entries", |seen| seen.complains("entries each")),
    ("invalid: too long", |seen| seen.complains("and the limit is")),
    ("invalid: empty text", |seen| seen.complains("is empty")),
    ("invalid: too deep", |seen| seen.complains("nests deeper")),
    ("invalid: path", |seen| seen.complains("JSONPath")),
    ("invalid: unknown tool", |seen| seen.complains("no tool")),
    ("invalid: misfit", |seen| seen.complains("do not fit")),
    ("invalid: too many values", |seen| seen.complains("Send less:")),
    ("owner: typed", when!(next: Next::Stored(_))),
    ("owner: pasted", when!(entry: Entry::Untrusted { origin: Origin::Paste, .. })),
    ("owner: paste not kept", when!(event: Event::Pasted { .. }, entry: Entry::Notice)),
    ("owner: forgot", when!(event: Event::Forget(_), changes: 1..)),
    ("owner: restored", when!(entry: Entry::Restored { .. })),
    ("owner: reviews a note", when!(pane: Pane { request: Request::Note(_), .. })),
    ("owner: reviews salvage", when!(pane: pane if pane.sources.iter().any(|it| it.origin == Origin::Salvage))),
    ("owner: pane settled", when!(closing: Closing::Settled)),
    ("server: pinned", when!(event: Event::Offer { .. }, entry: Entry::Policy)),
    ("server: change withheld", when!(pane: Pane { request: Request::Server(_), .. })),
    ("server: change replaced", when!(event: Event::Offer { .. }, closing: Closing::Stale)),
    ("server: change accepted", when!(decision: it if it.answer.accepts_all(), entry: Entry::Policy)),
    ("server: change rejected", when!(decision: it if !it.answer.accepts_all(), entry: Entry::Policy)),
    ("upkeep: new day", when!(entry: Entry::Day(_))),
    ("upkeep: eviction", when!(entry: Entry::Evicted { .. })),
    ("upkeep: notice", when!(event: Event::Notice(_))),
    ("hints: stale", when!(memory: it if it.hints == Hints::Stale, value: _)),
    ("hints: another label", when!(memory: it if it.hints == Hints::AnyLabel, value: _)),
    ("hints: another type", when!(memory: it if it.hints == Hints::AnyType, value: _)),
    ("hints: other text", when!(memory: it if it.hints == Hints::AnyText, value: _)),
    ("refused: empty text", when!(refusal: Refusal::EmptyText)),
    ("refused: text too large", when!(refusal: Refusal::TextTooLarge)),
    ("refused: no such block", when!(refusal: Refusal::NoSuchBlock(_))),
    ("refused: lapsed", when!(refusal: Refusal::Lapsed(_))),
    ("refused: no such note", when!(refusal: Refusal::NoSuchNote(_))),
    ("refused: too many panes", when!(refusal: Refusal::TooManyPanes)),
    ("refused: not open", when!(refusal: Refusal::NotOpen(_))),
    ("refused: wrong digest", when!(refusal: Refusal::WrongDigest(_))),
    ("refused: only dismiss", when!(refusal: Refusal::OnlyDismiss(_))),
    ("refused: wrong answer", when!(refusal: Refusal::WrongAnswer(_))),
    ("refused: wrong decider", when!(refusal: Refusal::WrongDecider(_))),
    ("refused: not running", when!(refusal: Refusal::NotRunning(_))),
    ("all: invalid or refused", |seen| seen.refusal(|_| true) || seen.status(|it| it == Status::Invalid)),
];

pub struct Coverage {
    pub steps: u64,
    counts: Vec<u64>,
}

impl Coverage {
    pub fn new() -> Self {
        Self { steps: 0, counts: vec![0; OUTCOMES.len()] }
    }

    pub fn count(&mut self, memory: &Memory, event: &Event, step: &Step) {
        let pane = step.changes.iter().find_map(|change| match &change.content {
            Content::Pane(pane) => Some(&**pane),
            _ => None,
        });
        let seen = Seen { memory, event, step, pane };
        self.steps += 1;
        for (count, (_, test)) in self.counts.iter_mut().zip(OUTCOMES) {
            *count += u64::from(test(&seen));
        }
    }

    pub fn missed(&self) -> Vec<String> {
        let missed = self.counts.iter().zip(OUTCOMES).filter(|(count, _)| **count == 0);
        missed.map(|(_, (name, _))| (*name).to_owned()).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = self.counts.iter().zip(OUTCOMES);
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
        assert_eq!(coverage.missed().len(), OUTCOMES.len() - 1);
        assert!(!coverage.missed().contains(&"owner: typed".to_owned()));
    }
}
