//! Finds a value in the text that it came from. It is context: nothing in it is decided.

use super::Payloads;
use super::pen::Pen;
use crate::provenance::{Provenance, origin};
use permit_kernel::{PaneValue, Payload, UntrustedId};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// On each side of the value.
const CONTEXT_BYTES: usize = 280;
/// Of the value itself, which stands whole above its excerpt.
const FOUND_BYTES: usize = 600;
const FIELD_BYTES: usize = 160;
const FIELDS: usize = 6;
/// How many of the blocks behind one value are searched, and searched for.
const BLOCKS: usize = 4;

pub(super) struct Excerpts<'a> {
    provenance: &'a Provenance<'a>,
    payloads: Payloads<'a>,
    read: BTreeMap<UntrustedId, Option<Payload>>,
}

impl<'a> Excerpts<'a> {
    pub fn new(provenance: &'a Provenance<'a>, payloads: Payloads<'a>) -> Self {
        Self { provenance, payloads, read: BTreeMap::new() }
    }

    /// The first place that holds the value or, if it was composed, one of its parts.
    pub fn of(&mut self, value: &PaneValue) -> Option<Value> {
        let (mut entries, _) = self.provenance.entries(&value.from);
        entries.truncate(BLOCKS);
        let parts = || value.from.iter().copied().take(BLOCKS);
        for id in entries.iter().map(|entry| entry.id).chain(parts()) {
            self.read.entry(id).or_insert_with(|| (self.payloads)(id));
        }
        let payload = |id| self.read.get(&id)?.as_ref();
        let texts = parts().filter_map(|id| Some(payload(id)?.datum.text.as_str()));
        let mut needles = [value.datum.text.as_str()].into_iter().chain(texts);
        needles.find_map(|needle| {
            entries.iter().find_map(|entry| {
                let source = payload(entry.id).filter(|source| source.datum.text != needle)?;
                Some(json!({
                    "origin": origin(&entry.origin),
                    "fields": fields(source, Some(needle).filter(|text| !text.is_empty())?)?,
                    "matches": source.datum.text.matches(needle).count(),
                }))
            })
        })
    }
}

/// In JSON, the record that holds the value, such as one mail of many. Otherwise the text around it.
fn fields(source: &Payload, needle: &str) -> Option<Vec<Value>> {
    let in_record = source.documents().find_map(|document| {
        let (record, key) = record_with(&document, needle)?;
        let others = record.iter().filter(|(name, _)| *name != key).take(FIELDS);
        let mut fields: Vec<_> = others
            .map(|(name, other)| {
                json!({"name": label(name), "text": super::zone(&text_of(other), FIELD_BYTES)})
            })
            .collect();
        fields.push(around(Some(key), &text_of(record.get(key)?), needle)?);
        Some(fields)
    });
    in_record.or_else(|| Some(vec![around(None, &source.datum.text, needle)?]))
}

/// The innermost object with a member that holds `needle`, and that member's key.
fn record_with<'v>(node: &'v Value, needle: &str) -> Option<(&'v Map<String, Value>, &'v str)> {
    match node {
        Value::Array(items) => items.iter().find_map(|item| record_with(item, needle)),
        Value::Object(members) => members.iter().find_map(|(key, member)| {
            let holds = || text_of(member).contains(needle);
            record_with(member, needle).or_else(|| holds().then_some((members, key.as_str())))
        }),
        _ => None,
    }
}

fn around(key: Option<&str>, text: &str, needle: &str) -> Option<Value> {
    let at = text.find(needle)?;
    let start = text.ceil_char_boundary(at.saturating_sub(CONTEXT_BYTES));
    let room = at - start + needle.len().min(FOUND_BYTES) + CONTEXT_BYTES;
    let highlight = at - start..at - start + needle.len();
    let rest = text.get(start..)?;
    let rest = rest.get(..rest.trim_end().len().max(highlight.end))?;
    let zone = Pen::with_room(room).zone(rest, Some(highlight));
    Some(json!({"name": key.map(label), "text": zone, "skipped": start}))
}

/// A key is the source's word, so the page draws it inside the zone's frame.
fn label(key: &str) -> Value {
    super::zone(key, FIELD_BYTES / 4)
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
