//! Cuts text where it breaks best, and ranks the pieces.

use super::blocks::BlockText;
use permit_search::{each_term, idf, keywords, rank};
use std::ops::Range;
use std::rc::Rc;

/// A passage is two neighbouring pieces, so that a fact at a cut is whole in one of them.
const PIECE_BYTES: usize = 320;
/// A passage that scores less than this share of the best one would only distract.
const WORTHWHILE: f64 = 0.5;
/// Where text may be cut, best first: between records, paragraphs, lines, sentences and words.
const BREAKS: [&str; 9] = ["},", "\n\n", "\r\n\r\n", "\n", "\\n", ". ", "。", ",", " "];
/// How many of those come between whole records or paragraphs.
const CLEAN_BREAKS: usize = 3;
/// Added beyond any other cut, since the value may stand just past the words that matched.
const MARGIN_BYTES: usize = 100;

/// A stretch of a block's text.
pub(super) struct Passage {
    pub document: Rc<BlockText>,
    pub range: Range<usize>,
}

impl Passage {
    pub fn text(&self) -> &str {
        self.document.text.get(self.range.clone()).unwrap_or_default()
    }

    fn with_margins(mut self) -> Self {
        let text = self.document.text.as_str();
        let is_clean = |at| {
            let before = prefix(text, at);
            BREAKS.iter().take(CLEAN_BREAKS).any(|mark| before.ends_with(mark))
        };
        if !is_clean(self.range.end) {
            self.range.end +=
                piece(text.get(self.range.end..).unwrap_or_default(), MARGIN_BYTES).len();
        }
        if !is_clean(self.range.start) {
            let from = text.floor_char_boundary(self.range.start.saturating_sub(MARGIN_BYTES));
            let margin = text.get(from..self.range.start).filter(|_| from > 0);
            self.range.start = from + margin.and_then(|it| it.find(' ')).map_or(0, |at| at + 1);
        }
        self
    }
}

/// At most `bytes` from the start of `text`.
pub(super) fn prefix(text: &str, bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(bytes)).unwrap_or_default()
}

/// Like [`prefix`], but it ends at a break if its later half has one.
pub(super) fn piece(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let most = prefix(text, bytes);
    let ends = BREAKS.iter().filter_map(|mark| Some(most.rfind(mark)? + mark.len()));
    ends.into_iter().find(|end| *end > bytes / 2).map_or(most, |end| prefix(most, end))
}

/// Best first, with no overlap and no text twice. Of equals, the earlier document's wins.
pub(super) fn best(documents: &[Rc<BlockText>], words: &str, limit: usize) -> Vec<Passage> {
    let terms = keywords(words);
    let mut total = 0;
    let mut holding = vec![0; terms.len()];
    let mut matches = Vec::new();
    for passage in documents.iter().flat_map(passages) {
        // In JSON text, `\nTotal` holds the word "total".
        let plain = passage.text().replace("\\n", " ").replace("\\t", " ");
        let mut held = vec![false; terms.len()];
        each_term(&plain, |found| {
            held.iter_mut().zip(&terms).for_each(|(held, term)| *held |= term == found);
        });
        holding.iter_mut().zip(&held).for_each(|(count, held)| *count += u64::from(*held));
        total += 1;
        matches.extend(held.contains(&true).then_some((passage, plain)));
    }
    let weights = holding.into_iter().map(|holding| idf(holding, total));
    let weighted: Vec<_> = terms.into_iter().zip(weights).collect();
    let scores = rank(&weighted, &Vec::from_iter(matches.iter().map(|(_, plain)| plain.as_str())));
    let mut ranked: Vec<_> = scores.into_iter().zip(matches).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let floor = ranked.first().map_or(0.0, |(score, _)| score * WORTHWHILE);
    let mut chosen: Vec<Passage> = Vec::new();
    for (score, (passage, _)) in ranked {
        if score < floor || chosen.len() == limit {
            break;
        }
        let repeats = |other: &Passage| {
            let a = &passage.range;
            let b = &other.range;
            let overlaps = a.start < b.end && b.start < a.end;
            (overlaps && passage.document.id == other.document.id) || passage.text() == other.text()
        };
        if !chosen.iter().any(repeats) {
            chosen.push(passage);
        }
    }
    chosen.into_iter().map(Passage::with_margins).collect()
}

fn passages(document: &Rc<BlockText>) -> Vec<Passage> {
    let mut cuts = vec![0];
    let mut at = 0;
    while let Some(rest) = document.text.get(at..).filter(|rest| !rest.is_empty()) {
        at += piece(rest, PIECE_BYTES).len();
        cuts.push(at);
    }
    let ranges =
        cuts.windows(3.min(cuts.len())).filter_map(|cuts| Some(*cuts.first()?..*cuts.last()?));
    ranges.map(|range| Passage { document: document.clone(), range }).collect()
}
