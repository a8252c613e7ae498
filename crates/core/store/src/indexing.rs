//! Takes blocks out of everything that is derived from their text. A block's neighbours are looked
//! up when a search runs, so no other block's entries hold its words.

use crate::sql::Index;
use crate::{Result, Transaction, View, codes, tokens};
use permit_kernel::{BlockRef, Content, Entry};

impl Transaction<'_> {
    /// Drops a block's postings and vectors, if it has any. The postings are found by its text, so
    /// call this while that is still there.
    pub(crate) fn drop_from_search(&self, block: BlockRef) -> Result<()> {
        let tables = self.view.tables;
        let (index, id) = Index::of(block);
        if tables.is_indexed(index, id)?
            && let Some(tokens) = tokens_of(&self.view, block)
        {
            tables.unindex(index, id, &tokens)?;
        }
        codes::refresh(tables, index, tables.drop_vectors(index, id)?.then_some(id))
    }
}

/// What the index knows the block by, whatever its standing.
fn tokens_of(view: &View<'_>, block: BlockRef) -> Option<String> {
    let fetched = view.fetch_block(block)?;
    match (fetched.record.entry()?, &fetched.content) {
        (Entry::Readable { label, .. }, Content::Readable(datum)) => {
            Some(tokens::of_readable(label, datum))
        }
        (Entry::Untrusted { origin, .. }, Content::Untrusted(payload)) => {
            tokens::of_untrusted(origin, payload)
        }
        _ => None,
    }
}
