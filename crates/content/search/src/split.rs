//! Cuts text into terms.

use crate::fold::{fold, is_mark, script};
use icu_properties::CodePointSetData;
use icu_properties::props::{ExtendedPictographic, Script};

/// A longer word is known by its start.
pub const TERM_BYTES: usize = 64;

/// Scripts in which spaces do not end words. Korean has spaces, but joins particles to its nouns.
const UNSPACED: [Script; 11] = [
    Script::Han,
    Script::Hiragana,
    Script::Katakana,
    Script::Bopomofo,
    Script::Hangul,
    Script::Yi,
    Script::Thai,
    Script::Lao,
    Script::Khmer,
    Script::Myanmar,
    Script::Tibetan,
];

/// The terms under which to index `text`, in order. A script without spaces gives each of its
/// characters and each pair of neighbours.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    each_term(text, |term| terms.push(term.to_owned()));
    terms
}

/// Like [`terms`], in constant memory.
pub fn each_term(text: &str, mut visit: impl FnMut(&str)) {
    split(text, &mut |term, _| visit(term));
}

/// What a term was cut from: a word, or one or two characters of a script without spaces.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Word,
    /// A character of a script without spaces, in a run that has `run` of them so far.
    Single {
        run: usize,
    },
    /// Two such characters. It comes just before the second one's `Single`.
    Pair,
}

pub(crate) fn split(text: &str, visit: &mut impl FnMut(&str, Shape)) {
    let mut word = String::new();
    let chunks = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
    for chunk in chunks.filter(|chunk| !chunk.is_empty()) {
        if chunk.is_ascii() {
            word.clear();
            word.push_str(chunk.get(..TERM_BYTES).unwrap_or(chunk));
            word.make_ascii_lowercase();
            visit(&word, Shape::Word);
        } else {
            split_folded(fold(chunk), visit);
        }
    }
}

fn split_folded(chars: impl Iterator<Item = char>, visit: &mut impl FnMut(&str, Shape)) {
    let mut term = String::new();
    let mut previous = String::new();
    let mut run = 0;
    let mut chars = chars.peekable();
    while let Some(first) = chars.next() {
        let class = Class::of(first);
        if matches!(class, Class::Gap | Class::Mark) {
            run = 0;
            continue;
        }
        let joins = |next: &char| match Class::of(*next) {
            Class::Mark => true,
            next => class == Class::Letter && next == Class::Letter,
        };
        let mut room = if class == Class::Unspaced { TERM_BYTES / 2 } else { TERM_BYTES };
        term.clear();
        for c in std::iter::once(first).chain(std::iter::from_fn(|| chars.next_if(joins))) {
            term.extend((c.len_utf8() <= room).then_some(c));
            room = room.saturating_sub(c.len_utf8());
        }
        if class != Class::Unspaced {
            run = 0;
            visit(&term, Shape::Word);
            continue;
        }
        run += 1;
        if run > 1 {
            previous.push_str(&term);
            visit(&previous, Shape::Pair);
        }
        visit(&term, Shape::Single { run });
        std::mem::swap(&mut previous, &mut term);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Unspaced,
    Mark,
    Picture,
    Gap,
}

impl Class {
    fn of(c: char) -> Self {
        match c {
            _ if c.is_ascii_alphanumeric() => Self::Letter,
            _ if c.is_ascii() => Self::Gap,
            // The kana's length mark belongs to no one script.
            'ー' => Self::Unspaced,
            _ if is_mark(c) => Self::Mark,
            _ if c.is_alphanumeric() && UNSPACED.contains(&script(c)) => Self::Unspaced,
            _ if c.is_alphanumeric() => Self::Letter,
            _ if CodePointSetData::new::<ExtendedPictographic>().contains(c) => Self::Picture,
            _ => Self::Gap,
        }
    }
}
