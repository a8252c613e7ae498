//! The form in which erasure compares texts.

use icu_normalizer::ComposingNormalizer;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use std::ops::Range;

pub(super) fn folded(text: &str) -> Vec<u8> {
    let mut folded = String::with_capacity(text.len());
    fold(text, |_, c| folded.push(c));
    folded.into_bytes()
}

/// Where `text` has what folds to these bytes.
pub(super) fn as_written(text: &str, bytes: Range<usize>) -> Option<Range<usize>> {
    let mut start = None;
    let mut end = None;
    let mut at = 0;
    fold(text, |source, c| {
        start = start.or((at >= bytes.start).then_some(source));
        end = end.or((at >= bytes.end).then_some(source));
        at += c.len_utf8();
    });
    Some(start?..end.unwrap_or(text.len()))
}

/// Visits the characters that are compared, each with its offset in `text`. They are composed, since
/// a decomposed "café" would hold "cafe".
pub(super) fn fold(text: &str, mut visit: impl FnMut(usize, char)) {
    let mut next = unescaped(text);
    let mut at = 0;
    let mut after_space = true;
    let mut marks = String::new();
    while let Some((c, mut rest)) = next {
        marks.clear();
        next = unescaped(rest);
        while let Some((mark, after)) = next.filter(|it| attaches(it.0) && !c.is_whitespace()) {
            marks.push(mark);
            (rest, next) = (after, unescaped(after));
        }
        let end = text.len() - rest.len();
        match c.is_whitespace() {
            true if after_space => {}
            true => visit(at, ' '),
            false if c.is_ascii() && marks.is_empty() => visit(at, c.to_ascii_lowercase()),
            false => {
                let letter = c.to_lowercase().chain(marks.chars());
                // So a match that ends among a letter's marks takes all of the letter.
                let offsets = std::iter::once(at).chain(std::iter::repeat(end));
                let composer = ComposingNormalizer::new_nfc();
                offsets.zip(composer.normalize_iter(letter)).for_each(|(at, c)| visit(at, c));
            }
        }
        (at, after_space) = (end, c.is_whitespace());
    }
}

/// Whether it can compose with what stands before it: a mark, or a Hangul or Kirat Rai letter's part.
fn attaches(c: char) -> bool {
    let category = || CodePointMapData::<GeneralCategory>::new().get(c);
    !c.is_ascii()
        && (matches!(c, '\u{1160}'..='\u{11ff}' | '\u{16d67}' | '\u{16d68}')
            || GeneralCategoryGroup::Mark.contains(category()))
}

/// The first character and what follows it. Each round of escaping only adds backslashes, so a run
/// of them counts as one, and they never count themselves.
fn unescaped(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    let first = chars.next()?;
    if first != '\\' {
        return Some((first, chars.as_str()));
    }
    if let Some((unit, rest)) = code_unit(text) {
        let low = code_unit(rest).filter(|_| (0xD800..0xDC00).contains(&unit));
        let decoded = char::decode_utf16([unit].into_iter().chain(low.map(|low| low.0))).next()?;
        return match decoded.unwrap_or(char::REPLACEMENT_CHARACTER) {
            '\\' => Some((' ', rest)),
            c => Some((c, low.map_or(rest, |low| low.1))),
        };
    }
    let mut chars = text.trim_start_matches('\\').chars();
    let c = match chars.next()? {
        'n' | 'r' | 't' | 'f' => ' ',
        'b' => '\u{8}',
        other => other,
    };
    Some((c, chars.as_str()))
}

fn code_unit(text: &str) -> Option<(u16, &str)> {
    let escape = text.strip_prefix('\\')?.trim_start_matches('\\').strip_prefix('u')?;
    let (digits, rest) = escape.split_at_checked(4)?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest))
}
