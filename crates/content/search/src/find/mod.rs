//! Finds the best blocks of one tier, in bounded work and from that tier alone.
//!
//! Postings and codes give a short list. Only its texts and vectors are read and scored in full.

mod score;
mod words;

use crate::{Period, Vector, terms};
use score::Scorer;
use std::collections::HashSet;
use std::ops::Range;
use words::Words;

/// Of a frequent term, only the newest postings are read.
const POSTINGS: usize = 600;
/// How many are read instead if those turn out to be copies of a few texts.
const POSTINGS_PAST_COPIES: usize = 10_000;
/// Texts that are read and scored in full, beyond those asked for.
const RESCORED: usize = 30;
/// The short list ends once its texts come to this much.
const LISTED_BYTES: usize = 64 << 20;
/// Codes are coarse, so this many more blocks are taken by them.
const NEAREST: usize = 50;
/// A block that shares no word with the query is a match from this cosine on.
pub const SIMILAR: f64 = 0.25;
/// What a rank in one list counts for against a rank in the other; Cormack et al.'s constant.
const FUSION: f64 = 60.0;

/// One tier's index. Nothing that it says is trusted: whoever is given ids verifies their blocks.
pub trait Index {
    type Error;

    /// The ids that the tier's blocks may have.
    fn ids(&self) -> Range<u64>;
    /// The newest live blocks within `ids` that hold all of `stems`, newest first.
    fn postings(
        &self,
        stems: &[&str],
        ids: Range<u64>,
        limit: usize,
    ) -> Result<Vec<u64>, Self::Error>;
    /// The blocks whose codes are nearest to the vector's, nearest first.
    fn nearest(&self, vector: &Vector, limit: usize) -> Result<Vec<u64>, Self::Error>;
    /// One for each of the block's passages.
    fn vectors(&self, id: u64) -> Result<Vec<Vector>, Self::Error>;
}

/// The readable tier, whose blocks are short and follow one another.
pub trait ReadableIndex: Index {
    /// `None` unless the block is live.
    fn text(&self, id: u64) -> Result<Option<String>, Self::Error>;
    /// Those of `ids` that became readable on the same day as `id`.
    fn same_day(&self, id: u64, ids: Range<u64>) -> Result<Range<u64>, Self::Error>;
    /// The id from which on blocks became readable on `day` or later.
    fn first_on(&self, day: &str) -> Result<u64, Self::Error>;
    /// The index says that this block holds a term, and it has no text that does.
    fn report_mismatch(&self, id: u64);
}

/// What a search knows beside the query's words.
#[derive(Debug, Clone, Default)]
pub struct QueryContext {
    /// As `YYYY-MM-DD`. Without it, no date in the query is understood.
    pub today: String,
    /// The query's embedding.
    pub meaning: Option<Vector>,
}

/// Blocks with distinct texts, best first. If there are that many, it gives more than `limit`.
pub fn recall<S: ReadableIndex>(
    index: &S,
    query: &str,
    cue: &QueryContext,
    limit: usize,
) -> Result<Vec<u64>, S::Error> {
    let wanted = limit.saturating_add(RESCORED);
    let period = match Period::named_in(query, &cue.today) {
        Some(Period { first, end }) => index.first_on(&first)?..index.first_on(&end)?,
        None => 0..0,
    };
    let mut words = Words::look_up(index, query, &period, POSTINGS.max(wanted))?;
    let mut texts = Texts::default();
    texts.read(index, &words, score::shortlist(&words), wanted)?;
    if texts.all.len() < wanted && words.is_cut {
        words = Words::look_up(index, query, &period, POSTINGS_PAST_COPIES.max(wanted))?;
        texts = Texts::default();
        texts.read(index, &words, score::shortlist(&words), wanted)?;
    }
    if let Some(meaning) = &cue.meaning {
        let nearest = index.nearest(meaning, POSTINGS.max(wanted))?;
        texts.read(index, &words, nearest, limit.saturating_add(NEAREST))?;
    }

    let asks_when = terms(query).first().is_some_and(|term| term == "when");
    let scorer = Scorer::new(&words, asks_when, texts.all.iter().map(|(_, text)| text.as_str()));
    let mut ranked = Vec::new();
    for (id, text) in &texts.all {
        let similarity = cue.meaning.as_ref().map(|meaning| similarity(index, *id, meaning));
        let score = scorer.score(index, *id, text, similarity.transpose()?.unwrap_or(0.0))?;
        ranked.extend(score.map(|score| (score, *id)));
    }
    ranked.sort_by(|a, b| b.0.0.cmp(&a.0.0).then(b.0.1.total_cmp(&a.0.1)).then(b.1.cmp(&a.1)));
    Ok(ranked.into_iter().map(|(_, id)| id).collect())
}

/// At most `limit` blocks, best first, for a tier whose blocks are too long to read in a search.
/// Their order by words and their order by meaning are fused by reciprocal rank.
pub fn search<I: Index>(
    index: &I,
    query: &str,
    meaning: Option<&Vector>,
    limit: usize,
) -> Result<Vec<u64>, I::Error> {
    let words = Words::look_up(index, query, &(0..0), POSTINGS.max(limit))?;
    let by_words = best_first(words.holders.iter().map(|(id, held)| (words.weigh(*held), *id)));
    let mut by_meaning = Vec::new();
    if let Some(meaning) = meaning {
        for id in index.nearest(meaning, limit.saturating_add(NEAREST))? {
            by_meaning.push((similarity(index, id, meaning)?, id));
        }
    }
    let by_meaning = best_first(by_meaning.into_iter().filter(|(cosine, _)| *cosine >= SIMILAR));

    let mut fused = std::collections::BTreeMap::<u64, f64>::new();
    for ids in [by_words, by_meaning] {
        for (rank, id) in ids.into_iter().take(limit).enumerate() {
            *fused.entry(id).or_default() += 1.0 / (FUSION + rank as f64);
        }
    }
    let mut best = best_first(fused.into_iter().map(|(id, score)| (score, id)));
    best.truncate(limit);
    Ok(best)
}

/// The texts on the short list, each of them once.
#[derive(Default)]
struct Texts {
    all: Vec<(u64, String)>,
    ids: HashSet<u64>,
    seen: HashSet<String>,
    bytes: usize,
}

impl Texts {
    /// Goes through `ids` until `count` of them are on the list.
    fn read<S: ReadableIndex>(
        &mut self,
        index: &S,
        words: &Words,
        ids: Vec<u64>,
        count: usize,
    ) -> Result<(), S::Error> {
        let mut listed = 0;
        for id in ids.into_iter().take(count.saturating_add(POSTINGS_PAST_COPIES)) {
            if listed == count || self.bytes >= LISTED_BYTES {
                break;
            }
            if self.ids.contains(&id) {
                listed += 1;
                continue;
            }
            match index.text(id)? {
                Some(text) if self.seen.insert(text.clone()) => {
                    self.ids.insert(id);
                    self.bytes += text.len();
                    self.all.push((id, text));
                    listed += 1;
                }
                None if words.said_of(id) != 0 => index.report_mismatch(id),
                _ => {}
            }
        }
        Ok(())
    }
}

fn similarity<I: Index>(index: &I, id: u64, meaning: &Vector) -> Result<f64, I::Error> {
    Ok(index.vectors(id)?.iter().map(|vector| vector.similarity(meaning)).fold(0.0, f64::max))
}

/// Of equals, the newer comes first.
fn best_first(scored: impl Iterator<Item = (f64, u64)>) -> Vec<u64> {
    let mut scored = Vec::from_iter(scored);
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    scored.into_iter().map(|(_, id)| id).collect()
}
