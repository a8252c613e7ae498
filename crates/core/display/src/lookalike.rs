//! Finds words that pass for other words. Text that merely uses several scripts is left alone.

use crate::escape::is_mark;
use icu_properties::CodePointMapData;
use icu_properties::props::Script;
use unicode_security::skeleton;

/// Alphabets that share letter shapes, and that no language mixes within a word.
const ALIKE: [Script; 7] = [
    Script::Latin,
    Script::Greek,
    Script::Cyrillic,
    Script::Armenian,
    Script::Cherokee,
    Script::Coptic,
    Script::Lisu,
];

pub(crate) struct Suspect<'a> {
    /// The run between white space that holds the look-alikes.
    pub token: &'a str,
    /// Where they are in the whole text, in order.
    pub offsets: Vec<usize>,
}

pub(crate) fn suspects(text: &str) -> impl Iterator<Item = Suspect<'_>> {
    pieces(text, char::is_whitespace).filter(|(_, token)| !token.is_ascii()).filter_map(
        |(start, token)| {
            let offsets: Vec<_> = lookalikes(token).into_iter().map(|at| start + at).collect();
            (!offsets.is_empty()).then_some(Suspect { token, offsets })
        },
    )
}

fn lookalikes(token: &str) -> Vec<usize> {
    let address = is_address(token);
    let parts_words = |c: char| !c.is_alphanumeric() && !is_mark(c);
    let mut found = Vec::new();
    for (start, word) in pieces(token, parts_words).filter(|(_, word)| !word.is_ascii()) {
        let alphabets = || word.chars().map(script).filter(|script| ALIKE.contains(script));
        let home = alphabets().find(|script| *script == Script::Latin).or(alphabets().next());
        let among_ascii = word.contains(|c: char| c.is_ascii_alphabetic());
        // In an address, a whole name may be forged in one other script.
        let forged = address && skeleton(word).all(|c| c.is_ascii());
        let is_lookalike = |c: char| match script(c) {
            _ if c.is_ascii() => false,
            _ if forged => true,
            script if ALIKE.contains(&script) => Some(script) != home,
            _ => among_ascii && passes_for(c, |plain| plain.is_ascii_alphanumeric()),
        };
        found.extend(
            word.char_indices().filter(|(_, c)| is_lookalike(*c)).map(|(at, _)| start + at),
        );
    }
    let signs = token.char_indices().zip(token.chars().skip(1)).zip(token.chars().skip(2));
    for (((at, before), c), after) in signs {
        let joins = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
        let imitates =
            |plain| matches!(plain, '.' | '@') || (address && matches!(plain, '-' | '/'));
        if joins && !c.is_ascii() && parts_words(c) && passes_for(c, imitates) {
            found.push(at + 1);
        }
    }
    found.sort_unstable();
    found
}

/// Whether it has the shape of a mail address, a host or a file's name.
fn is_address(token: &str) -> bool {
    token.contains('@')
        || token.as_bytes().windows(2).any(|pair| matches!(pair, [b'.', b'a'..=b'z' | b'A'..=b'Z']))
}

fn passes_for(c: char, plain: impl Fn(char) -> bool) -> bool {
    let mut bytes = [0; 4];
    let mut shape = skeleton(c.encode_utf8(&mut bytes));
    shape.next().is_some_and(plain) && shape.next().is_none()
}

fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

/// The parts of `text` between separators, with their offsets.
fn pieces(text: &str, parts: impl Fn(char) -> bool + Copy) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive(parts).scan(0, move |next, piece| {
        let start = std::mem::replace(next, *next + piece.len());
        Some((start, piece.trim_end_matches(parts)))
    })
}
