//! What the agent's face can reach, and what prints by accident.

use crate::rig::*;
use permit_engine::{Step, Ticket};
use permit_kernel::{Decider, Outcome, Status, ToolResult, Verdict};
use serde_json::{Value, json};

fn ask(rig: &Rig, arguments: Value) -> Ticket {
    let begun = rig.runner.agent().begin(SEND, arguments.as_object().unwrap().clone());
    match rig.runtime.block_on(begun).unwrap() {
        Step::Ask(ticket) => ticket,
        _ => panic!("the call opened no pane"),
    }
}

#[test]
fn a_dialog_decides_the_pane_of_its_ticket_and_no_other() {
    let rig = Rig::new();
    let [first, second] = ["ana@example.com", "bo@example.com"].map(|it| ask(&rig, to(it)));
    let dialog = rig.owner().dialog();
    assert_eq!(dialog.pane(&second).pane.values[0].datum.text, "bo@example.com");
    dialog.decide(&second, Verdict::Once, "my program").unwrap();
    // The first answer stands.
    dialog.decide(&second, Verdict::Reject, "another").unwrap();

    assert_eq!(rig.pane().pane.id, first.pane_id());
    let decision = rig.owner().pane(second.pane_id()).unwrap().unwrap().decision.unwrap();
    assert_eq!(decision.decider, Decider::Command("my program".into()));
    let finish = |ticket| rig.runtime.block_on(rig.runner.finish(Step::Ask(ticket), async {}));
    assert_eq!(
        [first, second].map(|it| finish(it).unwrap().status()),
        [Status::Pending, Status::Ok]
    );
    assert_eq!(rig.calls_to(SEND), [to("bo@example.com")]);
}

#[test]
fn a_permit_that_is_dropped_runs_nothing_and_is_logged_as_unknown() {
    let rig = Rig::new();
    let begun = rig.runner.agent().begin("mail__read_inbox", Default::default());
    let step = rig.runtime.block_on(begun).unwrap();
    assert!(matches!(step, Step::Run(_)));
    rig.owner().upkeep().unwrap();
    assert!(!rig.notices().contains("outcome unknown"));
    drop(step);
    rig.until(|| rig.owner().upkeep().is_ok() && rig.notices().contains("outcome unknown"));
    assert_eq!(rig.calls(), []);
}

#[test]
fn no_record_pane_or_block_prints_its_untrusted_text() {
    let rig = Rig::with(PERSON_ALONE);
    let failure =
        ToolResult { text: Some("PLANTED error".into()), ..ToolResult::empty(Outcome::Failed) };
    assert!(!format!("{failure:?}").contains("PLANTED"));
    rig.receive(failure);
    let handle = rig.hold(json!({"PLANTED key": 1, "to": "PLANTED value"}));
    let answer =
        rig.handle("memory_query", json!({"question": "x", "from": [handle], "path": "$.to"}));
    rig.shown(&answer);
    rig.answered(SEND, json!({"to": answer, "meta": handle}), ONCE);
    rig.answered(
        "bank__pay",
        json!({"to": "bo", "amount": answer}),
        permit_kernel::Answer::Dismiss,
    );
    rig.op("memory_confirm", json!({"handle": answer}));
    rig.runner.agent().paste("PLANTED paste".into(), "PLANTED name").unwrap();
    rig.owner().add_pasted("PLANTED note".into()).unwrap();
    let changed = definitions("mail", &[("PLANTED", object(json!({})))]);
    rig.runner.agent().upstream().offer("mail", changed).unwrap();

    let log = rig.owner().history(0, usize::MAX, true).unwrap();
    let shown = log.iter().map(|it| permit_display::change_json(&it.change).to_string());
    assert!(shown.filter(|record| record.contains("PLANTED")).count() >= 10);
    let blocks = rig.owner().untrusted_before(u64::MAX, 100).unwrap().items;
    let printed = format!("{log:?} {:?} {blocks:?}", rig.panes());
    assert!(!printed.contains("PLANTED"), "{printed}");
}
