//! Ranked search in bounded time. Within a tier, the result depends on that tier's blocks alone.

use super::View;
use crate::Result;
use crate::row::Table;
use crate::sql::Index;
use permit_kernel::{Facts, Readable, Untrusted, UntrustedId};
use std::collections::{HashMap, HashSet};

/// Of a frequent term, only the newest postings are read.
const POSTINGS: usize = 600;
/// Texts that are read and scored in full, beyond those asked for.
const RESCORED: usize = 40;
/// Copies of one text that may be passed over.
const COPIES: usize = 2000;

struct Candidates {
    /// Each term with its weight.
    terms: Vec<(String, f64)>,
    /// By the weight of the terms that they are known to hold, then newest first.
    ids: Vec<u64>,
}

impl View<'_> {
    /// The untrusted blocks that match best, of those that the index has seen.
    pub fn search_untrusted(&self, query: &str, limit: usize) -> impl Iterator<Item = Untrusted> {
        let state = self.state();
        let span = (state.evicted_through, state.counters.untrusted);
        let found = self.candidates(Index::Untrusted, query, span, limit).map(|found| found.ids);
        let ids = self.noting_all(found).into_iter().take(limit);
        ids.filter_map(|id| self.untrusted(UntrustedId(id)))
    }

    pub(super) fn best_readable(&self, query: &str, limit: usize) -> Result<Vec<Readable>> {
        let wanted = limit.saturating_add(RESCORED);
        let span = (0, self.state().counters.readable);
        let Candidates { terms, ids } = self.candidates(Index::Readable, query, span, wanted)?;

        // Only what is returned needs a proof, so the texts are ranked unverified.
        let (mut seen, mut texts) = (HashSet::new(), Vec::new());
        for id in ids.into_iter().take(wanted.saturating_add(COPIES)) {
            let text = self.tables.readable_text(id)?;
            match text {
                Some(text) if seen.insert(text.clone()) => texts.push((id, text)),
                Some(_) => {}
                None => self.report_missing(id),
            }
            if texts.len() == wanted {
                break;
            }
        }
        let scores = permit_search::rank(&terms, &Vec::from_iter(texts.iter().map(|t| &*t.1)));
        let mut ranked: Vec<_> = scores.into_iter().zip(texts.iter().map(|(id, _)| *id)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));

        // A text that holds none of the terms is not the one that was indexed: reading it says so.
        for (_, id) in ranked.extract_if(.., |(score, _)| *score <= 0.0) {
            self.live(id);
        }
        Ok(ranked.into_iter().filter_map(|(_, id)| self.live(id)).take(limit).collect())
    }

    fn report_missing(&self, id: u64) {
        let place = Table::Readable.at(id);
        self.noting(self.fetch(place).and_then(|fetched| match fetched {
            None => crate::Error::tampered(format!("{place} is indexed but has no row")),
            found => Ok(found),
        }));
    }

    /// The tier's ids lie after `first` and up to `last`.
    fn candidates(
        &self,
        index: Index,
        query: &str,
        (first, last): (u64, u64),
        wanted: usize,
    ) -> Result<Candidates> {
        let mut words = permit_search::query_terms(query);
        if !words.iter().all(|word| permit_search::is_common(word)) {
            words.retain(|word| !permit_search::is_common(word));
        }
        let (total, window) = (last.saturating_sub(first), POSTINGS.max(wanted));
        let (mut terms, mut weights) = (Vec::new(), HashMap::<u64, f64>::new());
        let mut is_complete = true;
        for word in words {
            let postings = self.tables.matching(index, &[&word], None, window)?;
            let Some(oldest) = postings.last() else { continue };
            let mut matching = postings.len() as u64;
            if postings.len() == window {
                is_complete = false;
                matching = matching.saturating_mul(total) / (last.saturating_sub(*oldest) + 1);
            }
            let weight = permit_search::idf(matching, total);
            postings.into_iter().for_each(|id| *weights.entry(id).or_default() += weight);
            terms.push((word, weight));
        }
        // An old block that holds every term must not lose to new ones that hold some.
        if !is_complete && terms.len() > 1 {
            let all: Vec<&str> = terms.iter().map(|(term, _)| term.as_str()).collect();
            let weight: f64 = terms.iter().map(|(_, weight)| weight).sum();
            let holding_all = self.tables.matching(index, &all, None, wanted)?;
            weights.extend(holding_all.into_iter().map(|id| (id, weight)));
        }
        let mut ranked = Vec::from_iter(weights);
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        Ok(Candidates { terms, ids: ranked.into_iter().map(|(id, _)| id).collect() })
    }
}
