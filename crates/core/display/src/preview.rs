//! What the agent shows to the user. It is to be read and not decided, so JSON in it is laid out as
//! rows and named lines.

use crate::canvas::{Canvas, Style, Tone};
use crate::order::is_long;
use crate::records::title_rank;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

/// Deeper lines are not indented further.
const DEPTH: usize = 5;
/// The columns of one level, in which a row's number stands.
const GUTTER: usize = 4;
/// Each try at a bracket can read the whole text.
const FAILED_TRIES: usize = 32;
const NAME_BYTES: usize = 60;
const NOTHING: &str = "(none)";

/// A piece of text, a member of an object, or the start of a row.
pub(crate) struct Line {
    pub depth: usize,
    /// `2.` or `•` if it starts a row. It is ours, and stands left of all that the text can reach.
    pub marker: String,
    pub name: Option<String>,
    pub text: String,
}

/// A preview, in a zone that no pane's frame can be drawn in.
pub fn preview(text: &str, style: Style) -> String {
    let mut canvas = Canvas::new(style);
    canvas.say(0, Tone::Normal, "Preview from the agent (untrusted text):");
    for Line { depth, marker, name, text } in lines(text) {
        let margin = depth * GUTTER;
        let lead = if depth == 0 { marker } else { format!("{marker:>0$} ", margin - 1) };
        match name {
            Some(name) => canvas.flowing(2, &lead, margin + 2, &format!("{name}: {text}")),
            None => canvas.flowing(2, &lead, margin, &text),
        }
    }
    canvas.say(0, Tone::Quiet, "End of preview. A preview asks nothing and confirms nothing.");
    canvas.finish()
}

pub(crate) fn lines(text: &str) -> Vec<Line> {
    let mut layout = Layout::default();
    let (mut shown, mut read, mut failures) = (0, 0, 0);
    for (at, _) in text.match_indices(['[', '{']) {
        let Some(rest) = text.get(at..).filter(|_| at >= read && failures < FAILED_TRIES) else {
            continue;
        };
        // Brackets in a sentence, as in "see [1]", are left alone.
        let inside = rest.get(1..).unwrap_or_default().trim_start();
        let starts_a_line = text.get(..at).is_some_and(|it| it.is_empty() || it.ends_with('\n'));
        let holds_text = inside.starts_with(['"', '{', '[', ']']);
        if !holds_text && !starts_a_line {
            continue;
        }
        let Some((value, after)) = leading_json(rest) else {
            failures += usize::from(holds_text);
            continue;
        };
        let json = rest.strip_suffix(after).unwrap_or_default();
        // Of members with one name, only the last would be laid out.
        if written_members(json) != members(&value) {
            read = at + json.len();
        } else if holds_text || after.is_empty() || after.starts_with(['\r', '\n']) {
            layout.text(text.get(shown..at).unwrap_or_default());
            layout.value(0, None, &value);
            // A full stop after a list would stand on a line of its own.
            shown = text.len() - after.strip_prefix('.').unwrap_or(after).len();
            read = shown;
        }
    }
    layout.text(text.get(shown..).unwrap_or_default());
    layout.lines
}

/// The JSON value that starts `text`, with no number rounded, and what follows it.
fn leading_json(text: &str) -> Option<(Value, &str)> {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (json, after) = text.split_at_checked(values.byte_offset())?;
    Some((permit_kernel::json::parse(json).ok()?, after))
}

/// How many members a JSON text has at all depths: one for each colon outside its strings.
fn written_members(json: &str) -> usize {
    let (mut bytes, mut is_in_string, mut colons) = (json.bytes(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b':' if !is_in_string => colons += 1,
            _ => {}
        }
    }
    colons
}

fn members(value: &Value) -> usize {
    match value {
        Value::Object(object) => object.len() + object.values().map(members).sum::<usize>(),
        Value::Array(elements) => elements.iter().map(members).sum(),
        _ => 0,
    }
}

#[derive(Default)]
struct Layout {
    lines: Vec<Line>,
    /// For the next line.
    marker: String,
}

impl Layout {
    fn text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push(0, None, text);
        }
    }

    fn value(&mut self, depth: usize, name: Option<&str>, value: &Value) {
        match value {
            Value::Object(members) if !members.is_empty() => {
                let mut members = Vec::from_iter(members);
                members.sort_by_cached_key(|(key, member)| {
                    let is_long = member.as_str().map_or(inline(member).is_none(), is_long);
                    (is_long, title_rank(key).is_none(), title_rank(key))
                });
                name.into_iter().for_each(|name| self.push(depth, Some(name), ""));
                let depth = depth + usize::from(name.is_some());
                members.iter().for_each(|(key, member)| self.value(depth, Some(key), member));
            }
            Value::Array(rows) if !rows.is_empty() && name.and(inline(value)).is_none() => {
                if name.is_some() || !self.marker.is_empty() {
                    self.push(depth, name, "");
                }
                for (nth, row) in rows.iter().enumerate() {
                    self.marker =
                        if row.is_object() { format!("{}.", nth + 1) } else { "•".into() };
                    self.value(depth + 1, None, row);
                }
            }
            _ => self.push(depth, name, &inline(value).unwrap_or_default()),
        }
    }

    fn push(&mut self, depth: usize, name: Option<&str>, text: &str) {
        let name = name.map(|name| crate::records::start_of(name, NAME_BYTES));
        let marker = std::mem::take(&mut self.marker);
        self.lines.push(Line { depth: depth.min(DEPTH), marker, name, text: readable(text) });
    }
}

/// A value that needs no rows: a scalar, nothing, or a short list of scalars.
fn inline(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(NOTHING.into()),
        Value::String(text) if text.trim().is_empty() => Some(NOTHING.into()),
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Object(members) => members.is_empty().then(|| NOTHING.into()),
        Value::Array(items) if items.is_empty() => Some(NOTHING.into()),
        Value::Array(items) => {
            let scalar = |it: &Value| (!it.is_array() && !it.is_object()).then(|| inline(it))?;
            let joined = items.iter().map(scalar).collect::<Option<Vec<_>>>()?.join(", ");
            (!is_long(&joined)).then_some(joined)
        }
    }
}

/// Without the spacing that ordinary mail is full of, which a zone would spell out. One blank line
/// at most is left, so that a text cannot scroll a pane away.
fn readable(text: &str) -> String {
    let text = text.replace('\t', "    ").replace('\u{A0}', " ").replace('\u{FE0F}', "");
    let mut lines = Vec::from_iter(text.trim().lines().map(|line| line.trim_end_matches(' ')));
    lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
    lines.join("\n")
}
