//! Word splitting, for the gate and for search.

use crate::Result;
use permit_kernel::words::{cores, is_typed_value};
use permit_search::{Period, QUERY_TERMS, TERM_BYTES, passages, query_terms, stems, terms};

const CUTS: usize = 12;

pub fn check(input: &[u8]) -> Result<bool> {
    let text = String::from_utf8_lossy(input);
    let all = Vec::from_iter(cores(&text));
    let cuts = text.char_indices().map(|(at, _)| at).take(CUTS).chain([text.len()]);
    let pieces = cuts.clone().flat_map(|start| cuts.clone().map(move |end| start..end));
    for value in pieces.filter_map(|piece| text.get(piece)).filter(|it| is_typed_value(&text, it)) {
        // Otherwise the index would not lead the gate to this block.
        let run = Vec::from_iter(cores(value));
        assert!(all.windows(run.len()).any(|window| window == run), "{value:?} in {text:?}");
    }
    assert!(text.trim().is_empty() || is_typed_value(&text, text.trim()), "{text:?}");

    let is_plain = |c: char| !c.is_ascii() || c.is_ascii_lowercase() || c.is_ascii_digit();
    let held = terms(&text);
    let wanted = query_terms(&text);
    for term in held.iter().chain(&stems(&text)) {
        assert!((1..=TERM_BYTES).contains(&term.len()) && term.chars().all(is_plain), "{term:?}");
    }
    assert!(wanted.len() <= QUERY_TERMS && wanted.iter().all(|term| held.contains(term)));
    assert!(Period::named_in(&text, "2026-03-31").is_none_or(|it| it.first < it.end), "{text:?}");
    assert!(passages(&text).iter().all(|passage| text.contains(passage)));
    Ok(!held.is_empty())
}
