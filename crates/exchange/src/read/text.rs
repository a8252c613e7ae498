//! Markdown and plain text. A concept is one record, and other text is cut into passages.

use super::front_matter::FrontMatter;
use super::lines::Line;
use super::{NOT_UTF8, Out, Reading, Record, over_limit};
use crate::limits::RECORD_BYTES;
use crate::write::{UNTRUSTED_TYPE, unfenced};
use std::io;

/// A passage of this size ends before a heading, before a blank line, and before any line. So it
/// fits a pane and a reply of `recall`, while a short note stays whole.
const ENDS_AT_HEADING: usize = 2 << 10;
const ENDS_AT_BLANK: usize = 4 << 10;
const ENDS_AT_LINE: usize = 16 << 10;

pub(super) fn read(
    mut lines: impl Iterator<Item = io::Result<Line>>,
    out: &mut Out<'_>,
) -> Reading {
    let mut front = FrontMatter::read(&mut lines)?;
    if let Some((line, fault)) = front.fault.take() {
        out.warn(line, format!("{fault}, so it is read as part of the text"))?;
    }
    let is_concept = front.concept_type().is_some();
    let mut passage = Passage::default();
    for line in std::mem::take(&mut front.unused).into_iter().map(Ok).chain(lines) {
        let line = line?;
        if !is_concept && passage.ends_before(&line) {
            std::mem::take(&mut passage).send(std::mem::take(&mut front), out)?;
        }
        passage.push(&line);
    }
    passage.send(front, out)
}

#[derive(Default)]
struct Passage {
    text: String,
    /// Counted even when the text is no longer kept.
    bytes: usize,
    /// The first and the last that are not blank.
    lines: Option<(u64, u64)>,
    fault: Option<(u64, String)>,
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
        let fault = match str::from_utf8(&line.bytes) {
            _ if self.fault.is_some() => return,
            _ if line.is_cut || self.bytes > RECORD_BYTES + 1 => {
                over_limit("the text", RECORD_BYTES)
            }
            Err(_) => format!("the line {NOT_UTF8}"),
            Ok(text) if text.contains('\0') => "the line holds a NUL byte".into(),
            Ok(text) => return self.text.extend([text.trim_ascii_end(), "\n"]),
        };
        self.fault = Some((line.number, fault));
    }

    fn send(self, front: FrontMatter, out: &mut Out<'_>) -> Reading {
        let (first, last) = self.lines.unwrap_or((1, 1));
        match self.fault {
            Some((line, fault)) if first == last => return out.bad(line, fault),
            Some((line, fault)) => {
                return out.bad(line, format!("{fault}, so lines {first} to {last} are left out"));
            }
            None => {}
        }
        let body = self.text.trim_end();
        let is_ours = front.concept_type() == Some(UNTRUSTED_TYPE);
        let body = unfenced(body).filter(|_| is_ours).unwrap_or(body);
        let opens_with =
            |text: &str| body.trim_start_matches(['#', ' ']).lines().next() == Some(text);
        let heading = ["title", "description"].map(|name| front.text(name));
        let parts = heading.into_iter().flatten().filter(|text| !opens_with(text));
        let text = Vec::from_iter(parts.chain([body])).join("\n\n").trim_end().to_owned();
        let kind = match (front.concept_type(), front.text("status")) {
            (Some(_), Some("deprecated")) => "deprecated concept",
            (Some(_), _) => "concept",
            (None, _) => "text",
        };
        match (text.trim().is_empty(), front.fields.is_empty()) {
            (false, _) => out.record(first, Record::new(kind, text, front.fields)),
            (true, false) => out.warn(first, "the file has no text, title or description to keep"),
            (true, true) => Ok(()),
        }
    }
}
