//! JavaScript and Python write half of a cut emoji as a lone surrogate, such as `\ud83d`.

use std::borrow::Cow;

const REPLACEMENT: &[u8] = br"\ufffd";

/// The same JSON text, with U+FFFD for each escape that is half a character.
pub fn whole_characters(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut mended, mut at) = (Cow::Borrowed(text), 0);
    while let Some(gap) = text.get(at..).and_then(|rest| rest.iter().position(|it| *it == b'\\')) {
        let (start, end) = (at + gap, at + gap + REPLACEMENT.len());
        at = match code_unit(text, start) {
            Some(0xD800..=0xDBFF) if matches!(code_unit(text, end), Some(0xDC00..=0xDFFF)) => {
                end + REPLACEMENT.len()
            }
            Some(0xD800..=0xDFFF) => {
                if let Some(escape) = mended.to_mut().get_mut(start..end) {
                    escape.copy_from_slice(REPLACEMENT);
                }
                end
            }
            _ => start + 2,
        };
    }
    mended
}

/// That of the `\uXXXX` at this place.
fn code_unit(text: &[u8], at: usize) -> Option<u16> {
    let digits = text.get(at..at + REPLACEMENT.len())?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
