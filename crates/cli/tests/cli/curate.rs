//! `correct`, `tidy`, `pin`, and notes confirmed in one sitting.

use crate::agent::Agent;
use crate::assistant::Assistant;
use crate::home::{Home, Ran, column, has};
use crate::pty::Pty;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

fn untidy() -> Home {
    let home = Home::new();
    let facts = "Ana likes tea\nAna likes green tea\nLocker code: 4417\nLocker code: 9021";
    home.pipe(facts, &["add", "--lines", "-"]).ok();
    home
}

#[test]
fn a_typed_edit_acts_at_once_and_a_piped_one_waits_for_its_pane() {
    let home = Home::new();
    home.ok(&["add", "Ana likes tae"]);
    has(&home.fails(&["correct", "r1", "--pastd"]), "looks like an option");
    has(&home.run(&["correct", "x1", "tea"]).failure(2), "r12 or u7");
    let typed = home.json(&["correct", "1", "Ana likes tea"]);
    assert_eq!(typed, json!({"id": "r2", "label": "typed", "replaces": "r1"}));
    has(&home.fails(&["correct", "r1", "Ana"]), "r1 is forgotten");

    let drawn = home.pipe("\u{feff}Ana likes figs\r\n", &["correct", "r2", "-"]).ok();
    has(&drawn, "Accepting it withdraws r2 (typed");
    assert_eq!(home.recalled("Ana"), ["Ana likes tea"]);
    has(&home.ok(&["review", "accept", "p1"]), "`permit restore r2`");
    assert_eq!(home.recalled("Ana"), ["Ana likes figs"]);
    let pane = home.json(&["correct", "r3", "Ana likes nuts"]);
    assert_eq!(
        (&pane["kind"], column(&pane["replaces"], "id")),
        (&json!("keep"), vec!["r3".into()])
    );
}

#[test]
fn off_a_terminal_each_proposal_is_left_on_a_pane_of_its_own() {
    let home = untidy();
    has(&home.ok(&["tidy", "--dry-run"]), "in place of r3:\n│ Locker code: 4417");
    let planned = home.json(&["tidy", "--dry-run"]);
    assert_eq!(column(&planned, "text"), ["Ana likes green tea", "Locker code: 9021"]);
    has(&home.run(&["tidy", "--dry-run", "--limit", "1"]).stderr, "again for more");
    assert!(home.open_panes().is_empty());
    assert_eq!(column(&home.json(&["tidy"]), "id"), ["p1", "p2"]);
    home.ok(&["review", "reject", "p1"]);
    home.ok(&["review", "accept", "p2"]);
    assert_eq!((home.recalled("tea").len(), home.recalled("locker").len()), (2, 1));
    assert_eq!(home.json(&["tidy"]), json!([]));
    home.ok(&["audit", "verify"]);
}

#[test]
fn on_a_terminal_proposals_are_answered_in_turn() {
    let home = untidy();
    let mut pty = Pty::start(home.command(&["tidy"]));
    pty.expect("1 of 2").expect("p1: [a]ccept").press("a\n").expect("r1 is withdrawn");
    assert_eq!(pty.expect("p2: [a]ccept").press("q\n").exit_code(), Some(0));
    assert_eq!((home.recalled("tea").len(), home.open_panes()), (1, vec!["p2".into()]));
}

#[test]
fn notes_are_confirmed_in_one_sitting() {
    let agent = Agent::new();
    for text in ["tea one", "tea two", "tea three"] {
        agent.call("memory_remember", json!({"text": text}));
    }
    let mut pty = Pty::start(agent.home.command(&["notes", "confirm", "--all"]));
    pty.expect("these 3 notes").expect("[v]alues").press("v\n");
    for (number, key) in [(1, "a\n"), (2, "l\n"), (3, "r\n")] {
        pty.expect(&format!("value {number} of 3: ")).press(key);
    }
    assert_eq!(pty.expect("1 accepted, 1 rejected, 1 left").exit_code(), Some(0));
    assert_eq!(agent.home.recalled("tea"), ["tea one"]);
    assert_eq!(column(&agent.home.json(&["notes"]), "text"), ["tea two"]);
}

#[test]
fn a_pinned_block_opens_each_conversation_of_chat() {
    let assistant = Assistant::new();
    let system = || {
        Ran::from(assistant.command(&["run", "Hello"]).output().unwrap()).ok();
        assistant.model.requests().pop().unwrap()["messages"][0]["content"].to_string()
    };
    let added = assistant.home.json(&["add", "Answer in Portuguese"]);
    let id = added["ids"][0].as_str().unwrap();
    assistant.home.ok(&["pin", id]);
    assert_eq!(column(&assistant.home.json(&["pin"]), "text"), ["Answer in Portuguese"]);
    has(&system(), "Answer in Portuguese");
    assistant.home.ok(&["unpin", id]);
    assert!(!system().contains("Answer in Portuguese"));
}

#[test]
fn a_pinned_block_is_in_the_gateways_instructions() {
    let home = Home::new();
    home.ok(&["add", "Answer in Portuguese"]);
    home.ok(&["pin", "r1"]);
    let mut gateway = home.command(&["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
    let client = json!({"name": "host", "version": "1"});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    writeln!(gateway.stdin.as_mut().unwrap(), "{request}").unwrap();
    let line = BufReader::new(gateway.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    gateway.wait().unwrap();
    let reply: Value = serde_json::from_str(&line).unwrap();
    has(reply["result"]["instructions"].as_str().unwrap(), "r1 typed \"Answer in Portuguese\"");
}
