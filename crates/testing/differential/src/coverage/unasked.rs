//! What a comparison must reach of the budget, the default rules, tool settings, parts of handles,
//! and calls that run on acceptance.

use super::Seen;
use super::outcomes::{Test, when};
use permit_kernel::budget::DEFAULT_BITS;
use permit_kernel::limits::{OPEN_PANES, PANE_SOURCES, TRACED_BLOCKS};
use permit_kernel::{
    BlockRef, Charge, Closing, Decider, Decision, Entry, Event, Facts, Next, Obstacle, Operation,
    Origin, Outcome, Pane, PaneValue, Request, Rule, Standing, Status, Subject, Tool, Validator,
};
use serde_json::Value;

#[rustfmt::skip]
pub(super) const UNASKED: &[(&str, Test)] = &[
    ("budget: refilled by a person's decision", when!(decision: Decision { charge: Some(Charge::Refills), .. }, memory: it if it.state().bits_spent > 0)),
    ("budget: not refilled by a program's", when!(decision: Decision { decider: Decider::Command(_), .. }, memory: it if it.state().bits_spent > 0)),
    ("budget: its last bit for found", |seen| seen.has_left(1) && seen.entry(|it| matches!(it, Entry::Ended { told: true, .. }))),
    ("budget: no bit for found", |seen| seen.has_left(0) && matches!(seen.event, Event::Answered { .. }) && !seen.step.changes.is_empty()),
    ("budget: the default, spent", when!(event: Event::Answered { .. }, memory: it if it.state().bits_spent == DEFAULT_BITS && it.policy().settings.small_answer_bits.is_none())),
    ("budget: its last bits for a failure", |seen| seen.has_left(2) && seen.entry(|it| matches!(it, Entry::Ended { bits: 2, .. }))),
    ("budget: a bit short for a success", |seen| seen.has_left(1) && seen.entry(|it| matches!(it, Entry::Ended { outcome: Outcome::Succeeded, told: false, .. }))),
    ("budget: its last bits to stop", |seen| seen.has_left(2) && seen.entry(|it| matches!(it, Entry::Stopped { .. }))),
    ("budget: a bit short to stop", |seen| seen.has_left(1) && seen.obstacle(|_| true)),
    ("budget: its last bit for a round trip", |seen| !seen.affords(2) && seen.round_trip(true, |_, _| true)),
    ("budget: no bit for a round trip", |seen| !seen.affords(1) && seen.round_trip(false, |tool, it| tool.is_data() && it.datum.text == "m-1")),
    ("found: yes", when!(next: Next::Reply(reply) if reply.found() == Some(true))),
    ("found: no answer", when!(next: Next::Reply(reply) if reply.found() == Some(false), entry: Entry::Notice)),
    ("found: an answer that names nothing", when!(next: Next::Reply(reply) if reply.found() == Some(false), entry: Entry::Untrusted { .. })),
    ("stopped: a handle holds nothing", when!(entry: Entry::Stopped { is_empty: true })),
    ("stopped: an empty list", |seen| seen.notifies("stopped: the list is empty")),
    ("stopped: a misfit", |seen| seen.notifies("stopped: a value does not fit")),
    ("stopped: in a row", |seen| seen.notifies("stopped: in row")),
    ("stopped: by match", |seen| seen.notifies("stopped: a value of")),
    ("stopped: several notes", when!(operation: Operation::RememberAll { .. }, entry: Entry::Stopped { .. })),
    ("stopped: not with no room for a pane", |seen| seen.says("Too many requests") && seen.memory.policy().settings.outcome && seen.affords(2) && matches!(seen.event, Event::Agent(Operation::Confirm { handle, .. }) if seen.memory.held(*handle).is_none())),
    ("round_trip: a tool that is not listed", |seen| seen.round_trip(true, |tool, _| !seen.memory.policy().settings.round_trip.contains(tool.name))),
    ("round_trip: a batch", |seen| seen.round_trip(true, |_, it| it.call > 0)),
    ("round_trip: a part of the output", |seen| seen.round_trip(true, |_, it| matches!(seen.origins(it)[..], [Origin::Tool(_)]))),
    ("round_trip: through two answers", |seen| seen.round_trip(true, |_, it| matches!(seen.origins(it)[..], [Origin::Reader { .. }, Origin::Reader { .. }, Origin::Tool(_)]))),
    ("round_trip: not through a note", |seen| seen.round_trip(false, |_, it| it.datum.text == "m-1" && matches!(seen.origins(it)[..], [.., Origin::Note, Origin::Tool(_)]))),
    ("round_trip: not after a guess", |seen| seen.round_trip(false, |_, it| it.datum.text == "m-1" && matches!(seen.origins(it)[..], [_, Origin::Reader { choices: 1.., .. }, Origin::Tool(_)]))),
    ("round_trip: a slash, under match", |seen| seen.round_trip(true, |_, it| it.datum.text == "a/b")),
    ("round_trip: no slash without", |seen| seen.round_trip(false, |tool, it| it.datum.text == "a/b" && tool.matches().count() == 0)),
    ("round_trip: beside a fixed URL", |seen| seen.round_trip(true, |tool, _| takes_url(tool) && tool.is_fixed("url"))),
    ("round_trip: beside a URL under match", |seen| seen.round_trip(true, |tool, _| takes_url(tool) && tool.matches().any(|(name, _)| name == "url"))),
    ("round_trip: not beside an open URL", |seen| seen.round_trip(false, |tool, it| takes_url(tool) && it.datum.text == "m-1")),
    ("servers: of a value", when!(value: it if it.servers().is_some_and(|it| it.len() == 1))),
    ("servers: two of one value", when!(value: it if it.servers().is_some_and(|it| it.len() == 2))),
    ("servers: through the longest chain", |seen| seen.traces(TRACED_BLOCKS, true)),
    ("servers: not through a longer one", |seen| seen.traces(TRACED_BLOCKS + 1, false)),
    ("convert: digits to a number", |seen| seen.converts("sizes", |from, to| from == "-12" && to.is_number())),
    ("convert: without the last zeros", |seen| seen.converts("sizes", |from, to| from == "19.90" && to.is_number())),
    ("convert: the longest whole number", |seen| seen.converts("sizes", |from, to| from == "999999999999999999" && to.is_number())),
    ("convert: not a longer one", |seen| seen.converts("sizes", |from, to| from == "1000000000000000000" && to == from)),
    ("convert: the longest decimal", |seen| seen.converts("sizes", |from, to| from == "1234567890.12345" && to.is_number())),
    ("convert: not a longer decimal", |seen| seen.converts("sizes", |from, to| from == "1234567890.123456" && to == from)),
    ("convert: not with a zero in front", |seen| seen.converts("sizes", |from, to| from == "007" && to == from)),
    ("convert: not minus zero", |seen| seen.converts("sizes", |from, to| from == "-0" && to == from)),
    ("convert: not what JSON writes with an exponent", |seen| seen.converts("sizes", |from, to| from == "0.00001" && to == from)),
    ("convert: a number to its digits", |seen| seen.converts("to", |from, to| from.is_number() && to.is_string())),
    ("convert: what a handle holds", |seen| seen.converts("amount", |from, to| from.as_str().is_some_and(|it| it.ends_with(".amount")) && to.is_number())),
    ("convert: not where either will do", |seen| seen.converts("ref", |from, to| from == "7" && to == from)),
    ("fixed: on a pane", when!(value: PaneValue { standing: Standing::Fixed, .. })),
    ("fixed: at an undeclared key", when!(value: PaneValue { standing: Standing::Fixed, is_key: true, .. })),
    ("fixed: the only values of a call", when!(value: _, pane: pane if pane.values.iter().all(|it| it.standing == Standing::Fixed))),
    ("fixed: named by the agent", |seen| seen.complains("it takes no")),
    ("match: a value fits", |seen| seen.fits_match()),
    ("match: a literal fails", |seen| seen.complains("does not allow")),
    ("match: a handle fails", when!(obstacle: Obstacle::Unmatched(_))),
    ("hidden: no such tool", |seen| seen.complains("no tool `mail__send`") && seen.memory.policy().settings.servers.get("mail").and_then(|it| it.tools.get("send")).is_some_and(|it| it.hidden)),
    ("part: of an output's text", when!(operation: Operation::Call { arguments, .. } if arguments.get("id").and_then(Value::as_str).is_some_and(|it| it.ends_with(".0.id")), value: _)),
    ("part: there is none", when!(obstacle: Obstacle::Empty(reference) if reference.starts_with("$h") && reference.contains('.'))),
    ("part: text after another value", when!(value: it if !it.from.is_empty() && it.datum.text.ends_with(".pdf"))),
    ("part: too deep", when!(operation: Operation::Call { arguments, .. } if arguments.get("body").is_some_and(|it| it == "$h1.0"), obstacle: Obstacle::TooLarge)),
    ("fields: an object", when!(event: Event::Answered { query, .. } if !query.fields.is_empty() && query.kind.is_none(), entry: Entry::Untrusted { .. })),
    ("fields: a list", when!(event: Event::Answered { query, .. } if !query.fields.is_empty() && query.kind.is_some(), entry: Entry::Untrusted { .. })),
    ("fields: no object", when!(event: Event::Answered { query, finding: Ok(_), .. } if !query.fields.is_empty() && query.kind.is_none(), entry: Entry::Notice)),
    ("fields: with another kind", |seen| seen.complains("`fields` goes with")),
    ("fields: bad names", |seen| seen.complains("`fields` takes")),
    ("fields: too long", |seen| seen.complains("`fields` has")),
    ("schema: given", when!(operation: Operation::Schema { .. }, next: Next::Reply(reply) if reply.text().is_some())),
    ("schema: there is none", |seen| seen.says("no output schema")),
    ("notes: stored", when!(operation: Operation::RememberAll { .. }, entry: Entry::Untrusted { origin: Origin::Notes, .. })),
    ("notes: lost", when!(operation: Operation::RememberAll { .. }, entry: Entry::Issued { .. })),
    ("notes: on one pane", when!(operation: Operation::RememberAll { .. }, value: it if it.call > 0)),
    ("notes: some kept", |seen| seen.says("kept 1 of these 3")),
    ("notes: collected again", |seen| seen.says("The user kept") && seen.step.changes.is_empty()),
    ("notes: none, or too many", |seen| seen.complains("takes a list")),
    ("ahead: runs", when!(event: Event::RunAccepted(_), next: Next::Run(_))),
    ("ahead: not twice", |seen| matches!(seen.event, Event::RunAccepted(pane) if seen.memory.state().ran.contains_key(pane))),
    ("ahead: not once it is collected", |seen| matches!(seen.event, Event::RunAccepted(pane) if seen.memory.status(*pane).is_some_and(|it| matches!(it.closing, Some(Closing::Ran(_)))))),
    ("ahead: not before the decision", |seen| matches!(seen.event, Event::RunAccepted(pane) if seen.memory.state().is_undecided(*pane))),
    ("ahead: not what is declined", |seen| seen.does_not_run_ahead(false)),
    ("ahead: not what no longer holds", |seen| seen.does_not_run_ahead(true)),
    ("ahead: the repeat waits", |seen| matches!((seen.event, &seen.step.next), (Event::Agent(_), Next::Wait(pane)) if seen.memory.state().ran.contains_key(pane))),
    ("ahead: the repeat collects", when!(operation: _, closing: Closing::Ran(_), status: Status::Ok)),
    ("ahead: collected with its outcome", when!(closing: Closing::Ran(_), next: Next::Reply(reply) if reply.outcome().is_some())),
    ("ahead: collected while it runs", |seen| seen.status(|_| true) && seen.step.changes.iter().any(|it| matches!(it.entry, Entry::Closed { closing: Closing::Ran(handle), .. } if seen.memory.state().running.contains(&handle)))),
    ("ahead: expires", when!(event: Event::Expire(_), closing: Closing::Ran(_))),
    ("ahead: abandoned", when!(event: Event::Abandon(_), entry: Entry::Ended { told: true, .. })),
    ("ahead: takes no place at the limit", when!(pane: _, changes: 1, memory: it if it.state().live_panes.len() == OPEN_PANES)),
];

fn takes_url(tool: Tool<'_>) -> bool {
    tool.definition.schema.pointer("/properties/url").is_some()
}

impl Seen<'_> {
    pub(super) fn affords(&self, bits: u64) -> bool {
        self.memory.state().affords(&self.memory.policy().settings, bits)
    }

    /// Whether the `outcome` rule is on, and just this many bits are left.
    fn has_left(&self, bits: u64) -> bool {
        self.memory.policy().settings.outcome && self.affords(bits) && !self.affords(bits + 1)
    }

    /// Whether the rule is consulted on an open pane with such a gated value, and `accepts` it.
    fn round_trip(&self, accepts: bool, test: impl Fn(Tool<'_>, &PaneValue) -> bool) -> bool {
        let Event::Consult { pane, rule: Rule::RoundTrip } = self.event else { return false };
        let Some(status) = self.memory.status(*pane).filter(|it| it.is_open()) else {
            return false;
        };
        let Subject::Call { tool, .. } = &status.pane.subject else { return false };
        let Some(tool) = self.memory.policy().tool(tool) else { return false };
        self.step.changes.is_empty() != accepts && status.pane.gated().any(|(_, it)| test(tool, it))
    }

    /// Of a value's first block and its first parents, back to a tool's output.
    fn origins(&self, value: &PaneValue) -> Vec<Origin> {
        let first = value.from.first().and_then(|id| self.memory.untrusted(*id));
        let chain =
            std::iter::successors(first, |block| match (&block.origin, block.parents.first()?) {
                (Origin::Tool(_), _) | (_, BlockRef::Readable(_)) => None,
                (_, BlockRef::Untrusted(id)) => {
                    self.memory.untrusted(*id).filter(|it| it.id < block.id)
                }
            });
        chain.map(|block| block.origin).collect()
    }

    fn traces(&self, blocks: usize, has_servers: bool) -> bool {
        let value = self
            .pane
            .filter(|it| it.sources.len() == PANE_SOURCES)
            .and_then(|it| it.values.first());
        value.is_some_and(|it| {
            self.origins(it).len() == blocks && it.servers().is_some() == has_servers
        })
    }

    /// Whether an argument or an element of it, as written and as its pane has it, passes the `test`.
    fn converts(&self, name: &str, test: fn(&Value, &Value) -> bool) -> bool {
        let Some(Pane {
            request: Request::Agent(Operation::Call { arguments, .. }),
            subject: Subject::Call { calls, .. },
            ..
        }) = self.pane
        else {
            return false;
        };
        let both = arguments.get(name).zip(calls.first().and_then(|call| call.get(name)));
        let is_declared =
            |tool: Tool<'_>| tool.definition.schema.pointer("/properties/amount").is_some();
        let passes = |both: (&Value, &Value)| match both {
            (Value::Array(from), Value::Array(to)) => {
                from.iter().zip(to).any(|(from, to)| test(from, to))
            }
            (from, to) => test(from, to),
        };
        both.is_some_and(passes) && self.tool().is_some_and(is_declared)
    }

    fn fits_match(&self) -> bool {
        self.tool().into_iter().flat_map(|tool| tool.matches()).any(|(name, setting)| {
            self.pane.iter().flat_map(|pane| &pane.values).any(|value| {
                value.argument().is_some_and(|argument| argument.lies_within(name))
                    && self.memory.matches(setting, &value.datum.text)
            })
        })
    }

    /// Whether a live pane for a call that has not run, and that `is_accepted`, is left as it is.
    fn does_not_run_ahead(&self, is_accepted: bool) -> bool {
        let Event::RunAccepted(pane) = self.event else { return false };
        let live =
            self.memory.status(*pane).filter(|it| it.closing.is_none() && it.pane.rows() > 0);
        let decision = live.and_then(|status| status.decision.as_ref());
        decision.is_some_and(|it| it.answer.accepts_all() == is_accepted)
            && !self.memory.state().ran.contains_key(pane)
            && self.step.changes.is_empty()
    }
}
