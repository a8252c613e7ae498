//! Finds numbers and members in a JSON text without parsing it.

use serde::de::IgnoredAny;
use std::borrow::Cow;
use std::ops::Range;

/// The parser refuses anything deeper, so the scan may end there.
const DEPTH: usize = 128;

/// The names of the members within which a value lies, outermost first and as they are written. An array
/// adds none.
pub type Path<'a> = &'a [&'a [u8]];

enum Token {
    Number(Range<usize>),
    /// Where the value of the path's last member starts.
    Member(usize),
}

/// Where the value of the first member with this path lies.
pub fn member(text: &[u8], wanted: Path<'_>) -> Option<Range<usize>> {
    let mut found = None;
    scan(text, |path, token| match token {
        Token::Member(start) if found.is_none() && path == wanted => found = Some(start),
        _ => {}
    });
    let mut values = serde_json::Deserializer::from_slice(text.get(found?..)?).into_iter();
    let IgnoredAny = values.next()?.ok()?;
    found.map(|start| start..start + values.byte_offset())
}

/// The text, with each number for which `replacement` gives another text replaced by that.
pub(crate) fn replace_numbers(
    text: &[u8],
    replacement: impl Fn(Path<'_>, &str) -> Option<String>,
) -> Cow<'_, [u8]> {
    let (mut written, mut copied) = (Vec::new(), 0);
    scan(text, |path, token| {
        let Token::Number(Range { start, end }) = token else { return };
        let number = text.get(start..end).and_then(|it| str::from_utf8(it).ok());
        if let Some(other) = number.and_then(|number| replacement(path, number)) {
            written.extend_from_slice(text.get(copied..start).unwrap_or_default());
            written.extend_from_slice(other.as_bytes());
            copied = end;
        }
    });
    if written.is_empty() {
        return text.into();
    }
    written.extend_from_slice(text.get(copied..).unwrap_or_default());
    written.into()
}

fn scan(text: &[u8], mut visit: impl FnMut(Path<'_>, Token)) {
    let (mut path, mut last_string, mut at): (Vec<&[u8]>, &[u8], usize) = Default::default();
    while let Some(byte) = text.get(at).filter(|_| path.len() <= DEPTH) {
        let start = at;
        at += 1;
        match byte {
            b'"' => {
                while let Some(byte) = text.get(at)
                    && *byte != b'"'
                {
                    at += if *byte == b'\\' { 2 } else { 1 };
                }
                last_string = text.get(start + 1..at).unwrap_or_default();
                at += 1;
            }
            b'{' => path.push(b""),
            b'}' => drop(path.pop()),
            b':' => {
                path.last_mut().into_iter().for_each(|name| *name = last_string);
                visit(&path, Token::Member(at));
            }
            b'-' | b'0'..=b'9' => {
                while matches!(text.get(at), Some(b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')) {
                    at += 1;
                }
                visit(&path, Token::Number(start..at));
            }
            _ => {}
        }
    }
}
