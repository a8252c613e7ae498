//! The YAML between two `---` lines at the top of a Markdown file.

use super::lines::Line;
use super::over_limit;
use crate::limits::{DEPTH, HEADER_BYTES};
use serde_json::{Map, Value};
use std::io;

/// An alias can repeat all of the front matter, so this bounds what it grows to.
const ALIASED_VALUES: usize = 256;

/// A note's properties, parsed and as they were written.
#[derive(Default)]
pub(super) struct FrontMatter {
    pub fields: Map<String, Value>,
    /// As it was written, where `1.10` and a long number still have all their digits.
    yaml: String,
    /// Lines that were read, and turned out to be part of the text.
    pub unused: Vec<Line>,
    /// Why what looks like front matter is none, with the line.
    pub error: Option<(u64, String)>,
}

impl FrontMatter {
    pub fn read(lines: &mut impl Iterator<Item = io::Result<Line>>) -> io::Result<Self> {
        let is_fence = |line: &Line| line.bytes.trim_ascii_end() == b"---";
        let first = lines.find(|line| !line.as_ref().is_ok_and(Line::is_blank)).transpose()?;
        let mut plain = Self { unused: Vec::from_iter(first), ..Self::default() };
        let Some(start) = plain.unused.first().filter(|it| is_fence(it)).map(|it| it.number) else {
            return Ok(plain);
        };
        let mut yaml = Vec::new();
        let parsed = loop {
            let Some(line) = lines.next().transpose()? else {
                break Err((0, "the front matter has no closing `---`".into()));
            };
            let is_end = is_fence(&line);
            if !is_end {
                yaml.extend(line.bytes.iter().chain(b"\n"));
            }
            plain.unused.push(line);
            if yaml.len() > HEADER_BYTES {
                break Err((0, over_limit("the front matter", HEADER_BYTES)));
            } else if is_end {
                // Bytes that are not UTF-8 are named when they are read as text.
                break str::from_utf8(&yaml).map_or(Ok(None), parse);
            }
        };
        Ok(match parsed {
            Ok(Some(fields)) => {
                Self { fields, yaml: String::from_utf8_lossy(&yaml).into(), ..Self::default() }
            }
            Ok(None) => plain,
            Err((line, error)) => Self { error: Some((start + line, error)), ..plain },
        })
    }

    /// A `type` is what makes a file a concept of the Open Knowledge Format.
    pub fn concept_type(&self) -> Option<&str> {
        self.text("type")
    }

    /// Its lines, but for the entries with these names.
    pub fn properties(&self, except: &[&str]) -> String {
        let kept = self.lines().filter(|(name, _)| !except.contains(name));
        let kept = Vec::from_iter(kept.map(|(_, line)| unescaped(line)));
        kept.join("\n").trim_matches('\n').to_owned()
    }

    /// Whether this entry says more than its text. In `title: Issue #12`, YAML takes `#12` for a comment.
    pub fn has_comment(&self, name: &str) -> bool {
        let lines = self.lines().filter(|(entry, _)| *entry == name);
        let written: usize = lines.map(|(_, line)| line.matches('#').count()).sum();
        written > self.text(name).map_or(0, |text| text.matches('#').count())
    }

    /// Each line, after the name of its entry. A comment at the margin belongs to none.
    fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut name = "";
        self.yaml.lines().map(str::trim_ascii_end).map(move |line| {
            if line.starts_with('#') {
                return ("", line);
            }
            if !line.is_empty() && !line.starts_with([' ', '-']) {
                name = line.split_once(':').map_or("", |(name, _)| name);
            }
            (name, line)
        })
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }
}

/// Programs write `café` as `"caf\xE9"`, which no search would find.
fn unescaped(line: &str) -> String {
    let quoted =
        line.find('"').filter(|_| line.contains('\\')).and_then(|at| line.split_at_checked(at));
    let plain = quoted.and_then(|(before, quoted)| {
        let text: String = serde_saphyr::from_str(quoted).ok()?;
        before.ends_with(' ').then(|| format!("{before}{}", Value::String(text)))
    });
    plain.unwrap_or_else(|| line.to_owned())
}

/// `None` for prose between two horizontal rules.
fn parse(yaml: &str) -> Result<Option<Map<String, Value>>, (u64, String)> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: DEPTH },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: ALIASED_VALUES },
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: serde_saphyr::options::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    };
    if yaml.trim().is_empty() {
        return Ok(Some(Map::new()));
    }
    match serde_saphyr::from_str_with_options(yaml, options) {
        Ok(Value::Object(fields)) => Ok(Some(fields)),
        Ok(_) => Ok(None),
        Err(error) => {
            let message = error.to_string();
            let cause = message.split_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let line = error.location().map_or(0, |place| place.line());
            Err((line, format!("the front matter is not YAML that can be read ({cause:.200})")))
        }
    }
}
