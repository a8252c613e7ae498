//! BERT's tokenizer.

use icu_normalizer::DecomposingNormalizer;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Ideographic};
use icu_properties::{CodePointMapData, CodePointSetData};
use std::collections::HashMap;

/// A longer word is unknown.
const WORD_CHARS: usize = 100;
/// More of a text than this cannot fit the model, unless it is mostly blank.
const TEXT_CHARS: usize = 8192;

/// A vocabulary, which cuts a text into the ids of its tokens.
pub(crate) struct WordPiece {
    ids: HashMap<String, usize>,
    size: usize,
    is_uncased: bool,
    start: usize,
    end: usize,
    unknown: usize,
}

impl WordPiece {
    /// A token's id is the number of its line.
    pub fn new(vocabulary: &str, is_uncased: bool) -> Result<Self, String> {
        let ids: HashMap<String, usize> = vocabulary.lines().map(String::from).zip(0..).collect();
        let id = |token| ids.get(token).copied().ok_or(format!("it has no line {token}"));
        let start = id("[CLS]")?;
        let end = id("[SEP]")?;
        let unknown = id("[UNK]")?;
        Ok(Self {
            size: vocabulary.trim_end().lines().count(),
            ids,
            is_uncased,
            start,
            end,
            unknown,
        })
    }

    /// Every token that it gives is below this.
    pub fn size(&self) -> usize {
        self.size
    }

    /// At most `limit` tokens, with the two that enclose them. `None` unless most words are known.
    /// Brackets part words, so a text cannot spell a control token.
    pub fn encode(&self, text: &str, limit: usize) -> Option<Vec<usize>> {
        let mut tokens = vec![self.start];
        let mut balance = 0;
        for word in self.spaced(text).split_whitespace() {
            let pieces = self.pieces(word);
            if word.chars().any(char::is_alphanumeric) {
                balance += if pieces.is_some() { 1 } else { -1 };
            }
            tokens.extend(pieces.unwrap_or_else(|| vec![self.unknown]));
        }
        tokens.truncate(limit.saturating_sub(1));
        tokens.push(self.end);
        (balance > 0).then_some(tokens)
    }

    /// With spaces around each punctuation mark and ideograph.
    fn spaced(&self, text: &str) -> String {
        let mut text: String = text.chars().take(TEXT_CHARS).collect();
        if self.is_uncased {
            let decomposed = DecomposingNormalizer::new_nfd().normalize_iter(text.chars());
            let bare = decomposed.filter(|c| category(*c) != GeneralCategory::NonspacingMark);
            text = bare.flat_map(char::to_lowercase).collect();
        }
        let mut spaced = String::new();
        for c in text.chars() {
            let stands_alone = c.is_ascii_punctuation()
                || GeneralCategoryGroup::Punctuation.contains(category(c))
                || CodePointSetData::new::<Ideographic>().contains(c);
            let is_noise = c == '\u{fffd}' || GeneralCategoryGroup::Other.contains(category(c));
            if stands_alone {
                spaced.extend([' ', c, ' ']);
            } else if c.is_whitespace() || !is_noise {
                spaced.push(c);
            }
        }
        spaced
    }

    /// The longest known start of the word, then likewise for the rest.
    fn pieces(&self, word: &str) -> Option<Vec<usize>> {
        let mut pieces = Vec::new();
        let mut rest = word;
        if word.chars().count() > WORD_CHARS {
            return None;
        }
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let mut cuts = (1..=rest.len()).rev().filter_map(|at| rest.split_at_checked(at));
            let (id, after) = cuts
                .find_map(|(start, after)| Some((self.ids.get(&[mark, start].concat())?, after)))?;
            pieces.push(*id);
            rest = after;
        }
        Some(pieces)
    }
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}
