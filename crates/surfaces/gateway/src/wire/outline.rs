//! What can be told of a message without parsing it: how many values it has, and its id, which may
//! stand anywhere, the very end included.

use super::Unreadable;
use rmcp::model::ErrorData;
use serde_json::{Map, Value};

const OUTLINE_BYTES: usize = 4 << 10;

/// A JSON text with its nested objects and arrays emptied, built in constant space.
#[derive(Default)]
pub(super) struct Outline {
    /// The commas and opening brackets, each of which announces a value.
    pub values: usize,
    kept: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.feed(bytes);
        outline
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' if self.in_string => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                b'{' | b'[' if !self.in_string => self.depth += 1,
                b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            self.values += usize::from(!self.in_string && matches!(byte, b',' | b'{' | b'['));
            if before.min(self.depth) <= 1 && self.kept.len() < OUTLINE_BYTES {
                self.kept.push(byte);
            }
        }
    }

    pub fn unreadable(self, error: ErrorData) -> Unreadable {
        let mut fields: Map<String, Value> = serde_json::from_slice(&self.kept).unwrap_or_default();
        let id = fields.remove("id").and_then(|id| serde_json::from_value(id).ok());
        let is_response = fields.contains_key("result") || fields.contains_key("error");
        Unreadable { id, is_response, error }
    }
}
