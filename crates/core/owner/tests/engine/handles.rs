//! Handles: opaque, lasting, and resolved once.

use crate::rig::*;
use permit_kernel::limits::{BLOCK_BYTES, JSON_DEPTH, LIST_LENGTH};
use permit_kernel::{Answer, Refusal, Subject};
use serde_json::{Value, json};

#[test]
fn a_handle_survives_a_restart_and_its_number_is_never_reused() {
    let rig = Rig::new();
    let first = rig.receive(text("first"));
    let rig = rig.restart();
    assert_eq!((first.as_str(), rig.receive(text("second")).as_str()), ("$h1", "$h2"));
    assert_eq!(rig.shown(&first).unwrap(), "first");
}

#[test]
fn a_result_holds_its_text_or_else_its_structured_content() {
    let rig = Rig::new();
    let both = permit_kernel::ToolResult { structured: Some(json!({"n": 7})), ..text("seven") };
    let both = rig.receive(both);
    assert_eq!(rig.shown(&both).unwrap(), "seven");
    assert_eq!(rig.shown(&rig.hold(json!({"n": 7}))).unwrap(), r#"{"n":7}"#);
    let part = rig.handle("memory_query", json!({"from": [both], "path": "$.n"}));
    assert_eq!(rig.shown(&part).unwrap(), "7");
}

#[test]
fn a_string_with_handles_is_one_value_and_is_composed_once() {
    let rig = Rig::new();
    let secret = rig.receive(text("secret"));
    let name = rig.receive(text(&format!("Ana {secret}")));
    rig.answered(SEND, json!({"body": format!("Dear {name}, ${name}")}), ONCE);
    assert_eq!(rig.calls_to(SEND), [json!({"body": "Dear Ana $h1, $h2"})]);
}

#[test]
fn an_empty_or_unfitting_handle_looks_like_a_refusal() {
    let rig = Rig::with(PERSON_ALONE);
    let refused = rig.answered("bank__pay", json!({"amount": rig.hold(json!(5))}), REJECT);
    let map = |list: String| json!({"list": list, "tool": SEND, "arguments": {"to": "$item"}});
    let blocked = [
        ("bank__pay", json!({"amount": "$h99"})),
        ("bank__pay", json!({"amount": rig.hold(json!("five"))})),
        ("memory_confirm", json!({"handle": "$h99"})),
        ("memory_map", map(rig.hold(json!([])))),
        ("memory_map", map(rig.hold(json!("no list")))),
        ("memory_map", map(rig.hold(json!(vec!["a"; LIST_LENGTH + 1])))),
    ];
    for (tool, arguments) in blocked {
        assert_eq!(rig.status(tool, arguments.clone()), "pending");
        let status = rig.pane();
        assert!(matches!(status.pane.subject, Subject::Blocked { .. }));
        let accepted = rig.decide(&status, ACCEPT).unwrap_err();
        assert_eq!(accepted.refusal(), Some(&Refusal::OnlyDismiss(status.pane.id)));
        rig.answer(Answer::Dismiss);
        assert_eq!(rig.op(tool, arguments), refused);
    }
    assert!(rig.calls_to("bank__pay").is_empty() && rig.calls_to(SEND).is_empty());
}

#[test]
fn a_query_with_no_handles_searches_both_tiers_and_names_only_what_it_used() {
    let rig = Rig::new();
    rig.add("The dentist is at dentist@example.org");
    rig.hold(json!({"body": "Hello,\nplumber: fix@example.com"}));
    for day in 0..8 {
        rig.receive(text(&format!("Newsletter {day} from news@example.net")));
    }
    let ask = |whom| rig.handle("memory_query", json!({"question": whom, "kind": "email"}));
    assert_eq!(rig.shown(&ask("dentist")).unwrap(), "dentist@example.org");
    assert_eq!(rig.status(SEND, to(&ask("plumber"))), "pending");
    assert_eq!(rig.gated(), ["fix@example.com"]);
    assert_eq!(rig.pane().pane.sources.len(), 2);
}

#[test]
fn a_list_that_would_be_only_a_part_is_not_given() {
    let rig = Rig::new();
    let list = |from: &[&str]| {
        let query = json!({"question": "guest addresses", "kind": "list", "from": from});
        rig.shown(&rig.handle("memory_query", query))
    };
    let guest = |n| rig.receive(text(&format!("Guest: g{n}@example.com")));
    let (first, empty) = (guest(0), rig.handle("memory_query", json!({"question": "zebra"})));
    assert_eq!(list(&[&first]).unwrap(), r#"["g0@example.com"]"#);
    assert_eq!(list(&[&first, &empty]), None);
    (1..30).for_each(|n| drop(guest(n)));
    assert_eq!(list(&[]).unwrap().matches('@').count(), 30);
    guest(30);
    assert_eq!(list(&[]), None);
    assert!(rig.notices().contains("name the handles"));
}

#[test]
fn a_declined_question_gets_the_reply_of_an_answered_one() {
    let replies = ["Total: $120.00", "Total: ($120.00)"].map(|invoice| {
        let rig = Rig::with(PERSON_ALONE);
        let from = [rig.receive(text(invoice))];
        let reply =
            rig.op("memory_query", json!({"question": "total", "kind": "number", "from": from}));
        (reply, rig.notices().contains("ask for it as text"))
    });
    assert_eq!(replies[0].0, replies[1].0);
    assert_eq!((replies[0].1, replies[1].1), (false, true));
}

#[test]
fn a_search_for_the_very_words_of_a_block_finds_it() {
    let rig = Rig::new();
    rig.receive(text("green tea"));
    let found = rig.handle("memory_query", json!({"question": "tea green"}));
    assert_eq!(rig.shown(&found).unwrap(), "green tea");
}

#[test]
fn limits_are_refused_by_the_operation_alone_and_values_at_them_are_stored() {
    let rig = Rig::new();
    let nested = |depth| (0..depth).fold(json!(1), |inner, _| Value::Array(vec![inner]));
    assert_eq!(rig.status(SEND, json!({"meta": nested(JSON_DEPTH + 1)})), "invalid");
    assert_eq!(
        rig.status("memory_remember", json!({"text": "x".repeat(BLOCK_BYTES + 1)})),
        "invalid"
    );

    // The deepest value that a pane can hold: a deep handle at the bottom of a deep argument.
    let deep = rig.hold(nested(JSON_DEPTH));
    let around = (0..JSON_DEPTH).fold(json!(deep), |inner, _| Value::Array(vec![inner]));
    assert_eq!(rig.answered(SEND, json!({"meta": around}), ONCE)["status"], "ok");
    rig.assert_sound();
}
