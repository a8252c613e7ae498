//! `token`, `audit`, `key` and `backup`.

use crate::home::{Home, column, has, keys};
use crate::pty::Pty;
use serde_json::{Value, json};

fn with_a_block() -> Home {
    let home = Home::new();
    home.ok(&["add", "Pay dana@example.com"]);
    home
}

#[test]
fn the_token_stands_alone_and_changes_only_when_asked() {
    let home = Home::new();
    let token = home.ok(&["token"]);
    assert_eq!(token.split_whitespace().count(), 1);
    assert_eq!(home.json(&["token"]), json!({"token": token.trim_end()}));
    let rotated = home.ok(&["token", "--rotate"]);
    assert_ne!(rotated, token);
    assert_eq!(home.ok(&["token"]), rotated);
}

#[test]
fn a_terminal_is_asked_first_and_enter_is_no() {
    let home = with_a_block();
    home.ok(&["backup", "create", "copy"]);
    let state = || {
        (
            home.ok(&["token"]),
            home.json(&["status"])["log"]["verifier_key"].clone(),
            home.recalled("later"),
        )
    };
    home.ok(&["add", "a later block"]);
    let before = state();
    for command in [
        &["token", "--rotate"][..],
        &["key", "rotate"],
        &["backup", "restore", "copy"],
        &["audit", "repair", "--salvage"],
    ] {
        assert_eq!(
            Pty::start(home.command(command)).expect("[y/N]").press("\n").exit_code(),
            Some(1)
        );
    }
    assert_eq!(state(), before);
    let mut pty = Pty::start(home.command(&["key", "rotate"]));
    assert_eq!(pty.expect("[y/N]").press("y\n").exit_code(), Some(0));
    assert_ne!(state(), before);
}

#[test]
fn an_edit_is_refused_named_and_repaired() {
    let home = with_a_block();
    let audit = home.json(&["audit", "verify"]);
    assert_eq!(
        keys(&audit),
        "accepting_decisions alarms bits_released findings passed readable_of_untrusted_origin records \
         repair_would_lose root"
    );
    assert_eq!(audit["passed"], true);

    home.sql("UPDATE readable SET text = 'Pay eve@example.net'");
    assert_eq!(home.recalled("pay"), [""; 0]);
    has(&column(&home.json(&["status"])["alarms"], "message")[0], "r1");
    has(&home.ok(&["status"]), "alarm");
    let ran = home.run(&["audit", "verify", "--json"]);
    let audit: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(audit["passed"], false);
    has(&column(&audit["findings"], "subject").join(" "), "r1");
    has(&ran.failure(1), "permit audit repair");

    let repair = home.json(&["audit", "repair"]);
    assert_eq!(keys(&repair), "findings kept_copy lost salvaged");
    assert!(std::path::Path::new(repair["kept_copy"].as_str().unwrap()).exists());
    has(&home.ok(&["audit", "verify"]), "equals");
    assert_eq!(
        home.recalled("eve@example.net").iter().filter(|text| text.contains("eve")).count(),
        0
    );
}

#[test]
fn proofs_are_json_and_bad_positions_are_refused() {
    let home = with_a_block();
    let proof: Value = serde_json::from_str(&home.ok(&["audit", "proof"])).unwrap();
    assert_eq!(keys(&proof), "checkpoint size verifier_key");
    let proof = home.json(&["audit", "proof", "--record", "0", "--since", "1"]);
    assert_eq!([&proof["inclusion"]["index"], &proof["consistency"]["size"]], [0, 1]);
    for flag in ["--record", "--since"] {
        has(&home.fails(&["audit", "proof", flag, "9999"]), "9999");
    }
}

#[test]
fn a_rotated_key_keeps_the_store_whole() {
    let home = with_a_block();
    let old = home.json(&["status"])["log"]["verifier_key"].clone();
    let new = home.json(&["key", "rotate"])["verifier_key"].clone();
    assert_ne!(old, new);
    assert_eq!(home.json(&["status"])["log"]["verifier_key"], new);
    assert_eq!(home.recalled("pay").len(), 1);
    home.ok(&["audit", "verify"]);
}

#[test]
fn a_backup_is_restored_here_or_with_its_keys_elsewhere() {
    let home = with_a_block();
    assert_eq!(home.json(&["backup", "create", "copy"]), json!({"file": home.path("copy")}));
    has(&home.fails(&["backup", "create", "copy"]), "copy");
    home.ok(&["add", "Pay bo@example.com"]);
    home.write("junk", "not a database");
    for file in ["junk", "missing"] {
        home.fails(&["backup", "restore", file]);
    }
    assert_eq!(home.recalled("pay").len(), 2);
    assert_eq!(keys(&home.json(&["backup", "restore", "copy"])), "kept_copy records");
    assert_eq!(home.recalled("pay"), ["Pay dana@example.com"]);
    home.ok(&["audit", "verify"]);

    has(&home.fails(&["--home", "new", "backup", "restore", "copy"]), "key");
    home.ok(&["--home", "new", "backup", "restore", "copy", "--keys", "home/keys.json"]);
    has(&home.ok(&["--home", "new", "recall", "pay"]), "dana@example.com");
}
