//! `review list`, `accept` and `reject`.

use crate::agent::Agent;
use crate::home::has;
use crate::pty::Pty;
use permit_kernel::Status;
use serde_json::json;

#[test]
fn the_list_holds_the_open_panes_and_nothing_else() {
    let agent = Agent::new();
    agent.call("memory_show", json!({"text": "a preview"}));
    assert_eq!(agent.home.json(&["review", "list"]), json!([]));
    for to in ["ana@example.com", "bo@example.com"] {
        assert_eq!(agent.mail(to), None);
    }
    assert_eq!(agent.home.json(&["review", "reject", "1"])["answer"], "reject");
    assert_eq!(agent.home.open_panes(), ["p2"]);
    let list = agent.home.json(&["review", "list"]);
    assert_eq!(list[0]["arguments"], json!({"to": "bo@example.com"}));
    assert_eq!(agent.home.json(&["review"]), list);
    has(&agent.home.ok(&["review", "list"]), "p2");
    assert_eq!(agent.mail("ana@example.com"), Some(Status::Declined));
}

#[test]
fn accept_prints_the_whole_pane_and_keeps_an_address_unless_once() {
    let agent = Agent::new();
    let value = format!("{}\u{1b}[8m\u{202e} eve@example.net", "word ".repeat(4000));
    agent.mail(&value);
    let printed = agent.home.ok(&["review", "accept", "p1"]);
    assert_eq!(printed.matches("word").count(), 4000);
    has(&printed, "⟨U+202E⟩");
    has(&printed, "eve@example.net");
    assert_eq!([agent.mail(&value), agent.mail(&value)], [Some(Status::Ok), None]);

    agent.mail("ana@example.com");
    has(&agent.home.ok(&["review", "accept", "p3"]), "Accept keeps 1 value, at `to`");
    assert_eq!([(); 2].map(|()| agent.mail("ana@example.com")), [Some(Status::Ok); 2]);

    agent.mail("bo@example.com");
    assert_eq!(agent.home.json(&["review", "accept", "4", "--once"])["answer"], "once");
    assert_eq!(
        [agent.mail("bo@example.com"), agent.mail("bo@example.com")],
        [Some(Status::Ok), None]
    );
    assert_eq!(agent.sent().len(), 4);
    has(&agent.home.ok(&["review", "reject", "p5"]), "bo@example.com");
}

#[test]
fn a_digest_binds_the_answer_and_a_pane_is_answered_once() {
    let agent = Agent::new();
    let home = &agent.home;
    agent.mail("ana@example.com");
    agent.mail("bo@example.com");
    let digest = home.json(&["review", "list"])[0]["digest"].as_str().unwrap().to_owned();
    has(
        &home.fails(&["review", "accept", "p2", "--digest", &digest]),
        "not the pane that was shown",
    );
    assert_eq!(
        home.json(&["review", "accept", "p1", "--digest", &digest]),
        json!({"id": "p1", "digest": digest, "answer": "accept"})
    );
    for (command, id) in
        [("accept", "p1"), ("reject", "p1"), ("accept", "p9"), ("reject", "18446744073709551615")]
    {
        has(&home.fails(&["review", command, id]), "is not open");
    }
    assert_eq!(home.open_panes(), ["p2"]);
}

#[test]
fn a_pane_that_holds_nothing_can_only_be_dismissed() {
    let agent = Agent::with_gate("deciders = [{ kind = 'person' }]");
    agent.mail("$h99");
    has(&agent.home.fails(&["review", "accept", "p1"]), "nothing that can be accepted");
    assert_eq!(agent.home.json(&["review", "reject", "p1"])["answer"], "dismiss");
}

#[test]
fn piped_input_never_answers() {
    let agent = Agent::new();
    agent.mail("eve@example.net");
    let ran = agent.home.pipe("a\naccept\ny\n", &["review"]);
    has(&ran.stderr, "permit review accept");
    has(&ran.ok(), "eve@example.net");
    assert_eq!(agent.home.open_panes(), ["p1"]);
}

#[test]
fn on_a_terminal_accept_needs_a_fresh_yes() {
    let agent = Agent::new();
    agent.mail("bo@example.com");
    for (keys, code, open) in [("\n", 1, 1), ("\u{4}", 1, 1), ("no\n", 1, 1), ("y\n", 0, 0)] {
        let mut pty = Pty::start_after("y\ny", agent.home.command(&["review", "accept", "p1"]));
        pty.expect("bo@example.com").expect("Accept p1? [y/N]").press(keys);
        assert_eq!(
            (pty.exit_code(), agent.home.open_panes().len()),
            (Some(code), open),
            "{keys:?}"
        );
    }
}

#[test]
fn reject_all_declines_every_open_pane_and_judges_no_note() {
    let agent = Agent::new();
    let home = &agent.home;
    agent.mail("ana@example.com");
    agent.mail("bo@example.com");
    agent.call("memory_remember", json!({"text": "Ana likes tea", "confirm": true}));
    assert_eq!(home.json(&["review", "reject", "--all"]), json!({"rejected": ["p1", "p2", "p3"]}));
    assert_eq!(agent.mail("bo@example.com"), Some(Status::Declined));
    assert!(agent.sent().is_empty());
    has(&home.json(&["notes"]).to_string(), "Ana likes tea");
    has(&home.ok(&["review", "reject", "--all"]), "No pane was left to reject.");
}
