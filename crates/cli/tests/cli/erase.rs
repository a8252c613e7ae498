//! `erase`, `lineage`, `revoke` and `allowed`.

use crate::home::{Home, column, has};
use crate::import::{exported, memories};
use crate::pty::Pty;
use serde_json::json;

const SECRET: &str = "locker code 4417";

fn home_holds(home: &Home, text: &str) -> bool {
    let files = std::fs::read_dir(home.path("home")).unwrap().map(|file| file.unwrap().path());
    let mut contents = files.filter(|path| path.is_file()).map(|path| std::fs::read(path).unwrap());
    contents.any(|bytes| bytes.windows(text.len()).any(|part| part == text.as_bytes()))
}

#[test]
fn erased_text_is_gone_from_search_export_the_database_and_its_wal() {
    let home = Home::new();
    home.ok(&["add", "Ana likes tea"]);
    // While this is open, the write-ahead log outlives each command.
    let _follower = Pty::start(home.command(&["review"]));
    crate::home::eventually(|| home.path("home/memory.db-wal").exists().then_some(())).unwrap();
    home.ok(&["add", SECRET]);
    has(&home.ok(&["erase", "r2", "--dry-run"]), SECRET);
    assert!(home_holds(&home, SECRET));

    let said = home.ok(&["erase", "2"]);
    has(&said, "Erased 1 block.");
    has(&said, "cannot reach:\n  backups");
    assert!(home.recalled("locker code 4417").is_empty());
    for shown in [said, home.ok(&["export"]), home.ok(&["log", "--all"])] {
        assert!(!shown.contains("locker"), "{shown}");
    }
    assert!(!home_holds(&home, "locker") && !home_holds(&home, "code 4417"));
    has(&home.ok(&["log", "--all"]), "(erased)");
    home.ok(&["audit", "verify"]);
    home.fails(&["restore", "r2"]);
    assert_eq!(home.recalled("tea"), ["Ana likes tea"]);
}

#[test]
fn a_terminal_is_shown_what_would_go_and_asked() {
    let home = Home::new();
    home.ok(&["add", SECRET]);
    for (answer, reply, left) in [("n\n", "nothing was changed", 1), ("y\n", "Erased 1 block", 0)] {
        let mut pty = Pty::start(home.command(&["erase", "r1"]));
        pty.expect(SECRET);
        pty.expect("Erase? [y/N]");
        pty.press(answer);
        pty.expect(reply);
        assert_eq!(home.recalled("locker").len(), left);
    }
}

#[test]
fn words_come_from_standard_input_and_old_files_stay_only_if_asked() {
    let home = Home::new();
    home.ok(&["add", &format!("My {SECRET} \u{1b}[2J is new")]);
    home.ok(&["audit", "repair"]);
    has(&home.pipe(SECRET, &["lineage", "text:-"]).ok(), "r1  typed block, live");
    let said =
        home.pipe("\u{feff}Locker code 4417\r\n", &["erase", "text:-", "--keep-old-files"]).ok();
    has(&said, "Kept, though it may hold the text: memory.db.before-");
    assert!(home.recalled("locker").is_empty() && home_holds(&home, SECRET));
    has(&home.ok(&["erase", "r1"]), "deleted: memory.db.before-");
    assert!(!home_holds(&home, SECRET));
}

#[test]
fn an_import_is_followed_revoked_and_erased_by_its_file() {
    let home = Home::new();
    home.write("a.md", SECRET);
    home.write("data.md", "Ana likes tea");
    home.ok(&["import", "a.md"]);
    home.ok(&["import", "data.md"]);
    let standings = |source| column(&home.json(&["lineage", source])["nodes"], "standing");
    let revocation = home.json(&["revoke", "import:a.md"]);
    assert_eq!(revocation["set_aside"], json!(["u1", "u2"]));
    assert_eq!(standings("import:"), ["revoked", "revoked", "untrusted", "untrusted"]);
    has(&home.ok(&["revoke", "--undo", &revocation["record"].to_string()]), "u1, u2");
    home.ok(&["erase", "import:a.md"]);
    assert_eq!(standings("import:"), ["erased", "erased", "untrusted", "untrusted"]);
    assert!(!home_holds(&home, "locker"));
    home.ok(&["audit", "verify"]);
}

#[test]
fn a_mistyped_source_is_named() {
    let home = Home::new();
    has(&home.fails(&["erase", "r7"]), "nothing that matches r7");
    has(&home.run(&["revoke", "yesterday"]).failure(2), "day:YYYY-MM-DD");
    has(&home.fails(&["revoke", "--undo", "0"]), "not a revocation");
    has(&home.fails(&["allowed", "send"]), "no tool send");
    assert_eq!(
        home.json(&["allowed"]),
        json!({"typed_values_pass": true, "declared": [], "tools": [], "grants": []})
    );
}

fn texts(home: &Home) -> Vec<String> {
    column(&exported(home, &[]), "text")
}

#[test]
fn an_import_is_named_by_whole_parts_of_its_path() {
    let home = Home::new();
    let long = format!("deep/{}far.txt", format!("{}/", "d".repeat(200)).repeat(3));
    let files = ["mail/a.md", "notes/a.md", "notes/trip/b.md", "work notes/a.md", &long];
    files.iter().enumerate().for_each(|(n, name)| home.write(name, format!("t{n}")));
    home.write("inbox.mbox", "From a Wed Apr  9 09:00:00 2031\nSubject: S\n");
    for path in ["mail", "./notes/", "work notes", "deep", "inbox.mbox"] {
        home.ok(&["import", path]);
    }
    let above = home.path("").file_name().unwrap().to_str().unwrap().to_owned();
    for nothing in ["line", "1", "work", "inbox", "md", ".", "/notes", "notes/b.md", &above] {
        has(&home.fails(&["erase", &format!("import:{nothing}")]), "nothing that matches");
    }
    for mark in ["text:fingerprint", "text:given", "text:claims"] {
        has(&home.ok(&["erase", mark]), "No record is left");
    }
    let erase = |name: &str| {
        let before = texts(&home);
        home.ok(&["erase", &format!("import:{name}")]);
        let after = texts(&home);
        Vec::from_iter(before.into_iter().filter(|text| !after.contains(text)))
    };
    assert_eq!(erase("mail"), ["a\n\nt0"]);
    assert_eq!(erase(home.path("notes/trip").to_str().unwrap()), ["trip/b\n\nt2"]);
    assert_eq!(home.json(&["imports"])[3]["records"], 1);
    assert_eq!(erase("./notes/"), ["a\n\nt1"]);
    assert_eq!(erase("far.txt"), [long.replace("deep/", "").replace(".txt", "\n\nt4")]);
    assert_eq!(texts(&home), ["a\n\nt3", "Subject: S"]);
}

#[test]
fn records_that_another_file_brought_first_are_named_and_left() {
    let home = Home::new();
    let shared = format!("{}\n", json!({"memory": SECRET}));
    home.write("in/a.jsonl", &shared);
    home.write("in/twin.jsonl", &shared);
    home.write("b.jsonl", shared.clone() + &memories(0..1));
    home.write("c.jsonl", &shared);
    let [_, b, _] = ["in", "b.jsonl", "c.jsonl"].map(|path| home.json(&["import", path]));
    let log = home.ok(&["log", "--all"]);
    for again in ["in", "./b.jsonl", "c.jsonl"] {
        home.ok(&["import", again]);
    }
    assert_eq!(home.ok(&["log", "--all"]), log);
    assert_eq!(texts(&home), [SECRET, "fact 0"]);

    let left =
        |command, source| home.json(&[command, source, "--dry-run"])["held_elsewhere"].take();
    for source in
        ["import:b.jsonl", b["id"].as_str().unwrap(), "import:c.jsonl", "import:twin.jsonl"]
    {
        for command in ["erase", "revoke"] {
            assert_eq!(left(command, source), json!({"records": ["u2"], "imports": ["u1"]}));
        }
    }
    assert_eq!(left("erase", "import:in")["records"], json!([]));
    has(
        &home.ok(&["erase", "import:b.jsonl"]),
        "brought them first (import u1): u2\n  To erase these too: permit erase u2",
    );
    assert_eq!(texts(&home), [SECRET]);
    assert!(!home_holds(&home, "b.jsonl"));
    home.ok(&["erase", "u2"]);
    assert_eq!(left("erase", "import:c.jsonl")["records"], json!([]));
    home.ok(&["audit", "verify"]);
}

#[test]
fn words_are_found_in_either_unicode_form() {
    let home = Home::new();
    home.write("a.md", "Zoe\u{308} has code 4417");
    home.ok(&["import", "a.md"]);
    has(&home.ok(&["erase", "text:Zo\u{eb} has code"]), "Erased 1 block.");
    assert!(!home_holds(&home, "code 4417"));
}

#[test]
fn a_near_miss_is_shown_and_the_command_that_is_offered_takes_it() {
    let home = Home::new();
    home.ok(&["add", "PASSWORD_hunter2"]);
    has(&home.ok(&["erase", "text:hunter2", "--dry-run"]), "  r1\n│ PASSWORD_hunter2");
    let said = home.ok(&["erase", "text:hunter2"]);
    assert!(!said.contains("No record is left") && !said.contains("hunter2"), "{said}");
    has(&said, "Near misses, inside a longer word or punctuated otherwise: r1");
    let offered = said.lines().find_map(|line| line.split_once(": permit ")).unwrap().1;
    home.ok(&Vec::from_iter(offered.split(' ')));
    assert!(!home_holds(&home, "hunter2"));
}

#[test]
fn erasing_a_user_names_the_old_copies_that_go_with_them() {
    let home = Home::new();
    home.ok(&["users", "create", "ana"]);
    home.ok(&["audit", "repair"]);
    has(&home.ok(&["users", "erase", "ana"]), "every user's data, were deleted: memory.db.before-");
    has(&home.ok(&["log"]), "Old copies of the database went too");
}

#[test]
fn a_backup_names_what_must_be_kept_beside_it() {
    let home = Home::new();
    home.ok(&["add", SECRET]);
    home.ok(&["erase", "r1"]);
    let said = home.run(&["backup", "create", "memory.backup"]).stderr;
    for name in ["keys.json", "permit.toml", "registry: accounts, and the list that keeps erased"] {
        has(&said, name);
    }
    assert!(!said.contains("community"), "{said}");
}
