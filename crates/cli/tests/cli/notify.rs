//! `permit notify test`, and a notification from the agent in the terminal.

use crate::assistant::{Assistant, send};
use crate::home::{Home, has};
use permit_mock_model::{Answer, MockModel};
use serde_json::json;

#[test]
fn a_test_says_what_was_sent_or_why_not() {
    has(&Home::new().fails(&["notify", "test"]), "has no [notify]");
    let hook = MockModel::start(|_| Answer::raw(200, "text/plain", "ok"));
    let table = format!("[notify]\nurl = '{}/hunter2'\n", hook.base_url());
    for (page, warning) in
        [("", "has no link"), ("[team]\nurl = 'http://localhost:1'", "only on this machine")]
    {
        let ran = Home::with_config(&format!("{table}{page}")).run(&["notify", "test"]);
        has(&ran.stderr, warning);
        has(&ran.ok(), "Sent a test notification.");
    }
    let home = Home::with_config(&format!("{table}[team]\nurl = 'https://permit.example.com'"));
    assert_eq!(home.json(&["notify", "test"]), json!({"link": "https://permit.example.com/"}));
    assert_eq!(hook.requests()[2]["event"], "test");

    let refusing = MockModel::start(|_| Answer::error(401, "hunter2"));
    let home = Home::with_config(&format!("[notify]\nurl = '{}/hunter2'", refusing.base_url()));
    let error = home.fails(&["notify", "test"]);
    assert!(error.contains("401 Unauthorized") && !error.contains("hunter2"), "{error}");
}

#[test]
fn a_task_that_ends_on_a_pane_has_told_of_it() {
    let hook = MockModel::start(|_| Answer::raw(200, "text/plain", "ok"));
    let assistant =
        Assistant::with_gate(&format!("wait = '0s'\n[notify]\nurl = '{}'", hook.base_url()));
    assistant.will([send("bo@example.com", "Hello")]);
    assert_eq!(assistant.command(&["run", "Write"]).output().unwrap().status.code(), Some(3));
    let [told] = hook.requests().try_into().unwrap();
    assert_eq!([&told["pane"], &told["tool"]], ["p1", "mail__send"]);
}
