//! The query's stems, their weights, and the blocks that the index says hold them.

use super::Index;
use crate::{QUERY_TERMS, idf, keywords, stem};
use std::ops::Range;

/// A set of the query's stems, one bit for each.
pub(super) type StemSet = u32;
const _: () = assert!(QUERY_TERMS <= StemSet::BITS as usize);

/// Of a period that the query names, this many blocks are considered even if they share no word.
const FROM_PERIOD: usize = 200;

/// A query's stems, as one index knows them.
pub(super) struct Words {
    pub stems: Vec<String>,
    pub weights: Vec<f64>,
    /// By id.
    pub holders: Vec<(u64, StemSet)>,
    /// The blocks of the days that the query names, which count like the holders of a term.
    pub period: Range<u64>,
    pub period_weight: f64,
    /// Whether some postings were left unread.
    pub is_cut: bool,
}

impl Words {
    /// Reads at most `window` postings at a time.
    pub fn look_up<I: Index>(
        index: &I,
        query: &str,
        period: &Range<u64>,
        window: usize,
    ) -> Result<Self, I::Error> {
        let stems = stems_of(query);
        let ids = index.ids();
        let total = length(&ids);
        let mut weights = Vec::new();
        let mut holders = Vec::new();
        let mut is_cut = false;
        for (place, stem) in stems.iter().enumerate() {
            let mut postings = index.postings(&[stem], ids.clone(), window)?;
            let mut matching = postings.len() as u64;
            if let Some(&oldest) = postings.last().filter(|_| postings.len() == window) {
                is_cut = true;
                matching = matching.saturating_mul(total) / length(&(oldest..ids.end)).max(1);
                let unread = period.start..period.end.min(oldest);
                if !unread.is_empty() {
                    postings.extend(index.postings(&[stem], unread, window)?);
                }
            }
            weights.push(idf(matching, total));
            holders.extend(postings.into_iter().map(|id| (id, 1 << place)));
        }
        let period_weight = if period.is_empty() { 0.0 } else { idf(length(period), total) };
        let mut words =
            Self { stems, weights, holders, period: period.clone(), period_weight, is_cut };
        words.holders.extend(period.clone().rev().take(FROM_PERIOD).map(|id| (id, 0)));
        if is_cut {
            words.reach_back(index, window)?;
        }
        words.holders.sort_by_key(|(id, _)| *id);
        words.holders.dedup_by(|(id, held), (same, all)| {
            *all |= if id == same { *held } else { 0 };
            id == same
        });
        Ok(words)
    }

    /// An old block that holds every term must not lose to new ones that hold some.
    fn reach_back<I: Index>(&mut self, index: &I, window: usize) -> Result<(), I::Error> {
        let occurring = self.holders.iter().fold(0, |all, (_, held)| all | held);
        let stems = self.stems.iter().enumerate().filter(|(place, _)| holds(occurring, *place));
        let stems = Vec::from_iter(stems.map(|(_, stem)| stem.as_str()));
        if stems.len() > 1 {
            let holding_all = index.postings(&stems, index.ids(), window / 10)?;
            self.holders.extend(holding_all.into_iter().map(|id| (id, occurring)));
        }
        Ok(())
    }

    /// The stems that the index says a block holds.
    pub fn said_of(&self, id: u64) -> StemSet {
        let at = self.holders.binary_search_by_key(&id, |(id, _)| *id);
        at.ok().and_then(|at| self.holders.get(at)).map_or(0, |(_, held)| *held)
    }

    pub fn weigh(&self, held: StemSet) -> f64 {
        let weights = self.weights.iter().enumerate();
        weights.filter(|(place, _)| holds(held, *place)).map(|(_, weight)| weight).sum()
    }

    pub fn are_all(&self, held: StemSet) -> bool {
        held.count_ones() as usize == self.stems.len()
    }
}

pub(super) fn holds(held: StemSet, place: usize) -> bool {
    held >> place & 1 == 1
}

fn stems_of(query: &str) -> Vec<String> {
    let terms = keywords(query);
    let mut stems = Vec::new();
    for stem in terms.iter().map(|term| stem(term).into_owned()) {
        if !stems.contains(&stem) {
            stems.push(stem);
        }
    }
    stems
}

fn length(ids: &Range<u64>) -> u64 {
    ids.end.saturating_sub(ids.start)
}
