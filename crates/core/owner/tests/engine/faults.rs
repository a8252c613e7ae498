//! Crashes and damaged files.

use crate::rig::*;
use permit_owner::{Owner, audit};
use serde_json::json;

fn closed(rig: Rig) -> (permit_owner::Home, std::sync::Arc<Folder>) {
    (rig.home.clone(), rig.folder.clone())
}

fn refusal(home: &permit_owner::Home) -> String {
    Owner::open(home, "test").err().unwrap().to_string()
}

#[test]
fn a_call_cut_off_by_a_crash_is_reported_and_never_retried() {
    let rig = Rig::new();
    rig.op(SEND, to("bo@example.com"));
    rig.answer(ONCE);
    let (survivor, upstream) = (rig.second(), rig.upstream.clone());
    let _hung = upstream.brake.try_lock().unwrap();
    rig.spawn(SEND, to("bo@example.com"));
    rig.until(|| !rig.calls().is_empty());
    survivor.owner().upkeep().unwrap();
    assert!(!survivor.notices().contains("outcome unknown"));

    drop(rig);
    survivor.until(|| {
        survivor.owner().upkeep().unwrap();
        survivor.notices().contains("outcome unknown")
    });
    assert!(!survivor.passes(SEND, to("bo@example.com")));
    survivor.assert_sound();
}

#[test]
fn a_call_that_has_started_is_recorded_though_the_agent_left() {
    let rig = Rig::new();
    let hung = rig.upstream.brake.try_lock().unwrap();
    let call = rig.spawn("mail__ping", json!({}));
    rig.until(|| !rig.calls().is_empty());
    call.abort();
    drop(hung);
    rig.runtime.block_on(rig.runner.agent().drain());
    assert_eq!(rig.shown("$h1").unwrap(), "done");
}

#[test]
fn an_output_that_cannot_be_stored_still_gives_the_usual_handle() {
    let rig = Rig::new();
    rig.sql("INSERT INTO untrusted (key) VALUES (1)");
    assert_eq!(
        rig.op("mail__ping", json!({})),
        json!({"status": "ok", "handle": "$h1", "outcome": "succeeded"})
    );
    assert!(rig.notices().contains("its output is not kept"));
}

#[test]
fn a_torn_write_of_the_outside_checkpoint_is_no_alarm() {
    let rig = Rig::on_file();
    let anchor = rig.home.root().join("checkpoints/owner");
    let before = std::fs::read(&anchor).unwrap();
    rig.add("tea");
    let after = std::fs::read(&anchor).unwrap();
    let first_change = before.iter().zip(&after).position(|(old, new)| old != new).unwrap();
    let torn = [&after[..first_change + 40], &before[first_change + 40..]].concat();
    std::fs::write(&anchor, torn).unwrap();
    let rig = rig.restart();
    assert_eq!(rig.recall("tea"), ["tea"]);
    rig.assert_sound();
}

#[test]
fn a_damaged_or_missing_key_is_named_and_nothing_is_lost() {
    let rig = Rig::new();
    rig.add("tea");
    let (home, folder) = closed(rig);
    let path = home.root().join("keys.json");
    let good = std::fs::read_to_string(&path).unwrap();
    let secret =
        serde_json::from_str::<serde_json::Value>(&good).unwrap()["signing"][0]["secret"].clone();
    let secret = secret.as_str().unwrap();
    for damaged in
        [String::new(), good.chars().take(60).collect(), good.replace(secret, &"0".repeat(64))]
    {
        std::fs::write(&path, damaged).unwrap();
        let error = refusal(&home);
        assert!(error.contains("keys.json") && error.contains("damaged"), "{error}");
    }
    std::fs::remove_file(&path).unwrap();
    assert!(refusal(&home).contains("missing") && !path.exists());
    std::fs::write(&path, good).unwrap();
    assert_eq!(Rig::open(home, folder).recall("tea"), ["tea"]);
}

#[test]
fn a_damaged_or_removed_database_is_never_taken_for_a_new_one() {
    let (home, _folder) = closed(Rig::on_file());
    std::fs::write(home.database_path(), "not a database, but long enough to have a header")
        .unwrap();
    assert!(refusal(&home).contains("damaged"));
    std::fs::remove_file(home.database_path()).unwrap();
    assert!(refusal(&home).contains("emptied or removed"));
    assert!(!audit::verify(&home, &mut |_, _| {}).unwrap().passed());
}

#[test]
fn a_missing_outside_checkpoint_is_an_alarm() {
    let rig = Rig::new();
    rig.remove_anchor();
    let (home, _folder) = closed(rig);
    assert!(refusal(&home).contains("outside the database is missing"));
    assert!(!audit::verify(&home, &mut |_, _| {}).unwrap().passed());
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let rig = Rig::on_file();
    rig.sql("PRAGMA user_version = 3");
    let (home, _folder) = closed(rig);
    let before = std::fs::read(home.database_path()).unwrap();
    assert!(refusal(&home).contains("newer than this program"));
    assert!(audit::repair(&home, true, &mut |_, _| {}).is_err());
    assert_eq!(std::fs::read(home.database_path()).unwrap(), before);
}

#[test]
fn a_newer_format_or_emptied_tables_are_never_taken_for_a_new_store() {
    let newer = ["PRAGMA user_version = 3", "UPDATE format SET version = 3"];
    for (edit, cause) in [(newer, "newer than"), (["DELETE FROM users"; 2], "emptied or removed")] {
        let rig = Rig::new();
        rig.sql(rig.either(edit[0], edit[1]));
        assert!(refusal(&rig.home).contains(cause), "{}", refusal(&rig.home));
    }
}

#[test]
fn an_outside_checkpoint_that_lags_is_no_alarm() {
    let rig = Rig::new();
    let before = rig.anchor();
    rig.add("tea");
    rig.put_back_anchor(&before);
    let rig = rig.restart();
    assert_eq!(rig.recall("tea"), ["tea"]);
    rig.assert_sound();
}

#[test]
fn many_first_uses_at_once_make_one_home() {
    let folder = Folder::new();
    let home = permit_owner::Home::locate(Some(folder.path().join("new"))).unwrap();
    configure(&home, &folder, "");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| Owner::open(&home, "test").unwrap().add(&["tea".into()]).unwrap());
        }
    });
    assert_eq!(Owner::open(&home, "test").unwrap().status().unwrap().blocks.typed, 6);
    assert!(audit::verify(&home, &mut |_, _| {}).unwrap().passed());
}

#[cfg(unix)]
#[test]
fn what_holds_content_or_secrets_is_for_the_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let rig = Rig::on_file();
    Credentials::of(&rig.home).token().unwrap();
    for name in ["", "keys.json", "token", "memory.db", "memory.db-wal", "checkpoints/owner"] {
        let mode = std::fs::metadata(rig.home.root().join(name)).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }
}
