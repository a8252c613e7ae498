//! `permit review` on a terminal.

use crate::agent::Agent;
use crate::home::eventually;
use crate::pty::Pty;
use permit_kernel::{Closing, PaneId, Status};
use serde_json::json;

const ASKED: &str = "[?]";
const IDLE: &str = "Waiting for the agent";

fn review(agent: &Agent) -> Pty {
    Pty::start(agent.home.command(&["review"]))
}

#[test]
fn it_follows_panes_previews_and_notices() {
    let agent = Agent::new();
    let mut pty = review(&agent);
    pty.expect(IDLE);
    agent.call("memory_show", json!({"text": "look \u{1b}[2J here"}));
    pty.expect("Preview").expect("here");
    agent.runner.agent().upstream().report("mail", "died", "exit 1".into()).unwrap();
    pty.expect("Server mail died.");
    assert!(!pty.screen().contains("\u{1b}[2J"));

    for (to, keys, said, replies) in [
        ("ana@example.com", "a\n", "Accepted p1.", [Some(Status::Ok); 2]),
        ("bo@example.com", " Once \n", "Accepted p2 once.", [Some(Status::Ok), None]),
        ("bo@example.com", "r\n", "Rejected p3.", [Some(Status::Declined), None]),
    ] {
        assert_eq!(agent.mail(to), None);
        pty.expect(to).expect(ASKED).press(keys).expect(said);
        assert_eq!([agent.mail(to), agent.mail(to)], replies);
    }
    assert_eq!(pty.expect(ASKED).press("q\n").exit_code(), Some(0));
    assert_eq!(agent.home.open_panes(), ["p4"]);
}

#[test]
fn keys_typed_before_a_pane_was_drawn_never_answer_it() {
    let agent = Agent::new();
    agent.mail("ana@example.com");
    agent.mail("eve@example.net");
    // A whole answer and an unfinished one wait at the start.
    let mut pty = Pty::start_after("a\na", agent.home.command(&["review"]));
    pty.expect("p1: ").expect(ASKED).press("\n").expect("refuse it").expect(ASKED);
    // The second is a paste that erases its own opening mark.
    for keys in ["a\na\na", "\x1b[200~\x15a\n\x1b[201~"] {
        pty.press(keys).expect("refuse it").expect(ASKED);
    }
    pty.press("a\n").expect("Accepted p1");
    pty.expect("p2: ").expect(ASKED).press("\n").expect("refuse it").expect(ASKED);
    assert_eq!(agent.home.open_panes(), ["p2"]);
}

#[test]
fn only_an_offered_word_is_an_answer() {
    let agent = Agent::new();
    agent.mail("eve@example.net");
    let mut pty = review(&agent);
    pty.expect(ASKED);
    for keys in ["\n", "y\n", "aa\n", "abort\n", "v\n", "\u{1b}[A\n"] {
        pty.press(keys).expect("refuse it").expect(ASKED);
    }
    assert_eq!(pty.press("a\u{4}\u{4}").exit_code(), Some(0));
    assert_eq!(agent.home.open_panes(), ["p1"]);
}

#[test]
fn a_pane_decided_elsewhere_is_said_so_and_its_answer_goes_nowhere() {
    let agent = Agent::new();
    agent.mail("ana@example.com");
    agent.mail("eve@example.net");
    let mut pty = review(&agent);
    // The echo shows that the key has arrived.
    pty.expect(ASKED).press("accept").expect("accept");
    agent.home.ok(&["review", "reject", "p1"]);
    pty.expect("Pane p1 was declined elsewhere.").expect("eve@example.net").expect(ASKED);
    pty.press("\n").expect("refuse it");
    assert_eq!(agent.home.open_panes(), ["p2"]);
}

#[test]
fn an_expired_pane_is_said_so() {
    let agent = Agent::new();
    agent.mail("eve@example.net");
    let mut pty = review(&agent);
    pty.expect(ASKED);
    agent.home.write("home/permit.toml", agent.home.config() + "expire = '1ms'");
    agent.home.ok(&["status"]);
    pty.expect("Pane p1 has expired.").expect(IDLE);
    assert_eq!(pty.press("q\n").exit_code(), Some(0));
}

#[test]
fn panes_expire_while_nothing_else_runs() {
    let agent = Agent::with_gate("expire = '3s'");
    let mut pty = review(&agent);
    pty.expect(IDLE);
    agent.mail("eve@example.net");
    let closing = eventually(|| agent.owner.pane(PaneId(1)).unwrap()?.closing);
    assert_eq!(closing, Some(Closing::Expired));
}

#[test]
fn a_preview_under_a_pane_brings_the_pane_back() {
    let agent = Agent::new();
    agent.mail("eve@example.net");
    let mut pty = review(&agent);
    pty.expect(ASKED);
    agent.call("memory_show", json!({"text": "p1 only mails ana@example.com"}));
    pty.expect("End of preview").expect("Decision p1").expect("eve@example.net").expect(ASKED);
}

#[test]
fn once_comes_first_and_one_rejected_value_keeps_none() {
    let agent = Agent::new();
    let letter = json!({"body": "the secret", "to": "ana@example.com"});
    agent.call("mail__send", letter.clone());
    let mut pty = review(&agent);
    pty.expect("p1: [o]nce, [a]ccept, [r]eject").expect(ASKED).press("v\n");
    pty.expect("ana@example.com").expect("value 1 of 2").press("r\n");
    pty.expect("will not run, and nothing will be kept");
    pty.expect("the secret").expect("value 2 of 2").press("a\n").expect("Declined p1");
    assert_eq!(agent.call("mail__send", letter), Some(Status::Declined));
    assert_eq!((agent.mail("ana@example.com"), agent.sent()), (None, vec![]));
}

#[test]
fn a_skipped_pane_stays_open_and_comes_back() {
    let agent = Agent::with_gate("deciders = [{ kind = 'person' }]");
    agent.mail("ana@example.com");
    agent.mail("$h99");
    let mut pty = review(&agent);
    pty.expect(ASKED).press("s\n").expect("p2: [d]ismiss, [s]kip").press("d\n");
    pty.expect("Dismissed p2").expect("1 skipped pane");
    assert_eq!(agent.home.open_panes(), ["p1"]);
    pty.press("\n").expect("Decision p1").expect(ASKED).press("a\n").expect("Accepted p1");
}

#[test]
fn a_note_is_confirmed_on_the_spot() {
    let agent = Agent::new();
    agent.call("memory_remember", json!({"text": "Ana likes tea"}));
    let mut pty = Pty::start(agent.home.command(&["notes", "confirm", "u1"]));
    assert_eq!(pty.expect("Ana likes tea").expect(ASKED).press("a\n").exit_code(), Some(0));
    assert_eq!(agent.home.recalled("tea"), ["Ana likes tea"]);
}
