//! Content parts that rmcp has no type for, such as a video, or an image with no `mimeType`.
//!
//! rmcp gives up a whole result for one of them. So the list passes through it as the JSON text of one
//! marked part.

use rmcp::model::ContentBlock;
use serde_json::{Value, json};

const CONTENT: [&[u8]; 2] = [b"result", b"content"];
const MARK: &str = "permit:parts";

/// The message with its list of parts wrapped, if it has one.
pub(super) fn wrapped(message: &[u8]) -> Option<Vec<u8>> {
    let place = permit_kernel::json::member(message, &CONTENT)?;
    let before = message.get(..place.start)?;
    let after = message.get(place.end..)?;
    let list = str::from_utf8(message.get(place)?).ok()?;
    list.trim_start().starts_with('[').then(|| {
        let parts = json!([{"type": "text", "text": list, "_meta": {MARK: true}}]);
        [before, parts.to_string().as_bytes(), after].concat()
    })
}

/// The parts as the server sent them.
pub(crate) fn unwrapped(content: Vec<ContentBlock>) -> Vec<Value> {
    let parts = Vec::from_iter(content.into_iter().flat_map(serde_json::to_value));
    let list = match parts.as_slice() {
        [only] if only.get("_meta").is_some_and(|meta| meta.get(MARK).is_some()) => {
            only.get("text").and_then(Value::as_str).map(str::as_bytes)
        }
        _ => None,
    };
    // A server can write the mark itself, around more values than a message may have.
    let list = list.filter(|list| super::check_width(list).is_ok());
    list.and_then(|list| serde_json::from_slice(list).ok()).unwrap_or(parts)
}
