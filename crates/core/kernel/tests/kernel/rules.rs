//! What the rules look for in a schema and in a value.

use crate::world::{Store, policy};
use permit_kernel::*;
use serde_json::{Value, json};

/// Whether the rule accepts `$h2`, which a path took from the tool's own output, in this operation.
fn accepts(policy: Policy, rule: Rule, value: Value, (tool, arguments): (&str, Value)) -> bool {
    let mut store = Store::with(policy);
    let text = Some(json!({"id": value}).to_string());
    drop(store.run(ToolResult { text, ..ToolResult::empty(Outcome::Succeeded) }));
    let Next::Read(Reading { handle, query }) =
        store.agent("memory_query", json!({"path": "$.id"})).next
    else {
        panic!("the reader is not asked")
    };
    let finding =
        Ok(Finding { value, read: vec![BlockRef::Untrusted(UntrustedId(1))], verbatim: true });
    drop(store.on(Event::Answered { handle, query, finding }));
    let Next::Wait(pane) = store.agent(tool, arguments).next else { panic!("no pane opened") };
    !store.on(Event::Consult { pane, rule }).changes.is_empty()
}

#[test]
fn a_round_trip_never_goes_to_a_tool_that_speaks_of_urls() {
    for (besides, passes) in [
        (json!({"format": "date", "title": "url"}), true),
        (json!({"properties": {"pageLinks": {}}}), false),
        (json!({"properties": {"url_of_page": {}}}), false),
        (json!({"anyOf": [{}, {"format": "uri"}]}), false),
    ] {
        let mut policy = policy(&[("server", "tool")]);
        policy.settings.round_trip.insert("tool".into());
        let tool =
            policy.pins.get_mut("server").unwrap().definitions.tools.get_mut("tool").unwrap();
        tool.schema["properties"]["b"] = besides.clone();
        let call = ("tool", json!({"a": "$h2"}));
        assert_eq!(accepts(policy, Rule::RoundTrip, json!("m-17"), call), passes, "{besides}");
    }
}

#[test]
fn of_strings_only_a_date_is_a_small_answer() {
    for (text, passes) in [("2031-04-09", true), ("2031-04-0x", false)] {
        let mut policy = policy(&[("server", "tool")]);
        policy.settings.small_answer_bits = Some(128);
        let confirm = ("memory_confirm", json!({"handle": "$h2"}));
        assert_eq!(accepts(policy, Rule::SmallAnswers, json!(text), confirm), passes);
    }
}
