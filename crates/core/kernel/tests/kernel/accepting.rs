//! Calls that run on acceptance, rows that are left out, and several notes on one pane.

use crate::office::{PERSON, calls, office, permit, reply};
use permit_kernel::Verdict::{Accept, Once, Reject};
use permit_kernel::*;
use serde_json::json;

#[test]
fn a_call_that_ran_on_acceptance_does_not_run_again() {
    let mut store = office(|_| ());
    let call = json!({"to": "bob"});
    let pane = store.ask("send", call.clone());
    assert!(store.on(Event::RunAccepted(pane.id)).changes.is_empty(), "it is not accepted yet");
    assert_eq!(store.answer(&pane, Answer::All(Accept), PERSON), None);
    let job = permit(store.on(Event::RunAccepted(pane.id))).job;
    assert!(store.on(Event::RunAccepted(pane.id)).changes.is_empty());
    assert_eq!(store.ask("send", call.clone()).id, pane.id);

    drop(store.on(Event::Returned { job, results: vec![ToolResult::empty(Outcome::Failed)] }));
    assert_eq!(
        reply(store.agent("send", call)),
        json!({"status": "ok", "handle": "$h1", "outcome": "failed"})
    );
    assert!(store.on(Event::RunAccepted(pane.id)).changes.is_empty());
    assert!(store.state().ran.is_empty() && store.state().live_panes.is_empty());
}

#[test]
fn rows_that_are_left_out_do_not_run_and_one_must_stay() {
    let mut store = office(|_| ());
    let pane = store.ask_for_each(json!(["ana", "eve", "bob"]));
    for rows in [[0, 1, 2].into(), [3].into()] {
        let refusal = store.answer(&pane, Answer::Except(rows), PERSON);
        assert_eq!(refusal, Some(Refusal::WrongAnswer(pane.id)));
    }
    assert_eq!(store.answer(&pane, Answer::Except([1].into()), PERSON), None);
    assert_eq!(calls(store.collect(&pane)), json!([{"to": "ana"}, {"to": "bob"}]));
}

#[test]
fn several_notes_are_decided_one_by_one() {
    let mut store = office(|_| ());
    let pane = store.ask("memory_remember", json!({"text": ["a", "b", "c"], "confirm": true}));
    assert_eq!(store.answer(&pane, Answer::Each(vec![Reject, Accept, Once]), PERSON), None);
    assert_eq!(reply(store.collect(&pane))["message"], "The user kept 1 of these 3 notes.");
    assert_eq!(store.state().counters.readable, 1);
    assert_eq!(store.readable(ReadableId(1)).unwrap().datum.text, "b");
}
