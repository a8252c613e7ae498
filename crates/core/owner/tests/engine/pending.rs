//! People are slower than hosts.

use crate::rig::*;
use permit_kernel::limits::OPEN_PANES;
use serde_json::json;

const PATIENT: &str = "wait = \"1h\"";

#[test]
fn a_waiting_call_goes_on_when_another_process_accepts() {
    let rig = Rig::with(PATIENT);
    let call = rig.spawn(SEND, to("bo@example.com"));
    rig.until(|| !rig.panes().is_empty());
    assert_eq!(rig.calls(), []);
    rig.second().answer(ACCEPT);
    assert_eq!(
        rig.runtime.block_on(call).unwrap(),
        json!({"status": "ok", "handle": "$h1", "outcome": "succeeded"})
    );
    assert_eq!(rig.calls().len(), 1);
}

#[test]
fn a_late_accept_runs_nothing_until_the_retry_which_runs_once() {
    let rig = Rig::with(PATIENT);
    let call = rig.spawn(SEND, to("bo@example.com"));
    rig.until(|| !rig.panes().is_empty());
    call.abort();
    assert!(rig.runtime.block_on(call).unwrap_err().is_cancelled());
    rig.answer(ONCE);
    rig.runtime.block_on(rig.runner.agent().drain());
    assert_eq!(rig.calls(), []);

    let rig = rig.reconfigure("");
    assert_eq!(rig.status(SEND, to("bo@example.com")), "ok");
    assert_eq!((rig.calls().len(), rig.panes().len()), (1, 0));
}

#[test]
fn a_repeat_joins_the_open_pane_and_is_told_where_the_user_answers() {
    let rig = Rig::new();
    rig.op(SEND, to("bo@example.com"));
    let again = rig.op(SEND, to("bo@example.com"));
    assert!(again["message"].as_str().unwrap().contains("permit review"));
    assert_eq!(rig.panes().len(), 1);
}

#[test]
fn two_equal_calls_that_wait_together_run_once() {
    let rig = Rig::with(PATIENT);
    let calls = [(); 2].map(|()| rig.spawn(SEND, to("bo@example.com")));
    rig.until(|| !rig.panes().is_empty());
    rig.answer(ONCE);
    let replies = rig.runtime.block_on(futures::future::try_join_all(calls)).unwrap();
    assert!(replies.iter().all(|it| it["status"] == "ok" && it["handle"] == "$h1"), "{replies:?}");
    assert_eq!(rig.calls().len(), 1);
}

#[test]
fn panes_answered_in_reverse_do_not_cross() {
    let rig = Rig::with(PATIENT);
    let addresses = ["a@example.com", "b@example.com", "c@example.com"];
    let calls = addresses.map(|address| rig.spawn(SEND, to(address)));
    rig.until(|| rig.panes().len() == 3);
    for (status, answer) in rig.panes().iter().zip([ACCEPT, REJECT, ACCEPT]).rev() {
        rig.decide(status, answer).unwrap();
    }
    let replies = rig.runtime.block_on(futures::future::try_join_all(calls)).unwrap();
    assert_eq!(Vec::from_iter(replies.iter().map(|r| &r["status"])), ["ok", "declined", "ok"]);
    let mut sent = rig.calls_to(SEND);
    sent.sort_by_key(ToString::to_string);
    assert_eq!(sent, [to(addresses[0]), to(addresses[2])]);
}

#[test]
fn an_accepted_call_runs_on_the_frozen_bytes() {
    let rig = Rig::with("[memory]\nuntrusted_quota_mib = 1");
    let handle = rig.hold(json!("bo@example.com"));
    assert_eq!(rig.status(SEND, to(&handle)), "pending");
    rig.receive(text(&"x".repeat(2 << 20)));
    assert_eq!(rig.shown(&handle), None);
    rig.answer(ONCE);
    rig.op(SEND, to(&handle));
    assert_eq!(rig.calls_to(SEND), [to("bo@example.com")]);
}

#[test]
fn a_value_that_passed_is_checked_again_before_the_call_runs() {
    let rig = Rig::new();
    let typed = rig.hear("bo@example.com");
    let arguments = json!({"to": "bo@example.com", "body": "hello"});
    assert_eq!(rig.status(SEND, arguments.clone()), "pending");
    rig.answer(ONCE);
    rig.owner().forget(typed).unwrap();
    assert_eq!(rig.status(SEND, arguments), "declined");
    assert!(rig.calls().is_empty() && rig.notices().contains("did not run"));
}

#[test]
fn an_expired_pane_takes_no_answer_and_its_unused_decision_lapses() {
    let rig = Rig::new();
    rig.op(SEND, to("a@example.com"));
    rig.answer(ONCE);
    rig.op(SEND, to("b@example.com"));
    let open = rig.pane();

    let rig = rig.reconfigure("expire = \"1ms\"");
    rig.until(|| rig.panes().is_empty());
    assert!(rig.decide(&open, ACCEPT).is_err());
    let rig = rig.reconfigure("");
    assert!(!rig.passes(SEND, to("a@example.com")));
}

#[test]
fn past_the_limit_of_open_panes_a_request_is_declined() {
    let rig = Rig::new();
    for n in 0..OPEN_PANES {
        assert_eq!(rig.status(SEND, to(&format!("{n}@example.com"))), "pending");
    }
    let crowded = rig.op(SEND, to("last@example.com"));
    assert_eq!(crowded["status"], "declined");
    assert!(crowded["message"].as_str().unwrap().contains("Too many"));
    assert_eq!(rig.panes().len(), OPEN_PANES);
    rig.owner().agent().upstream().offer("mail", Default::default()).unwrap();
    assert!(rig.notices().contains("changed its definitions"));
}
