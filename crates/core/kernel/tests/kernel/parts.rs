//! References to a part of what a handle holds, such as `$h3.id`.

use crate::office::office;
use crate::world::Store;
use permit_kernel::limits::{BLOCK_BYTES, JSON_DEPTH, PARSED_BYTES};
use permit_kernel::*;
use serde_json::{Value, json};

fn shown(store: &mut Store, text: &str) -> Option<String> {
    let content = store.agent("memory_show", json!({"text": text})).changes.remove(0).content;
    if let Content::Preview(preview) = content { Some(preview) } else { None }
}

#[test]
fn fields_pick_a_part_of_an_object_or_array() {
    let mut store = office(|_| ());
    store.output("read", r#" [{"id": 7, "to": {"é_1": "$h1"}, "big": 123456789012345678901}]"#);
    for (text, expected) in [
        ("$h1.0.id", Some("7")),
        ("See $h1.0.to.é_1.", Some("See $h1.")),
        ("$h1.0.to", Some(r#"{"é_1":"$h1"}"#)),
        ("$h1.0.big", Some("123456789012345678901")),
        ("$$h1.0.id", Some("$h1.0.id")),
        ("$h1.1", None),
        ("$h1.00", None),
        ("$h1.0.id.pdf", None),
    ] {
        assert_eq!(shown(&mut store, text).as_deref(), expected, "{text}");
    }
}

#[test]
fn after_any_other_value_they_are_text() {
    for held in ["report", "7", "\"quoted\"", "{broken"] {
        let mut store = office(|_| ());
        store.output("read", held);
        assert_eq!(shown(&mut store, "$h1.tar.gz"), Some(format!("{held}.tar.gz")));
    }
}

#[test]
fn a_part_keeps_its_type_and_is_gated() {
    let mut store = office(|_| ());
    store.output("read", json!({"id": 7}));
    let value = store.ask("send", json!({"id": "$h1.id"})).values.remove(0);
    assert!(value.datum == Datum::of(&json!(7)));
    assert_eq!((value.standing, value.from), (Standing::FromHandle, vec![UntrustedId(1)]));
}

#[test]
fn a_part_nests_no_deeper_than_a_stored_value_so_that_its_pane_reads_back() {
    let nested = |depth, inner| (0..depth).fold(inner, |inner, _| json!([inner]));
    let call = json!({"body": nested(JSON_DEPTH, json!("$h1.0"))});
    let [mut at, mut over] = [0, 1].map(|over| {
        let mut store = office(|_| ());
        store.output("read", nested(1 + JSON_DEPTH + over, Value::Null));
        store
    });
    let pane = at.ask("send", call.clone());
    assert_eq!(serde_json::from_str::<Pane>(&json!(pane).to_string()).unwrap(), pane);
    assert_eq!(over.reply("send", call).status(), Status::Invalid);
}

#[test]
fn parts_may_come_from_more_documents_than_are_held_at_once() {
    let mut store = office(|_| ());
    let padding = " ".repeat(BLOCK_BYTES - 5);
    let count = PARSED_BYTES / BLOCK_BYTES + 2;
    let handles: Vec<_> =
        (0..count).map(|nth| store.output("read", format!("[{nth},9]{padding}"))).collect();
    let firsts: String = handles.iter().map(|handle| format!("{handle}.0")).collect();
    assert_eq!(shown(&mut store, &format!("{firsts} $h1.1$h1.0")).unwrap(), "0123 90");
}
