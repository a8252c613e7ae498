//! Runs that start at a limit, or just over it. They are costly, so few seeds have one.

use super::grants::exact_grant;
use super::rng::Rng;
use crate::world::digest;
use permit_kernel::budget::DEFAULT_BITS;
use permit_kernel::limits::*;
use permit_kernel::{
    Answer, Arguments, BlockRef, Channel, Decider, Deposit, Event, Finding, Handle, Intake, Job,
    Operation, Outcome, PaneId, Query, ReadableId, Repeated, Settings, ToolResult, UntrustedId,
    Verdict,
};
use serde_json::{Value, json};

/// Of each so many seeds, those from `FIRST` on get a script: each at its limit, then one over.
const PERIOD: u64 = 16_384;
const FIRST: u64 = 400;

const SCRIPTS: &[fn(usize) -> Vec<Event>] = &[
    |over| vec![recall(&"x".repeat(QUESTION_BYTES + over), 1)],
    |over| vec![ask(Query { question: "x".repeat(QUESTION_BYTES + over), ..Query::default() })],
    |over| vec![ask(Query { path: Some("$".repeat(QUESTION_BYTES + over)), ..Query::default() })],
    |over| {
        vec![ask(Query {
            choices: vec!["x".repeat(QUESTION_BYTES / 2 + over); 2],
            ..Query::default()
        })]
    },
    |over| {
        vec![ask(Query { choices: vec![String::new(); LIST_LENGTH + over], ..Query::default() })]
    },
    |over| vec![ask(Query { from: vec![Handle(1); LIST_LENGTH + over], ..Query::default() })],
    |over| vec![call(nested(JSON_DEPTH + over, |inner| json!([inner])))],
    |over| vec![call(nested(JSON_DEPTH + over, |inner| json!({"id": inner})))],
    |over| held(nested(JSON_DEPTH + over, |inner| json!([0, inner])), [call("$h1".into())]),
    |over| {
        returned(ToolResult {
            structured: Some(nested(JSON_DEPTH + over, |inner| json!([inner]))),
            ..success()
        })
    },
    |over| {
        held(
            vec![7; LIST_LENGTH + over].into(),
            [map(call_each("$item".into())), accept(1), collect(1)],
        )
    },
    |over| held(vec![7; PANE_SOURCES - 2 + over].into(), [map(note_each("$item")), confirm(2)]),
    |over| {
        (0..RECALL_BLOCKS + over)
            .map(|_| Event::Typed("x".into()))
            .chain([recall("x", 500)])
            .collect()
    },
    |over| {
        vec![
            Event::Typed("xx".into()),
            Event::Typed("x".repeat(RECALL_BYTES - 2 + over)),
            recall("x", 9),
        ]
    },
    |over| match over {
        0 => held("x".repeat(BLOCK_BYTES / 256).into(), [call("$h1".repeat(256).into())]),
        _ => vec![call(vec![vec![7; CALL_VALUES / 100]; 100 + over].into())],
    },
    |over| match over {
        0 => vec![Event::Typed(too_large())],
        _ => vec![Event::Pasted { text: too_large(), about: String::new() }],
    },
    |over| vec![deposit("x", None), review(REVIEW_BLOCKS + over)],
    |over| vec![deposit("x", Some(nested(JSON_DEPTH + over, |inner| json!([inner]))))],
    |over| {
        let ids = (1..=PINNED_BLOCKS + over).map(|id| [Event::Typed("x".into()), pin(id)]);
        ids.flatten().chain([Event::RecallPinned]).collect()
    },
    |over| {
        let long = Event::Typed("x".repeat(PINNED_BYTES - 2 + over));
        vec![Event::Typed("xx".into()), long, pin(1), pin(2), Event::RecallPinned]
    },
    // Each block of a review has its own share of sources.
    |over| {
        let list = vec![7; PANE_SOURCES].into();
        let notes = UntrustedId(PANE_SOURCES as u64 + 2);
        let parents = vec![BlockRef::Untrusted(notes)];
        let edit = Event::Deposit(Deposit { parents, ..Deposit::new(Intake::Edit, "x", "") });
        let review = Event::Review(vec![UntrustedId(notes.0 + 1); 1 + over]);
        held(list, [map(note_each("$item")), edit, review])
    },
    |over| match over {
        0 => vec![deposit("x", Some(too_large().into()))],
        _ => vec![deposit(&"x".repeat(BLOCK_BYTES / 64 + 1), None), review(64)],
    },
    |over| {
        let fields = (0..QUERY_FIELDS + over).map(|nth| (nth.to_string(), String::new()));
        vec![ask(Query { fields: fields.collect(), ..Query::default() })]
    },
    |over| {
        let fields = [("id".into(), "x".repeat(QUESTION_BYTES - 2 + over))].into();
        vec![ask(Query { fields, ..Query::default() })]
    },
    |over| {
        let texts = vec!["x".into(); REVIEW_BLOCKS + over];
        vec![Event::Agent(Operation::RememberAll { texts, confirm: true })]
    },
    |over| {
        let text = nested(1 + JSON_DEPTH + over, |inner| json!([inner])).to_string();
        held(text.into(), [call("$h1.0".into())])
    },
    // A chain of notes, each of which repeats the one before, leads back to a tool's output.
    |over| {
        let last = TRACED_BLOCKS + over;
        let note = |nth| Operation::Remember { text: format!("$h{nth}"), confirm: false };
        let mut events = returned(ToolResult { text: Some("x".into()), ..success() });
        events.extend((1..last).map(note).map(Event::Agent));
        events.push(call(format!("$h{last}").into()));
        events
    },
    |over| {
        let grant = |nth: u64| [call(nth.into()), always(nth), Event::Expire(PaneId(nth))];
        (1..=(GRANTS + over) as u64).flat_map(grant).collect()
    },
    // With no `small_answers`, the budget is the default.
    |over| {
        let unanswered = |nth| Event::Answered {
            handle: Handle(nth),
            query: Query::default(),
            finding: Err(String::new()),
        };
        let queries = (1..=DEFAULT_BITS + over as u64)
            .flat_map(|nth| [ask(Query::default()), unanswered(nth)]);
        let outcome_alone = Settings { outcome: true, ..Settings::default() };
        [Event::Configure(outcome_alone)].into_iter().chain(queries).collect()
    },
    // A pane whose call has run takes no place, and keeps its own.
    |over| {
        let ran = [call(json!(7)), accept(1), Event::RunAccepted(PaneId(1))];
        let others = (1000..).map(confirm).take(OPEN_PANES + over);
        ran.into_iter().chain(others).chain([call(json!(7))]).collect()
    },
];

pub fn script(seed: u64) -> Option<Vec<Event>> {
    let place = (seed % PERIOD).checked_sub(FIRST)? as usize;
    let script = SCRIPTS.get(place / 2)?;
    let servers = [("mail".into(), Default::default())].into();
    let mut events = vec![
        Event::Configure(Settings { servers, ..Settings::default() }),
        Event::Offer { server: "mail".into(), definitions: Rng(0).definitions("mail", 0) },
    ];
    events.extend(script(place % 2));
    Some(events)
}

/// Fills every place for a pane.
pub fn crowd() -> impl Iterator<Item = Event> {
    let note = |nth: usize| Operation::Remember { text: nth.to_string(), confirm: true };
    (0..OPEN_PANES).map(note).map(Event::Agent)
}

fn too_large() -> String {
    "x".repeat(BLOCK_BYTES + 1)
}

fn nested(depth: usize, wrap: fn(Value) -> Value) -> Value {
    (0..depth).fold(Value::Null, |inner, _| wrap(inner))
}

/// Puts `value` in `$h1` first.
fn held(value: Value, then: impl IntoIterator<Item = Event>) -> Vec<Event> {
    let finding = Ok(Finding { value, read: Vec::new(), verbatim: false });
    let answered = Event::Answered { handle: Handle(1), query: Query::default(), finding };
    [ask(Query::default()), answered].into_iter().chain(then).collect()
}

fn returned(result: ToolResult) -> Vec<Event> {
    let job =
        Job { handle: Handle(1), tool: "mail__list".into(), batch: false, parents: Vec::new() };
    vec![call(json!(7)), accept(1), collect(1), Event::Returned { job, results: vec![result] }]
}

fn success() -> ToolResult {
    ToolResult::empty(Outcome::Succeeded)
}

fn recall(query: &str, limit: usize) -> Event {
    Event::Agent(Operation::Recall { query: query.into(), limit })
}

fn deposit(text: &str, claims: Option<Value>) -> Event {
    Event::Deposit(Deposit { claims, ..Deposit::new(Intake::Import, text, "") })
}

fn review(times: usize) -> Event {
    Event::Review(vec![UntrustedId(1); times])
}

fn pin(id: usize) -> Event {
    Event::Pin { id: ReadableId(id as u64), pinned: true }
}

fn ask(query: Query) -> Event {
    Event::Agent(Operation::Query(query))
}

fn confirm(handle: u64) -> Event {
    Event::Agent(Operation::Confirm { handle: Handle(handle), tool: None })
}

fn body(value: Value) -> Arguments {
    [("body".into(), value)].into_iter().collect()
}

fn call(value: Value) -> Event {
    Event::Agent(Operation::Call { tool: "mail__list".into(), arguments: body(value) })
}

fn call_each(value: Value) -> Repeated {
    Repeated::Call { tool: "mail__list".into(), arguments: body(value) }
}

fn note_each(text: &str) -> Repeated {
    Repeated::Remember { text: text.into() }
}

fn map(each: Repeated) -> Event {
    Event::Agent(Operation::Map { list: Handle(1), each })
}

fn accept(pane: u64) -> Event {
    decide(pane, Answer::All(Verdict::Accept))
}

fn always(pane: u64) -> Event {
    decide(pane, Answer::Always { grant: exact_grant("mail__list"), left_out: [].into() })
}

fn decide(pane: u64, answer: Answer) -> Event {
    let decider = Decider::Person(Channel::Terminal);
    Event::Decide { pane: PaneId(pane), digest: digest(PaneId(pane)), answer, decider }
}

fn collect(pane: u64) -> Event {
    Event::Collect { pane: PaneId(pane), over: false }
}
