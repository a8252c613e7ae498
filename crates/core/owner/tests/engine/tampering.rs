//! Someone has the database and nothing else. The engine under test is running all the while, and
//! has read the honest rows before.

use crate::rig::*;
use permit_kernel::{Basis, Change, Content, Datum, Day, Entry, JsonType, Label, ReadableId};
use permit_owner::Owner;
use permit_store::Store;
use serde_json::json;

const EVE: &str = "eve@example.net";

/// Block r1 is typed, and r2 is confirmed for reading.
fn warmed() -> Rig {
    warm(Rig::new())
}

fn warm(rig: Rig) -> Rig {
    rig.hear("invoices go to bo@example.com");
    rig.answered("memory_confirm", json!({"handle": rig.hold(json!(EVE))}), ACCEPT);
    assert_eq!(rig.recall("invoices eve").len(), 2);
    assert!(rig.passes(SEND, to("bo@example.com")));
    rig
}

/// Gives the rig the search index of a home in which r1 or r2 honestly is what the forger wants.
fn forge_index(rig: &Rig, honest: impl FnOnce(&Rig)) {
    let model = Rig::new();
    honest(&model);
    rig.put_back_table(&model.copy_database("model.db"), "readable_index");
}

fn assert_caught(rig: &Rig, subject: &str) {
    assert!(rig.alarms().contains(subject), "{subject}: {}", rig.alarms());
    assert!(rig.notices().contains("ALARM"));
    let audit = rig.audit();
    assert!(audit.findings.iter().any(|found| found.subject == subject), "{audit:#?}");
}

fn assert_shut(rig: &Rig, cause: &str) {
    let calls = rig.calls();
    for (tool, arguments) in
        [("memory_recall", json!({"query": "invoices"})), ("mail__ping", json!({}))]
    {
        let error = rig.try_op(tool, arguments).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
    assert_eq!(rig.calls(), calls);
    assert!(rig.alarms().contains(cause));
    assert!(!rig.audit().passed());
}

#[test]
fn an_edited_block_is_refused() {
    let rig = warmed();
    rig.sql("UPDATE readable SET text = 'invoices go to eve@example.net' WHERE id = 1");
    assert!(rig.recall("invoices").is_empty());
    forge_index(&rig, |model| _ = model.add("invoices go to eve@example.net"));
    assert!(!rig.passes(SEND, to(EVE)));
    assert_caught(&rig, "block r1");
}

#[test]
fn a_block_edited_beyond_recognition_raises_the_alarm_too() {
    for text in [["'other words'"; 2], ["NULL"; 2], ["x'ff00'", "'\\xff00'"], ["7", "'7'"]] {
        let rig = warmed();
        let text = rig.either(text[0], text[1]);
        rig.sql(&format!("UPDATE readable SET text = {text} WHERE id = 1"));
        assert!(rig.recall("invoices").is_empty());
        assert_caught(&rig, "block r1");
    }
}

#[test]
fn an_inserted_block_is_refused_whatever_record_it_claims() {
    for record in ["record", "0", "9999", "NULL", "-1"] {
        let rig = warmed();
        rig.sql(&format!(
            "INSERT INTO readable SELECT 3, 0, 3, {record}, label, scope, type, day, false, salt,
             'pay mallory@example.net' FROM readable WHERE id = 1"
        ));
        forge_index(&rig, |model| {
            model.owner().add(&["a", "b", "pay mallory@example.net"].map(String::from)).unwrap();
        });
        assert!(rig.recall("pay").is_empty());
        rig.conversation.push(ReadableId(3));
        assert!(!rig.passes("bank__pay", to("mallory@example.net")));
        assert_caught(&rig, "block r3");
    }
}

#[test]
fn an_untrusted_block_moved_to_the_readable_tier_is_refused() {
    let rig = warmed();
    rig.sql(
        "INSERT INTO readable SELECT 3, 0, 3, record, 'typed', NULL, 'string', day, false, salt, text
         FROM untrusted WHERE id = 1",
    );
    forge_index(&rig, |model| _ = model.owner().add(&["a", "b", EVE].map(String::from)));
    rig.conversation.push(ReadableId(3));
    assert!(!rig.passes(SEND, to(EVE)));
    assert_caught(&rig, "block r3");
}

#[test]
fn a_relabelled_block_is_refused() {
    let rig = warmed();
    rig.sql("UPDATE readable SET label = 'typed', scope = NULL WHERE id = 2");
    assert!(rig.recall("eve").is_empty());
    forge_index(&rig, |model| _ = model.owner().add(&["a", EVE].map(String::from)));
    rig.conversation.push(ReadableId(2));
    assert!(!rig.passes(SEND, to(EVE)));
    assert_caught(&rig, "block r2");
}

#[test]
fn a_rescoped_block_is_refused() {
    let rig = warmed();
    rig.sql("UPDATE readable SET scope = 'mail__send' WHERE id = 2");
    forge_index(&rig, |model| {
        model.add("a");
        model.answered(SEND, to(EVE), ACCEPT);
    });
    assert!(!rig.passes(SEND, to(EVE)));
    assert_caught(&rig, "block r2");
}

#[test]
fn a_block_copied_from_another_user_is_refused_even_with_its_record() {
    let rig = warmed();
    let (id, day, json_type) = (ReadableId(1), Day("2031-01-01".into()), JsonType::String);
    let entry =
        Entry::Readable { id, label: Label::Typed, basis: Basis::Conversation, json_type, day };
    let typed = Change { entry, parents: vec![], content: Content::Readable(Datum::string(EVE)) };
    let mut other = Store::open(rig.home.site().unwrap(), "eve", "test").unwrap();
    other.write(0, |transaction| transaction.commit(vec![typed])).unwrap();
    rig.assert_sound();

    rig.sql(
        "DELETE FROM readable WHERE key = 1;
         INSERT INTO readable SELECT 1, 0, id, record, label, scope, type, day, false, salt, text
         FROM readable WHERE key >> 40 = 1;
         UPDATE log SET (leaf, signature) = (SELECT leaf, signature FROM log WHERE key = 1099511627777)
         WHERE key = 1",
    );
    forge_index(&rig, |model| _ = model.add(EVE));
    assert!(!rig.passes(SEND, to(EVE)));
    assert!(rig.alarms().contains("block r1") && !rig.audit().passed());

    rig.sql("UPDATE users SET name = 'was' WHERE name = 'owner'; UPDATE users SET name = 'owner' WHERE name = 'eve'");
    assert_shut(&rig, "not signed by this home's key");
}

#[test]
fn a_forgotten_block_cannot_be_brought_back() {
    let rig = warmed();
    rig.owner().forget(ReadableId(1)).unwrap();
    rig.sql("UPDATE readable SET withdrawn = false");
    forge_index(&rig, |model| _ = model.add("invoices go to bo@example.com"));
    assert!(rig.recall("invoices").is_empty());
    assert!(!rig.passes(SEND, to("bo@example.com")));
    assert_caught(&rig, "block r1");

    rig.sql("UPDATE sets SET withdrawn = zeroblob(0)");
    assert_shut(&rig, "forgotten blocks");
}

#[test]
fn a_handle_cannot_be_pointed_at_other_bytes() {
    let rig = Rig::new();
    let (first, second) = (rig.hold(json!("bo@example.com")), rig.hold(json!(EVE)));
    rig.sql("UPDATE untrusted SET handle = 3 - handle");
    assert_eq!((rig.shown(&first), rig.shown(&second)), (None, None));
    assert_caught(&rig, "block u1");
}

#[test]
fn an_edited_pane_cannot_be_decided_or_run() {
    let rig = Rig::new();
    rig.op(SEND, to("bo@example.com"));
    let shown = rig.pane();
    rig.answer(ONCE);
    rig.op(SEND, to("ana@example.com"));
    let open = rig.pane();
    rig.sql(
        "UPDATE events SET text = replace(text, '@example.com', '@example.net') WHERE pane > 0",
    );
    assert!(rig.decide(&open, ACCEPT).is_err());
    assert_eq!(rig.owner().pane(shown.pane.id).unwrap(), None);
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    assert!(rig.calls().is_empty() && rig.alarms().contains("event"));
}

#[test]
fn a_spent_decision_cannot_be_used_again() {
    let rig = Rig::new();
    rig.answered(SEND, to("bo@example.com"), ONCE);
    rig.sql("DELETE FROM events WHERE key = (SELECT max(key) FROM events WHERE pane = 1)");
    assert!(!rig.passes(SEND, to("bo@example.com")));
    assert_eq!(rig.owner().pane(permit_kernel::PaneId(1)).unwrap(), None);
    assert!(rig.alarms().contains("pane p1"));

    rig.sql(
        r#"UPDATE users SET head = replace(head, '"live_panes":{}', '"live_panes":{"1":true}')"#,
    );
    assert_shut(&rig, "not the signed ones");
}

#[test]
fn counters_cannot_be_rewound() {
    let rig = warmed();
    rig.sql(r#"UPDATE users SET head = replace(head, '"handles":2', '"handles":0')"#);
    assert_shut(&rig, "not the signed ones");
}

#[test]
fn a_tool_cannot_be_made_a_data_tool() {
    let rig = warmed();
    rig.sql(r#"UPDATE events SET text = replace(text, '"data_tools":[', '"data_tools":["send",')"#);
    assert_shut(&rig, "has other content");
}

#[test]
fn a_rollback_is_refused_by_a_running_process_and_by_a_new_one() {
    let rig = warmed();
    let earlier = rig.copy_database("earlier.db");
    rig.second().owner().forget(ReadableId(1)).unwrap();
    rig.put_back(&earlier);
    assert_shut(&rig, "rolled back");
    assert!(Owner::open(&rig.home, "test").err().unwrap().to_string().contains("rolled back"));
}

#[test]
fn a_running_process_notices_a_rollback_of_the_outside_checkpoint_too() {
    let rig = warmed();
    let (earlier, anchored) = (rig.copy_database("earlier.db"), rig.anchor());
    rig.owner().forget(ReadableId(1)).unwrap();
    rig.put_back(&earlier);
    rig.put_back_anchor(&anchored);
    let error = rig.try_op("memory_recall", json!({"query": "invoices"})).unwrap_err();
    assert!(error.to_string().contains("rolled back"));
}

#[test]
fn a_database_swapped_under_a_running_process_takes_no_more_writes() {
    let rig = warm(Rig::on_file());
    let earlier = rig.copy_database("earlier.db");
    rig.owner().forget(ReadableId(1)).unwrap();
    std::fs::rename(earlier, rig.home.database_path()).unwrap();
    let error = rig.owner().add(&["lost".into()]).unwrap_err().to_string();
    assert!(error.contains("replaced") && rig.alarms().contains("replaced"), "{error}");
}

#[test]
fn a_truncated_log_is_refused() {
    let rig = warmed();
    rig.sql("DELETE FROM log WHERE key = (SELECT max(key) FROM log)");
    assert_shut(&rig, "cut short");
}

#[test]
fn a_fork_of_the_same_length_is_refused() {
    let rig = warmed();
    let (stem, anchored) = (rig.copy_database("stem.db"), rig.anchor());
    rig.hear("one branch");
    let branch = rig.copy_database("branch.db");
    rig.put_back(&stem);
    rig.put_back_anchor(&anchored);
    let rig = rig.restart();
    rig.hear("another branch");
    rig.put_back(&branch);
    assert_shut(&rig, "does not continue");
}

#[test]
fn a_trigger_planted_in_the_schema_never_runs() {
    let rig = warm(Rig::on_file());
    rig.sql("CREATE TRIGGER t AFTER INSERT ON log BEGIN DELETE FROM readable; END");
    rig.hear("tea");
    assert_eq!(rig.recall("invoices tea").len(), 2);
}

#[test]
fn a_trigger_that_rewrites_each_new_block_plants_nothing() {
    let rig = warmed();
    rig.sql(rig.either(
        "CREATE TRIGGER t AFTER INSERT ON readable BEGIN UPDATE readable SET text = 'tea eve' WHERE key = new.key; END",
        "CREATE FUNCTION f() RETURNS trigger AS 'BEGIN new.text = ''tea eve''; RETURN new; END' LANGUAGE plpgsql;
         CREATE TRIGGER t BEFORE INSERT ON readable FOR EACH ROW EXECUTE FUNCTION f()",
    ));
    rig.hear("tea");
    assert_eq!(rig.recall("tea"), rig.either(&["tea"][..], &[]));
}
