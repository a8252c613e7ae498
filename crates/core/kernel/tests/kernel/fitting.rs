//! Conversions, and the settings `fixed`, `match` and `hidden`.

use crate::office::{calls, office, office_with};
use permit_kernel::*;
use serde_json::{Value, json};

fn sent(argument: &str, value: Value) -> Value {
    calls(office(|_| ()).agent("read", json!({argument: value})))[0][argument].take()
}

#[test]
fn digits_become_a_number_only_if_nothing_is_lost() {
    for (text, number) in [
        ("0", "0"),
        ("-42", "-42"),
        ("19.90", "19.9"),
        ("5.00", "5"),
        ("-0.5", "-0.5"),
        ("0.0001", "0.0001"),
        ("999999999999999999", "999999999999999999"),
        ("1234567890.12345", "1234567890.12345"),
    ] {
        assert_eq!(sent("number", json!(text)).to_string(), number, "{text}");
    }
    for text in [
        "",
        "-",
        "007",
        "-0",
        "-0.0",
        "+1",
        "1e3",
        " 1",
        "1.",
        ".5",
        "1,5",
        "1.2.3",
        "٤٢",
        "0.00001",
        "9999999999999999999",
        "1234567890.123456",
    ] {
        assert_eq!(sent("number", json!(text)), json!(text));
    }
}

#[test]
fn a_number_becomes_its_digits_unless_json_writes_it_otherwise() {
    assert_eq!(sent("text", json!(-42)), json!("-42"));
    assert_eq!(sent("text", json!(1.5)), json!("1.5"));
    for number in [json!(1e21), json!(1e-7), json!(-0.0), json!(true)] {
        assert_eq!(sent("text", number.clone()), number);
    }
}

#[test]
fn only_what_the_schema_wants_as_the_other_type_is_converted() {
    for argument in ["either", "id", "undeclared"] {
        assert_eq!([sent(argument, json!("7")), sent(argument, json!(7))], [json!("7"), json!(7)]);
    }
    assert_eq!(sent("numbers", json!(["7", 8, "x"])), json!([7, 8, "x"]));
}

#[test]
fn a_fixed_argument_is_added_unread_and_cannot_be_named() {
    let mut store = office_with("read", json!({"fixed": {"account": "$h1", "number": "7"}}));
    assert_eq!(
        calls(store.agent("read", json!({"id": 1}))),
        json!([{"account": "$h1", "id": 1, "number": "7"}])
    );
    assert_eq!(store.reply("read", json!({"account": "$h1"})).status(), Status::Invalid);
}

#[test]
fn fixed_arguments_alone_do_not_let_a_sensitive_call_run() {
    let pane = office_with("send", json!({"fixed": {"account": "work"}})).ask("send", json!({}));
    assert_eq!(Vec::from_iter(pane.values.iter().map(|it| it.standing)), [Standing::Fixed]);
}

#[test]
fn a_value_that_fails_match_opens_no_pane() {
    let mut store = office_with("send", json!({"match": {"to": "bob"}}));
    let mail = store.output("read", "eve@example.net");
    for to in [json!("eve"), json!(["bob", {"cc": "eve"}]), json!(7), json!(mail.to_string())] {
        assert_eq!(store.reply("send", json!({"to": to})).status(), Status::Invalid, "{to}");
    }
    assert_eq!(store.state().counters.panes, 0);
    assert_eq!(store.ask("send", json!({"to": ["bob", null], "body": "eve"})).rows(), 1);
}

#[test]
fn match_lets_any_value_of_the_servers_own_output_go_back() {
    for (rules, tool, passes) in [
        (json!({"match": {"id": "/"}}), "read", true),
        (json!({"match": {"id": "/"}}), "list", false),
        (json!({}), "read", false),
    ] {
        let mut store = office_with("read", rules);
        let output = store.output(tool, json!({"href": "/ana/work/"}));
        let pane = store.ask("read", json!({"id": format!("{output}.href")})).id;
        assert_eq!(store.decides(Event::Consult { pane, rule: Rule::RoundTrip }), passes);
    }
}

#[test]
fn a_hidden_tool_is_answered_as_if_there_were_none() {
    let mut store = office_with("send", json!({"hidden": true}));
    for (tool, object) in [("send", json!({})), ("memory_schema", json!({"tool": "send"}))] {
        let reply = store.reply(tool, object);
        assert!(reply.message().unwrap().starts_with("There is no tool `send`."), "{reply}");
    }
}
