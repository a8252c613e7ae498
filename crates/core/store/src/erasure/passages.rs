//! Finding records that share a passage with what goes. They are named, and never erased unasked.

use super::fold::{as_written, folded};
use crate::lineage::abridged;
use crate::log::Sealed;
use permit_base::crypto::sha256;
use serde_json::{Map, Value};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// A longer line is compared in windows of this many bytes, which start at words.
const WINDOW: usize = 32;
/// The least distance between the starts of two windows, and the shortest passage.
const STEP: usize = 8;
/// A shorter or plainer line is in too many unrelated texts, unless it has a number like a PIN.
const LINE_BYTES: usize = 16;
const LINE_WORDS: usize = 3;
const CODE_DIGITS: usize = 4;
/// Where a value ends in a listing that is no JSON, such as Python's, or HTML.
const VALUE_ENDS: [&str; 6] = ["', ", "': ", "\", ", "\": ", "\",\"", "\":\""];
const BRACKETS: [char; 4] = ['{', '}', '<', '>'];
/// An equal object with so many members is a copy, however many records hold it.
const RECORD_MEMBERS: usize = 3;
/// What more records than this hold may be boilerplate.
const COMMON: usize = 10;
/// They bound the memory, and the objects that one member leads to.
const MOST_PASSAGES: usize = 500_000;
const MOST_CANDIDATES: usize = 16;
/// JSON within a string of JSON is followed this far.
const ENCODINGS: usize = 3;

type Hash = [u8; 32];

/// What goes, in the form in which it is compared.
pub(super) enum ErasedContent {
    Block(Sealed),
    /// An imported record, whose first paragraph may be only the name of its file.
    Note(Sealed),
    /// The values of a call or a pane.
    Values(Vec<Value>),
}

enum Part<'a> {
    Text(&'a str),
    Object(&'a Map<String, Value>),
}

struct Passage {
    /// Its index in `PassageIndex::sizes`.
    source: usize,
    /// How many of the records that stay hold it, so far.
    holders: usize,
}

/// The passages of what goes. The maps give indexes into `all`.
#[derive(Default)]
pub(super) struct PassageIndex {
    all: Vec<Passage>,
    /// How many passages each record that goes has brought.
    sizes: Vec<usize>,
    texts: HashMap<Vec<u8>, usize>,
    /// The lengths of the texts, by their start.
    lengths: HashMap<Vec<u8>, Vec<usize>>,
    bodies: HashMap<Hash, usize>,
    objects: HashMap<BTreeSet<Hash>, usize>,
    members: HashMap<usize, BTreeSet<Hash>>,
    by_member: HashMap<Hash, Vec<usize>>,
    pub is_cut_short: bool,
}

/// What one record shares with them.
#[derive(Default)]
pub(super) struct Shared {
    pub bytes: usize,
    /// The longest passage, if it was asked for.
    pub excerpt: Option<String>,
    /// Whether it holds an equal object, or nearly all of a record.
    is_copy: bool,
    /// Its passages that were not yet common when it was compared.
    rare: Vec<usize>,
}

impl PassageIndex {
    pub fn add(&mut self, going: &ErasedContent) {
        self.sizes.push(0);
        match going {
            ErasedContent::Block(block) => each_in_block(block, &mut |part| self.add_part(part)),
            ErasedContent::Note(block) => {
                each_in_block(block, &mut |part| self.add_part(part));
                for hash in bodies(&block.text).map(|body| sha256(body.as_bytes())) {
                    if !self.bodies.contains_key(&hash)
                        && let Some(index) = self.next_index()
                    {
                        self.bodies.insert(hash, index);
                    }
                }
            }
            ErasedContent::Values(values) => values.iter().for_each(|value| {
                each_in_value(value, ENCODINGS, &mut |part| {
                    if let Part::Text(text) = part
                        && text.len() < WINDOW
                    {
                        self.add_text(folded(text).trim_ascii_end());
                    }
                    self.add_part(part);
                });
            }),
        }
    }

    fn next_index(&mut self) -> Option<usize> {
        self.is_cut_short |= self.all.len() >= MOST_PASSAGES;
        *self.sizes.last_mut().filter(|_| !self.is_cut_short)? += 1;
        self.all.push(Passage { source: self.sizes.len() - 1, holders: 0 });
        Some(self.all.len() - 1)
    }

    fn add_part(&mut self, part: Part<'_>) {
        match part {
            _ if self.is_cut_short => {}
            Part::Text(text) => {
                let cut = VALUE_ENDS.iter().fold(text.to_owned(), |it, end| it.replace(end, "\n"));
                for line in cut.lines().flat_map(|line| line.split(BRACKETS)) {
                    self.add_line(line.trim().trim_matches(['\'', '"']));
                }
            }
            Part::Object(object) => {
                let members = members_of(object);
                if members.len() > 1
                    && !self.objects.contains_key(&members)
                    && let Some(index) = self.next_index()
                {
                    for member in &members {
                        let known = self.by_member.entry(*member).or_default();
                        known.extend((known.len() < MOST_CANDIDATES).then_some(index));
                    }
                    self.members.insert(index, members.clone());
                    self.objects.insert(members, index);
                }
            }
        }
    }

    fn add_line(&mut self, line: &str) {
        let text = folded(line);
        let text = text.trim_ascii_end();
        let mut next = 0;
        let mut starts = word_starts(text).peekable();
        if let Some(rest) = starts.peek().and_then(|first| text.get(*first..))
            && rest.len() < WINDOW
            && is_distinctive(line)
        {
            self.add_text(rest);
        }
        for start in starts {
            if let Some(window) = text.get(start..start + WINDOW).filter(|_| start >= next)
                && window.iter().filter(|byte| is_letter(**byte)).count() >= WINDOW / 2
            {
                self.add_text(window);
                next = start + STEP;
            }
        }
        // No window need reach the line's end, where a link has its token.
        let last = word_starts(text).take_while(|start| start + WINDOW <= text.len()).last();
        if let Some(end) = last.and_then(|start| text.get(start..)) {
            self.add_text(end.get(..2 * WINDOW).unwrap_or(end));
        }
    }

    fn add_text(&mut self, text: &[u8]) {
        let text = word_starts(text).next().and_then(|first| text.get(first..)).unwrap_or_default();
        if let Some(start) = text.get(..STEP)
            && !self.texts.contains_key(text)
            && let Some(index) = self.next_index()
        {
            self.texts.insert(text.to_vec(), index);
            let lengths = self.lengths.entry(start.to_vec()).or_default();
            lengths.extend((!lengths.contains(&text.len())).then_some(text.len()));
        }
    }

    /// Only a record that `counts` makes a passage more common.
    pub fn compare(&mut self, content: &Sealed, counts: bool, quotes: bool) -> Option<Shared> {
        if self.all.is_empty() {
            return None;
        }
        let mut shared = Shared::default();
        let mut found = BTreeSet::new();
        for text in [&content.text].into_iter().chain(&content.about).chain(&content.extra) {
            let runs = self.runs_in(&folded(text), &mut found);
            shared.bytes += runs.iter().map(|run| run.len()).sum::<usize>();
            if quotes && shared.excerpt.is_none() {
                let longest = runs.into_iter().max_by_key(|run| run.len());
                shared.excerpt = longest.and_then(|run| excerpt(text, as_written(text, run)?));
            }
        }
        let mut note = |index: usize, text: &str| {
            found.insert(index);
            shared.bytes += text.len();
            shared.excerpt = shared.excerpt.take().or_else(|| quotes.then(|| abridged(text)));
        };
        for body in bodies(&content.text).filter(|_| !self.bodies.is_empty()) {
            if let Some(index) = self.bodies.get(&sha256(body.as_bytes())) {
                note(*index, body);
            }
        }
        if !self.objects.is_empty() {
            each_in_block(content, &mut |part| {
                let Part::Object(object) = part else { return };
                let members = members_of(object);
                let equal = self.objects.get(&members).copied();
                shared.is_copy |= equal.is_some() && members.len() >= RECORD_MEMBERS;
                if let Some(index) = equal.or_else(|| self.agreeing_with(&members)) {
                    note(index, &Value::from(object.clone()).to_string());
                }
            });
        }
        let mut by_source = HashMap::<usize, usize>::new();
        for index in found {
            let Some(passage) = self.all.get_mut(index) else { continue };
            passage.holders += usize::from(counts);
            shared.rare.extend((passage.holders <= COMMON).then_some(index));
            *by_source.entry(passage.source).or_default() += 1;
        }
        shared.is_copy |= by_source.iter().any(|(source, count)| {
            self.sizes.get(*source).is_some_and(|size| count * 10 >= size * 9)
        });
        (!by_source.is_empty()).then_some(shared)
    }

    /// Call it once all records are compared.
    pub fn is_boilerplate(&self, shared: &Shared) -> bool {
        let mut passages = shared.rare.iter().filter_map(|index| self.all.get(*index));
        !shared.is_copy && passages.all(|passage| passage.holders > COMMON)
    }

    /// Where the folded text has passages, in order and apart from each other.
    fn runs_in(&self, text: &[u8], found: &mut BTreeSet<usize>) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for start in word_starts(text) {
            let lengths = text.get(start..start + STEP).and_then(|it| self.lengths.get(it));
            for end in lengths.into_iter().flatten().map(|length| start + length) {
                let Some(index) = text.get(start..end).and_then(|it| self.texts.get(it)) else {
                    continue;
                };
                found.insert(*index);
                match runs.last_mut() {
                    Some(last) if start <= last.end => last.end = last.end.max(end),
                    _ => runs.push(start..end),
                }
            }
        }
        runs
    }

    /// An object of which it has more than two thirds of the members.
    fn agreeing_with(&self, members: &BTreeSet<Hash>) -> Option<usize> {
        let candidates = members.iter().filter_map(|member| self.by_member.get(member)).flatten();
        BTreeSet::from_iter(candidates.copied()).into_iter().find(|index| {
            let theirs = self.members.get(index);
            theirs.is_some_and(|it| it.intersection(members).count() * 3 > it.len() * 2)
        })
    }
}

/// The passage with the rest of its line or JSON string, on each side where that is short.
fn excerpt(text: &str, passage: Range<usize>) -> Option<String> {
    let before = text.get(..passage.start)?.rsplit(['"', '\n']).next()?.rsplit("\\n").next()?;
    let after = text.get(passage.end..)?.split(['"', '\\', '\r', '\n']).next()?;
    let [before, after] = [before, after].map(|it| if it.len() <= WINDOW { it.len() } else { 0 });
    text.get(passage.start - before..passage.end + after).map(abridged)
}

/// Without flags and empty members, which say nothing and change between two readings.
fn members_of(object: &Map<String, Value>) -> BTreeSet<Hash> {
    let telling = object.iter().filter(|(_, value)| match value {
        Value::Null | Value::Bool(_) => false,
        Value::Number(_) => true,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
    });
    telling.map(|(key, value)| sha256(format!("{key}:{value}").as_bytes())).collect()
}

/// A note with its first paragraph, and without.
fn bodies(text: &str) -> impl Iterator<Item = &str> {
    [text].into_iter().chain(text.split_once("\n\n").map(|(_, body)| body))
}

/// For a line that is shorter than a window.
fn is_distinctive(line: &str) -> bool {
    let words = line.split_whitespace().count();
    let has_code = line.split(|c: char| !c.is_ascii_digit()).any(|it| it.len() >= CODE_DIGITS);
    // Some scripts have no spaces.
    let is_prose = words >= LINE_WORDS || !line.is_ascii() || line.contains("://");
    (is_prose && line.len() >= LINE_BYTES) || (has_code && words > 1)
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Any character beyond ASCII may start a word.
fn word_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut is_within = false;
    text.iter().enumerate().filter_map(move |(at, byte)| {
        let was_within = std::mem::replace(&mut is_within, byte.is_ascii_alphanumeric());
        ((is_within && !was_within) || byte.leading_ones() > 1).then_some(at)
    })
}

fn each_in_block(block: &Sealed, visit: &mut dyn FnMut(Part<'_>)) {
    each_in_text(&block.text, ENCODINGS, visit);
    let extra = block.extra.as_ref().and_then(|extra| serde_json::from_str::<Value>(extra).ok());
    // An import's own marks lie there too, beside a `fingerprint`.
    let structured = extra.as_ref().and_then(|extra| extra.get("structured"));
    if let Some(structured) = structured.filter(|it| it.get("fingerprint").is_none()) {
        each_in_value(structured, ENCODINGS, visit);
    }
}

fn each_in_text(text: &str, encodings: usize, visit: &mut dyn FnMut(Part<'_>)) {
    if encodings > 0
        && let Ok(document @ (Value::Array(_) | Value::Object(_))) = serde_json::from_str(text)
    {
        return each_in_value(&document, encodings - 1, visit);
    }
    visit(Part::Text(text));
}

fn each_in_value(value: &Value, encodings: usize, visit: &mut dyn FnMut(Part<'_>)) {
    match value {
        Value::String(text) => each_in_text(text, encodings, visit),
        Value::Array(items) => items.iter().for_each(|item| each_in_value(item, encodings, visit)),
        Value::Object(members) => {
            visit(Part::Object(members));
            members.values().for_each(|member| each_in_value(member, encodings, visit));
        }
        _ => {}
    }
}
