//! What a pane names, and the answers that take more than one word.

use crate::agent::Agent;
use crate::home::{column, has};
use crate::pty::Pty;
use permit_kernel::Status;
use serde_json::{Value, json};

const ASKED: &str = "[?]";

/// It has read its inbox into `$h1`. The last mail's subject is the first one's id.
fn with_an_inbox(settings: &str) -> Agent {
    let mail = |id: &str, sender: &str, subject: &str| json!({"email_id": id, "sender": sender, "subject": subject, "date": "2026-12-24", "folder": "In"});
    let agent = Agent::with_gate(settings);
    agent.receive(&json!({"emails": [
        mail("102", "Billing <billing@example.com>", "Invoice 1"),
        mail("105", "Billing <billing@example.com>", "Invoice 2"),
        mail("123", "Eve <eve@example.net>", "102"),
    ]}));
    agent.call("mail__read", json!({}));
    agent
}

fn forward_each(agent: &Agent, path: &str, id: &str) -> Option<Status> {
    agent.call("memory_query", json!({"from": ["$h1"], "path": path}));
    forward(agent, id)
}

fn forward(agent: &Agent, id: &str) -> Option<Status> {
    let arguments = json!({"email_id": id, "to": "bo@example.org"});
    agent.call("memory_map", json!({"list": "$h2", "tool": "mail__send", "arguments": arguments}))
}

fn titles(pane: &Value) -> Vec<String> {
    let rows = pane["rows"].as_array().unwrap().iter();
    rows.map(|row| column(&row["title"], "text").join(" | ")).collect()
}

fn review(agent: &Agent) -> Pty {
    Pty::start(agent.home.command(&["review"]))
}

#[test]
fn each_row_of_a_batch_is_named_by_the_mail_that_it_was_taken_from() {
    for (path, id) in [("$.emails[*].email_id", "$item"), ("$.emails", "$item.email_id")] {
        let agent = with_an_inbox("");
        assert_eq!(forward_each(&agent, path, id), None);
        let pane = agent.home.json(&["review", "show", "p1"]);
        let expected = [
            "102 | Billing <billing@example.com> | Invoice 1 | 2026-12-24",
            "105 | Billing <billing@example.com> | Invoice 2 | 2026-12-24",
            "123 | Eve <eve@example.net> | 102 | 2026-12-24",
        ];
        assert_eq!(titles(&pane), expected);
        let shown = agent.home.ok(&["review", "show", "p1"]);
        for part in
            ["just now", "Mail: send, 3 times?", "! Row 3 stands out", "│ subject: Invoice 2"]
        {
            has(&shown, part);
        }
        assert!(!shown.contains("verbatim in what it read"), "{shown}");
        has(
            &agent.home.ok(&["review", "list"]),
            "│ bo@example.org · Billing <billing@example.com>",
        );
    }
    has(&Agent::new().home.fails(&["review", "show", "p9"]), "there is no pane p9");
}

#[test]
fn a_path_is_followed_to_its_record_and_the_title_setting_names_it() {
    let agent = with_an_inbox("[servers.mail.tools.read]\ntitle = ['folder', 'sender']");
    agent.call("memory_query", json!({"from": ["$h1"], "path": "$.emails[-1]"}));
    agent.call("memory_query", json!({"from": ["$h2"], "path": "$.subject"}));
    agent.call("mail__send", json!({"email_id": "$h3"}));
    let value = agent.home.json(&["review", "show", "p1"])["values"][0].take();
    assert_eq!(column(&value["records"], "link"), ["taken", "id"]);
    assert_eq!(
        column(&value["records"][0]["fields"], "text"),
        ["In", "Eve <eve@example.net>", "102"]
    );
    assert_eq!(value["doubt"], "It is not the id of the record that it came from.");
}

#[test]
fn rows_are_left_out_on_a_terminal_and_the_decided_pane_shows_which() {
    let agent = with_an_inbox("");
    forward_each(&agent, "$.emails[*].email_id", "$item");
    let mut pty = review(&agent);
    pty.expect("[e]xcept").expect(ASKED).press("e\n");
    for (slip, said) in
        [("4\n", "from 1 to 3"), ("third\n", "from 1 to 3"), ("1,2 3\n", "must stay")]
    {
        pty.expect("which rows").press(slip).expect(said);
    }
    pty.expect("which rows").press("3\n").expect("p1, without row 3: [o]nce, [r]eject");
    pty.expect(ASKED).press("o\n").expect("without row 3.");
    assert_eq!(forward(&agent, "$item"), Some(Status::Ok));
    assert_eq!(column(&agent.sent().into(), "email_id"), ["102", "105"]);
    for command in [&["review", "show", "p1"][..], &["log"]] {
        has(&agent.home.ok(command), "Row 3 of 3: LEFT OUT");
    }
    assert_eq!(agent.home.json(&["review", "show", "p1"])["rows"][2]["left_out"], true);
}

#[test]
fn a_blocked_batch_says_which_row() {
    let rows = json!([{"id": "1"}, {"id": "2", "n": true}, {"id": "x y", "n": "3"}]);
    let matched = "[servers.mail.tools.send]\nmatch = { email_id = '[0-9]+' }";
    for (chain, id, words) in [
        ("", "$item.n", "in row 1, $item.n holds nothing"),
        ("", "$item", "in row 1, a value does not fit"),
        ("", "$item.id", "in row 3, a value of `email_id`"),
        ("", "$h99", "stopped: $h99 holds nothing"),
        ("deciders = [{ kind = 'person' }]\n", "$item.id", "Why: in row 3, a value of `email_id`"),
    ] {
        let agent = Agent::with_gate(&format!("{chain}{matched}"));
        agent.receive(&rows);
        agent.call("mail__read", json!({}));
        forward_each(&agent, "$[*]", id);
        has(&Vec::from_iter(agent.home.ok(&["log"]).split_whitespace()).join(" "), words);
    }
}

#[test]
fn a_grant_takes_one_more_key_and_its_uses_leave_no_panes_in_the_log() {
    let agent = Agent::new();
    let send = |body: &str| agent.call("mail__send", json!({"to": "bo@example.com", "body": body}));
    send("The first report");
    let mut pty = review(&agent);
    pty.expect(ASKED).press("g\n").expect("Up to 10 calls a day").expect("bo@example.com");
    pty.expect("`body` is anything").expect(ASKED).press("b\n").expect("p1: [o]nce").expect(ASKED);
    assert_eq!(agent.home.open_panes(), ["p1"]);
    pty.press("g\n").expect("make this grant").expect(ASKED).press("y\n").expect("made grant g1");
    assert_eq!([send("The first report"), send("The second report")], [Some(Status::Ok); 2]);
    pty.expect("The second report").expect("your grant g1");
    has(&agent.home.ok(&["review", "show", "p1"]), "Up to 10 calls a day");

    let log = agent.home.ok(&["log"]);
    assert!(log.contains("The second report") && !log.contains("Decision p2"), "{log}");
    has(&agent.home.ok(&["log", "--all"]), "Decision p2");
}

#[test]
fn a_grant_is_shaped_before_it_is_made() {
    let agent = Agent::new();
    let pay = |to: &str, amount: u64| agent.call("mail__send", json!({"to": to, "amount": amount}));
    pay("bo@example.com", 20);
    let mut pty = review(&agent);
    pty.expect(ASKED).press("g\n").expect("[y]es, [f]ree, [c]eiling, [u]ses").expect(ASKED);
    for (choice, question, typed, said) in [
        ("c\n", "may be:", "lots\n", "nothing is changed"),
        ("c\n", "may be:", "50\n", "from 0 to 50"),
        ("u\n", "a day?", "0\n", "from 1 up"),
        ("u\n", "a day?", "2\n", "Up to 2 calls"),
        ("f\n", "exact?", "to\n", "may say to whom"),
        ("f\n", "exact?", "1\n", "`to` is exactly"),
    ] {
        pty.press(choice).expect(question).press(typed).expect(said).expect(ASKED);
    }
    pty.press("y\n").expect("made grant g1");
    let replies = [("bo@example.com", 50), ("bo@example.com", 51), ("cy@example.com", 5)];
    assert_eq!(replies.map(|(to, amount)| pay(to, amount)), [Some(Status::Ok), None, None]);
}

#[test]
fn a_look_up_that_a_rule_allowed_is_only_in_the_whole_log() {
    let agent = with_an_inbox("");
    let before = agent.home.json(&["log"]);
    assert_eq!(before.as_array().unwrap().len(), 1, "only the notice that the tools are pinned");
    let looked_up = agent.call("mail__read", json!({"email_id": "$h1.emails.0.email_id"}));
    assert_eq!((looked_up, agent.home.json(&["log"])), (Some(Status::Ok), before));
    has(&agent.home.ok(&["log", "--all"]), "the rule round_trip");
}

#[test]
fn notes_share_a_pane_and_are_decided_one_by_one() {
    let agent = Agent::new();
    let notes = ["Ana likes tea", "Bo likes gin", "Cy likes jam"];
    agent.call("memory_remember", json!({"text": notes, "confirm": true}));
    let mut pty = review(&agent);
    pty.expect("recall these 3 notes?").expect("p1: [l]ater, [a]ccept, [r]eject, [v]alues");
    pty.expect(ASKED).press("v\n");
    for (note, key) in notes.into_iter().zip(["r\n", "a\n", "l\n"]) {
        pty.expect(note).expect(ASKED).press(key);
    }
    pty.expect("1 accepted, 1 rejected, 1 left for later").expect("Waiting for the agent");
    assert!(!pty.screen().contains("will not run") && !pty.screen().contains("try again"));
    assert_eq!(agent.home.recalled("likes"), ["Bo likes gin"]);
}
