//! Whether a reader copied its answer or made it up. The engine checks, since the reader may lie.

use permit_kernel::{Datum, Payload};
use serde_json::Value;
use std::collections::BTreeSet;

/// The bytes that one answer's check may scan.
const SCAN_BYTES: usize = 512 << 20;

/// Whether each leaf of `value` is written in one of the blocks. A check that would take too long
/// says no.
pub(crate) fn occurs_in(value: &Value, blocks: &[&Payload]) -> bool {
    let mut wanted = BTreeSet::new();
    collect_leaves(value, &mut wanted);
    // JSON text escapes its strings, so those are also compared as parsed.
    let mut parsed = BTreeSet::new();
    for document in blocks.iter().flat_map(|block| block.documents()) {
        collect_leaves(&document, &mut parsed);
    }
    let texts = blocks.iter().map(|block| &block.datum.text).chain(&parsed);
    let mut room = SCAN_BYTES;
    wanted.difference(&parsed).all(|leaf| {
        let mut affordable = texts.clone().take_while(|text| {
            room = room.saturating_sub(text.len() + 1);
            room > 0
        });
        affordable.any(|text| text.contains(leaf))
    })
}

fn collect_leaves(value: &Value, leaves: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_leaves(item, leaves)),
        Value::Object(members) => members.values().for_each(|item| collect_leaves(item, leaves)),
        leaf => drop(leaves.insert(Datum::of(leaf).text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_what_is_written_in_a_block_is_verbatim() {
        let block = |text| Payload { datum: Datum::string(text), extra: None, about: "eve".into() };
        let (prose, escaped) =
            (block("Pay 40 to bo@example.com"), block(r#"{"a": "caf\u00e9 noir"}"#));
        let occurs = |value| occurs_in(&value, &[&prose, &escaped]);
        assert!(occurs(json!("bo@example.com")) && occurs(json!([40, {"k": "café"}])));
        assert!(!occurs(json!("Bo@example.com")) && !occurs(json!([40, "eve"])));
    }
}
