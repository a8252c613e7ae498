//! A call that is accepted after its agent was told `pending` runs then, and once.

use crate::rig::*;
use permit_display::WhenItRuns;
use permit_kernel::limits::OPEN_PANES;
use permit_kernel::{Answer, Channel, Outcome, ToolResult};
use serde_json::json;

fn when(rig: &Rig) -> WhenItRuns {
    rig.owner().when_it_runs(&rig.pane().pane).unwrap().unwrap()
}

fn look(rig: &Rig) {
    let _entered = rig.runtime.enter();
    rig.runner.run_accepted().unwrap();
}

/// The person answers in another process, while these follow the log. Returns what they are told.
fn answer_beside(gateways: &[&Rig], answer: Answer) -> String {
    let person = gateways[0].second();
    let (owner, status) = (person.owner().clone(), person.panes().pop().unwrap());
    let deciding = std::thread::spawn(move || {
        owner.decide(status.pane.id, status.digest, answer, Channel::Terminal).unwrap()
    });
    while !deciding.is_finished() {
        for rig in gateways {
            look(rig);
            rig.runtime
                .block_on(async { tokio::time::sleep(std::time::Duration::from_millis(5)).await });
        }
    }
    let decided = deciding.join().unwrap();
    decided.past.and_then(|past| past.sequel()).unwrap_or_default()
}

#[test]
fn one_of_two_gateways_runs_it_and_the_repeat_only_collects() {
    let first = Rig::new().running_mail();
    let second = first.second().running_mail();
    assert_eq!(first.status(SEND, to("bo@example.com")), "pending");
    look(&second);
    assert_eq!(when(&first), WhenItRuns::AtOnce);
    assert_eq!(answer_beside(&[&first, &second], ACCEPT), "the call ($h1) ran and succeeded");
    let sent = || first.calls().len() + second.calls().len();
    assert_eq!(sent(), 1);
    assert_eq!(first.owner().calls_not_repeated().unwrap(), []);

    // The address is kept by now, so only the pane stops a second mail.
    let reply = second.op(SEND, to("bo@example.com"));
    assert_eq!(reply, json!({"status": "ok", "handle": "$h1", "outcome": "succeeded"}));
    assert_eq!(sent(), 1);
    assert_eq!(second.handle(SEND, to("bo@example.com")), "$h2");
    first.assert_sound();
}

#[test]
fn a_failure_is_told_to_the_person_and_to_the_repeat() {
    let rig = Rig::new().running_mail();
    rig.op(SEND, to("bo@example.com"));
    rig.upstream.outputs.lock().unwrap().push_back(ToolResult::empty(Outcome::Failed));
    assert_eq!(answer_beside(&[&rig], ONCE), "the call ($h1) was tried, and failed");
    assert_eq!(rig.op(SEND, to("bo@example.com"))["outcome"], "failed");
    let past = rig.owner().past_pane(permit_kernel::PaneId(1)).unwrap().unwrap();
    assert_eq!(past.sequel().unwrap(), "the call ($h1) was tried, and failed");
    rig.assert_sound();
}

#[test]
fn a_rejected_call_does_not_run() {
    let rig = Rig::new().running_mail();
    rig.op(SEND, to("bo@example.com"));
    answer_beside(&[&rig], REJECT);
    look(&rig);
    assert_eq!(
        (rig.status(SEND, to("bo@example.com")).as_str(), rig.calls()),
        ("declined", vec![])
    );
}

#[test]
fn a_gateway_that_starts_after_the_acceptance_leaves_the_call_to_the_repeat() {
    let rig = Rig::new().running_mail();
    rig.op(SEND, to("bo@example.com"));
    let rig = rig.restart();
    assert_eq!(when(&rig), WhenItRuns::OnRepeat);
    rig.answer(ONCE);
    let rig = rig.running_mail();
    look(&rig);
    rig.runtime.block_on(rig.runner.agent().drain());
    assert_eq!(rig.calls(), []);
    assert_eq!((rig.status(SEND, to("bo@example.com")).as_str(), rig.calls().len()), ("ok", 1));
}

#[test]
fn a_server_that_is_now_started_in_another_way_does_not_get_the_call() {
    let rig = Rig::new().running_mail();
    rig.op(SEND, to("bo@example.com"));
    let settings = std::fs::read_to_string(rig.home.config_path()).unwrap();
    let other =
        settings.replace("command = \"mail\"", "command = \"mail\"\nenv.ACCOUNT = \"work\"");
    std::fs::write(rig.home.config_path(), other).unwrap();
    let rig = rig.restart().running_mail();
    look(&rig);
    assert_eq!(when(&rig), WhenItRuns::OnRepeat);
}

#[test]
fn typed_words_let_a_value_pass_only_in_the_process_of_their_conversation() {
    let chat = Rig::new().running_mail();
    let gateway = chat.second().running_mail();
    chat.hear("write to bo@example.com");
    chat.op(SEND, json!({"to": "bo@example.com", "body": "Hello there"}));
    look(&gateway);
    assert_eq!(answer_beside(&[&gateway, &chat], ONCE), "the call ($h1) ran and succeeded");
    assert_eq!((chat.calls().len(), gateway.calls().len()), (1, 0));
}

#[test]
fn a_call_that_has_run_is_not_crowded_out_by_later_panes() {
    let rig = Rig::new().running_mail();
    rig.op(SEND, to("bo@example.com"));
    answer_beside(&[&rig], ACCEPT);
    (0..=OPEN_PANES).for_each(|nth| drop(rig.op("bank__pay", to(&format!("{nth}@example.com")))));
    assert_eq!((rig.handle(SEND, to("bo@example.com")).as_str(), rig.calls().len()), ("$h1", 1));
}

fn always(rig: &Rig, left_out: &[usize]) -> Answer {
    let grant = rig.pane().pane.default_grant().unwrap();
    Answer::Always { grant, left_out: left_out.iter().copied().collect() }
}

#[test]
fn a_retry_that_is_written_in_another_way_does_not_run_again_by_the_new_grant() {
    let rig = Rig::new().running_mail();
    let report = |body: &str| json!({"to": "bo@example.com", "body": body});
    let first = report(&rig.hold(json!("All is well.")));
    rig.op(SEND, first.clone());
    answer_beside(&[&rig], always(&rig, &[]));
    let again = report(&rig.hold(json!("All is well.")));
    assert!(!rig.passes(SEND, again.clone()));
    assert!(rig.passes(SEND, report("Next week's news.")));
    assert_eq!(rig.status(SEND, first), "ok");
    assert!(rig.passes(SEND, again));
}

#[test]
fn a_row_that_was_left_out_does_not_come_back_by_the_grant_of_its_batch() {
    let rig = Rig::new();
    let batch = |bodies| {
        let each = json!({"to": "bo@example.com", "body": "$item"});
        json!({"list": rig.hold(bodies), "tool": SEND, "arguments": each})
    };
    let first = batch(json!(["An invoice", "A planted mail"]));
    rig.op("memory_map", first.clone());
    rig.answer(always(&rig, &[1]));
    assert_eq!(rig.status("memory_map", first.clone()), "ok");
    assert_eq!(rig.status("memory_map", batch(json!(["Another invoice"]))), "ok");
    assert_eq!(rig.status("memory_map", first), "pending");
    assert_eq!(rig.calls_to(SEND).len(), 2);
}
