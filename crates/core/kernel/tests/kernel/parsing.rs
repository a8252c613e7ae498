//! From a tool call as a model writes it to an operation.

use crate::world::arguments;
use permit_kernel::*;
use serde_json::{Value, json};

fn parse(tool: &str, object: Value) -> Operation {
    Operation::parse(tool, arguments(object)).unwrap()
}

fn complaint(tool: &str, object: Value) -> String {
    let reply = Operation::parse(tool, arguments(object)).unwrap_err();
    assert_eq!(reply.status(), Status::Invalid);
    reply.message().unwrap().to_owned()
}

#[test]
fn each_memory_tool_is_read_with_all_its_arguments() {
    let query = Query {
        question: "Which?".into(),
        from: vec![Handle(1), Handle(2)],
        kind: Some(Kind::Choice),
        choices: vec!["a".into()],
        path: Some("$.a".into()),
        fields: Default::default(),
    };
    let asked = json!({
        "question": "Which?", "from": ["$h1", "$h2"], "kind": "choice", "choices": ["a"],
        "path": "$.a"
    });
    assert_eq!(parse("memory_query", asked), Operation::Query(query));
    assert_eq!(
        parse("memory_recall", json!({"query": "tea", "limit": 3})),
        Operation::Recall { query: "tea".into(), limit: 3 }
    );
    assert_eq!(
        parse("memory_show", json!({"text": "$h1"})),
        Operation::Show { text: "$h1".into() }
    );
    assert_eq!(
        parse("memory_confirm", json!({"handle": "$h4", "tool": "send"})),
        Operation::Confirm { handle: Handle(4), tool: Some("send".into()) }
    );
    assert_eq!(
        parse("memory_remember", json!({"text": "tea", "confirm": true})),
        Operation::Remember { text: "tea".into(), confirm: true }
    );
    assert_eq!(
        parse("memory_forget", json!({"id": "r5"})),
        Operation::Forget { id: ReadableId(5) }
    );
}

#[test]
fn any_other_name_is_a_call_with_its_arguments_untouched() {
    let written = json!({"text": null, "to": ["$h1"]});
    for tool in ["mail__send", "memory_recall ", "Memory_show"] {
        let call = Operation::Call { tool: tool.into(), arguments: arguments(written.clone()) };
        assert_eq!(parse(tool, written.clone()), call);
    }
}

#[test]
fn null_stands_for_an_argument_left_out() {
    assert_eq!(
        parse("memory_recall", json!({"query": "tea", "limit": null})),
        Operation::Recall { query: "tea".into(), limit: 10 }
    );
    assert_eq!(
        parse("memory_remember", json!({"text": "tea", "confirm": null})),
        Operation::Remember { text: "tea".into(), confirm: false }
    );
    assert_eq!(complaint("memory_show", json!({"text": null})), "`text` is required.");
}

#[test]
fn a_query_needs_a_question_unless_it_has_a_path() {
    let by_path = Query { path: Some("$.id".into()), ..Query::default() };
    assert_eq!(parse("memory_query", json!({"path": "$.id"})), Operation::Query(by_path));
    assert_eq!(complaint("memory_query", json!({"from": ["$h1"]})), "`question` is required.");
}

#[test]
fn fields_stand_in_for_a_question() {
    let fields = [("to".into(), "the sender".into())].into();
    assert_eq!(
        parse("memory_query", json!({"fields": {"to": "the sender"}})),
        Operation::Query(Query { fields, ..Query::default() })
    );
    assert_eq!(complaint("memory_query", json!({"fields": {}})), "`question` is required.");
    assert!(complaint("memory_query", json!({"fields": ["to"]})).starts_with("`fields`: "));
}

#[test]
fn a_list_of_texts_is_several_notes() {
    assert_eq!(
        parse("memory_remember", json!({"text": ["tea", "milk"], "confirm": true})),
        Operation::RememberAll { texts: vec!["tea".into(), "milk".into()], confirm: true }
    );
    assert!(complaint("memory_remember", json!({"text": ["tea", 5]})).starts_with("`text`: "));
}

#[test]
fn a_schema_is_asked_for_by_its_tool() {
    assert_eq!(
        parse("memory_schema", json!({"tool": "send"})),
        Operation::Schema { tool: "send".into() }
    );
    assert_eq!(complaint("memory_schema", json!({})), "`tool` is required.");
}

#[test]
fn an_id_may_be_a_bare_number_but_not_one_of_another_kind() {
    for id in [json!(5), json!("5")] {
        assert_eq!(
            parse("memory_forget", json!({"id": id})),
            Operation::Forget { id: ReadableId(5) }
        );
    }
    for id in [json!("u5"), json!("$h5"), json!(-5), json!(5.5), json!("r"), json!(["r5"])] {
        assert_eq!(
            complaint("memory_forget", json!({"id": id})),
            "`id`: expected an id such as r12."
        );
    }
    let from = json!({"question": "Who?", "from": ["$h1", "r1"]});
    assert_eq!(complaint("memory_query", from), "`from`: expected an id such as $h12.");
}

#[test]
fn an_unknown_or_mistyped_argument_is_named() {
    let labelled = json!({"text": "tea", "label": "typed"});
    assert_eq!(complaint("memory_remember", labelled), "This tool has no argument `label`.");
    assert!(
        complaint("memory_recall", json!({"query": "tea", "limit": -1})).starts_with("`limit`: ")
    );
    assert!(
        complaint("memory_query", json!({"question": "?", "kind": "x"})).starts_with("`kind`: ")
    );
}

#[test]
fn a_complaint_does_not_repeat_a_long_argument() {
    let long = "x".repeat(100_000);
    assert!(complaint("memory_show", json!({"text": "a", &long: 1})).len() < 500);
    assert!(complaint("memory_recall", json!({"query": "a", "limit": long})).len() < 500);
}

#[test]
fn a_map_repeats_a_call_or_a_plain_note_and_nothing_else() {
    let map = |tool: &str, each: Value| json!({"list": "$h2", "tool": tool, "arguments": each});
    let call = Repeated::Call { tool: "send".into(), arguments: arguments(json!({"to": "$item"})) };
    assert_eq!(
        parse("memory_map", map("send", json!({"to": "$item"}))),
        Operation::Map { list: Handle(2), each: call }
    );
    assert_eq!(
        parse("memory_map", map("memory_remember", json!({"text": "$item"}))),
        Operation::Map { list: Handle(2), each: Repeated::Remember { text: "$item".into() } }
    );
    for refused in [
        map("memory_remember", json!({"text": "$item", "confirm": true})),
        map("memory_remember", json!({"text": ["$item"]})),
        map("memory_show", json!({"text": "$item"})),
        map("memory_map", map("send", json!({}))),
    ] {
        assert!(complaint("memory_map", refused).starts_with("`tool` must be"));
    }
}
