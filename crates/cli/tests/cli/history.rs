//! What the commands say has happened.

use crate::agent::{Agent, UNREACHABLE};
use crate::assistant::{Assistant, call, send};
use crate::home::{Home, column, has};
use crate::pty::Pty;
use permit_kernel::{Answer, Channel, PaneId, Verdict};
use serde_json::{Value, json};

/// With its rows joined again.
fn log(home: &Home) -> String {
    home.ok(&["log"]).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn latest(home: &Home, event: &str) -> Value {
    let log = home.json(&["log"]);
    let changes = log.as_array().unwrap().iter().map(|record| &record["change"]);
    changes.rev().find(|change| change["event"] == event).unwrap().clone()
}

#[test]
fn an_accepted_call_that_is_never_repeated_is_said_not_to_have_run() {
    let agent = Agent::new();
    let home = &agent.home;
    agent.mail("bo@example.com");
    has(&home.ok(&["review", "accept", "p1", "--once"]), "if the agent is still waiting");
    has(&log(home), "the call has not run yet");
    has(&home.ok(&["status"]), "not run until the agent repeats the call: p1.");
    has(&home.run(&["review", "list"]).stderr, "not run until the agent repeats the call: p1.");
    assert_eq!(home.json(&["status"])["accepted_not_run"], json!(["p1"]));

    let mut pty = Pty::start(home.command(&["review"]));
    pty.expect("Waiting for the agent");
    home.write("home/permit.toml", home.config() + "expire = '1ms'");
    has(&log(home), "it expired before the agent repeated the request, so the call did not run.");
    pty.expect("it expired before the agent repeated");
    assert_eq!(latest(home, "closed")["ran"], false);
    assert_eq!(home.json(&["status"])["accepted_not_run"], json!([]));
    assert!(agent.sent().is_empty() && !log(home).contains("not run yet"));
}

#[test]
fn an_accepted_call_that_fails_is_said_to_have_failed() {
    let agent = Agent::new();
    let home = &agent.home;
    let mut pty = Pty::start(home.command(&["review"]));
    pty.expect("Waiting for the agent");
    for (to, ending) in
        [(UNREACHABLE, "was tried, and failed"), ("bo@example.com", "ran and succeeded")]
    {
        agent.mail(to);
        pty.expect(to).expect("[?]").press("o\n");
        pty.expect("Accepted").expect("still waiting");
        agent.mail(to);
        pty.expect("The call to mail__send").expect(ending);
    }
    has(&log(home), "Pane p1 closed: the call ($h1) was tried, and failed.");
    has(&log(home), "Pane p2 closed: the call ($h2) ran and succeeded.");
    assert_eq!(latest(home, "started")["outcome"], "succeeded");
}

#[test]
fn chat_says_how_each_sensitive_call_ended() {
    let assistant = Assistant::new();
    let declared = "declared = ['Hello', 'bo@example.com', ";
    assistant
        .home
        .write("home/permit.toml", assistant.home.config().replace("declared = [", declared));
    assistant.will([call("mail__read_inbox", json!({})), send("bo@example.com", "Hello")]);
    let mut command = assistant.command(&["chat"]);
    command.env("TERM", "xterm");
    let mut pty = Pty::start(command);
    pty.expect("you> ").press("Go\r").expect("The call to mail__send ($h2) ran and succeeded.");
    pty.expect("bo@example.com").expect("It needed no pane").expect("» Done.");
    assert!(!pty.screen().contains("The call to mail__read_inbox"));

    // A file lies where the server wants its folder.
    std::fs::remove_dir_all(assistant.home.path("outbox")).unwrap();
    assistant.home.write("outbox", "");
    assistant.will([send("cy@example.com", "Hello")]);
    pty.expect("you> ").press("Again\r").expect("[?]").press("o\n");
    pty.expect("The call to mail__send ($h3) was tried, and failed.");
}

#[test]
fn the_log_counts_the_answers_to_a_review() {
    let agent = Agent::new();
    let (home, owner) = (&agent.home, &agent.owner);
    for text in ["one", "two", "three", "four"] {
        agent.call("memory_remember", json!({ "text": text }));
    }
    has(&home.run(&["notes", "confirm", "u1"]).stderr, "p1");
    home.ok(&["review", "accept", "p1", "--once"]);
    has(&log(home), "Pane p1: left for later by you");

    home.ok(&["notes", "confirm", "--all"]);
    let digest = owner.pane(PaneId(2)).unwrap().unwrap().digest;
    let each = vec![Verdict::Accept, Verdict::Reject, Verdict::Once, Verdict::Accept];
    owner.decide(PaneId(2), digest, Answer::Each(each), Channel::Page).unwrap();
    let counts = "2 accepted, 1 rejected, 1 left for later";
    has(&log(home), counts);
    home.ok(&["erase", "u2"]);
    has(&log(home), counts);
}

#[test]
fn restore_brings_back_the_copies_and_the_pin_that_forget_took() {
    let home = Home::new();
    for text in ["Be brief", "Be brief", "Ana likes tea"] {
        home.ok(&["add", text]);
    }
    home.ok(&["pin", "r1"]);
    has(&home.ok(&["forget", "r2"]), "r1, r2. `permit restore r2` brings them back, with the pin.");
    has(&home.ok(&["forget", "r2"]), "forgotten already");
    has(&home.ok(&["unpin", "r1"]), "not pinned");
    has(&home.ok(&["restore", "r2"]), "r1, r2, and pinned r1 again.");
    assert_eq!(column(&home.json(&["pin"]), "id"), ["r1"]);
    assert_eq!(home.json(&["status"])["blocks"]["withdrawn"], 0);
    has(&home.ok(&["restore", "r2"]), "nothing changed");

    // The pin of an earlier forgetting does not return with a later one.
    for command in ["pin", "forget", "restore", "unpin", "forget"] {
        home.ok(&[command, "r3"]);
    }
    assert_eq!(home.json(&["restore", "r3"])["pinned"], json!([]));
}

#[test]
fn undoing_a_revocation_brings_back_the_pin() {
    let agent = Agent::new();
    let home = &agent.home;
    agent.call("memory_remember", json!({"text": "Be brief", "confirm": true}));
    home.ok(&["review", "accept", "p1"]);
    home.ok(&["pin", "r1"]);
    let record = home.json(&["revoke", "u1"])["record"].to_string();
    assert_eq!(home.json(&["pin"]), json!([]));
    home.ok(&["revoke", "--undo", &record]);
    assert_eq!(column(&home.json(&["pin"]), "id"), ["r1"]);
}

#[test]
fn restore_says_so_if_the_pin_no_longer_fits() {
    let home = Home::new();
    let most = permit_kernel::limits::PINNED_BYTES;
    for letter in ["a", "b"] {
        home.ok(&["add", &letter.repeat(most)]);
    }
    for command in [["pin", "r1"], ["forget", "r1"], ["pin", "r2"]] {
        home.ok(&command);
    }
    let ran = home.run(&["restore", "r1"]);
    has(&ran.stderr, "r1 was pinned, and is not now");
    assert_eq!(ran.ok(), "Restored r1.\n");
}

#[test]
fn an_audit_shows_the_alarm_and_what_a_repair_would_lose() {
    let agent = Agent::new();
    let home = &agent.home;
    home.ok(&["add", "Ana likes tea"]);
    home.sql("UPDATE readable SET text = 'Ana likes gin'");
    assert_eq!(home.recalled("Ana"), [""; 0]);
    home.sql("UPDATE readable SET text = 'Ana likes tea'");
    let said = home.ok(&["audit", "verify"]);
    for part in ["An alarm is up", "block r1 has other content", "loses nothing"] {
        has(&said, part);
    }
    assert!(!said.contains("equals"));

    agent.mail("bo@example.com");
    home.sql("UPDATE readable SET text = 'Ana likes gin'");
    let audit: Value =
        serde_json::from_str(&home.run(&["audit", "verify", "--json"]).stdout).unwrap();
    let losses = &audit["repair_would_lose"];
    has(losses["contents"][0].as_str().unwrap(), "block r1, typed by you");
    assert_eq!([&losses["notes"], &losses["panes"]], [1, 1]);
    has(&column(&audit["alarms"], "message")[0], "r1");

    let mut pty = Pty::start(home.command(&["audit", "repair"]));
    pty.expect("block r1, typed by you").expect("will not run: 1").expect("[y/N]").press("\n");
    assert_eq!((pty.exit_code(), home.open_panes().len()), (Some(1), 1));
    let repair = home.json(&["audit", "repair"]);
    assert_eq!([&repair["lost"], &repair["salvaged"]], [1, 1]);
    has(&home.ok(&["audit", "verify"]), "The store equals its replayed log.");
}

#[test]
fn an_audit_foretells_what_a_salvage_drops() {
    let agent = Agent::new();
    let home = &agent.home;
    agent.mail("bo@example.com");
    home.ok(&["review", "accept", "p1"]);
    agent.mail("bo@example.com");
    home.ok(&["add", "Ana likes tea"]);
    home.sql("DELETE FROM log WHERE key = (SELECT max(key) FROM log)");
    let ran = home.run(&["audit", "verify"]);
    for part in ["dropped from the log: 1.", "for tools withdrawn: 1.", "unconfirmed notes: 1."] {
        has(&ran.stdout, part);
    }
    has(&ran.failure(1), "permit audit repair --salvage");
    assert_eq!(home.json(&["audit", "repair", "--salvage"])["salvaged"], 1);
    assert_eq!(home.json(&["status"])["blocks"]["withdrawn"], 1);
}
