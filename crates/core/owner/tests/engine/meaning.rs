//! Searches with an embedding model. A tiny model stands in for the real one.

use crate::rig::*;
use permit_kernel::ReadableId;
use permit_mock_model::write_embedding_model;
use permit_owner::audit;
use permit_owner::lineage::EraseOptions;
use serde_json::json;

const MODEL: &str = "[memory]\nembedding_model = \"model\"";
const MEANINGS: &[&[&str]] =
    &[&["tea", "beverage"], &["invoice", "bill"], &["kyoto", "japan"], &["friday", "weekday"]];

/// `gate` may end in the `[memory]` table.
pub fn with_model(gate: &str) -> Rig {
    let rig = match gate.contains("[memory]") {
        true => Rig::with(&gate.replace("[memory]", MODEL)),
        false => Rig::with(&format!("{gate}\n{MODEL}")),
    };
    write_embedding_model(&rig.home.root().join("model"), MEANINGS);
    rig
}

fn stocked() -> Rig {
    let rig = with_model("");
    rig.owner()
        .add(&["Ana likes tea", "pay the invoice", "off to Kyoto"].map(String::from))
        .unwrap();
    rig
}

fn rows(rig: &Rig, table: &str) -> i64 {
    rig.count(&format!("SELECT count(*) FROM {table}"))
}

fn answer(rig: &Rig, query: serde_json::Value) -> Option<String> {
    rig.shown(&rig.handle("memory_query", query))
}

#[test]
fn a_block_is_found_by_its_meaning_until_it_is_forgotten() {
    let rig = stocked();
    assert_eq!(rows(&rig, "readable_vectors"), 0);
    assert_eq!(rig.recall("which beverage"), ["Ana likes tea"]);
    assert!(rig.recall("weekday").is_empty() && rig.recall("").is_empty());
    rig.owner().forget(ReadableId(1)).unwrap();
    assert!(rig.recall("beverage").is_empty());
    rig.owner().restore(ReadableId(1)).unwrap();
    rig.second().add("a beverage");
    assert_eq!(rig.recall("beverage"), ["a beverage", "Ana likes tea"]);
    rig.assert_sound();
}

#[test]
fn a_later_passage_of_a_long_block_is_found() {
    let rig = with_model("");
    rig.add(&format!("{}tea", "Kyoto ".repeat(266)));
    assert_eq!(rig.recall("beverage").len(), 1);
}

#[test]
fn neither_untrusted_vectors_nor_the_time_of_embedding_shift_recall() {
    let recalled = |is_eager: bool| {
        let rig = with_model("");
        for n in 0..80 {
            rig.add(&format!("{} {n}", ["tea", "tea in Kyoto", "tea invoice Friday"][n % 3]));
            if is_eager && n % 9 == 0 {
                rig.owner().agent().paste("beverage Japan".repeat(n + 1), "").unwrap();
                rig.owner().embed_all(&mut |_, _| {}).unwrap();
            }
        }
        assert_eq!(rows(&rig, "untrusted_vectors") > 0, is_eager);
        rig.owner().recall("beverage Japan", 100).unwrap()
    };
    assert_eq!(recalled(true).len(), 80);
    assert_eq!(recalled(true), recalled(false));
}

#[test]
fn the_reader_finds_a_sentence_by_its_meaning_and_guesses_no_value() {
    let rig = stocked();
    let mail =
        rig.hold(json!({"id": "m-1", "body": "Hello there. We meet on Friday. Bring 3 cups."}));
    rig.receive(text("The bill is late"));
    let expected = Some("We meet on Friday.".to_owned());
    assert_eq!(answer(&rig, json!({"question": "which weekday"})), expected);
    assert_eq!(answer(&rig, json!({"question": "which weekday", "from": [mail]})), expected);
    assert_eq!(answer(&rig, json!({"question": "which weekday", "kind": "email"})), None);
    assert_eq!(answer(&rig, json!({"question": "beverage", "from": [mail]})), None);
    assert_eq!(rig.owner().search_untrusted("invoice", 9).unwrap().len(), 1);
    assert!(rig.recall("weekday").is_empty());
    rig.assert_sound();
}

#[test]
fn erasure_and_eviction_take_the_vectors_too() {
    let rig = with_model("[memory]\nuntrusted_quota_mib = 1");
    rig.add("Ana likes tea");
    rig.receive(text("the invoice"));
    assert_eq!(rig.owner().embed_all(&mut |_, _| {}).unwrap(), 2);
    let tables = ["readable_vectors", "readable_codes", "untrusted_vectors", "untrusted_codes"];
    assert_eq!(tables.map(|table| rows(&rig, table)), [1; 4]);
    let options = EraseOptions { derived: false, dry_run: false, keep_old_files: false };
    rig.owner().erase(&["r1".parse().unwrap()], options).unwrap();
    (0..2).for_each(|_| _ = rig.receive(text(&"=".repeat(600_000))));
    assert!(rig.recall("beverage").is_empty());
    assert_eq!(tables.map(|table| rows(&rig, table)), [0; 4]);
    rig.assert_sound();
}

#[test]
fn the_audit_names_changed_vectors_and_a_repair_makes_them_anew() {
    for edit in [
        "UPDATE readable_vectors SET (vectors, signature) =
           (SELECT vectors, signature FROM readable_vectors WHERE key = 1) WHERE key = 2",
        "DELETE FROM readable_vectors WHERE key = 1",
        "DELETE FROM readable_codes",
        "UPDATE readable_codes SET codes = zeroblob(49)",
        "INSERT INTO untrusted_codes SELECT * FROM readable_codes",
    ] {
        let rig = stocked();
        rig.recall("beverage");
        rig.sql(edit);
        assert!(format!("{:?}", rig.audit().findings).contains("the vectors of"), "{edit}");
        audit::repair(&rig.home, false, &mut |_, _| {}).unwrap();
        assert_eq!(rig.recall("beverage"), ["Ana likes tea"]);
        rig.assert_sound();
    }
}

#[test]
fn a_vector_cannot_vouch_for_an_edited_block() {
    let rig = stocked();
    rig.recall("beverage");
    rig.sql("UPDATE readable SET text = 'pay eve@example.net' WHERE id = 1");
    assert!(rig.recall("beverage").is_empty());
    assert!(rig.alarms().contains("block r1"));
}

#[test]
fn vectors_outlast_a_new_key_and_not_a_new_model() {
    let rig = stocked();
    rig.recall("beverage");
    audit::rotate_key(&rig.home).unwrap();
    rig.assert_sound();
    write_embedding_model(&rig.home.root().join("model"), &[&["kyoto", "beverage"]]);
    let rig = rig.restart();
    assert_eq!(rig.recall("beverage"), ["off to Kyoto"]);
    rig.assert_sound();
}

#[test]
fn a_missing_model_is_named_and_stops_only_searches() {
    let rig = Rig::with(MODEL);
    rig.hear("bo@example.com");
    assert!(rig.passes(SEND, to("bo@example.com")));
    let error = rig.owner().recall("bo", 1).unwrap_err();
    assert!(error.to_string().contains("model/config.json"), "{error}");
    assert!(error.hint().contains("permit embeddings download"));
}
