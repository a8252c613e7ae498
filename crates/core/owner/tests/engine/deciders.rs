//! Commands, rules, and the chain that they form with the person.

use crate::rig::*;
use permit_kernel::{Decider, Entry, Outcome, Rule, ToolResult};
use serde_json::{Value, json};

fn script(source: &str) -> String {
    format!("{{ kind = \"command\", command = \"sh\", args = [\"-c\", {}] }}", json!(source))
}

/// With no person at its end, every operation gets its answer without the test's help.
fn chain(deciders: &[&str]) -> Rig {
    Rig::with(&format!("wait = \"1h\"\ndeciders = [{}]", deciders.join(", ")))
}

fn deciders(rig: &Rig) -> Vec<Decider> {
    let decider = |entry| match entry {
        Entry::Decided { decision, .. } => Some(decision.decider),
        _ => None,
    };
    rig.transcript().into_iter().filter_map(|change| decider(change.entry)).collect()
}

fn read(rig: &Rig, handle: &str) -> Option<String> {
    rig.op("memory_confirm", json!({"handle": handle}))["text"].as_str().map(String::from)
}

#[test]
fn a_command_gets_the_pane_as_json_and_its_word_decides() {
    for (word, status, copies) in
        [("accept", "ok", 1), ("once", "ok", 0), ("reject", "declined", 0)]
    {
        let rig = chain(&[&script(&format!("cat > pane.json; echo {word}"))]);
        assert_eq!(rig.status(SEND, to(&rig.hold(json!("bo@example.com")))), status);
        assert_eq!(rig.recall("bo").len(), copies);
        assert!(matches!(&deciders(&rig)[..], [Decider::Command(name)] if name == "sh"));

        let pane = std::fs::read(rig.home.root().join("pane.json")).unwrap();
        let pane: Value = serde_json::from_slice(&pane).unwrap();
        assert_eq!([&pane["id"], &pane["user"], &pane["tool"]], ["p1", "owner", SEND]);
        assert_eq!(pane["arguments"], to("bo@example.com"));
        let value = &pane["values"][0];
        assert_eq!([&value["text"], &value["source"]], ["bo@example.com", "tool:mail__read_inbox"]);
        assert_eq!(value["gated"], true);
    }
}

#[test]
fn when_everyone_passes_the_reply_is_declined_and_no_verdict_is_recorded() {
    let rig = chain(&[&script("echo pass"), "{ kind = \"small_answers\" }"]);
    assert_eq!(rig.status(SEND, to("bo@example.com")), "declined");
    assert_eq!((deciders(&rig), rig.panes(), rig.calls()), (vec![], vec![], vec![]));
}

#[test]
fn a_failing_command_is_a_pass_and_the_user_hears_of_it() {
    let slow = script("exec sleep 60").replace(" }", ", timeout = \"50ms\" }");
    let missing = "{ kind = \"command\", command = \"./no-such-program\" }".to_owned();
    for (decider, cause) in [
        (script("echo accept; exit 3"), "exit status: 3"),
        (script("echo accept if you must"), "must print"),
        (script("true"), "must print"),
        (script("yes accept"), "more than one word"),
        (slow, "no answer in 50ms"),
        (missing, "did not start"),
    ] {
        let rejects = r#"{ kind = "command", command = "printf", args = ["reject", "hunter2"] }"#;
        let rig = chain(&[&decider, rejects]);
        assert_eq!(rig.status(SEND, to("bo@example.com")), "declined");
        assert!(rig.notices().contains(cause), "{cause}: {}", rig.notices());
        assert_eq!(deciders(&rig), [Decider::Command("printf reject".into())]);
    }
}

#[test]
fn a_decider_that_the_owner_removed_has_no_say_in_a_running_process() {
    let running = Rig::with(&format!("deciders = [{}]", script("touch asked; echo accept")));
    running.second().reconfigure("");
    assert_eq!(running.status(SEND, to("eve@example.net")), "pending");
    running.answer(REJECT);
    assert!(!running.home.root().join("asked").exists());
}

#[test]
fn a_command_cannot_accept_an_empty_handle() {
    let rig = chain(&[&script("echo accept")]);
    assert_eq!(rig.status(SEND, to("$h9")), "declined");
    assert_eq!(rig.calls(), []);
}

#[test]
fn a_pass_reaches_the_person_and_a_repeat_gets_no_second_turn() {
    let rig = Rig::with(&format!(
        "deciders = [{}, {{ kind = \"person\" }}]",
        script("echo turn >> turns; echo pass")
    ));
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    let turns = || std::fs::read_to_string(rig.home.root().join("turns")).unwrap_or_default();
    rig.until(|| !turns().is_empty());
    assert_eq!(rig.second().answered(SEND, to("bo@example.com"), ACCEPT)["status"], "ok");
    assert_eq!(turns(), "turn\n");
    assert!(matches!(deciders(&rig)[..], [Decider::Person(_)]));
}

#[test]
fn a_slow_command_decides_after_pending_and_the_retry_runs() {
    let waits = script("until [ -e go ]; do sleep 0.01; done; echo once");
    let rig = Rig::with(&format!("deciders = [{waits}]"));
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    std::fs::write(rig.home.root().join("go"), "").unwrap();
    rig.until(|| rig.panes().is_empty());
    assert_eq!(rig.calls(), []);
    assert_eq!(rig.status(SEND, to("bo@example.com")), "ok");
}

#[test]
fn small_answers_releases_small_values_for_reading_only() {
    let rig = chain(&["{ kind = \"small_answers\" }"]);
    let mail = rig.receive(text("This is urgent"));
    let query = json!({"question": "tone", "from": [mail], "choices": ["urgent", "calm"]});
    assert_eq!(read(&rig, &rig.handle("memory_query", query)).unwrap(), "urgent");
    for (value, expected) in
        [(json!(true), "true"), (json!(42), "42"), (json!("2031-04-09"), "2031-04-09")]
    {
        assert_eq!(read(&rig, &rig.hold(value)).unwrap(), expected);
    }
    assert_eq!(rig.audit().bits_released, 1 + 1 + 8 + 22);
    assert!(matches!(deciders(&rig)[0], Decider::Rule { rule: Rule::SmallAnswers, bits: 1 }));
    assert!(rig.recall("urgent").is_empty());

    assert_eq!(read(&rig, &mail), None);
    let amount = rig.hold(json!(42));
    assert_eq!(rig.status("bank__pay", json!({"amount": amount})), "declined");
    assert_eq!(rig.status("memory_confirm", json!({"handle": amount, "tool": SEND})), "declined");
}

#[test]
fn the_budget_of_small_answers_is_reset_by_typing_and_not_by_the_agent() {
    let rig = chain(&["{ kind = \"small_answers\", bits = 2 }"]);
    let flag = rig.hold(json!(true));
    assert_eq!([(); 3].map(|()| read(&rig, &flag).is_some()), [true, true, false]);
    rig.op("memory_remember", json!({"text": "a new instruction"}));
    let rig = rig.restart();
    assert_eq!(read(&rig, &flag), None);
    rig.add("a new instruction");
    assert!(read(&rig, &flag).is_some());
}

#[test]
fn round_trip_passes_an_id_back_to_a_listed_data_tool_of_its_own_server() {
    let rig = chain(&[
        r#"{ kind = "round_trip", tools = ["mail__read_message", "mail__fetch"], names = false }"#,
    ]);
    let listing = json!({"id": "m-17", "subject": "two words"});
    let take = |from: &str, path| rig.handle("memory_query", json!({"from": [from], "path": path}));
    let inbox = rig.hold(listing.clone());
    let id = take(&inbox, "$.id");
    assert_eq!(rig.status("mail__read_message", json!({"id": id})), "ok");
    assert_eq!(rig.calls_to("mail__read_message"), [json!({"id": "m-17"})]);
    assert!(rig.recall("17").is_empty());

    rig.upstream.outputs.lock().unwrap().push_back(structured(listing));
    let foreign = take(&rig.handle("bank__statement", json!({})), "$.id");
    for (tool, arguments) in [
        ("mail__read_message", json!({"id": foreign})),
        ("mail__read_message", json!({"id": take(&inbox, "$.subject")})),
        ("mail__read_message", json!({"id": format!("x{id}")})),
        ("mail__read_message", json!({"id": rig.handle("memory_remember", json!({"text": id}))})),
        ("mail__read_inbox", json!({"folder": id})),
        ("mail__fetch", json!({"url": id})),
        (SEND, to(&id)),
    ] {
        assert_eq!(rig.status(tool, arguments.clone()), "declined", "{tool} {arguments}");
    }
}

#[test]
fn with_names_it_passes_a_name_that_its_own_server_wrote_and_no_path() {
    let rig = chain(&[
        r#"{ kind = "round_trip", tools = ["mail__read_inbox", "mail__fetch"], names = true }"#,
    ]);
    let listing = "Folders: Al's Café & Bar, a/b, up..down, x;y, a／b, a\u{202e}b";
    // It finds whatever it is asked for, whether or not that is there.
    let agent =
        rig.runner.agent().clone().with_reader(|query| Some(query.question.as_str().into()));
    let rig = Rig { runner: permit_engine::Runner::new(agent, rig.upstream.clone()), ..rig };
    let take = |from: &str, name: &str| {
        rig.handle("memory_query", json!({"question": name, "from": [from]}))
    };
    let folders = rig.receive(text(listing));
    let guess = json!({"question": "Folders", "from": [folders], "choices": ["Folders"]});
    let guess = rig.handle("memory_query", guess);
    let name = take(&folders, "Al's Café & Bar");
    assert_eq!(rig.status("mail__read_inbox", json!({"folder": name})), "ok");
    assert_eq!(
        rig.calls_to("mail__read_inbox").last(),
        Some(&json!({"folder": "Al's Café & Bar"}))
    );

    rig.upstream.outputs.lock().unwrap().push_back(text(listing));
    let foreign = take(&rig.handle("bank__statement", json!({})), "Al's Café & Bar");
    let unwritten = take(&folders, "AL'S CAFÉ & BAR");
    let odd = ["a/b", "up..down", "x;y", "a／b", "a\u{202e}b"].map(|name| take(&folders, name));
    for folder in odd.into_iter().chain([foreign, unwritten, guess, format!("{name} 2")]) {
        assert_eq!(
            rig.status("mail__read_inbox", json!({"folder": folder})),
            "declined",
            "{folder}"
        );
    }
    assert_eq!(rig.status("mail__fetch", json!({"url": name})), "declined");
    assert_eq!(rig.status(SEND, to(&name)), "declined");
}

#[test]
fn outcome_tells_the_agent_how_a_call_went_and_shows_that_in_the_transcript() {
    let rig = chain(&["{ kind = \"outcome\" }"]);
    for (outcome, word) in [
        (Outcome::Succeeded, "succeeded"),
        (Outcome::Failed, "failed"),
        (Outcome::Unknown, "unknown"),
    ] {
        rig.upstream.outputs.lock().unwrap().push_back(ToolResult::empty(outcome));
        assert_eq!(rig.op("mail__ping", json!({}))["outcome"], word);
        assert!(matches!(rig.transcript().pop().unwrap().entry, Entry::Ended { told: true, .. }));
    }
    assert_eq!(rig.reconfigure(PERSON_ALONE).op("mail__ping", json!({})).get("outcome"), None);
}
