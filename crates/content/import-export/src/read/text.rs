//! Markdown and plain text. A concept is one record, and other text is cut into passages.
//!
//! A note's name and properties are often all that says whom it is about, so they are part of the text.

use super::front_matter::FrontMatter;
use super::lines::Line;
use super::{NOT_UTF8, Output, ReadResult, Record, over_limit};
use crate::limits::RECORD_BYTES;
use crate::write::{UNTRUSTED_TYPE, unfenced};
use serde_json::Value;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::io;

/// A passage of this size ends before a heading, before a blank line, and before any line. So it
/// fits a pane and a reply of `recall`, while a short note stays whole.
const ENDS_AT_HEADING: usize = 2 << 10;
const ENDS_AT_BLANK: usize = 4 << 10;
const ENDS_AT_LINE: usize = 16 << 10;

pub(super) fn read(
    mut lines: impl Iterator<Item = io::Result<Line>>,
    name: &str,
    out: &mut Output<'_>,
) -> ReadResult {
    let mut front = FrontMatter::read(&mut lines)?;
    if let Some((line, error)) = front.error.take() {
        out.warn(line, format!("{error}, so it is read as part of the text"))?;
    }
    let is_concept = front.concept_type().is_some();
    let mut passage = Passage::default();
    let mut seen = Seen::default();
    for line in std::mem::take(&mut front.unused).into_iter().map(Ok).chain(lines) {
        let line = line?;
        if !is_concept && passage.ends_before(&line) {
            std::mem::take(&mut passage).send(name, std::mem::take(&mut front), &mut seen, out)?;
        }
        passage.push(&line);
    }
    passage.send(name, front, &mut seen, out)
}

/// How often each passage of a note has come so far, by its hash.
#[derive(Default)]
struct Seen(HashMap<u64, u64>);

impl Seen {
    /// What tells a repeated passage from its earlier occurrences. The first needs nothing.
    fn key(&mut self, text: &str) -> String {
        let hash = self.0.hasher().hash_one(text);
        match *self.0.entry(hash).and_modify(|count| *count += 1).or_insert(1) {
            1 => String::new(),
            count => format!("occurrence {count}"),
        }
    }
}

#[derive(Default)]
struct Passage {
    text: String,
    /// Counted even when the text is no longer kept.
    bytes: usize,
    /// The first and the last that are not blank.
    lines: Option<(u64, u64)>,
    error: Option<(u64, String)>,
}

impl Passage {
    fn ends_before(&self, line: &Line) -> bool {
        let is_heading = line.bytes.starts_with(b"#")
            && line.bytes.iter().find(|byte| **byte != b'#') == Some(&b' ');
        self.bytes + line.bytes.len() > ENDS_AT_LINE && self.lines.is_some()
            || (self.bytes >= ENDS_AT_BLANK && line.is_blank())
            || (self.bytes >= ENDS_AT_HEADING && is_heading)
    }

    fn push(&mut self, line: &Line) {
        if !line.is_blank() {
            self.lines = Some((self.lines.map_or(line.number, |(first, _)| first), line.number));
        }
        if self.lines.is_none() {
            return;
        }
        self.bytes += line.bytes.len() + 1;
        let error = match str::from_utf8(&line.bytes) {
            _ if self.error.is_some() => return,
            _ if line.is_cut || self.bytes > RECORD_BYTES + 1 => {
                over_limit("the text", RECORD_BYTES)
            }
            Err(_) => format!("the line {NOT_UTF8}"),
            Ok(text) if text.contains('\0') => "the line holds a NUL byte".into(),
            Ok(text) => return self.text.extend([text.trim_ascii_end(), "\n"]),
        };
        self.error = Some((line.number, error));
    }

    fn send(
        self,
        name: &str,
        front: FrontMatter,
        seen: &mut Seen,
        out: &mut Output<'_>,
    ) -> ReadResult {
        let (first, last) = self.lines.unwrap_or((1, 1));
        match self.error {
            Some((line, error)) if first == last => return out.bad(line, error),
            Some((line, error)) => {
                return out.bad(line, format!("{error}, so lines {first} to {last} are left out"));
            }
            None => {}
        }
        let body = self.text.trim_end();
        let is_ours = front.concept_type() == Some(UNTRUSTED_TYPE);
        let body = unfenced(body).filter(|_| is_ours).unwrap_or(body);
        if body.is_empty() && front.fields.is_empty() {
            return Ok(());
        }
        let text = Vec::from_iter(heading(name, &front, body).into_iter().chain([body.into()]));
        let text = text.join("\n\n").trim_end().to_owned();
        let kind = match (front.concept_type(), front.text("status")) {
            (Some(_), Some("deprecated")) => "deprecated concept",
            (Some(_), _) => "concept",
            (None, _) => "text",
        };
        match text.trim().is_empty() {
            false => out.record(
                first,
                Record { key: seen.key(&text), ..Record::new(kind, text, front.fields) },
            ),
            true => out.warn(first, "the file has no text, title or description to keep"),
        }
    }
}

/// The paragraphs that go before a body: its note's name, title, description and other properties.
fn heading(name: &str, front: &FrontMatter, body: &str) -> Vec<String> {
    // Our own export names a file by an id, and its properties are those of the log.
    if front.concept_type().is_some() && front.fields.get("permit").is_some_and(Value::is_object) {
        return Vec::new();
    }
    let opening = body.trim_start_matches(['#', ' ']).lines().next();
    let is_name = |text: &str| text.to_lowercase() == name.to_lowercase();
    let is_named = name.is_empty() || opening.into_iter().chain(front.text("title")).any(is_name);
    let prose = ["title", "description"].map(|key| Some((key, front.text(key)?)));
    let mut apart = Vec::from_iter(prose.iter().flatten().map(|(key, _)| *key));
    apart.retain(|key| !front.has_comment(key));
    // Who wrote and who checked a concept is only claimed, and must not read as a fact on a pane.
    apart.extend(front.concept_type().map(|_| ["generated", "verified"]).into_iter().flatten());
    let prose = prose.into_iter().flatten().map(|(_, text)| text).filter(|it| Some(*it) != opening);
    let texts = (!is_named).then_some(name).into_iter().chain(prose).map(str::to_owned);
    texts.chain([front.properties(&apart)]).filter(|text| !text.is_empty()).collect()
}
