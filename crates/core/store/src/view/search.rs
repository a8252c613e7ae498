//! Each tier's indexes, as the search reads them. What it finds depends on that tier's blocks alone.

use super::{Fetched, View};
use crate::row::Table;
use crate::sql::Index;
use crate::{Error, Result, codes, tokens};
use permit_kernel::{BlockRef, Facts, Readable, Untrusted, UntrustedId};
use permit_search::{QueryContext, Vector};
use std::ops::Range;

/// A search by meaning looks at the newest this many passages of a tier.
const SCANNED_CODES: usize = 1 << 18;

struct Tier<'a, 'b> {
    view: &'a View<'b>,
    index: Index,
}

impl View<'_> {
    /// Tells this view's later searches, the kernel's among them, the day and the query's meaning.
    pub fn cue(&self, cue: QueryContext) {
        self.cue.replace(cue);
    }

    /// The untrusted blocks that match best, of those that the indexes have seen.
    pub fn search_untrusted(&self, query: &str, limit: usize) -> impl Iterator<Item = Untrusted> {
        let tier = Tier { view: self, index: Index::Untrusted };
        let ids = permit_search::search(&tier, query, self.cue.borrow().meaning.as_ref(), limit);
        self.noting_all(ids).into_iter().filter_map(|id| self.untrusted(UntrustedId(id)))
    }

    /// Whatever its standing.
    pub(crate) fn fetch_block(&self, block: BlockRef) -> Option<Fetched> {
        self.noting(self.fetch(match block {
            BlockRef::Readable(id) => Table::Readable.at(id.0),
            BlockRef::Untrusted(id) => Table::Untrusted.at(id.0),
        }))
    }

    /// Only what is returned needs a proof, so the texts are ranked unverified.
    pub(super) fn best_readable(&self, query: &str, limit: usize) -> Result<Vec<Readable>> {
        let tier = Tier { view: self, index: Index::Readable };
        let ids = permit_search::recall(&tier, query, &self.cue.borrow(), limit)?;
        Ok(ids.into_iter().filter_map(|id| self.live(id)).take(limit).collect())
    }

    pub(super) fn best_kept(&self, query: &str, limit: usize) -> Result<Vec<Readable>> {
        let kept = KeptValues(Tier { view: self, index: Index::Readable });
        let ids = permit_search::search(&kept, query, None, limit)?;
        Ok(ids.into_iter().filter_map(|id| self.live(id)).collect())
    }
}

/// The values that are kept for an argument. Most are single words, so they are found by words alone.
struct KeptValues<'a, 'b>(Tier<'a, 'b>);

impl permit_search::Index for KeptValues<'_, '_> {
    type Error = Error;

    fn ids(&self) -> Range<u64> {
        self.0.ids()
    }

    fn postings(&self, stems: &[&str], ids: Range<u64>, limit: usize) -> Result<Vec<u64>> {
        let tokens = Vec::from_iter(stems.iter().map(|stem| tokens::of_kept_stem(stem)));
        self.0.postings(&Vec::from_iter(tokens.iter().map(String::as_str)), ids, limit)
    }

    fn nearest(&self, _: &Vector, _: usize) -> Result<Vec<u64>> {
        Ok(Vec::new())
    }

    fn vectors(&self, _: u64) -> Result<Vec<Vector>> {
        Ok(Vec::new())
    }
}

impl permit_search::Index for Tier<'_, '_> {
    type Error = Error;

    fn ids(&self) -> Range<u64> {
        let state = self.view.state();
        match self.index {
            Index::Readable => 1..state.counters.readable + 1,
            Index::Untrusted => state.evicted_through + 1..state.counters.untrusted + 1,
        }
    }

    fn postings(&self, stems: &[&str], ids: Range<u64>, limit: usize) -> Result<Vec<u64>> {
        // A row that was planted past the last id is to be met, and to raise the alarm.
        let end = if ids == self.ids() { u64::MAX } else { ids.end };
        self.view.tables.matching(self.index, stems, ids.start..end, limit)
    }

    fn nearest(&self, vector: &Vector, limit: usize) -> Result<Vec<u64>> {
        let wanted = vector.code();
        let withdrawn = &self.view.known.ledger.sets.withdrawn;
        let mut near = Vec::new();
        self.view.tables.each_code_page(self.index, |page, bytes| {
            let live = codes::read(page, bytes)
                .filter(|(id, _)| self.index == Index::Untrusted || !withdrawn.contains(*id));
            near.extend(live.map(|(id, code)| (permit_search::distance(&wanted, code), !id)));
            near.len() < SCANNED_CODES
        })?;
        if limit < near.len() {
            near.select_nth_unstable(limit);
            near.truncate(limit);
        }
        near.sort_unstable();
        let mut seen = std::collections::HashSet::new();
        Ok(near.into_iter().map(|(_, newer)| !newer).filter(|id| seen.insert(*id)).collect())
    }

    fn vectors(&self, id: u64) -> Result<Vec<Vector>> {
        let row = self.view.tables.vectors(self.index, id)?;
        Ok(row.map(|row| Vector::unpack(&row.vectors)).unwrap_or_default())
    }
}

impl permit_search::ReadableIndex for Tier<'_, '_> {
    fn text(&self, id: u64) -> Result<Option<String>> {
        let text = self.view.tables.live_text(id, self.view.state().lapsed_through)?;
        // Only the record says whether a tool's value is kept for one argument, and so is no fact.
        let for_whole_tool = || self.view.live(id).filter(|it| it.label.argument().is_none());
        Ok(text.or_else(|| Some(for_whole_tool()?.datum.text)))
    }

    fn same_day(&self, id: u64, ids: Range<u64>) -> Result<Range<u64>> {
        self.view.tables.same_day(id, ids)
    }

    /// Days rise with ids, unless the clock was set back.
    fn first_on(&self, day: &str) -> Result<u64> {
        let Range { start: mut low, end: mut high } = permit_search::Index::ids(self);
        while low < high {
            let middle = low.midpoint(high);
            let next = self.view.tables.ids_from(Table::Readable, middle, 1)?;
            match next.first().and_then(|id| self.view.day_of_block(Table::Readable, *id)) {
                Some(found) if found.0.as_str() < day => low = middle + 1,
                _ => high = middle,
            }
        }
        Ok(low)
    }

    fn report_mismatch(&self, id: u64) {
        let place = Table::Readable.at(id);
        self.view.noting(self.view.fetch(place).and_then(|fetched| match fetched {
            None => Error::tampered(format!("{place} is indexed but has no row")),
            found => Ok(found),
        }));
    }
}
