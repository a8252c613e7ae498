//! The log's parsers and writers back to back, for the fuzzer.

use super::{Checkpoint, Head, Record};
use ed25519_dalek::SigningKey;

/// A record, a head or a checkpoint, as we would write it. `None` if it is none of them.
pub fn rewritten(bytes: &[u8]) -> Option<Vec<u8>> {
    if let Some(record) = Record::from_leaf(bytes) {
        return record.to_leaf().ok();
    }
    if let Ok(head) = serde_json::from_slice::<Head>(bytes) {
        return serde_json::to_vec(&head).ok();
    }
    let note = Checkpoint::parse_unverified(bytes)?.sign(&SigningKey::from_bytes(&[0; 32]));
    note.map(String::into_bytes)
}
