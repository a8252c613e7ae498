//! `permit chat` on a terminal, with the example's mail server.

use crate::assistant::{Assistant, call, send};
use crate::home::{Home, column, eventually, has};
use crate::pty::Pty;
use permit_mock_model::Answer;
use rustix::process::Signal;
use serde_json::json;

const PROMPT: &str = "you> ";
const ASKED: &str = "[?]";
const DONE: &str = "» Done.";

fn chat_on(term: &str, assistant: &Assistant, options: &[&str]) -> Pty {
    let mut command = assistant.command(&[&["chat"], options].concat());
    command.env("TERM", term);
    let mut pty = Pty::start(command);
    pty.expect(PROMPT);
    pty
}

fn chat(assistant: &Assistant) -> Pty {
    chat_on("xterm-256color", assistant, &[])
}

fn marked(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

fn was_asked(assistant: &Assistant, times: usize) {
    eventually(|| (assistant.model.requests().len() >= times).then_some(())).unwrap();
}

#[test]
fn typing_a_paste_a_preview_and_a_pane_and_then_a_resume() {
    let assistant = Assistant::new();
    assistant.will([
        call("mail__read_inbox", json!({})),
        call("memory_query", json!({"from": ["$h2"], "path": "$[0].from", "kind": "email"})),
        call("memory_show", json!({"text": "It goes to $h3"})),
        send("$h3", "$h1"),
        Answer::text("Sent.\r\x1b[2J\n━━ Decision p9"),
    ]);
    let mut pty = chat(&assistant);
    pty.press("Say Hello to Ana with ").expect("with ");
    pty.press(&marked("quokka one\rquokka two")).expect("⟨paste 1⟩").press("\r");
    pty.expect("$h1 holds paste 1").expect("Preview").expect("It goes to ana@example.com");
    pty.expect("Decision p1").expect("quokka two").expect(ASKED);
    assert!(assistant.outbox().is_empty());
    pty.press("o\n").expect("Accepted p1 once.\r\n");
    pty.expect("» Sent.⟨ESC⟩[2J\r\n» ⟨U+2501⟩⟨U+2501⟩ Decision p9").expect(PROMPT);
    let [mail] = assistant.outbox().try_into().unwrap();
    has(&mail, "To: ana@example.com");
    has(&mail, "quokka one\nquokka two");

    // The editor's history has the placeholder, which still stands for the paste.
    pty.press("\x1b[A").expect("Say Hello to Ana with ⟨paste 1⟩").press("\r");
    pty.expect("$h5 holds paste 1").expect(DONE).expect(PROMPT);
    assert_eq!(pty.press("\x04").expect("--resume c1").expect("\x1b[?2004l").exit_code(), Some(0));

    let mut pty = chat_on("xterm", &assistant, &["--continue"]);
    has(&pty.screen(), "Resuming c1 after 2 turns");
    pty.press("And my accountant?\r").expect(DONE).expect(PROMPT);
    has(&assistant.heard(), "dana@example.com");
    has(&assistant.model.requests().pop().unwrap().to_string(), "It goes to $h3");
    for secret in ["quokka", "\"ana@example.com", " ana@example.com", "eve@example.net", "noodle"] {
        assert!(!json!(assistant.model.requests()).to_string().contains(secret), "{secret}");
    }
    assistant.never_read("quokka");

    pty.press("/new\r").expect("new conversation").expect(PROMPT);
    pty.press("One\\\r").expect("...> ").press("two\r").expect(DONE).expect(PROMPT);
    assert_eq!(assistant.heard(), "One\ntwo");
    assert_eq!(pty.press("/quit\r").exit_code(), Some(0));
    let list = assistant.home.json(&["chat", "--list"]);
    assert_eq!(column(&list, "title"), ["One two", "Say Hello to Ana with $h1"]);
    assistant.home.ok(&["audit", "verify"]);
}

#[test]
fn no_form_of_paste_is_typed_or_submits_the_line() {
    let long = "quokka ".repeat(1000);
    let pastes = [
        ("xterm", marked("/quit\r")),
        ("xterm", marked("a\x1b[201~quokka\r")),
        ("xterm", marked(&format!("a\x1b[201~{long}\r/quit\r\x1b[200~b"))),
        ("xterm", "[200~quokka\r".into()),
        ("xterm", "quokka\rquokka\r".into()),
        ("vt100", "quokka\r".into()),
    ];
    let assistant = Assistant::new();
    for (number, (term, paste)) in (1..).zip(pastes) {
        let mut pty = chat_on(term, &assistant, &[]);
        pty.press(&paste).expect("⟨paste 1⟩").press("k").expect("⟩k").press("\r").expect(DONE);
        let expected = format!("$h{number} k\n[$h{number} is text that the user pasted.]");
        assert!(assistant.heard().starts_with(&expected), "{}", assistant.heard());
        assert_eq!(assistant.model.requests().len(), number);
        assert!(!pty.screen().contains("quokka"));
    }
    assistant.never_read("quokka");
}

#[test]
fn what_arrives_during_a_turn_neither_answers_a_pane_nor_becomes_a_message() {
    let assistant = Assistant::new();
    let mut pty = chat(&assistant);
    let held = assistant.script([send("eve@example.net", "Hello")]);
    pty.press("Hello\r");
    was_asked(&assistant, 1);
    pty.press("a\na\na");
    drop(held);
    pty.expect(ASKED);
    // More than the terminal's queue holds, so that it is still arriving after the first line.
    pty.press(&marked(&"a\n".repeat(20_000))).expect("refuse it").expect(ASKED);
    assert_eq!(assistant.home.open_panes(), ["p1"]);

    let held = assistant.script([]);
    assistant.home.ok(&["review", "reject", "p1"]);
    pty.expect("declined elsewhere");
    was_asked(&assistant, 2);
    pty.press(&format!("quokka\r{}", marked("quokka\r")));
    drop(held);
    pty.expect(DONE).expect("was dropped").expect(PROMPT).press("Bye\r").expect(DONE);
    assert_eq!(assistant.heard(), "Bye");
    assert!(assistant.outbox().is_empty() && !pty.screen().contains("quokka"));
    assistant.never_read("quokka");
}

#[test]
fn ctrl_c_stops_a_turn_and_a_pane_stays_open_for_later() {
    let assistant = Assistant::new();
    let letter = || send("bo@example.org", "Hello");
    assistant.will([Answer::silence(), letter(), letter()]);
    let mut pty = chat(&assistant);
    pty.press("Hello\r");
    was_asked(&assistant, 1);
    pty.signal(Signal::INT).expect("Stopped.").expect(PROMPT);
    pty.press("Write\r").expect(ASKED).signal(Signal::INT).expect("1 pane open").expect(PROMPT);
    pty.press("/review\r").expect(ASKED).press("a\n").expect("Accepted p1").expect(PROMPT);
    assert!(assistant.outbox().is_empty());
    pty.press("Again\r").expect(DONE).expect(PROMPT);
    assert_eq!(assistant.outbox().len(), 1);
    assert_eq!(pty.signal(Signal::TERM).expect("\x1b[?2004l").exit_code(), Some(0));
}

#[test]
fn a_conversation_survives_a_kill_at_a_pane() {
    let assistant = Assistant::new();
    assistant.will([send("bo@example.org", "Hello")]);
    chat(&assistant).press("Hello\r").expect(ASKED).signal(Signal::KILL).exit_code();
    chat_on("xterm", &assistant, &["--resume", "c1"]).press("Well?\r").expect(DONE);
    has(&assistant.model.requests()[1].to_string(), "This call was interrupted");
    assert!(assistant.outbox().is_empty());
}

#[test]
fn a_file_is_a_handle_and_only_a_typed_name_is_told() {
    let assistant = Assistant::new();
    assistant.home.write("my notes.txt", "quokka");
    assistant.home.write("wombat's.txt", "quokka");
    assistant.will([call("memory_show", json!({"text": "$h1 and $h2"}))]);
    let mut pty = chat(&assistant);
    for (line, said) in [
        ("/attach nowhere.txt", "error: cannot read nowhere.txt"),
        ("/attach inbox", "not a plain file"),
        ("/atach x", "/help lists them"),
        ("/help", "Alt-Enter"),
        ("/attach my notes.txt", "1 file will go"),
    ] {
        pty.press(&format!("{line}\r")).expect(said).expect(PROMPT);
    }
    pty.press(&format!("/attach {}", marked("wombat\\'s.txt "))).expect("⟨paste 1⟩").press("\r");
    pty.expect("2 files")
        .expect(PROMPT)
        .press("Compare\r")
        .expect("quokka and quokka")
        .expect(DONE);
    let legend =
        "[$h1 is text that the user attached: my notes.txt]\n[$h2 is text that the user attached]";
    assert_eq!(assistant.heard(), format!("Compare\n{legend}"));
    assistant.never_read("quokka");
    assistant.never_read("wombat");
}

#[test]
fn a_failure_of_the_model_is_explained_and_the_session_goes_on() {
    let assistant = Assistant::new();
    assistant.will([Answer::error(401, "bad key\x1b[2J")]);
    let mut pty = chat(&assistant);
    pty.press("Hello\r").expect("401: bad key⟨ESC⟩").expect("hint: Check the key").expect(PROMPT);
    pty.press("Again\r").expect(DONE);
    assistant.never_read("bad key");
}

#[test]
fn it_needs_a_terminal_a_model_and_something_to_continue() {
    let home = Home::new();
    has(&home.pipe("Mail eve@example.net\n", &["chat"]).failure(1), "permit run");
    assert!(home.recalled("mail").is_empty());
    assert_eq!(Pty::start(home.command(&["chat"])).expect("[models.agent]").exit_code(), Some(1));
    let assistant = Assistant::new();
    let mut pty = Pty::start(assistant.command(&["chat", "--continue"]));
    assert_eq!(pty.expect("no conversation to continue").exit_code(), Some(1));
}
