//! Blocks that say the very same thing.

use super::View;
use crate::sql::Index;
use crate::tokens;
use permit_kernel::{Readable, ReadableId};

const PAGE: usize = 256;

impl View<'_> {
    /// This block and the live ones with its label and bytes, oldest first.
    pub fn equal_blocks(&self, block: &Readable) -> Vec<ReadableId> {
        let phrase = tokens::of_exact(&block.label, &block.datum);
        let mut equal = std::collections::BTreeSet::from([block.id]);
        let mut before = None;
        loop {
            let page = self.tables.matching(Index::Readable, &[&phrase], before, PAGE);
            let page = self.noting_all(page);
            // A proof costs far more than a look.
            let looks_equal = |id: &&u64| {
                self.noting(self.tables.readable_text(**id)).as_ref() == Some(&block.datum.text)
            };
            let live = page.iter().filter(looks_equal).filter_map(|id| self.live(*id));
            let same = live.filter(|it| it.label == block.label && it.datum == block.datum);
            equal.extend(same.map(|it| it.id));
            if page.len() < PAGE {
                return equal.into_iter().collect();
            }
            before = page.last().copied();
        }
    }
}
