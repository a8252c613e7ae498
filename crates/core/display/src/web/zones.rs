//! Turns text into runs, within what a browser can draw at once.

use super::direction::reordered_lines;
use crate::canvas::{self, Canvas, Tone};
use crate::escape::{EMPTY, Glyph, glyphs, show_blanks, with_plain_line_ends};
use crate::lookalike::suspects;
use serde::Serialize;
use std::collections::BTreeSet;
use std::ops::Range;

const PANE_BYTES: usize = 1 << 20;
/// Beyond the first of each zone.
const PANE_RUNS: usize = 20_000;

/// Somebody else's text, with its warnings.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Zone {
    runs: Vec<Run>,
    /// How many invisible or control characters are spelled out.
    hidden: usize,
    /// The words with look-alike letters, spelled out.
    alikes: Vec<String>,
    /// The lines that right-to-left text can reorder.
    reordered: Vec<String>,
    /// How many bytes are left out at its end.
    cut: usize,
}

/// Characters that are drawn alike. The kind is `plain`, `spelled`, `blank`, `alike` or `break`.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Run {
    kind: &'static str,
    text: String,
    highlighted: bool,
}

/// A sentence of ours, or a zone.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Part {
    Say { say: String, tone: &'static str },
    Zone { zone: Zone },
}

/// Makes zones, which share one budget of bytes and runs.
pub(super) struct ZoneWriter {
    bytes: usize,
    runs: usize,
    /// Whether nothing has been cut so far.
    pub is_whole: bool,
}

impl ZoneWriter {
    pub fn for_a_pane() -> Self {
        Self::with_room(PANE_BYTES)
    }

    pub fn with_room(bytes: usize) -> Self {
        Self { bytes, runs: PANE_RUNS, is_whole: true }
    }

    pub fn zone(&mut self, stored: &str, highlight: Option<Range<usize>>) -> Zone {
        let whole = with_plain_line_ends(stored);
        let moved = |at: usize| at - stored.get(..at).map_or(0, |it| it.matches("\r\n").count());
        let highlight = highlight.map(|range| moved(range.start)..moved(range.end));
        let text = whole.get(..whole.floor_char_boundary(self.bytes)).unwrap_or_default();
        let found: Vec<_> = suspects(text).collect();
        let alike: BTreeSet<_> = found.iter().flat_map(|suspect| &suspect.offsets).collect();
        let mut runs = Vec::<Run>::new();
        let mut drawn = 0;
        let mut hidden = 0;
        for ((at, c), glyph) in text.char_indices().zip(visible(text)) {
            let kind = match glyph {
                // A final line feed starts no row, so it is spelled out.
                Glyph::Spelled('\n') if at + 1 < whole.len() => "break",
                Glyph::Spelled(_) => "spelled",
                Glyph::Blank => "blank",
                Glyph::Itself(_) if alike.contains(&at) => "alike",
                Glyph::Itself(_) => "plain",
            };
            let highlighted = highlight.as_ref().is_some_and(|range| range.contains(&at));
            let shown = if kind == "break" { "\n".into() } else { glyph.to_string() };
            match runs.last_mut() {
                Some(run)
                    if kind != "break" && (run.kind, run.highlighted) == (kind, highlighted) =>
                {
                    run.text += &shown;
                }
                Some(_) if self.runs == 0 => break,
                last => {
                    self.runs -= usize::from(last.is_some());
                    runs.push(Run { kind, text: shown, highlighted });
                }
            }
            hidden += usize::from(glyph.is_alarming());
            drawn = at + c.len_utf8();
        }
        if whole.is_empty() {
            runs.push(Run { kind: "spelled", text: EMPTY.into(), highlighted: false });
        }
        self.bytes -= drawn;
        self.is_whole &= drawn == whole.len();
        let tokens: BTreeSet<_> = found.iter().map(|suspect| suspect.token).collect();
        Zone {
            runs,
            hidden,
            alikes: tokens.into_iter().map(crate::line).collect(),
            reordered: reordered_lines(text.get(..drawn).unwrap_or_default()),
            cut: whole.len() - drawn,
        }
    }

    /// What the canvas would have drawn on a terminal.
    pub fn parts(&mut self, canvas: Canvas) -> Vec<Part> {
        let part = |part| match part {
            canvas::Part::Say(tone, words) => {
                let tone = match tone {
                    Tone::Strong => "strong",
                    Tone::Alert => "alert",
                    Tone::Quiet => "quiet",
                    Tone::Normal | Tone::Spelled => "normal",
                };
                Part::Say { say: crate::line(&words), tone }
            }
            canvas::Part::Zone(text) => Part::Zone { zone: self.zone(&text, None) },
        };
        canvas.parts.into_iter().flatten().map(part).collect()
    }
}

/// One glyph for each character, with the blanks at the start and at each line's end made visible.
fn visible(text: &str) -> Vec<Glyph> {
    let mut all: Vec<_> = glyphs(text, false).collect();
    show_blanks(all.iter_mut());
    for line in all.split_mut(|glyph| *glyph == Glyph::Spelled('\n')) {
        show_blanks(line.iter_mut().rev());
    }
    all
}
