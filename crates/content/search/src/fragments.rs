//! Finds what a person has typed so far, also inside longer words. No index is needed, or of use.

use crate::fold::{fold, is_mark, script};
use crate::{each_term, is_common, keywords, stem};
use icu_properties::props::Script;
use std::cmp::Reverse;
use std::ops::Range;

/// Only the start of a longer text is searched for the forms of a word, since stemming is slow.
const STEMMED_BYTES: usize = 256 << 10;

/// The pieces of a query between its spaces, whatever their case and accents.
pub struct Fragments {
    /// Those that tell most come first.
    pieces: Vec<String>,
    stems: Vec<String>,
}

impl Fragments {
    pub fn of(query: &str) -> Self {
        let mut pieces = Vec::from_iter(folded(query).split_whitespace().map(String::from));
        pieces.sort_by_key(|piece| (is_common(piece), Reverse(piece.len())));
        let stems = keywords(query).iter().map(|term| stem(term).into_owned()).collect();
        Self { pieces, stems }
    }

    /// Whether `text` holds each of them. A blank query matches nothing.
    pub fn are_in(&self, text: &str) -> bool {
        let text = folded(text);
        !self.pieces.is_empty() && self.pieces.iter().all(|piece| text.contains(piece))
    }

    /// The bytes of `text` that best show why it was found: a piece, or another form of a word.
    pub fn place_in(&self, text: &str) -> Option<Range<usize>> {
        let plain = folded(text);
        let place = |piece: &String| {
            let start = plain.find(piece)?;
            Some(unfolded(text, start..start + piece.len()))
        };
        let telling = self.pieces.iter().filter(|piece| !is_common(piece)).find_map(place);
        telling.or_else(|| self.other_form_in(text)).or_else(|| self.pieces.iter().find_map(place))
    }

    fn other_form_in(&self, text: &str) -> Option<Range<usize>> {
        let is_gap = |c: char| !c.is_alphanumeric() && !is_mark(c);
        let mut start = 0;
        for word_and_gap in text.split_inclusive(is_gap) {
            let word = word_and_gap.trim_end_matches(is_gap);
            let mut is_wanted = false;
            each_term(word, |term| is_wanted |= self.stems.contains(&stem(term).into_owned()));
            if is_wanted {
                return Some(start..start + word.len());
            }
            start += word_and_gap.len();
            if start > STEMMED_BYTES {
                break;
            }
        }
        None
    }
}

/// Folded one character at a time, so that a place in it can be traced back.
fn folded(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    text.chars().for_each(|c| push_folded(c, &mut plain));
    plain
}

fn push_folded(c: char, plain: &mut String) {
    let is_optional = || matches!(script(c), Script::Inherited | Script::Arabic | Script::Hebrew);
    match c {
        _ if c.is_ascii() => plain.push(c.to_ascii_lowercase()),
        _ if is_mark(c) && !is_optional() => plain.push(c),
        _ => plain.extend(fold(c.encode_utf8(&mut [0; 4]))),
    }
}

/// The characters of `text` from which these bytes of its folded form came.
fn unfolded(text: &str, place: Range<usize>) -> Range<usize> {
    let mut plain = String::new();
    let mut found = 0..0;
    for (at, c) in text.char_indices() {
        let before = plain.len();
        push_folded(c, &mut plain);
        if before >= place.end && plain.len() > before {
            break;
        }
        if before <= place.start {
            found.start = at;
        }
        found.end = at + c.len_utf8();
    }
    found
}
