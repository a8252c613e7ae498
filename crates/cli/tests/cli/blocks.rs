//! `add`, `recall`, `forget`, `restore`, `notes` and `log`.

use crate::agent::Agent;
use crate::home::{Home, column, has, keys};
use permit_kernel::limits::BLOCK_BYTES;
use serde_json::json;

#[test]
fn a_block_is_added_recalled_forgotten_and_restored() {
    let home = Home::new();
    assert_eq!(home.json(&["add", "Ana likes green tea"]), json!({"ids": ["r1"]}));
    let found = home.json(&["recall", "tea", "green"]);
    assert_eq!(keys(&found[0]), "argument day id label scope text");
    assert_eq!(
        [&found[0]["id"], &found[0]["label"], &found[0]["text"]],
        ["r1", "typed", "Ana likes green tea"]
    );
    let marked =
        |withdrawn| json!({"id": "r1", "withdrawn": withdrawn, "blocks": ["r1"], "pinned": []});
    let mut forgotten = home.json(&["forget", "1"]);
    assert_eq!(
        forgotten.as_object_mut().unwrap().remove("in_force").unwrap()["recalled"],
        json!([])
    );
    assert_eq!(forgotten, marked(true));
    assert_eq!(home.json(&["recall", "tea"]), json!([]));
    assert_eq!(home.ok(&["recall", "tea"]), "");
    assert_eq!(home.json(&["restore", "r1"]), marked(false));
    has(&home.ok(&["recall", "tea"]), "Ana likes green tea");
    for command in ["forget", "restore"] {
        has(&home.fails(&[command, "r9"]), "r9");
        has(&home.fails(&[command, &u64::MAX.to_string()]), "no readable block");
    }
}

#[test]
fn dashes_quotes_and_controls_are_only_text() {
    let home = Home::new();
    let texts = [
        "-5 degrees in Oslo",
        "- buy \"milk\" AND eggs*",
        "red \u{1b}[31m\u{202e}alert\nsecond line",
    ];
    for text in texts {
        home.ok(&["add", text]);
    }
    assert_eq!(home.recalled("-oslo"), [texts[0]]);
    assert_eq!(home.recalled("--milk\" AND *"), [texts[1]]);
    assert_eq!(home.recalled("red"), [texts[2]]);
    has(&home.ok(&["recall", "red"]), "⟨ESC⟩[31m⟨U+202E⟩alert");
    has(&home.ok(&["log", "--all"]), "⟨ESC⟩");
}

#[test]
fn a_mistyped_option_or_empty_text_is_not_stored() {
    let home = Home::new();
    has(&home.fails(&["add", "--jsno"]), "looks like an option");
    has(&home.fails(&["add", "-"]), "--lines -");
    has(&home.fails(&["add", "  "]), "empty");
    assert_eq!(home.json(&["add", "--", "--jsno"]), json!({"ids": ["r1"]}));
}

#[test]
fn lines_are_the_same_however_the_file_was_saved() {
    let clean = "Ana likes café\nBo likes 京都\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        clean.trim_end().into(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n\n\u{a0}\n  "),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\n\u{feff}"),
    ];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        let home = Home::new();
        home.write("facts", &bytes);
        assert_eq!(
            home.json(&["add", "--lines", "facts"]),
            json!({"ids": ["r1", "r2"]}),
            "{bytes:?}"
        );
        assert_eq!([home.recalled("Ana"), home.recalled("Bo")].concat().join("\n") + "\n", clean);
    }
}

#[test]
fn a_replacement_character_that_the_file_holds_is_no_damage() {
    let home = Home::new();
    home.write("facts", "\u{feff}tea \u{fffd} figs\n");
    home.ok(&["add", "--lines", "facts"]);
    assert_eq!(home.recalled("tea"), ["tea \u{fffd} figs"]);
}

#[test]
fn one_bad_line_is_named_and_nothing_is_stored() {
    let home = Home::new();
    let long = format!("tea\n\n{}", "x".repeat(BLOCK_BYTES + 1));
    for (bytes, cause) in [
        (&b"tea\ncaf\xe9\n"[..], "line 2 of facts is not UTF-8"),
        (b"t\0e\0a\0", "line 1 of facts holds a NUL byte"),
        // Begun as UTF-16, and added to as UTF-8.
        (b"\xff\xfet\0e\0a\0\n\0figs\n", "line 2 of facts is not UTF-8"),
        (long.as_bytes(), "line 3 of facts: the text is over the limit"),
    ] {
        home.write("facts", bytes);
        has(&home.fails(&["add", "--lines", "facts"]), cause);
    }
    has(&home.fails(&["add", "--lines", "missing"]), "cannot read missing");
    has(&home.fails(&["add", "--lines", "."]), "cannot read .");
    has(&home.fails(&["add", "--lines", "/dev/zero"]), "over the limit of 256 MiB");
    assert_eq!(home.json(&["status"])["blocks"]["typed"], 0);
}

#[test]
fn many_lines_come_from_standard_input() {
    let home = Home::new();
    let lines: String = (1..=1000).map(|number| format!("fact number{number} holds\n")).collect();
    assert_eq!(
        home.pipe(&lines, &["add", "--lines", "-"]).ok(),
        "Stored 1000 blocks, r1 to r1000.\n"
    );
    assert_eq!(home.recalled("number777"), ["fact number777 holds"]);
    assert_eq!(column(&home.json(&["recall", "fact"]), "id").len(), 10);
    has(&home.run(&["recall", "fact"]).stderr, "More blocks match than these 10");
    assert_eq!(home.run(&["recall", "number777"]).stderr, "");
    assert_eq!(column(&home.json(&["recall", "fact", "--limit", "300"]), "id").len(), 300);
    assert_eq!(home.json(&["add", "--lines", "-"]), json!({"ids": []}));
}

#[test]
fn a_note_is_recalled_only_once_its_pane_is_accepted() {
    let agent = Agent::new();
    let (home, note) = (&agent.home, "Ana likes tea \u{1b}]0;x\u{7}");
    agent.call("memory_remember", json!({"text": note}));
    agent.call("memory_remember", json!({"text": "Bo likes coffee"}));
    let notes = home.json(&["notes"]);
    assert_eq!(
        (keys(&notes[0]), column(&notes, "id")),
        ("day id origin parents text".into(), vec!["u2".into(), "u1".into()])
    );
    has(&home.ok(&["notes"]), "⟨ESC⟩");
    has(&home.run(&["notes", "--limit", "1"]).stderr, "older notes");

    assert_eq!(home.json(&["notes", "confirm", "u1"])["values"][0]["text"], note);
    has(&home.ok(&["notes", "confirm", "1"]), "Decision p1");
    assert_eq!(home.recalled("tea"), [""; 0]);
    home.ok(&["review", "accept", "p1"]);
    assert_eq!(home.recalled("tea"), [note]);
    assert_eq!(column(&home.json(&["notes"]), "id"), ["u2"]);
    has(&home.fails(&["notes", "confirm", "u9"]), "no note u9");
}

#[test]
fn the_log_shows_the_transcript_or_everything() {
    let agent = Agent::new();
    agent.home.ok(&["add", "tea"]);
    agent.call("memory_show", json!({"text": "a preview"}));
    agent.mail("bo@example.com");
    agent.home.ok(&["review", "reject", "1"]);
    let events = |arguments: &[&str]| -> Vec<_> {
        let log = agent.home.json(arguments);
        assert_eq!(keys(&log[0]), "change erased index time writer");
        log.as_array().unwrap().iter().map(|record| record["change"]["event"].clone()).collect()
    };
    assert_eq!(events(&["log"]), ["notice", "preview", "opened", "decided"]);
    assert_eq!(events(&["log", "--limit", "2"]), ["opened", "decided"]);
    assert!(events(&["log", "--all"]).contains(&json!("readable")));
    has(&agent.home.ok(&["log"]), "rejected by you, in the terminal");
}
