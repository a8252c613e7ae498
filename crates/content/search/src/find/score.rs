//! BM25F over a block and the blocks around it. `docs/recall.md` says how the weights were chosen.

use super::words::{StemSet, Words, holds};
use super::{ReadableIndex, SIMILAR, best_first};
use crate::each_term;
use crate::period::tells_time;
use crate::rank::SATURATION;
use crate::stem::place_among;
use std::ops::Range;

/// What a term counts for in the block this far before or after, against 1 in the block itself.
const NEIGHBOURS: [(i64, f64); 4] = [(-2, 0.3), (-1, 0.4), (1, 0.25), (2, 0.2)];
/// A term within this many blocks marks the topic.
const TOPIC_BLOCKS: u64 = 6;
const TOPIC: f64 = 0.4;
/// Less than is usual for documents: a longer block mostly says more, and is not merely wordier.
const LENGTH_WEIGHT: f64 = 0.3;
/// What a cosine of 1 counts for, against about 1.4 for all of the query's words.
const MEANING: f64 = 1.25;
/// For a block such as "Dentist: Dr Lee", if the query names its label.
const LABELLED: f64 = 1.5;
const LABEL_BYTES: usize = 32;
/// For a block that names a time, if the query asks when.
const TIMED: f64 = 1.4;
/// For a block that ends in a question, and so seldom in an answer.
const ASKING: f64 = 0.85;

/// Every block that holds a term, by what the postings alone say of it.
pub(super) fn shortlist(words: &Words) -> Vec<u64> {
    best_first(words.holders.iter().enumerate().map(|(at, (id, held))| {
        let around = Around::of(words, at, *id, &reach(*id));
        let score = around.score(words, *id, |place| f64::from(holds(*held, place)));
        (if words.are_all(*held) { 2.0 * score } else { score }, *id)
    }))
}

/// Scores the blocks on the short list against one query.
pub(super) struct Scorer<'a> {
    words: &'a Words,
    asks_when: bool,
    mean_bytes: f64,
}

impl<'a> Scorer<'a> {
    /// Lengths are compared with the mean of `texts`.
    pub fn new<'b>(
        words: &'a Words,
        asks_when: bool,
        texts: impl ExactSizeIterator<Item = &'b str>,
    ) -> Self {
        let count = texts.len() as f64;
        let mean_bytes = (texts.map(str::len).sum::<usize>() as f64 / count).max(1.0);
        Self { words, asks_when, mean_bytes }
    }

    /// Whether the block holds every term, which outranks all else, and its score. `None` if it is
    /// no match by itself: neighbours only change the order.
    pub fn score<S: ReadableIndex>(
        &self,
        index: &S,
        id: u64,
        text: &str,
        similarity: f64,
    ) -> Result<Option<(bool, f64)>, S::Error> {
        let words = self.words;
        let mut counts = [0.0; StemSet::BITS as usize];
        let mut held = 0;
        let mut is_timed = false;
        each_term(text, |term| {
            is_timed = is_timed || (self.asks_when && tells_time(term));
            if let Some(place) = place_among(&words.stems, term)
                && let Some(count) = counts.get_mut(place)
            {
                *count += 1.0;
                held |= 1 << place;
            }
        });
        if words.said_of(id) & !held != 0 {
            index.report_mismatch(id);
        }
        if held == 0 && !words.period.contains(&id) && similarity < SIMILAR {
            return Ok(None);
        }

        let at = words.holders.partition_point(|(other, _)| *other < id);
        let mut around = Around::of(words, at, id, &reach(id));
        if around.topic != 0 {
            around = Around::of(words, at, id, &index.same_day(id, reach(id))?);
        }
        let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * text.len() as f64 / self.mean_bytes;
        let own = |place: usize| counts.get(place).map_or(0.0, |count| count / length);
        let most = (words.weigh(StemSet::MAX) + words.period_weight).max(f64::MIN_POSITIVE);
        let mut score = around.score(words, id, own) / most + MEANING * similarity;
        for (applies, factor) in [
            (self.names_label(text), LABELLED),
            (is_timed, TIMED),
            (text.trim_end().ends_with(['?', '？']), ASKING),
        ] {
            score *= if applies { factor } else { 1.0 };
        }
        Ok(Some((words.are_all(held), score)))
    }

    fn names_label(&self, text: &str) -> bool {
        let start = text.get(..text.floor_char_boundary(LABEL_BYTES)).unwrap_or_default();
        let label = start.split_once(": ").or(start.split_once('：')).unwrap_or_default().0;
        let mut is_named = false;
        each_term(label, |term| is_named |= place_among(&self.words.stems, term).is_some());
        is_named
    }
}

/// The terms that other blocks near one hold.
#[derive(Default)]
struct Around {
    neighbours: [StemSet; NEIGHBOURS.len()],
    topic: StemSet,
}

impl Around {
    /// `at` is the place that `id` has, or would have, among the holders.
    fn of(words: &Words, at: usize, id: u64, within: &Range<u64>) -> Self {
        let (before, after) = words.holders.split_at_checked(at).unwrap_or_default();
        let is_near = |(other, _): &&(u64, StemSet)| within.contains(other);
        let near = before.iter().rev().take_while(is_near).chain(after.iter().take_while(is_near));
        let mut around = Self::default();
        for (other, held) in near.filter(|(other, _)| *other != id) {
            around.topic |= held;
            for ((offset, _), neighbour) in NEIGHBOURS.iter().zip(&mut around.neighbours) {
                if other.wrapping_sub(id).cast_signed() == *offset {
                    *neighbour = *held;
                }
            }
        }
        around
    }

    /// `own` says how often the block itself holds the stem at a place.
    fn score(&self, words: &Words, id: u64, own: impl Fn(usize) -> f64) -> f64 {
        let mut score = if words.period.contains(&id) { words.period_weight } else { 0.0 };
        score *= 1.0 + TOPIC;
        for (place, weight) in words.weights.iter().enumerate() {
            let mut count = own(place);
            if count == 0.0 && !holds(self.topic, place) {
                continue;
            }
            for ((_, share), held) in NEIGHBOURS.iter().zip(self.neighbours) {
                count += if holds(held, place) { *share } else { 0.0 };
            }
            score += weight * (TOPIC + count * (SATURATION + 1.0) / (count + SATURATION));
        }
        score
    }
}

fn reach(id: u64) -> Range<u64> {
    id.saturating_sub(TOPIC_BLOCKS)..id.saturating_add(TOPIC_BLOCKS + 1)
}
