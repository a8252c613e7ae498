//! `review accept --always` and `--leave-out`, and grants in `allowed`, `revoke` and `erase`.

use crate::agent::Agent;
use crate::home::has;
use crate::pty::Pty;
use permit_kernel::Status;
use serde_json::{Value, json};

const RUNS: Option<Status> = Some(Status::Ok);
const ASKS: Option<Status> = None;

fn send(agent: &Agent, to: impl Into<Value>, body: impl Into<Value>) -> Option<Status> {
    agent.call("mail__send", json!({"to": to.into(), "body": body.into()}))
}

/// One mail to each of three addresses, from a pasted list.
fn send_to_all(agent: &Agent) -> Option<Status> {
    let arguments = json!({"to": "$item", "body": "See you on Friday"});
    agent.call("memory_map", json!({"list": "$h2", "tool": "mail__send", "arguments": arguments}))
}

fn with_a_batch() -> Agent {
    let agent = Agent::new();
    let list = json!(["ana@example.com", "eve@example.net", "bo@example.com"]);
    agent.runner.agent().paste(list.to_string(), "a list").unwrap();
    agent.call("memory_query", json!({"from": ["$h1"], "path": "$[*]", "kind": "list"}));
    assert_eq!(send_to_all(&agent), ASKS);
    agent
}

#[test]
fn always_says_what_it_allows_and_allowed_lists_it_until_it_is_revoked() {
    let agent = Agent::new();
    let home = &agent.home;
    send(&agent, "bo@example.com", "Week one");
    let printed = home.ok(&["review", "accept", "p1", "--always"]);
    for words in ["Up to 10 calls a day", "`to` is exactly", "`body` is anything", "grant g1"] {
        has(&printed, words);
    }
    assert_eq!(send(&agent, "bo@example.com", "Week one"), RUNS);
    assert_eq!(send(&agent, "bo@example.com", "Week two"), RUNS);
    assert_eq!(send(&agent, "eve@example.net", "Week two"), ASKS);

    let listed = home.ok(&["allowed", "mail__send"]);
    for words in ["g1", "1 call today", "bo@example.com", "`body` is anything"] {
        has(&listed, words);
    }
    let grant = &home.json(&["allowed"])["grants"][0];
    assert_eq!(
        json!([grant["id"], grant["used_today"], grant["free"]]),
        json!(["g1", 1, ["body"]])
    );
    assert_eq!(grant["rows"][0]["exact"][0]["text"], "bo@example.com");
    has(&home.ok(&["lineage", "g1"]), "by grant g1");
    has(&home.run(&["export"]).stderr, "grants are not in it");

    has(&home.ok(&["revoke", "g1"]), "Grants ended, for good: g1");
    assert_eq!(home.json(&["allowed"])["grants"], json!([]));
    assert_eq!(send(&agent, "bo@example.com", "Week three"), ASKS);
}

#[test]
fn free_adds_to_the_default_grant_and_per_day_limits_it() {
    let agent = Agent::new();
    send(&agent, "bo@example.com", "Week one");
    let flags = ["review", "accept", "p1", "--always", "--free", "to", "--per-day", "1"];
    let accepted = agent.home.json(&flags);
    assert_eq!(accepted["answer"], "always");
    assert_eq!(accepted["grant"]["free"], json!(["body", "to"]));
    assert_eq!(send(&agent, "ana@example.com", "Week two"), RUNS);
    assert_eq!(send(&agent, "ana@example.com", "Week three"), ASKS);
}

#[test]
fn a_ceiling_takes_amounts_up_to_it_also_at_a_content_argument() {
    let agent = Agent::new();
    send(&agent, "bo@example.com", 12);
    let printed = agent.home.ok(&["review", "accept", "p1", "--always", "--ceiling", "body=50"]);
    has(&printed, "any amount from 0 to 50");
    let amounts = [json!(50), json!(50.01), json!(-1), json!("a lot")];
    assert_eq!(amounts.map(|it| send(&agent, "bo@example.com", it)), [RUNS, ASKS, ASKS, ASKS]);
}

#[test]
fn rows_that_are_left_out_neither_run_nor_join_the_grant() {
    let agent = with_a_batch();
    has(&agent.home.ok(&["review", "accept", "p1", "--leave-out", "2"]), "without row 2");
    assert_eq!(send_to_all(&agent), RUNS);
    let sent = Vec::from_iter(agent.sent().into_iter().map(|mail| mail["to"].clone()));
    assert_eq!(sent, ["ana@example.com", "bo@example.com"]);

    assert_eq!(send_to_all(&agent), ASKS);
    let accepted = agent.home.json(&["review", "accept", "p2", "--always", "--leave-out", "2,3"]);
    assert_eq!(accepted["left_out"], json!([2, 3]));
    assert_eq!(send(&agent, "ana@example.com", "Or Monday"), RUNS);
    assert_eq!(send(&agent, "eve@example.net", "Or Monday"), ASKS);
}

#[test]
fn flags_that_do_not_fit_the_pane_name_the_cause_and_leave_it_open() {
    let agent = with_a_batch();
    send(&agent, "bo@example.com", 12);
    agent.call("memory_confirm", json!({"handle": "$h1"}));
    for (flags, code, cause) in [
        ("p1 --leave-out 4", 1, "has 3 rows, so there is no row 4"),
        ("p1 --leave-out 1,2,3", 1, "every row"),
        ("p1 --leave-out 0", 2, "counted from 1"),
        ("p2 --leave-out 1", 1, "not a batch"),
        ("p2 --always --free cc", 1, "can loosen body, to"),
        ("p2 --always --ceiling to=5", 1, "other than an amount"),
        ("p2 --always --ceiling body=5 --free body", 1, "a second time"),
        ("p2 --always --ceiling body=1.5", 2, "whole number"),
        ("p2 --always --ceiling 5", 2, "ARGUMENT=N"),
        ("p2 --always --per-day 0", 2, "--per-day"),
        ("p2 --always --once", 2, "--once"),
        ("p2 --free to", 2, "--always"),
        ("p2 --per-day 3", 2, "--always"),
        ("p3 --always", 1, "only a call takes a grant"),
    ] {
        let arguments = Vec::from_iter(["review", "accept"].into_iter().chain(flags.split(' ')));
        has(&agent.home.run(&arguments).failure(code), cause);
    }
    assert_eq!(agent.home.open_panes(), ["p1", "p2", "p3"]);
}

#[test]
fn a_terminal_shows_the_terms_before_it_asks() {
    let agent = Agent::new();
    send(&agent, "bo@example.com", "Week one");
    let mut pty = Pty::start(agent.home.command(&["review", "accept", "p1", "--always"]));
    pty.expect("Up to 10 calls a day").expect("Accept p1 and make this grant? [y/N]").press("n\n");
    assert_eq!((pty.exit_code(), agent.home.open_panes().len()), (Some(1), 1));
}

#[test]
fn an_erasure_and_an_undoing_say_what_became_of_a_grant() {
    let agent = with_a_batch();
    let home = &agent.home;
    home.ok(&["review", "accept", "p1", "--always"]);
    let record = home.json(&["revoke", "h1"])["record"].to_string();
    has(&home.ok(&["revoke", "--undo", &record]), "stay ended, until you make them again");

    send(&agent, "bo@example.com", "Week one");
    home.ok(&["review", "accept", "p2", "--always"]);
    has(&home.ok(&["erase", "text:bo@example.com"]), "Grants ended: g2");
}
