//! What each answer of a rule costs, and what refills the budget.

use crate::office::{PERSON, office, permit, reply};
use crate::world::Store;
use permit_kernel::limits::OPEN_PANES;
use permit_kernel::*;
use serde_json::{Value, json};

fn with_bits(bits: u64) -> Store {
    office(|settings| settings.small_answer_bits = Some(bits))
}

fn told_outcome(store: &mut Store, outcome: Outcome) -> Value {
    let job = permit(store.agent("read", json!({}))).job;
    let results = vec![ToolResult::empty(outcome)];
    reply(store.on(Event::Returned { job, results }))["outcome"].take()
}

#[test]
fn whether_an_outcome_is_told_does_not_depend_on_which_it_is() {
    for (outcome, cost) in [(Outcome::Succeeded, 1), (Outcome::Failed, 2), (Outcome::Unknown, 2)] {
        let [mut short, mut enough] = [1, 2].map(with_bits);
        assert_eq!(told_outcome(&mut short, outcome), Value::Null);
        assert_eq!(told_outcome(&mut enough, outcome), json!(outcome));
        assert_eq!([short.state().bits_spent, enough.state().bits_spent], [0, cost]);
    }
}

#[test]
fn found_costs_a_bit_and_is_false_for_what_names_nothing() {
    let mut store = with_bits(7);
    let mail = store.output("read", "text");
    let answers =
        [json!(null), json!([]), json!({}), json!("[]"), json!(false), json!(0), json!(1)];
    let found = answers.map(|value| store.read(mail, value).1["found"].as_bool());
    let (no, yes) = (Some(false), Some(true));
    assert_eq!(found, [no, no, no, yes, yes, yes, None]);
}

#[test]
fn with_no_small_answers_the_budget_is_128_bits() {
    let mut store = office(|settings| settings.small_answer_bits = None);
    let mail = store.output("read", json!(["m-1"]));
    let mut passes = || {
        let pane = store.ask("read", json!({"id": format!("{mail}.0")}));
        let passes = store.decides(Event::Consult { pane: pane.id, rule: Rule::RoundTrip });
        drop(store.collect(&pane));
        passes
    };
    // The first bit went on the outcome.
    assert_eq!((0..200).take_while(|_| passes()).count(), 127);
}

#[test]
fn a_request_is_stopped_in_fixed_words_until_the_budget_is_spent() {
    let mut store = with_bits(6);
    store.output("read", json!({"a": "secret"}));
    let [field, handle] = ["$h1.b", "$h9"].map(|to| store.reply("send", json!({"to": to})));
    assert_eq!((field.status(), &field), (Status::Invalid, &handle));
    assert_eq!((store.state().bits_spent, store.state().counters.panes), (5, 0));
    let pane = store.ask("send", json!({"to": "$h9"}));
    assert!(matches!(pane.subject, Subject::Blocked { .. }));
}

#[test]
fn with_no_room_for_a_pane_a_stopped_request_looks_like_a_sound_one() {
    let mut store = with_bits(128);
    store.output("read", json!({"a": "secret"}));
    (0..OPEN_PANES).for_each(|nth| drop(store.ask("send", json!({"id": nth}))));
    let [sound, empty] = ["$h1.a", "$h1.b"].map(|to| store.agent("send", json!({"to": to})));
    assert!(sound.changes.is_empty() && empty.changes.is_empty());
    assert_eq!(reply(sound), reply(empty));
}

#[test]
fn the_person_and_a_new_day_refill_it_and_a_program_does_not() {
    let spent_after = |act: fn(&mut Store, &Pane)| {
        let mut store = with_bits(128);
        store.output("read", "text");
        let pane = store.ask("send", json!({"to": "bob"}));
        act(&mut store, &pane);
        store.state().bits_spent
    };
    assert_eq!(
        spent_after(|it, pane| assert!(it.answer(pane, Answer::Dismiss, PERSON).is_none())),
        0
    );
    assert_eq!(spent_after(|it, _| drop(it.on(Event::Heard("Go on.".into())))), 0);
    assert_eq!(spent_after(|it, _| drop(it.on(Event::Day(Day("2027-01-02".into()))))), 0);
    let by_program = |store: &mut Store, pane: &Pane| {
        let (answer, program) = (Answer::All(Verdict::Accept), Decider::Command("check".into()));
        assert_eq!(store.answer(pane, answer, program), None);
    };
    assert_eq!(spent_after(by_program), 1);
}

#[test]
fn in_a_log_of_the_first_release_only_small_answers_spends_and_no_decision_refills() {
    let decided = |decider: Value| {
        let decision = json!({"answer": {"all": "once"}, "decider": decider, "keeps": []});
        json!({"decided": {"pane": 1, "decision": decision}})
    };
    let mut state = State::default();
    for written in [
        decided(json!({"rule": {"rule": "small_answers", "bits": 22}})),
        decided(json!({"rule": {"rule": "round_trip", "bits": 32}})),
        decided(json!({"person": "terminal"})),
        json!({"ended": {"handle": 1, "outcome": "failed", "told": true}}),
    ] {
        let entry: Entry = serde_json::from_value(written.clone()).unwrap();
        assert_eq!(json!(entry), written);
        state.apply(&entry);
    }
    assert_eq!(state.bits_spent, 22);
    assert!(json!(state).get("ran").or(json!(state).get("grants")).is_none());
}
