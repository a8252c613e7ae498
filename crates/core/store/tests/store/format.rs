//! The bytes that docs/formats.md specifies, checked without the store's own decoders.

use crate::writing::*;
use base64::prelude::*;
use ed25519_dalek::{Signature, VerifyingKey};
use permit_kernel::*;
use sha2::{Digest, Sha256};

fn column<T: rusqlite::types::FromSql>(home: &Home, sql: &str) -> T {
    home.database().query_row(sql, [], |row| row.get(0)).unwrap()
}

fn leaf(home: &Home, index: u64) -> Vec<u8> {
    column(home, &format!("SELECT leaf FROM log WHERE key = {index}"))
}

fn hash(parts: &[&[u8]]) -> Vec<u8> {
    Sha256::digest(parts.concat()).to_vec()
}

fn public_key(home: &Home) -> String {
    let keys = std::fs::read(home.folder.path().join("keys.json")).unwrap();
    let keys: serde_json::Value = serde_json::from_slice(&keys).unwrap();
    keys["signing"][0]["public"].as_str().unwrap().into()
}

#[test]
fn a_leaf_is_a_version_a_salted_commitment_and_provenance() {
    let mut home = Home::new();
    home.commit(7, vec![typed(1, "tea"), typed(2, "tea")]).unwrap();
    let salt: Vec<u8> = column(&home, "SELECT salt FROM readable WHERE id = 1");
    let commitment = hash(&[
        &16_u64.to_be_bytes(),
        &salt,
        &1_u64.to_be_bytes(),
        &[0],
        &3_u64.to_be_bytes(),
        b"tea",
    ]);
    let provenance = concat!(
        r#"{"index":1,"time_ms":7,"writer":"test","source":"user_typed","decision":null,"parents":[],"#,
        r#""body":{"entry":{"readable":{"id":1,"label":"typed","basis":"keyboard","#,
        r#""json_type":"string","day":"2031-04-09"}}}}"#
    );
    assert_eq!(leaf(&home, 1), [&[1], &commitment[..], provenance.as_bytes()].concat());
    assert_ne!(leaf(&home, 2)[1..33], commitment);

    let key = hex::decode(public_key(&home)).unwrap().try_into().unwrap();
    let signature = column::<[u8; 64]>(&home, "SELECT signature FROM log WHERE key = 1");
    let root_before = hash(&[&[0], &leaf(&home, 0)]);
    let signed = [&b"permit record\0owner\0"[..], &root_before, &leaf(&home, 1)].concat();
    let key = VerifyingKey::from_bytes(&key).unwrap();
    key.verify_strict(&signed, &Signature::from_bytes(&signature)).unwrap();
}

#[test]
fn a_confirmed_block_names_its_pane_and_decider() {
    let mut home = Home::new();
    home.commit(7, vec![opened("tea"), decided(Verdict::Accept), confirmed(1, Scope::Read, "tea")])
        .unwrap();
    let provenance =
        |index| serde_json::from_slice::<serde_json::Value>(&leaf(&home, index)[33..]).unwrap();
    let allow = serde_json::json!({"allow": {"pane": 1, "decider": {"person": "terminal"}}});
    assert_eq!(provenance(3)["decision"], allow);
    assert_eq!(leaf(&home, 2)[1..33], [0; 32]);
}

#[test]
fn a_checkpoint_signs_the_tree_the_head_and_the_counters() {
    let mut home = Home::new();
    let forget = Entry::Withdrawn { id: ReadableId(1), by: Withdrawer::Owner };
    home.commit(7, vec![typed(1, "tea"), change(forget, Content::None)]).unwrap();

    let sets = hex::encode(hash(&[&1_u64.to_be_bytes(), &[0b10], &[0; 3 * 8]]));
    let head = format!(
        r#"{{"generation":0,"key":"{}","policy":null,"sets":"{sets}","state":{}}}"#,
        public_key(&home),
        concat!(
            r#"{"day":"","counters":{"handles":0,"readable":1,"untrusted":0,"panes":0},"#,
            r#""live_panes":{},"running":[],"instruction":1,"pinned":[],"bits_spent":0,"lapsed_through":0,"#,
            r#""evicted_through":0,"untrusted_bytes":0}"#
        )
    );
    assert_eq!(column::<String>(&home, "SELECT head FROM users"), head);

    let [a, b, c] = [0, 1, 2].map(|index| hash(&[&[0], &leaf(&home, index)]));
    let root = BASE64_STANDARD.encode(hash(&[&[1], &hash(&[&[1], &a, &b]), &c]));
    let head = hex::encode(hash(&[head.as_bytes()]));
    let text = format!("permit/owner/0\n3\n{root}\nhead {head}\ncounters 0 1 0 0\n\n— permit ");
    let note: String = column(&home, "SELECT checkpoint FROM users");
    assert!(note.starts_with(&text), "{note}");

    let outside = std::fs::read(home.folder.path().join("checkpoints/owner")).unwrap();
    let mut slot = [&hash(&[note.as_bytes()]), note.as_bytes()].concat();
    slot.resize(1024, 0);
    assert_eq!(outside[1024..], slot);
}
