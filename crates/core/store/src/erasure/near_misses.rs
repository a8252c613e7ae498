//! Finding a text within longer words, and with other punctuation, spacing or accents. What is
//! found so is named, and never erased unasked.

use super::fold::fold;
use super::matcher::{ErasureMatcher, MatcherBuilder, TAGS};
use crate::log::Sealed;
use crate::{Error, Result};
use aho_corasick::AhoCorasick;
use serde_json::Value;

/// A text is looked for by its letters and digits alone if it has so many bytes of them.
const BARE_BYTES: std::ops::RangeInclusive<usize> = 4..=256;
/// A shorter one is in too many unrelated texts, so it must be whole words that stand close.
const DISTINCTIVE: usize = 8;

/// Finds the erased texts in forms that the erasure itself does not take.
pub(super) struct NearMisses {
    parts: Option<ErasureMatcher>,
    bare: Option<AhoCorasick>,
}

impl NearMisses {
    pub fn of(texts: &[String]) -> Result<Self> {
        let short = Vec::from_iter(texts.iter().filter(|text| text.len() <= *BARE_BYTES.end()));
        let mut parts = MatcherBuilder::default();
        short.iter().for_each(|text| parts.add_part(text));
        let bare = short.iter().map(|text| Alphanumerics::of(text).letters);
        let bare = AhoCorasick::new(bare.filter(|it| BARE_BYTES.contains(&it.len())))
            .map_err(|_| Error::TooMuchToErase)?;
        Ok(Self {
            parts: (!short.is_empty()).then(|| parts.build()).transpose()?,
            bare: (bare.patterns_len() > 0).then_some(bare),
        })
    }

    pub fn matches_block(&self, block: &Sealed) -> bool {
        let mut texts = [&block.text].into_iter().chain(&block.about).chain(&block.extra);
        self.parts.as_ref().is_some_and(|parts| parts.matches_block(block))
            || texts.any(|text| self.is_in_alphanumerics_of(text))
    }

    /// For a record that is no block. It finds what `part:` would take.
    pub fn is_within_words(&self, document: &str, is_arguments: bool) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.redact(document, is_arguments).is_some())
    }

    /// For a record that is no block. Only in arguments can the JSON's own words be somebody's.
    pub fn is_spelled_otherwise(&self, document: &str, is_arguments: bool) -> bool {
        self.is_in_alphanumerics_of(document)
            && (is_arguments
                || serde_json::from_str(document).ok().is_none_or(|it| self.is_in_value(&it)))
    }

    fn is_in_value(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.is_in_alphanumerics_of(text),
            Value::Array(items) => items.iter().any(|item| self.is_in_value(item)),
            Value::Object(members) => members.iter().any(|(key, member)| {
                !(member.is_string() && TAGS.contains(&key.as_str())) && self.is_in_value(member)
            }),
            _ => false,
        }
    }

    fn is_in_alphanumerics_of(&self, text: &str) -> bool {
        let Some(texts) = &self.bare else { return false };
        let Alphanumerics { letters, gaps } = Alphanumerics::of(text);
        texts.find_overlapping_iter(&letters).any(|found| {
            found.len() >= DISTINCTIVE
                || matches!(gaps.get(found.start()..=found.end()), Some([before, within @ .., after])
                    if *before > 0 && *after > 0 && within.iter().all(|gap| *gap <= 1))
        })
    }
}

/// A text's letters and digits, as search compares them.
struct Alphanumerics {
    letters: Vec<u8>,
    /// How many characters were left out before each byte, and after the last. The ends count as one.
    gaps: Vec<u8>,
}

impl Alphanumerics {
    fn of(text: &str) -> Self {
        let mut letters = Vec::new();
        let mut gaps = Vec::new();
        let mut gap = 1_u8;
        fold(text, |_, c| {
            let (before, mut buffer) = (letters.len(), [0; 4]);
            let written: &str = c.encode_utf8(&mut buffer);
            if c.is_ascii_alphanumeric() {
                letters.extend_from_slice(written.as_bytes());
            } else if !c.is_ascii() {
                permit_search::each_term(written, |term| letters.extend(term.bytes()));
            }
            if letters.len() == before {
                gap = gap.saturating_add(1);
            } else {
                gaps.push(std::mem::take(&mut gap));
                gaps.resize(letters.len(), 0);
            }
        });
        gaps.push(1);
        Self { letters, gaps }
    }
}
