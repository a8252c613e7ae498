//! Looser comparisons than erasure's own. What they find is named, and never erased unasked.

use super::fold::folded;
use super::needles::{Needles, Texts};
use crate::lineage::abridged;
use crate::log::{Sealed, sha256};
use crate::{Error, Result};
use aho_corasick::AhoCorasick;
use serde_json::Value;
use std::collections::HashSet;

/// A shorter or plainer line, or a smaller record, is in too many unrelated texts.
const LINE_BYTES: usize = 16;
const LINE_WORDS: usize = 3;
const RECORD_MEMBERS: usize = 3;
/// It bounds the memory.
const MOST_PASSAGES: usize = 200_000;
/// JSON within a string of JSON is followed this far.
const ENCODINGS: usize = 3;
/// A text is looked for without its punctuation if it then has so many bytes, like a card's number.
const BARE_BYTES: std::ops::RangeInclusive<usize> = 8..=256;

enum Passage<'a> {
    Line(&'a str),
    /// A JSON object, such as one mail of a listing.
    Record(&'a Value),
}

/// The lines and records of some blocks.
pub(super) struct Passages {
    lines: Needles,
    records: HashSet<[u8; 32]>,
    is_empty: bool,
    pub is_cut_short: bool,
}

impl Passages {
    pub fn of(blocks: impl Iterator<Item = Result<Sealed>>) -> Result<Self> {
        let (mut lines, mut records, mut count) = (Texts::default(), HashSet::new(), 0);
        for block in blocks {
            each_in_block(&block?, &mut |passage| {
                count += 1;
                match passage {
                    _ if count > MOST_PASSAGES => {}
                    Passage::Line(line) => lines.add(line, false),
                    Passage::Record(record) => {
                        records.insert(sha256(record.to_string().as_bytes()));
                    }
                }
            });
            if count > MOST_PASSAGES {
                break;
            }
        }
        let (is_empty, is_cut_short) = (count == 0, count > MOST_PASSAGES);
        Ok(Self { lines: lines.compile()?, records, is_empty, is_cut_short })
    }

    /// About how many bytes the block shares with them, and the longest passage that it does.
    pub fn shared_with(&self, block: &Sealed) -> Option<(usize, String)> {
        if self.is_empty {
            return None;
        }
        let mut parts = [&block.text].into_iter().chain(&block.extra);
        let lines = parts.find_map(|part| self.lines.shared_with(part));
        if lines.is_some() || self.records.is_empty() {
            return lines.map(|(bytes, passage)| (bytes, abridged(passage)));
        }
        let (mut bytes, mut longest) = (0, String::new());
        each_in_block(block, &mut |passage| {
            if let Passage::Record(record) = passage
                && let text = record.to_string()
                && self.records.contains(&sha256(text.as_bytes()))
            {
                bytes += text.len();
                longest = std::cmp::max_by_key(std::mem::take(&mut longest), text, String::len);
            }
        });
        (bytes > 0).then(|| (bytes, abridged(&longest)))
    }
}

fn each_in_block(block: &Sealed, visit: &mut dyn FnMut(Passage<'_>)) {
    each_in_text(&block.text, ENCODINGS, visit);
    let extra = block.extra.as_ref().and_then(|extra| serde_json::from_str::<Value>(extra).ok());
    // An import's own marks lie there too, beside a `fingerprint`.
    let structured = extra.as_ref().and_then(|extra| extra.get("structured"));
    if let Some(structured) = structured.filter(|it| it.get("fingerprint").is_none()) {
        each_in_value(structured, ENCODINGS, visit);
    }
}

fn each_in_text(text: &str, encodings: usize, visit: &mut dyn FnMut(Passage<'_>)) {
    if encodings > 0
        && let Ok(document @ (Value::Array(_) | Value::Object(_))) = serde_json::from_str(text)
    {
        return each_in_value(&document, encodings - 1, visit);
    }
    // Some scripts have no spaces.
    let is_prose = |line: &&str| {
        line.len() >= LINE_BYTES
            && (line.split_whitespace().count() >= LINE_WORDS || !line.is_ascii())
            && line.chars().any(char::is_alphanumeric)
    };
    text.lines().map(str::trim).filter(is_prose).for_each(|line| visit(Passage::Line(line)));
}

fn each_in_value(value: &Value, encodings: usize, visit: &mut dyn FnMut(Passage<'_>)) {
    match value {
        Value::String(text) => each_in_text(text, encodings, visit),
        Value::Array(items) => items.iter().for_each(|item| each_in_value(item, encodings, visit)),
        Value::Object(members) => {
            if members.len() >= RECORD_MEMBERS {
                visit(Passage::Record(value));
            }
            members.values().for_each(|member| each_in_value(member, encodings, visit));
        }
        _ => {}
    }
}

/// Finds texts within longer words, and with other punctuation or spacing.
pub(super) struct NearMisses {
    parts: Option<Needles>,
    bare: Option<AhoCorasick>,
}

impl NearMisses {
    pub fn of(texts: &[String]) -> Result<Self> {
        let short = Vec::from_iter(texts.iter().filter(|text| text.len() <= *BARE_BYTES.end()));
        let mut parts = Texts::default();
        short.iter().for_each(|text| parts.add_part(text));
        let bare = short.iter().map(|text| bare(text)).filter(|it| BARE_BYTES.contains(&it.len()));
        let bare = AhoCorasick::new(bare).map_err(|_| Error::TooMuchToErase)?;
        Ok(Self {
            parts: (!short.is_empty()).then(|| parts.compile()).transpose()?,
            bare: (bare.patterns_len() > 0).then_some(bare),
        })
    }

    pub fn are_in_block(&self, block: &Sealed) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.are_in_block(block))
            || self.bare.as_ref().is_some_and(|texts| texts.is_match(&bare(&block.text)))
    }

    /// For a record that is no block. It finds what `part:` would take.
    pub fn are_in_record(&self, document: &str, is_arguments: bool) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.redact(document, is_arguments).is_some())
    }
}

/// Without ASCII's punctuation and spaces.
fn bare(text: &str) -> Vec<u8> {
    let mut bare = folded(text);
    bare.retain(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    bare
}
