//! Finding texts inside others, however often they were escaped as JSON on the way, in any case,
//! in either Unicode form, with any white space, and where only their start is quoted.

use super::fold::{fold, folded};
use crate::log::Sealed;
use crate::{Error, Result};
use aho_corasick::AhoCorasick;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Bound, Range};

/// A shorter text would be found everywhere.
const SHORTEST: usize = 4;
/// The same for a text that the owner did not name, such as one of a thousand imported notes.
const SHORTEST_UNNAMED: usize = 8;
/// Such a text is known by this much of its start, which bounds the memory.
const KEPT_UNNAMED: usize = 512;
/// A shorter text must be whole words.
const DISTINCTIVE: usize = 16;
/// What the automaton looks for, and the least of a text that counts as a quotation of it.
const HEAD: usize = 24;
const MARKER: &str = "[erased]";
/// Members that say what a document is, and hold nobody's words.
pub(super) const TAGS: [&str; 7] = ["role", "type", "kind", "standing", "scope", "origin", "day"];
/// Members that hold a tool's arguments, where a key or a number may be somebody's words too.
const ARGUMENTS: [&str; 2] = ["arguments", "input"];

/// The texts to look for, as they are collected.
#[derive(Default)]
pub(crate) struct MatcherBuilder {
    /// Folded, each with its whole length.
    all: BTreeMap<Vec<u8>, usize>,
    /// Those that count within a longer word too.
    parts: BTreeSet<Vec<u8>>,
}

impl MatcherBuilder {
    pub fn add_part(&mut self, text: &str) {
        self.add(text, true);
        self.parts.insert(folded(text).trim_ascii_end().to_vec());
    }

    pub fn add(&mut self, text: &str, is_named: bool) {
        let mut text = folded(text).trim_ascii_end().to_vec();
        let length = text.len();
        if !is_named {
            text.truncate(KEPT_UNNAMED);
            text.shrink_to_fit();
        }
        if length >= if is_named { SHORTEST } else { SHORTEST_UNNAMED } {
            let known = self.all.entry(text).or_default();
            *known = length.max(*known);
        }
    }

    pub fn build(self) -> Result<ErasureMatcher> {
        let heads: BTreeSet<_> =
            self.all.keys().map(|text| text.get(..HEAD).unwrap_or(text)).collect();
        let heads = AhoCorasick::new(heads).map_err(|_| Error::TooMuchToErase)?;
        Ok(ErasureMatcher { texts: self.all, parts: self.parts, heads })
    }
}

/// Finds and redacts the texts that are being erased.
pub(crate) struct ErasureMatcher {
    texts: BTreeMap<Vec<u8>, usize>,
    parts: BTreeSet<Vec<u8>>,
    heads: AhoCorasick,
}

impl ErasureMatcher {
    pub fn of(text: &str) -> Result<Self> {
        let mut texts = MatcherBuilder::default();
        texts.add(text, true);
        texts.build()
    }

    pub fn of_part(text: &str) -> Result<Self> {
        let mut texts = MatcherBuilder::default();
        texts.add_part(text);
        texts.build()
    }

    pub fn is_too_short(text: &str) -> bool {
        folded(text).trim_ascii_end().len() < SHORTEST
    }

    /// Whether the block holds all of a text.
    pub fn matches_block(&self, block: &Sealed) -> bool {
        let mut parts = [&block.text].into_iter().chain(&block.about).chain(&block.extra);
        parts.any(|part| self.matches(part))
    }

    pub fn matches(&self, text: &str) -> bool {
        !self.find(&folded(text), false).is_empty()
    }

    /// Whether it holds a text, or breaks off within one.
    pub fn is_quoted_in(&self, text: &str) -> bool {
        !self.find(&folded(text), true).is_empty()
    }

    /// `document` with a marker for each text, if it quotes any. JSON keeps its shape, so that a
    /// conversation can go on.
    pub fn redact(&self, document: &str, is_arguments: bool) -> Option<String> {
        if !self.heads.is_match(&folded(document)) {
            return None;
        }
        match serde_json::from_str::<Value>(document) {
            Ok(mut value) => self.redact_value(&mut value, is_arguments).then(|| value.to_string()),
            Err(_) => self.redact_text(document),
        }
    }

    /// Says whether it changed anything.
    fn redact_value(&self, value: &mut Value, is_arguments: bool) -> bool {
        let redacted = match value {
            Value::String(text) => {
                let is_nested = is_arguments && text.starts_with('{');
                let nested = is_nested.then(|| self.redact(text, true)).flatten();
                self.redact_text(nested.as_ref().unwrap_or(text)).or(nested)
            }
            Value::Number(number) if is_arguments => self.redact_text(&number.to_string()),
            Value::Array(items) => {
                let changed = items.iter_mut().map(|item| self.redact_value(item, is_arguments));
                return changed.filter(|changed| *changed).count() > 0;
            }
            Value::Object(members) => {
                let mut changed = false;
                for (key, mut member) in std::mem::take(members) {
                    if is_arguments || !(member.is_string() && TAGS.contains(&key.as_str())) {
                        let within = is_arguments || ARGUMENTS.contains(&key.as_str());
                        changed |= self.redact_value(&mut member, within);
                    }
                    let new_key = is_arguments.then(|| self.redact_text(&key)).flatten();
                    changed |= new_key.is_some();
                    members.insert(new_key.unwrap_or(key), member);
                }
                return changed;
            }
            _ => None,
        };
        redacted.map(|text| *value = Value::String(text)).is_some()
    }

    pub fn redact_text(&self, text: &str) -> Option<String> {
        let found = self.find(&folded(text), true);
        found.first()?;
        let mut found = found.iter().peekable();
        let mut kept = String::new();
        let mut copied = 0;
        let mut at = 0;
        let mut is_within = false;
        fold(text, |source, c| {
            if found.next_if(|range| range.end <= at).is_some() {
                (copied, is_within) = (source, false);
            }
            if !is_within && found.peek().is_some_and(|range| range.start <= at) {
                kept.extend([text.get(copied..source).unwrap_or_default(), MARKER]);
                is_within = true;
            }
            at += c.len_utf8();
        });
        kept.extend(text.get(copied..).filter(|_| !is_within));
        Some(kept)
    }

    /// In order, and apart from each other.
    fn find(&self, haystack: &[u8], may_be_cut: bool) -> Vec<Range<usize>> {
        let starts: BTreeSet<_> =
            self.heads.find_overlapping_iter(haystack).map(|m| m.start()).collect();
        let mut found: Vec<Range<usize>> = Vec::new();
        for start in starts {
            let rest = haystack.get(start..).unwrap_or_default();
            let cut = || self.cut_short(rest).filter(|_| may_be_cut);
            let Some(length) = self.whole(haystack, start).or_else(cut) else { continue };
            match found.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(start + length),
                _ => found.push(start..start + length),
            }
        }
        found
    }

    /// The length of the longest text that stands at `start`.
    fn whole(&self, haystack: &[u8], start: usize) -> Option<usize> {
        let is_word =
            |at| haystack.get(at).is_some_and(|b: &u8| b.is_ascii_alphanumeric() || *b == b'_');
        let splits_word = |at: usize| at > 0 && is_word(at - 1) && is_word(at);
        let mut bound = haystack.get(start..)?;
        loop {
            let (text, length) = self.at_most(bound)?;
            let shared = shared_start(text, bound);
            let is_whole = shared == text.len();
            if is_whole
                && (shared >= DISTINCTIVE
                    || self.parts.contains(text)
                    || !(splits_word(start) || splits_word(start + shared)))
            {
                return Some(*length);
            }
            bound = bound.get(..shared.checked_sub(is_whole.into())?)?;
        }
    }

    /// How much of a text `rest` holds before it ends, or says that it is abridged.
    fn cut_short(&self, rest: &[u8]) -> Option<usize> {
        let above = self.texts.range::<[u8], _>((Bound::Included(rest), Bound::Unbounded)).next();
        let nearest = above.into_iter().chain(self.at_most(rest));
        let shared = nearest.map(|(text, _)| shared_start(text, rest)).max()?;
        let after = rest.get(shared..)?.trim_ascii_start();
        (shared >= HEAD && (after.is_empty() || after.starts_with("…".as_bytes())))
            .then_some(shared)
    }

    fn at_most(&self, bound: &[u8]) -> Option<(&Vec<u8>, &usize)> {
        self.texts.range::<[u8], _>((Bound::Unbounded, Bound::Included(bound))).next_back()
    }
}

fn shared_start(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn redacted(needle: &str, text: &str) -> String {
        ErasureMatcher::of(needle).unwrap().redact_text(text).unwrap_or_else(|| text.into())
    }

    #[test]
    fn a_text_is_found_under_any_number_of_escapes() {
        let secret = "Caf\u{e9} \"4417\"\n\tC:\\new \u{1f511} end";
        let mut haystack = format!("a {secret} z");
        let mut bare = format!("a {MARKER} z");
        for _ in 0..4 {
            assert_eq!(redacted(secret, &haystack), bare);
            (haystack, bare) = (json!([haystack]).to_string(), json!([bare]).to_string());
        }
        let as_python = r#"["CAF\u00c9  \"4417\" C:\\new \ud83d\udd11 end"]"#;
        assert_eq!(redacted(secret, as_python), r#"["[erased]"]"#);
    }

    #[test]
    fn composed_and_decomposed_letters_are_alike() {
        for forms in [
            ["Zo\u{eb} has code", "Zoe\u{308} has code", "ZOE\u{308} has code"],
            ["Vi\u{1ec7}t", "Vie\u{323}\u{302}t", "Vi\u{ea}\u{323}t"],
            ["\u{c5}sa \u{e9}", "\u{212b}sa e\u{301}", r"A\u030asa e\u0301"],
            ["한글", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}", "하\u{11ab}글"],
        ] {
            for (needle, text) in forms.iter().flat_map(|a| forms.map(|b| (a, b))) {
                let haystack = format!("e\u{301} {text}, o\u{308}");
                assert_eq!(redacted(needle, &haystack), "e\u{301} [erased], o\u{308}");
            }
        }
        assert_eq!(redacted("cafe", "cafe\u{301} caf\u{e9}"), "cafe\u{301} caf\u{e9}");
        assert!(ErasureMatcher::is_too_short("e\u{301}e"));
    }

    #[test]
    fn short_texts_are_whole_words_and_the_shortest_are_not_looked_for() {
        assert_eq!(
            redacted("4417", "4417, 44170 a_4417 (4417)"),
            "[erased], 44170 a_4417 ([erased])"
        );
        assert_eq!(redacted("京都", "我去京都开会"), "我去[erased]开会");
        assert_eq!(redacted("tea", "tea"), "tea");
        assert_eq!(redacted("ab ab", "x ab ab ab y"), "x [erased] y");
    }

    #[test]
    fn a_quotation_that_breaks_off_is_found_and_one_that_differs_is_not() {
        let secret = "the spare key lies under the third flowerpot";
        assert_eq!(redacted(secret, "Re: the spare key lies under the th"), "Re: [erased]");
        assert_eq!(redacted(secret, "the spare key lies under… (9 more)"), "[erased]… (9 more)");
        for other in ["the spare key lies under the mat", "the spare key"] {
            assert_eq!(redacted(secret, other), other);
        }
    }

    #[test]
    fn a_text_is_found_beside_a_longer_one_that_starts_like_it() {
        let mut texts = MatcherBuilder::default();
        for text in ["pin 4417", "pin 4417 and a", "pin 4417 and b"] {
            texts.add(text, true);
        }
        let found = texts.build().unwrap().redact_text("pin 4417 and c; pin 4417 and a");
        assert_eq!(found.unwrap(), "[erased] and c; [erased]");
    }

    #[test]
    fn json_keeps_its_shape() {
        let redact = |needle, document: Value| {
            let redacted = ErasureMatcher::of(needle).unwrap().redact(&document.to_string(), false);
            serde_json::from_str::<Value>(&redacted.unwrap()).unwrap()
        };
        assert_eq!(
            redact("user", json!({"role": "user", "user": 1, "text": "a user"})),
            json!({"role": "user", "user": 1, "text": "a [erased]"})
        );
        assert_eq!(
            redact(
                "4417",
                json!({"turns": 4417, "input": {"4417": 4417}, "arguments": "{\"a\":4417}"})
            ),
            json!({"turns": 4417, "input": {MARKER: MARKER}, "arguments": "{\"a\":\"[erased]\"}"})
        );
    }
}
