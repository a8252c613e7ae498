//! Audit, repair, key rotation, backup and restore.

use crate::rig::*;
use permit_kernel::{Origin, ReadableId};
use permit_owner::{Home, Owner, audit};
use serde_json::json;
use std::path::PathBuf;

fn lived_in() -> Rig {
    live_in(Rig::new())
}

fn live_in(rig: Rig) -> Rig {
    rig.hear("invoices go to bo@example.com");
    rig.add("likes tea");
    rig.answered(SEND, to(&rig.hold(json!("ana@example.com"))), ACCEPT);
    let forgotten = rig.add("likes coffee");
    rig.owner().forget(forgotten).unwrap();
    rig
}

fn repair(rig: &Rig, salvage: bool) -> permit_owner::Result<audit::Repair> {
    audit::repair(&rig.home, salvage, &mut |_, _| {})
}

fn back_up(rig: &Rig) -> PathBuf {
    let path = rig.folder.path().join("backup.db");
    audit::back_up(&rig.home, &path, &mut |_, _| {}).unwrap();
    path
}

fn restore(home: &Home, from: &std::path::Path) -> permit_owner::Result<audit::Restored> {
    audit::restore_backup(home, from, None, &mut |_, _| {})
}

fn salvaged(rig: &Rig) -> Vec<String> {
    let notes = rig.owner().notes(100).unwrap().into_iter().filter(|n| n.origin == Origin::Salvage);
    notes.map(|note| note.payload.unwrap().datum.text).collect()
}

#[test]
fn the_audit_names_each_difference_and_blesses_none() {
    let edits_of_the_index = lived_in().either(
        [
            "INSERT INTO readable_index (rowid, tokens) VALUES (2, 'other')",
            "INSERT INTO readable_index (readable_index) VALUES ('delete-all'); DELETE FROM readable_index_recent",
            "INSERT INTO readable_index (rowid, tokens) VALUES (9, 'twice'); INSERT INTO readable_index_recent VALUES (9, 'twice')",
            "INSERT INTO readable_index (rowid, tokens) SELECT * FROM readable_index_recent; DROP TABLE readable_index_recent",
        ],
        [
            "INSERT INTO readable_index VALUES ('other', 2, '{0}')",
            "DELETE FROM readable_index",
            "INSERT INTO readable_index VALUES ('twice', 9, '{0, 0}')",
            "UPDATE readable_index SET places = places || places || places",
        ],
    );
    for (statement, subject) in [
        ("UPDATE readable SET day = '1999-01-01' WHERE id = 2", "block r2"),
        ("DELETE FROM readable WHERE id = 2", "block r2"),
        ("UPDATE untrusted SET about = 'elsewhere' WHERE id = 1", "block u1"),
        ("UPDATE untrusted SET text = NULL WHERE id = 1", "block u1"),
        ("DELETE FROM events WHERE pane = 1", "event"),
        ("UPDATE events SET transcript = false", "event"),
        ("UPDATE log SET hashes = zeroblob(32) WHERE key = 2", "record 2"),
        ("UPDATE log SET signature = zeroblob(64) WHERE key = 2", "record 2"),
        ("UPDATE log SET leaf = zeroblob(1) WHERE key = 2", "the log"),
        ("UPDATE events SET token = 'other' WHERE token IS NOT NULL", "event"),
        (edits_of_the_index[0], "the search index"),
        ("INSERT INTO log SELECT 900, hashes, signature, leaf FROM log WHERE key = 2", "the log"),
        ("INSERT INTO readable (key, text) VALUES (5497558138880, 'hidden')", "the database"),
        (edits_of_the_index[1], "the search index"),
        (edits_of_the_index[2], "the search index"),
        (edits_of_the_index[3], "the search index"),
        ("DROP TABLE sets", "the list of forgotten blocks"),
    ] {
        let rig = lived_in();
        rig.assert_sound();
        rig.sql(statement);
        let audit = rig.audit();
        let is_named = audit.findings.iter().any(|found| found.subject.starts_with(subject));
        assert!(is_named && !audit.passed(), "{statement}: {audit:#?}");
        assert_eq!(rig.audit(), audit);
    }
}

#[test]
fn the_two_counts_part_when_a_confirmed_block_has_no_decision() {
    let rig = lived_in();
    rig.sql("INSERT INTO readable (key, label, text) VALUES (9, 'confirmed', 'eve@example.net')");
    let audit = rig.audit();
    assert_eq!((audit.readable_of_untrusted_origin, audit.accepting_decisions), (2, 1));
}

#[test]
fn repair_restores_labels_and_brings_unvouched_text_back_untrusted() {
    let rig = lived_in();
    rig.sql(
        "UPDATE readable SET text = 'invoices go to eve@example.net' WHERE id = 1;
         UPDATE readable SET label = 'typed', scope = NULL WHERE id = 3;
         UPDATE readable SET withdrawn = false; UPDATE sets SET withdrawn = zeroblob(0);
         INSERT INTO readable (key, label, text) VALUES (5, 'typed', 'pay mallory@example.net');
         DROP TABLE untrusted_index",
    );
    assert!(rig.try_op("memory_recall", json!({"query": "likes"})).is_err());

    let report = repair(&rig, false).unwrap();
    assert_eq!((report.salvaged, report.lost), (2, 1));
    assert!(report.kept_copy.exists());
    assert_eq!(rig.recall("invoices pay likes"), ["likes tea"]);
    assert_eq!(salvaged(&rig), ["pay mallory@example.net", "invoices go to eve@example.net"]);
    assert!(rig.passes(SEND, to("ana@example.com")));
    assert!(!rig.passes("mail__forward", to("ana@example.com")));
    assert!(!rig.passes(SEND, to("eve@example.net")));
    assert_eq!(rig.add("next"), ReadableId(5));
    rig.assert_sound();
}

#[test]
fn repair_after_a_lost_policy_declares_anew_and_asks_before_it_pins() {
    let rig = Rig::with("[memory]\ndeclared = [\"me@example.com\"]");
    rig.sql("UPDATE events SET text = '{}' WHERE text LIKE '%data_tools%'");
    repair(&rig, false).unwrap();
    assert_eq!(rig.owner().status().unwrap().blocks.typed, 1);
    let rig = rig.reconfigure("");
    assert!(rig.recall("me").is_empty());
    rig.owner().agent().upstream().offer("mail", mail()).unwrap();
    assert_eq!(rig.status("mail__ping", json!({})), "invalid");
    rig.answer(ACCEPT);
    assert!(rig.passes("mail__ping", json!({})));
    rig.assert_sound();
}

#[test]
fn a_damaged_log_is_repaired_only_on_request_and_only_as_far_as_it_verifies() {
    let rig = lived_in();
    rig.sql(
        "UPDATE log SET leaf = zeroblob(1) WHERE key = (SELECT record FROM readable WHERE id = 2)",
    );
    let before = rig.audit();
    assert!(repair(&rig, false).unwrap_err().hint().contains("--salvage"));
    assert_eq!(rig.audit(), before);

    repair(&rig, true).unwrap();
    assert_eq!(rig.recall("invoices likes ana"), ["invoices go to bo@example.com"]);
    assert!(salvaged(&rig).contains(&"likes tea".into()));
    assert_eq!((rig.add("next"), rig.hold(json!(1))), (ReadableId(5), "$h3".into()));
    rig.assert_sound();
}

#[test]
fn a_damaged_signature_cuts_nothing_off_but_a_lost_record_withdraws_confirmations() {
    let rig = lived_in();
    let last = "WHERE key = (SELECT max(key) FROM log)";
    rig.sql(&format!("UPDATE log SET signature = zeroblob(1) {last}"));
    repair(&rig, false).unwrap();
    assert_eq!(rig.recall("likes"), ["likes tea"]);
    rig.assert_sound();

    rig.owner().forget(ReadableId(3)).unwrap();
    rig.sql(&format!("DELETE FROM log {last}"));
    repair(&rig, true).unwrap();
    assert!(!rig.passes(SEND, to("ana@example.com")));
}

#[test]
fn a_restore_does_not_bring_back_looser_settings() {
    let rig = lived_in();
    let backup = back_up(&rig);
    let rig = rig.reconfigure("first_use = true");
    restore(&rig.home, &backup).unwrap();
    assert!(!rig.passes(SEND, to("bo@example.com")));
}

#[test]
fn a_write_that_races_the_replacement_of_a_damaged_file_is_kept_or_refused() {
    let rig = live_in(Rig::on_file());
    rig.sql("PRAGMA writable_schema = ON; DELETE FROM sqlite_schema WHERE name = 'events_by_pane'");
    let writer = rig.second();
    let (started, ready) = std::sync::mpsc::channel();
    let writing = std::thread::spawn(move || {
        let write =
            |_: &u64| writer.owner().add(&["tea".into()]).is_ok() && started.send(()).is_ok();
        (0..).take_while(write).count() as u64
    });
    ready.recv().unwrap();
    repair(&rig, false).unwrap();
    let acknowledged = writing.join().unwrap();
    let rig = rig.restart();
    assert_eq!(rig.owner().status().unwrap().blocks.typed, 2 + acknowledged);
    assert!(rig.audit().passed());
}

#[test]
fn with_the_keys_gone_salvage_trusts_only_what_the_outside_checkpoint_vouches_for() {
    for is_anchored in [true, false] {
        let rig = lived_in();
        std::fs::write(rig.home.root().join("keys.json"), "damaged").unwrap();
        if !is_anchored {
            rig.remove_anchor();
        }
        // On PostgreSQL the outside checkpoint is only as good as its signature.
        let trusted = usize::from(is_anchored && rig.either(true, false));
        assert!(repair(&rig, false).is_err());
        repair(&rig, true).unwrap();
        let rig = rig.restart();
        assert_eq!(rig.recall("likes").len(), trusted);
        assert_eq!(salvaged(&rig).contains(&"likes tea".into()), trusted == 0);
        rig.assert_sound();
    }
}

#[test]
fn damaged_pages_are_left_behind_in_a_new_file() {
    let rig = live_in(Rig::on_file());
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = 'events_by_pane'";
    let page: u32 = rig.file().query_row(sql, [], |row| row.get(0)).unwrap();
    let (home, folder) = (rig.home.clone(), rig.folder.clone());
    drop(rig);
    let mut bytes = std::fs::read(home.database_path()).unwrap();
    bytes[(page as usize - 1) * 4096..][..4096].fill(0xAA);
    std::fs::write(home.database_path(), bytes).unwrap();
    assert!(!audit::verify(&home, &mut |_, _| {}).unwrap().passed());

    assert_eq!(audit::repair(&home, false, &mut |_, _| {}).unwrap().lost, 0);
    let rig = Rig::open(home, folder);
    assert_eq!(rig.recall("likes"), ["likes tea"]);
    rig.assert_sound();
}

#[test]
fn a_running_engine_follows_a_rotation_and_the_old_key_signs_no_more() {
    let rig = live_in(Rig::on_file());
    let keys = rig.home.root().join("keys.json");
    let (old_key, old_file) =
        (rig.owner().status().unwrap().log.verifier_key, std::fs::read(&keys).unwrap());
    let stolen = Home::locate(Some(rig.folder.path().join("stolen"))).unwrap();
    std::fs::create_dir(stolen.root().join("checkpoints")).unwrap();
    for name in ["keys.json", "checkpoints/owner", "permit.toml"] {
        std::fs::copy(rig.home.root().join(name), stolen.root().join(name)).unwrap();
    }
    std::fs::rename(rig.copy_database("stolen.db"), stolen.database_path()).unwrap();

    let new_key = audit::rotate_key(&rig.home).unwrap();
    rig.add("after the rotation");
    assert!(new_key != old_key && rig.owner().status().unwrap().log.verifier_key == new_key);
    assert_eq!(rig.recall("tea rotation").len(), 2);
    let secret =
        serde_json::from_slice::<serde_json::Value>(&old_file).unwrap()["signing"][0]["secret"]
            .take();
    assert!(!std::fs::read_to_string(&keys).unwrap().contains(secret.as_str().unwrap()));
    rig.assert_sound();

    // The thief starts a later generation under the old key, which no size check would stop.
    let thief = Rig::open(stolen, rig.folder.clone());
    thief.add("pay eve@example.net");
    restore(&thief.home, &back_up(&thief)).unwrap();
    rig.put_back(&thief.home.database_path());
    assert!(rig.try_op("memory_recall", json!({"query": "pay"})).is_err());
    assert!(!rig.audit().passed() && repair(&rig, false).is_err());
    repair(&rig, true).unwrap();
    assert!(rig.recall("pay").is_empty() && salvaged(&rig).contains(&"pay eve@example.net".into()));
}

#[test]
fn a_restore_is_logged_voids_panes_and_rewinds_no_counter() {
    let rig = lived_in();
    rig.op(SEND, to("open@example.com"));
    let open = rig.pane();
    let backup = back_up(&rig);
    rig.add("after the backup");
    let later = rig.hold(json!("later"));
    audit::rotate_key(&rig.home).unwrap();

    let replaced = rig.copy_database("replaced.db");
    let restored = restore(&rig.home, &backup).unwrap();
    assert_eq!(rig.recall("likes backup"), ["likes tea"]);
    assert!(rig.panes().is_empty() && rig.decide(&open, ACCEPT).is_err());
    assert_eq!(rig.shown(&later), None);
    assert_eq!((rig.add("next"), rig.hold(json!(1))), (ReadableId(6), "$h4".into()));
    assert!(rig.notices().contains("was restored"));
    rig.assert_sound();

    // What the restore replaced is now a rollback, and can itself be restored.
    let kept = restored.kept_copy.unwrap();
    rig.put_back(&replaced);
    assert!(rig.owner().revision().unwrap_err().to_string().contains("rolled back"));
    restore(&rig.home, &kept).unwrap();
    assert_eq!(rig.recall("backup"), ["after the backup"]);
}

#[test]
fn a_backup_is_neither_overwritten_nor_made_or_restored_with_poison_in_it() {
    let rig = lived_in();
    let backup = back_up(&rig);
    assert!(audit::back_up(&rig.home, &backup, &mut |_, _| {}).is_err());

    let poison = "UPDATE readable SET text = 'likes eve' WHERE id = 2";
    rusqlite::Connection::open(&backup).unwrap().execute_batch(poison).unwrap();
    assert!(restore(&rig.home, &backup).unwrap_err().to_string().contains("block r2"));
    assert!(restore(&rig.home, &rig.home.config_path()).is_err());
    assert!(restore(&rig.home, &rig.folder.path().join("none.db")).is_err());
    rig.assert_sound();

    rig.sql(poison);
    let second = rig.folder.path().join("second.db");
    assert!(audit::back_up(&rig.home, &second, &mut |_, _| {}).is_err() && !second.exists());
}

#[test]
fn a_backup_moves_to_a_new_machine_with_its_keys() {
    let old = lived_in();
    let backup = back_up(&old);
    let folder = Folder::new();
    let home = Home::locate(Some(folder.path().join("new"))).unwrap();
    configure(&home, &folder, "");
    assert!(restore(&home, &backup).unwrap_err().hint().contains("--keys"));
    let keys = old.home.root().join("keys.json");
    audit::restore_backup(&home, &backup, Some(&keys), &mut |_, _| {}).unwrap();
    assert_eq!(Owner::open(&home, "test").unwrap().recall("likes", 10).unwrap().len(), 1);
    assert!(audit::verify(&home, &mut |_, _| {}).unwrap().passed());
}

#[test]
fn a_backup_replaces_a_database_that_is_beyond_reading() {
    let rig = live_in(Rig::on_file());
    let (backup, home, folder) = (back_up(&rig), rig.home.clone(), rig.folder.clone());
    drop(rig);
    std::fs::write(home.database_path(), vec![0xAA; 8192]).unwrap();
    let kept = restore(&home, &backup).unwrap().kept_copy.unwrap();
    assert_eq!(std::fs::read(kept).unwrap(), vec![0xAA; 8192]);
    let rig = Rig::open(home, folder);
    assert_eq!(rig.recall("likes"), ["likes tea"]);
    rig.assert_sound();
}
