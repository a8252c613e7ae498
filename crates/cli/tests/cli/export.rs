//! `permit export`.

use crate::home::{Home, column, has};
use crate::import::{decide_page, exported, memories};
use serde_json::{Value, json};

/// r1 is typed, r2 forgotten, u2 and u3 imported, and r3 the confirmed copy of u2.
fn stocked() -> Home {
    let home = Home::new();
    home.ok(&["add", "typed \u{1b}[2J\u{202e}"]);
    home.ok(&["add", "forgotten"]);
    home.ok(&["forget", "r2"]);
    home.write("a.jsonl", memories(0..2));
    home.ok(&["import", "a.jsonl"]);
    decide_page(&home, "accept", "1");
    home
}

fn fields(block: &Value, names: &str) -> Value {
    names.split(' ').map(|name| block[name].clone()).collect()
}

#[test]
fn each_block_carries_its_provenance() {
    let home = stocked();
    let blocks = exported(&home, &[]);
    assert_eq!(column(&blocks, "id"), ["r1", "u2", "u3", "r3"]);
    assert_eq!(
        fields(&blocks[0], "text label source writer"),
        json!(["typed \u{1b}[2J\u{202e}", "typed", "user_typed", "cli"])
    );
    assert_eq!(
        fields(&blocks[1], "label origin about source parents"),
        json!(["untrusted", "import", "a.jsonl, line 1 (mem0)", "external_untrusted", ["u1"]])
    );
    assert_eq!(
        fields(&blocks[3], "text label scope pane decider parents"),
        json!(["fact 0", "confirmed", "read", "p1", {"person": "terminal"}, ["u2"]])
    );
    let log = home.json(&["log", "--all"]);
    let record = blocks[3]["record"].as_u64().unwrap() as usize;
    assert_eq!(log[record]["change"]["id"], "r3");

    let readable = exported(&home, &["--tier", "readable", "--withdrawn"]);
    assert_eq!(column(&readable, "id"), ["r1", "r2", "r3"]);
    assert_eq!([&readable[0]["withdrawn"], &readable[1]["withdrawn"]], [false, true]);
}

#[test]
fn a_bundle_holds_untrusted_text_only_if_asked_and_nothing_is_overwritten() {
    let home = stocked();
    let written = |arguments: &[&str]| fields(&home.json(arguments), "readable untrusted");
    assert_eq!(written(&["export", "--format", "okf", "out"]), json!([2, 0]));
    assert_eq!(written(&["export", "--format", "okf", "--tier", "both", "all"]), json!([2, 2]));
    assert_eq!(written(&["export", "out.jsonl"]), json!([2, 2]));
    let read = |name| std::fs::read_to_string(home.path(name)).unwrap();
    has(&read("out/readable/r3.md"), "\nverified: [{\"at\":");
    assert!(!read("all/untrusted/u2.md").contains("verified"));

    has(&home.fails(&["export", "a.jsonl"]), "a.jsonl exists already");
    has(&home.fails(&["export", "--format", "okf", "out"]), "out exists already");
    assert_eq!(read("a.jsonl"), memories(0..2));
    home.run(&["export", "--format", "okf"]).failure(2);
}

#[test]
fn rows_that_the_log_does_not_vouch_for_are_left_out_and_fail_the_export() {
    for tampering in [
        "UPDATE readable SET text = 'planted' WHERE id = 1",
        "UPDATE readable SET label = 'confirmed' WHERE id = 1",
        "DELETE FROM readable WHERE id = 1",
    ] {
        let home = stocked();
        home.sql(tampering);
        let ran = home.run(&["export"]);
        assert_eq!(ran.stdout.lines().count(), 3);
        assert!(!ran.stdout.contains("\"r1\""));
        let message = ran.failure(1);
        has(&message, "ALARM: block r1");
        has(&message, "the export lacks 1 row");
    }
}
