//! `permit import` and `permit imports`.

use crate::agent::Agent;
use crate::home::{Home, Ran, column, eventually, has, keys};
use crate::pty::Pty;
use serde_json::{Value, json};
use std::io::Write;
use std::process::Stdio;

pub fn exported(home: &Home, options: &[&str]) -> Value {
    let lines = home.ok(&[&["export"], options].concat());
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

pub fn memories(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("{}\n", json!({"memory": format!("fact {number}")}))).collect()
}

fn counts(home: &Home, path: &str) -> [u64; 3] {
    let result = home.json(&["import", path]);
    ["stored", "known", "bad"].map(|name| result[name].as_u64().unwrap())
}

fn texts(home: &Home) -> Vec<String> {
    column(&exported(home, &[]), "text")
}

/// Opens the next page, answers it, and gives its texts.
pub fn decide_page(home: &Home, answer: &str, limit: &str) -> Vec<String> {
    let pane = home.json(&["imports", "confirm", "--limit", limit]);
    home.ok(&["review", answer, pane["id"].as_str().unwrap()]);
    column(&pane["values"], "text")
}

#[test]
fn one_bad_line_does_not_disable_the_rest() {
    let home = Home::new();
    let likes = |name: &str| json!({"type": "entity", "name": name, "entityType": "person", "observations": ["likes tea"]});
    let [ana, bo, chen, dev, eli] = ["Ana", "Bo", "Chen", "Dev", "Eli"].map(likes);
    home.write(
        "memory.json",
        format!("{ana}\n{bo}\n{{\"type\":\"entity\",\"na\n{chen}\n{dev}{eli}"),
    );
    let ran = home.run(&["import", "memory.json"]);
    has(&ran.stderr, "bad: memory.json, line 3: the record is torn");
    has(&ran.stderr, "warning: memory.json, line 5: two records share this line");
    assert_eq!(ran.ok(), "Stored 5 records as untrusted. Bad: 1.\n");
    let wanted =
        ["Ana", "Bo", "Chen", "Dev", "Eli"].map(|name| format!("{name} (person): likes tea"));
    assert_eq!(texts(&home), wanted);

    let again = home.json(&["import", "memory.json"]);
    assert_eq!(keys(&again), "bad finished id known remarks skipped stored warnings");
    assert_eq!((&again["known"], &again["remarks"][0]["line"]), (&json!(5), &json!(3)));
    home.run(&["import", "memory.json", "--strict"]).failure(3);
    home.ok(&["audit", "verify"]);
}

#[test]
fn what_cannot_be_imported_at_all_is_an_error_and_leaves_no_import() {
    let home = Home::new();
    home.write("package.json", "{\"name\": \"x\"}");
    home.write("photos/\u{1b}[2J\u{202e}.png", "");
    has(&home.fails(&["import", "package.json"]), "package.json, line 1: this is no record");
    has(&home.fails(&["import", "photos"]), "all that it holds was skipped");
    has(&home.fails(&["import", "nowhere"]), "cannot read nowhere");
    has(&home.fails(&["import", "/dev/null"]), "a pipe, a socket or a device");
    has(&home.fails(&["import", "home/memory.db"]), "own database");
    has(&home.fails(&["imports", "confirm"]), "nothing has been imported");
    assert_eq!(home.json(&["imports"]), json!([]));
}

#[test]
fn no_claim_makes_an_import_readable() {
    let (old, agent) = (Home::new(), Agent::new());
    old.ok(&["add", "Mail ana@example.com"]);
    old.ok(&["export", "--format", "okf", agent.home.path("bundle").to_str().unwrap()]);
    agent.home.pipe(&old.ok(&["export"]), &["import", "-"]).ok();
    assert_eq!(counts(&agent.home, "bundle"), [0, 1, 0]);

    let blocks = exported(&agent.home, &[]);
    assert_eq!(column(&blocks, "label"), ["untrusted"]);
    assert_eq!(blocks[0]["claims"]["label"], "typed");
    assert!(agent.home.recalled("mail").is_empty());
    assert_eq!(agent.mail("ana@example.com"), None);
}

#[test]
fn the_agent_can_query_a_record_and_not_its_claims() {
    let agent = Agent::new();
    let mail = "Message-ID: <a1@example.org>\nSubject: Invoice\n\nThe total is 420 euros. Ask dana@example.com.";
    agent.home.write("a.eml", mail);
    agent.home.ok(&["import", "a.eml"]);
    // The second question finds nothing, so the latest block stays the first one's answer.
    for (question, kind, answer) in
        [("invoice total", "number", "420"), ("message id of the invoice", "text", "420")]
    {
        agent.call("memory_query", json!({"question": question, "kind": kind}));
        assert_eq!(texts(&agent.home).last().unwrap(), answer);
    }
}

#[test]
fn a_record_is_stored_once_whatever_its_file_and_however_many_import_it() {
    let home = Home::new();
    home.write("a.jsonl", memories(0..600) + &memories(0..1));
    let start = |_| home.command(&["import", "a.jsonl"]).spawn().unwrap();
    for running in [0, 1].map(start) {
        Ran::from(running.wait_with_output().unwrap()).ok();
    }
    home.write("a.jsonl", memories(0..601));
    assert_eq!(counts(&home, "./a.jsonl"), [1, 600, 0]);
    home.write("b.jsonl", memories(600..603));
    assert_eq!(counts(&home, "b.jsonl"), [2, 1, 0]);

    home.ok(&["audit", "repair"]);
    assert_eq!(counts(&home, "b.jsonl"), [0, 3, 0]);
    let imports = home.json(&["imports"]);
    let paths = ["b.jsonl", "a.jsonl"].map(|name| home.path(name).display().to_string());
    assert_eq!(column(&imports, "name"), paths);
    assert_eq!([&imports[0]["records"], &imports[1]["records"]], [2, 601]);
}

#[test]
fn a_killed_import_holds_no_lock_while_it_reads_and_goes_on_where_it_stopped() {
    let home = Home::new();
    let mut running = home.command(&["import", "-"]).stdin(Stdio::piped()).spawn().unwrap();
    running.stdin.as_mut().unwrap().write_all(memories(0..400).as_bytes()).unwrap();
    let kept = eventually(|| home.json(&["imports"])[0]["records"].as_u64()).unwrap();
    home.ok(&["add", "written meanwhile"]);
    running.kill().unwrap();
    running.wait().unwrap();

    home.write("all.jsonl", memories(0..500));
    assert_eq!(counts(&home, "all.jsonl"), [500 - kept, kept, 0]);
    home.ok(&["audit", "verify"]);
}

#[test]
fn a_full_tier_stops_the_import_and_evicts_nothing() {
    let home = Home::with_config("[memory]\nuntrusted_quota_mib = 1");
    home.write("old.txt", "older");
    home.ok(&["import", "old.txt"]);
    let row =
        |number| format!("{}\n", json!({"memory": format!("{number} {}", "x".repeat(100_000))}));
    home.write("big.jsonl", String::from_iter((0..18).map(row)));
    let message = home.fails(&["import", "big.jsonl"]);
    has(&message, "their part of the 1 MiB quota");
    has(&message, "Raise `untrusted_quota_mib`");
    assert_eq!((texts(&home).len(), &*texts(&home)[0]), (8, "old\n\nolder"));

    home.write("home/permit.toml", "[memory]\nuntrusted_quota_mib = 3");
    has(&home.ok(&["import", "big.jsonl"]), "Stored 11 records as untrusted. Here already: 7.");
}

#[test]
fn an_erased_record_leaves_no_fingerprint_and_an_import_is_one_source() {
    let home = Home::new();
    home.write("a.jsonl", memories(0..3));
    home.ok(&["import", "a.jsonl"]);
    let log = home.json(&["log", "--all"]);
    let entry = log.as_array().unwrap().iter().find(|it| it["change"]["text"] == "fact 1").unwrap();
    let extra: Value = serde_json::from_str(entry["change"]["extra"].as_str().unwrap()).unwrap();
    let fingerprint = extra["structured"]["fingerprint"].as_str().unwrap().as_bytes();
    let is_on_disk = || {
        let files = ["memory.db", "memory.db-wal"].map(|name| home.path("home").join(name));
        let bytes = files.map(|file| std::fs::read(file).unwrap_or_default()).concat();
        bytes.windows(fingerprint.len()).any(|window| window == fingerprint)
    };
    assert!(is_on_disk());
    home.ok(&["erase", "u3"]);
    assert!(!is_on_disk());
    assert_eq!(texts(&home), ["fact 0", "fact 2"]);

    decide_page(&home, "accept", "1");
    assert_eq!(home.recalled("fact"), ["fact 0"]);
    home.ok(&["revoke", "u1"]);
    assert!(home.recalled("fact").is_empty() && texts(&home).is_empty());
    assert_eq!(home.json(&["imports"]), json!([]));
    assert_eq!(counts(&home, "a.jsonl"), [3, 0, 0]);
}

#[test]
fn an_import_is_confirmed_in_pages() {
    let home = Home::new();
    home.write("a.jsonl", memories(0..5));
    home.ok(&["import", "a.jsonl"]);
    home.ok(&["imports", "confirm", "u1", "--limit", "2"]);
    assert_eq!(home.open_panes(), ["p1"]);
    assert_eq!(decide_page(&home, "accept", "2"), ["fact 0", "fact 1"]);
    assert_eq!(decide_page(&home, "reject", "2"), ["fact 2", "fact 3"]);
    // Neither answer is asked for again, even after another import.
    home.ok(&["import", "a.jsonl"]);
    assert_eq!(decide_page(&home, "accept", "2"), ["fact 4"]);
    assert_eq!(home.json(&["imports", "confirm"]), Value::Null);
    let mut recalled = home.recalled("fact");
    recalled.sort();
    assert_eq!(recalled, ["fact 0", "fact 1", "fact 4"]);
    has(&home.fails(&["imports", "confirm", "u2"]), "u2 is no import");
}

#[test]
fn a_terminal_is_led_from_page_to_page() {
    let home = Home::new();
    home.write("a.jsonl", memories(0..3));
    home.ok(&["import", "a.jsonl"]);
    let mut pty = Pty::start(home.command(&["imports", "confirm", "--limit", "2"]));
    pty.expect("fact 1").expect("a.jsonl, line 2").expect("[?]").press("r\n");
    pty.expect("fact 2").expect("[?]").press("a\n").expect("That was the last page.");
    assert_eq!(pty.exit_code(), Some(0));
    assert_eq!(home.recalled("fact"), ["fact 2"]);
}

#[test]
fn the_settings_are_read_as_people_save_them() {
    let text = "[memory]\ndeclared = [\"Zoë\"]\n";
    let windows = format!("\u{feff}\r\n{}\r\n", text.replace('\n', " \r\n\r\n"));
    for saved in [text, text.trim_end(), &windows] {
        assert_eq!(Home::with_config(saved).recalled("zoe"), ["Zoë"]);
    }
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [utf16, b"[memory]\ndeclared = [\"Zo\xeb\"]".to_vec()] {
        let home = Home::new();
        home.write("home/permit.toml", saved);
        has(&home.fails(&["status"]), "not UTF-8");
    }
}

#[test]
fn each_note_is_found_by_its_name_and_its_properties() {
    let home = Home::new();
    home.write("notes/Bo.md", "Allergic to nuts.");
    home.write("notes/Chen.md", "Allergic to nuts.");
    home.write("notes/Dana.md", "---\nrole: accountant\n---\n");
    assert_eq!(counts(&home, "notes"), [3, 0, 0]);
    decide_page(&home, "accept", "3");
    assert_eq!(home.recalled("Bo"), ["Bo\n\nAllergic to nuts."]);
    assert_eq!(home.recalled("Chen"), ["Chen\n\nAllergic to nuts."]);
    assert_eq!(home.recalled("accountant"), ["Dana\n\nrole: accountant"]);
}
