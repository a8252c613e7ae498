//! Searching a tier's texts one by one, for what no index knows. One page does bounded work.

use super::{Paged, View};
use crate::sql::Index;
use permit_kernel::{Facts, Readable, Untrusted, UntrustedId};
use std::ops::Range;

/// One page passes over no more rows than this, and stops at this much text.
const ROWS: u64 = 50_000;
const BYTES: usize = 16 << 20;

/// A test of a block's text.
type Test<'a> = &'a dyn Fn(&str) -> bool;

impl View<'_> {
    /// The live blocks whose text passes `test`.
    pub fn readable_where(&self, test: Test<'_>, before: u64, limit: usize) -> Paged<Readable> {
        let ids = 1..before.min(self.state().counters.readable + 1);
        self.scan(Index::Readable, ids, test, limit, |id| self.live(id))
    }

    /// As in the index, a block that only repeats others is left out.
    pub fn untrusted_where(&self, test: Test<'_>, before: u64, limit: usize) -> Paged<Untrusted> {
        let state = self.state();
        let ids = state.evicted_through + 1..before.min(state.counters.untrusted + 1);
        let is_listed =
            |block: &Untrusted| block.payload.is_some() && !block.origin.repeats_others();
        let read = |id| self.untrusted(UntrustedId(id)).filter(is_listed);
        self.scan(Index::Untrusted, ids, test, limit, read)
    }

    /// Texts are tested unverified. `read` verifies the few that pass.
    fn scan<T>(
        &self,
        tier: Index,
        ids: Range<u64>,
        test: Test<'_>,
        limit: usize,
        read: impl Fn(u64) -> Option<T>,
    ) -> Paged<T> {
        let start = ids.end.saturating_sub(ROWS).max(ids.start);
        let mut page = Paged { items: Vec::new(), next: (start > ids.start).then_some(start) };
        let mut bytes = 0;
        let scanned = self.tables.each_text(tier, start..ids.end, |id, text| {
            let found = test(text).then(|| read(id)).flatten();
            if bytes > BYTES || (found.is_some() && page.items.len() == limit) {
                page.next = Some(id + 1);
                return false;
            }
            bytes += text.len();
            page.items.extend(found);
            true
        });
        self.noting(scanned.map(Some));
        page
    }
}
