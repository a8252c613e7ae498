//! Finds a value in the text that it came from. It is context: nothing in it is decided.

use super::zones::ZoneWriter;
use super::{Payloads, Zone};
use crate::provenance::{Provenance, origin};
use permit_kernel::{Origin, PaneValue, Payload, UntrustedId};
use serde::Serialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// On each side of the value.
const CONTEXT_BYTES: usize = 280;
/// Of the value itself, which stands whole above its excerpt.
const FOUND_BYTES: usize = 600;
const FIELD_BYTES: usize = 160;
const FIELDS: usize = 6;
/// How many of the blocks behind one value are searched, and searched for.
const BLOCKS: usize = 4;
/// How many of the places that hold one value are shown. The rest are counted.
const PLACES: usize = 3;
/// Signs that join the parts of one address, path or number.
const JOINERS: [char; 7] = ['.', ',', '-', '_', '+', '@', '/'];
/// More of them in a row join nothing.
const JOINER_RUN: usize = 3;

/// The origin of a text that holds a value, and its fields.
type Place = (String, Vec<Field>);

/// Where a value was found.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Excerpts {
    places: Vec<Place>,
    /// How many more places hold it.
    more: usize,
    /// Whether it is only inside something longer.
    partial: bool,
}

/// A member of a record, or a passage of plain text after `skipped` bytes.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Field {
    name: Option<Zone>,
    text: Zone,
    skipped: usize,
}

/// Looks for the values of one pane, and reads each source once.
pub(super) struct Finder<'a> {
    provenance: &'a Provenance<'a>,
    payloads: Payloads<'a>,
    read: BTreeMap<UntrustedId, Option<Payload>>,
}

impl<'a> Finder<'a> {
    pub fn new(provenance: &'a Provenance<'a>, payloads: Payloads<'a>) -> Self {
        Self { provenance, payloads, read: BTreeMap::new() }
    }

    /// The places that hold the value or, if it was composed, one of its parts.
    pub fn of(&mut self, value: &PaneValue) -> Option<Excerpts> {
        let (mut entries, _) = self.provenance.entries(&value.from);
        entries.truncate(BLOCKS);
        let parts = || value.from.iter().copied().take(BLOCKS);
        for id in entries.iter().map(|entry| entry.id).chain(parts()) {
            self.read.entry(id).or_insert_with(|| (self.payloads)(id));
        }
        let payload = |id| self.read.get(&id)?.as_ref();
        let texts = parts().filter_map(|id| Some(payload(id)?.datum.text.as_str()));
        let needles = [value.datum.text.as_str()].into_iter().chain(texts);
        needles.filter(|needle| !needle.is_empty()).find_map(|needle| {
            let mut search = Search { needle, found: BTreeMap::new() };
            for entry in &entries {
                if let Some(source) = payload(entry.id).filter(|it| it.datum.text != needle) {
                    search.source(&entry.origin, source);
                }
            }
            search.best()
        })
    }
}

/// How a text holds a value, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Token,
    /// As `example.co` is in `example.com`. It would lend the value another record's sender.
    Partial,
}

struct Search<'a> {
    needle: &'a str,
    /// The first places of each fit, and how many there are.
    found: BTreeMap<Fit, (Vec<Place>, usize)>,
}

impl Search<'_> {
    /// In JSON a place is a record, such as one mail of many. Otherwise it is the text around it.
    fn source(&mut self, from: &Origin, source: &Payload) {
        // A later document repeats the first in another form.
        if source.documents().any(|document| self.records(from, &document)) {
            return;
        }
        let text = &source.datum.text;
        let mut shown_until = BTreeMap::new();
        for (fit, at) in matches(text, self.needle) {
            if shown_until.get(&fit).is_none_or(|end| at >= *end) {
                shown_until.insert(fit, at + CONTEXT_BYTES);
                self.note(fit, from, |needle| Some(vec![around(None, text, at, needle)?]));
            }
        }
    }

    /// Notes each innermost object with a member that holds the value. False if there is none.
    fn records(&mut self, from: &Origin, node: &Value) -> bool {
        let mut is_deeper = false;
        match node {
            Value::Array(items) => {
                items.iter().for_each(|item| is_deeper |= self.records(from, item));
            }
            Value::Object(record) => {
                let mut holders = Vec::new();
                for (key, member) in record {
                    if self.records(from, member) {
                        is_deeper = true;
                    } else {
                        let best = matches(&text_of(member), self.needle).min();
                        holders.extend(best.map(|(fit, at)| (fit, key, at)));
                    }
                }
                if let Some((fit, key, at)) = holders.into_iter().min() {
                    self.note(fit, from, |needle| fields(record, key, at, needle));
                    return true;
                }
            }
            _ => {}
        }
        is_deeper
    }

    fn note(&mut self, fit: Fit, from: &Origin, draw: impl FnOnce(&str) -> Option<Vec<Field>>) {
        let (places, count) = self.found.entry(fit).or_default();
        *count += 1;
        if places.len() < PLACES {
            places.extend(draw(self.needle).map(|fields| (origin(from), fields)));
        }
    }

    fn best(mut self) -> Option<Excerpts> {
        let partial = *self.found.keys().next()? == Fit::Partial;
        self.found.retain(|fit, _| partial || *fit != Fit::Partial);
        let count: usize = self.found.values().map(|(_, count)| count).sum();
        let places: Vec<_> =
            self.found.into_values().flat_map(|(places, _)| places).take(PLACES).collect();
        Some(Excerpts { more: count - places.len(), places, partial })
    }
}

fn matches(text: &str, needle: &str) -> impl Iterator<Item = (Fit, usize)> {
    text.match_indices(needle).map(move |(at, _)| {
        let before = text.get(..at).unwrap_or_default();
        let after = text.get(at + needle.len()..).unwrap_or_default();
        if before.is_empty() && after.is_empty() {
            (Fit::Exact, at)
        } else if goes_on(before.chars().rev()) || goes_on(after.chars()) {
            (Fit::Partial, at)
        } else {
            (Fit::Token, at)
        }
    })
}

/// Whether a token goes on into the text beside it. A sentence's full stop leads nowhere.
fn goes_on(beside: impl Iterator<Item = char>) -> bool {
    beside.take(JOINER_RUN + 1).find(|c| !JOINERS.contains(c)).is_some_and(char::is_alphanumeric)
}

/// The member that holds the value comes last.
fn fields(record: &Map<String, Value>, key: &str, at: usize, needle: &str) -> Option<Vec<Field>> {
    let others = record.iter().filter(|(name, _)| *name != key).take(FIELDS);
    let mut fields: Vec<_> = others
        .map(|(name, other)| Field {
            name: Some(label(name)),
            text: super::zone(&text_of(other), FIELD_BYTES),
            skipped: 0,
        })
        .collect();
    fields.push(around(Some(key), &text_of(record.get(key)?), at, needle)?);
    Some(fields)
}

fn around(key: Option<&str>, text: &str, at: usize, needle: &str) -> Option<Field> {
    let start = text.ceil_char_boundary(at.saturating_sub(CONTEXT_BYTES));
    let room = at - start + needle.len().min(FOUND_BYTES) + CONTEXT_BYTES;
    let highlight = at - start..at - start + needle.len();
    let rest = text.get(start..)?;
    let rest = rest.get(..rest.trim_end().len().max(highlight.end))?;
    let zone = ZoneWriter::with_room(room).zone(rest, Some(highlight));
    Some(Field { name: key.map(label), text: zone, skipped: start })
}

/// A key is the source's word, so the page draws it inside the zone's frame.
fn label(key: &str) -> Zone {
    super::zone(key, FIELD_BYTES / 4)
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
