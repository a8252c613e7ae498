//! `permit learn`, with a real community's server.

use crate::assistant::{Assistant, call};
use crate::home::*;
use permit_mock_model::{Answer, MockModel};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::Child;

const LESSON: &str = "When the router blinks red, reseat its fibre cable.";
const ACCEPTS: &str =
    "deciders = [{ kind = 'command', command = '/bin/echo', args = ['accept'] }]\n";
const UNATTENDED: &str = "[learn]\nunattended_consent = true\n";

/// Any one acceptance promotes.
struct Community {
    operator: Home,
    server: Child,
    url: String,
}

impl Community {
    fn new() -> Self {
        let operator = Home::new();
        operator.ok(&["community", "init", "--curated", "1"]);
        let mut server =
            operator.command(&["community", "serve", "--listen", "127.0.0.1:0"]).spawn().unwrap();
        let line = BufReader::new(server.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { operator, server, url: line.rsplit(' ').next().unwrap().into() }
    }

    fn admit(&self, home: &Home) {
        let invitation = self.operator.ok(&["community", "invite", "--pool", "a", "--reviewer"]);
        home.ok(&["community", "join", &self.url, invitation.trim()]);
    }

    fn member(&self, gate: &str) -> Home {
        let home = Home::with_config(&format!("[gate]\n{gate}"));
        self.admit(&home);
        home
    }

    fn texts(&self, state: &str) -> Vec<String> {
        column(&self.operator.json(&["community", "items", "--state", state]), "text")
    }
}

impl Drop for Community {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

fn learn_from(home: &Home, text: &str) -> Value {
    home.write("work.txt", text);
    home.json(&["learn", "--file", "work.txt"])
}

fn reader(model: &MockModel) -> String {
    format!(
        "[models.reader]\nprovider = 'openai'\nmodel = 'm'\nbase_url = '{}'\n",
        model.base_url()
    )
}

#[test]
fn a_lesson_waits_for_the_gate_and_then_for_a_person_to_consent() {
    let community = Community::new();
    let home = community.member("");
    for step in ["gate", "consent"] {
        assert_eq!(column(&learn_from(&home, LESSON), "fate"), ["waiting"], "{step}");
        assert_eq!(home.recalled("router").len(), usize::from(step == "consent"));
        assert!(community.texts("candidate").is_empty());
        let [pane] = &home.open_panes()[..] else { panic!("one pane, however often it runs") };
        home.ok(&["review", "accept", pane]);
    }
    assert_eq!(column(&home.json(&["learn"]), "fate"), ["published"]);
    assert_eq!(community.texts("candidate"), [LESSON]);
    assert_eq!(learn_from(&home, &format!("\u{feff}{LESSON}\r\n")), json!([]));
}

#[test]
fn a_program_consents_only_under_the_setting_and_can_still_refuse() {
    let community = Community::new();
    let fate = |gate: &str| column(&learn_from(&community.member(gate), LESSON), "fate").concat();
    let on_consent = |answer: &str| {
        let script =
            format!("read -r pane; case $pane in *publish*) {answer};; *) echo accept;; esac");
        format!(
            "deciders = [{{ kind = 'command', command = '/bin/sh', args = ['-c', '{script}'] }}]\n{UNATTENDED}"
        )
    };
    assert_eq!(fate(ACCEPTS), "waiting");
    assert_eq!(fate(&on_consent("echo reject")), "kept");
    assert_eq!(fate(&on_consent("exit 1")), "waiting");
    assert_eq!(
        fate(&format!("{}{UNATTENDED}", ACCEPTS.replace("'accept'", "'reject'"))),
        "declined"
    );
    assert!(community.texts("candidate").is_empty());
    assert_eq!(fate(&on_consent("echo pass")), "published");
}

#[test]
fn the_screen_keeps_what_is_private_specific_or_known() {
    let community = Community::new();
    let home =
        community.member(&format!("{ACCEPTS}{UNATTENDED}[memory]\ndeclared = ['Quokka Ltd']"));
    let lines = [
        (LESSON, "published"),
        ("When the router blinks red, reseat its fibre cable!", "has it already"),
        ("If the line is down, write to ana@example.com first.", "a mail address"),
        ("When quokka ltd calls, answer within the hour.", "declared"),
        ("If the line is down, look at ticket 48213.", "one case"),
        ("If the login fails, use admin with password hunter2.", "a secret"),
        ("When my router is slow, move it upstairs.", "one case"),
    ];
    let text = lines.map(|(line, _)| line).join("\nThe customer sighed.\r");
    let details = column(&learn_from(&home, &text), "detail");
    assert_eq!(details.len(), lines.len());
    lines.iter().zip(details).for_each(|((_, why), detail)| has(&detail, why));
    let other = community.member(&format!("{ACCEPTS}{UNATTENDED}"));
    has(&column(&learn_from(&other, lines[1].0), "detail")[0], "has it already");
    assert_eq!(community.texts("candidate"), [LESSON]);
}

#[test]
fn a_run_that_is_killed_at_either_pane_goes_on_and_publishes_once() {
    let community = Community::new();
    let script = "read -r pane; case $pane in *publish*) at=consent;; *) at=gate;; esac; \
                  if [ -e $at ]; then echo accept; else : > $at; kill -9 $PPID; fi";
    let home = community.member(&format!(
        "deciders = [{{ kind = 'command', command = '/bin/sh', args = ['-c', '{script}'] }}]\n{UNATTENDED}"
    ));
    home.write("work.txt", LESSON);
    for _ in 0..2 {
        assert_eq!(home.run(&["learn", "--file", "work.txt"]).code, None);
    }
    assert_eq!(column(&learn_from(&home, LESSON), "fate"), ["published"]);
    assert_eq!(
        (home.recalled("router"), community.texts("candidate")),
        (vec![LESSON.into()], vec![LESSON.into()])
    );
}

#[test]
fn the_reader_draws_a_lesson_from_output_that_the_agent_never_read() {
    let model =
        MockModel::start(|request| match request["messages"][1]["content"].as_str().unwrap() {
            note if note.starts_with("Note:") => Answer::text(
                json!({"kind": if note.contains("Dana") { "private" } else { "general" }})
                    .to_string(),
            ),
            _ => Answer::text(json!({"lessons": [LESSON, "Dana works late.", " "]}).to_string()),
        });
    let (community, settings) =
        (Community::new(), format!("{ACCEPTS}{UNATTENDED}after_conversation = true\n"));
    let assistant = Assistant::with_gate(&format!("{settings}{}", reader(&model)));
    community.admit(&assistant.home);
    assistant.home.write("input", "the fibre was loose, says zqxjk");
    let input = std::fs::File::open(assistant.home.path("input")).unwrap();
    let ran: Ran =
        assistant.command(&["run", "Mend the router"]).stdin(input).output().unwrap().into();
    has(&ran.stderr, "published");
    has(&ran.stderr, "something private");
    has(&model.requests()[0].to_string(), "zqxjk");
    assistant.never_read("zqxjk");
    assert_eq!(community.texts("candidate"), [LESSON]);
    assert_eq!(assistant.home.json(&["learn"]), json!([]));
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn a_note_becomes_knowledge_that_a_new_agent_starts_with() {
    let community = Community::new();
    let author = Assistant::with_gate(&format!("{ACCEPTS}{UNATTENDED}"));
    let reviewer = Assistant::with_gate(&format!("{ACCEPTS}[learn]\nbefore_task = true"));
    let newcomer = Assistant::new();
    let run = |assistant: &Assistant, text| {
        community.admit(&assistant.home);
        Ran::from(assistant.command(&["run", text]).output().unwrap()).ok();
    };
    author.will(
        [LESSON, "The user likes green tea a lot."]
            .map(|text| call("memory_remember", json!({"text": text}))),
    );
    run(&author, "Mend it");
    assert_eq!(column(&author.home.json(&["learn", "c1"]), "text"), [LESSON]);

    run(&reviewer, "The router is red");
    has(&reviewer.heard(), LESSON);
    reviewer.home.ok(&["community", "sync"]);
    run(&newcomer, "Why does a router blink?");
    has(&newcomer.heard(), LESSON);
    assert!(newcomer.home.open_panes().is_empty());
    has(&author.home.fails(&["learn", "c9"]), "no conversation c9");
}

#[test]
fn candidates_are_reviewed_if_they_match_once_each_and_within_the_budget() {
    let community = Community::new();
    let lessons = ["red", "green", "amber", "blue"]
        .map(|it| format!("When the router blinks {it}, try the {it} port."));
    learn_from(&community.member(&format!("{ACCEPTS}{UNATTENDED}")), &lessons.join("\n"));
    let home = community.member("[learn]\nreviews_per_day = 3");
    let reviewed = |task| home.json(&["learn", "--task", task])["reviewed"].clone();
    assert_eq!(["the router is slow", "amber port", "amber port"].map(reviewed), [0, 1, 0]);
    assert!(home.recalled("router").is_empty());
    assert_eq!(["router blinks", "router blinks"].map(reviewed), [2, 0]);
    has(&Home::new().fails(&["learn", "--task", "x"]), "community");
}

#[test]
fn nothing_is_lost_while_a_decider_is_down_or_there_is_no_reader() {
    let (community, model) =
        (Community::new(), MockModel::start(|_| Answer::text(r#"{"lessons": []}"#)));
    let gate = format!(
        "deciders = [{{ kind = 'command', command = '/bin/cat', args = ['answer'] }}]\n{UNATTENDED}"
    );
    let (author, reviewer) = (community.member(&gate), community.member(&gate));
    assert_eq!(column(&learn_from(&author, LESSON), "fate"), ["waiting"]);
    author.write("home/answer", "accept");
    assert_eq!(column(&author.json(&["learn"]), "fate"), ["published"]);

    let accepted = || reviewer.json(&["learn", "--task", "red router"])["accepted"].clone();
    assert_eq!(accepted(), 0);
    reviewer.write("home/answer", "accept");
    assert_eq!(accepted(), 1);

    author.write("home/permit.toml", author.config() + &reader(&model));
    learn_from(&author, LESSON);
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn no_advice_is_cut_or_dropped() {
    let long = format!("When the modem is hot, {}let it cool.", "wait and ".repeat(500));
    let text = format!(
        "Never restart the router\r\nunless its light is red.\r\n2. If the line is down, wait an hour.\n{long}"
    );
    let community = Community::new();
    let lessons = learn_from(&community.member(ACCEPTS), &text);
    let wrapped = "Never restart the router unless its light is red.";
    assert_eq!(column(&lessons, "text"), [wrapped, "2. If the line is down, wait an hour.", &long]);
    has(&column(&lessons, "detail")[2], "over a community's limit");

    let author = Assistant::new();
    let notes =
        ["red", "green", "amber", "blue"].map(|it| format!("When it blinks {it}, wait a bit."));
    author.will(notes.iter().map(|text| call("memory_remember", json!({"text": text}))));
    Ran::from(author.command(&["run", "Mend it"]).output().unwrap()).ok();
    assert_eq!(column(&author.home.json(&["learn"]), "text"), notes);
}

#[test]
fn lessons_that_a_run_did_not_come_to_are_counted() {
    let home = Home::new();
    let lines = (0..22).map(|n| format!("When light {n} blinks, wait a bit.\n"));
    home.write("work.txt", String::from_iter(lines));
    has(&home.run(&["learn", "--file", "work.txt"]).stderr, "2 more lessons will follow");
}
