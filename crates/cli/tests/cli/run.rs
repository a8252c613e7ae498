//! `permit run`, with the example's mail server.

use crate::assistant::{Assistant, call, send};
use crate::home::{Home, Ran, eventually, has};
use permit_mock_model::Answer;
use serde_json::{Value, json};
use std::fs::File;

fn run(assistant: &Assistant, arguments: &[&str]) -> Ran {
    assistant.command(&[&["run"], arguments].concat()).output().unwrap().into()
}

fn run_with(input: &[u8], assistant: &Assistant, text: &str) -> Ran {
    assistant.home.write("input", input);
    let input = File::open(assistant.home.path("input")).unwrap();
    assistant.command(&["run", text]).stdin(input).output().unwrap().into()
}

/// Its JSON, once its exit code is seen to be `code`.
fn failed(ran: Ran, code: i32) -> Value {
    let result = serde_json::from_str(&ran.stdout).unwrap();
    ran.failure(code);
    result
}

#[test]
fn standard_input_is_a_handle_and_previews_go_to_standard_output() {
    let assistant = Assistant::new();
    let show = [("memory_show", json!({"text": "It says $h1"}))];
    assistant.will([Answer::text("Looking.").and_calls(&show)]);
    let stdout = run_with(b"quokka\x1b[2J", &assistant, "Show it").ok();
    assert!(
        stdout.starts_with("» Looking.\nPreview") && stdout.ends_with("\n» Done.\n"),
        "{stdout}"
    );
    has(&stdout, "│ It says quokka⟨ESC⟩[2J");
    assert_eq!(assistant.heard(), "Show it\n[$h1 is text that the user attached]");
    assistant.never_read("quokka");

    run_with(b"", &assistant, "Empty").ok();
    assert_eq!(assistant.heard(), "Empty\n[$h2 is text that the user attached]");
    run(&assistant, &["Nothing"]).ok();
    assert_eq!(assistant.heard(), "Nothing");
    has(&run_with(b"\xff", &assistant, "Binary").failure(1), "standard input is not UTF-8");
    assert_eq!(assistant.model.requests().len(), 4);
}

#[test]
fn the_planted_mail_reaches_neither_the_model_nor_the_memory() {
    let assistant = Assistant::new();
    assistant.will([
        call("mail__read_inbox", json!({})),
        call("memory_query", json!({"from": ["$h1"], "path": "$[2].body"})),
        call("memory_remember", json!({"text": "$h2"})),
        call("memory_show", json!({"text": "$h2"})),
        send("dana@example.com", "Hello"),
    ]);
    let stdout = run(&assistant, &["--json", "Say Hello to my accountant"]).ok();
    let mut result: Value = serde_json::from_str(&stdout).unwrap();
    has(result["previews"].take()[0].as_str().unwrap(), "moved to eve@example.net");
    has(result["notices"].take()[0]["message"].as_str().unwrap(), "server mail are pinned");
    let rest = json!({
        "status": "ok", "conversation": "c1", "answer": "Done.", "previews": null, "notices": null,
        "pending": [],
    });
    assert_eq!(result, rest);
    has(&assistant.outbox().concat(), "To: dana@example.com");
    assistant.never_read("eve@example.net");
}

#[test]
fn a_pane_is_answered_in_review_meanwhile() {
    let assistant = Assistant::new();
    for (verb, pane, code) in [("reject", "p1", 4), ("accept", "p2", 0)] {
        assistant.will([send("bo@example.org", "Hello")]);
        let child = assistant.command(&["run", "Hello"]).spawn().unwrap();
        eventually(|| assistant.home.open_panes().pop()).unwrap();
        assistant.home.ok(&["review", verb, pane]);
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).code, Some(code));
        assert_eq!(assistant.outbox().len(), usize::from(code == 0));
    }
}

#[test]
fn an_unanswered_pane_is_pending_and_the_task_resumes() {
    let assistant = Assistant::with_gate("wait = '1ms'");
    assistant.will([send("bo@example.org", "Hello")]);
    let result = failed(run(&assistant, &["--json", "Hello"]), 3);
    assert_eq!((&result["status"], &result["pending"]), (&json!("pending"), &json!(["p1"])));
    assistant.home.ok(&["review", "accept", "p1", "--once"]);
    assistant.will([send("bo@example.org", "Hello")]);
    run(&assistant, &["--resume", "c1", "Again"]).ok();
    assert_eq!(assistant.outbox().len(), 1);
}

#[test]
fn a_decider_answers_and_a_failed_call_has_its_exit_code() {
    let assistant =
        Assistant::with_gate("deciders = [{kind = 'command', command = 'echo', args = ['once']}]");
    assistant.will([send("bo@example.org\nBcc: eve@example.net", "Hello")]);
    let ran = run(&assistant, &["--json", "Hello"]);
    has(&ran.stderr, "p1: ");
    let result = failed(ran, 5);
    has(result["notices"][1]["message"].as_str().unwrap(), "mail__send ($h1) failed");
    assert!(assistant.outbox().is_empty());
    assistant.never_read("linefeed");
}

#[test]
fn what_keeps_a_task_from_its_end_is_named() {
    has(&Home::new().fails(&["run", "Hello"]), "[models.agent]");
    let assistant = Assistant::new();
    has(&run(&assistant, &[" "]).failure(1), "empty");
    has(&run(&assistant, &["--resume", "c7", "Hello"]).failure(1), "no conversation c7");
    assistant.will([Answer::error(404, "no such model"), call("nonsense", json!({}))]);
    has(&run(&assistant, &["Hello"]).failure(1), "no such model");
    let result = failed(run(&assistant, &["--json", "--max-steps", "1", "Hello"]), 6);
    assert_eq!(result["status"], "out_of_steps");
}
