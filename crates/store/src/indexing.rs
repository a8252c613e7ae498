//! Keeps the search indexes in line with the blocks.

use crate::sql::Index;
use crate::{Result, Transaction, tokens};
use permit_kernel::{BlockRef, Facts};

impl Transaction<'_> {
    /// Call it while the content is still there: FTS5 deletes by the words.
    pub(crate) fn drop_from_search(&self, block: BlockRef) -> Result<()> {
        let (view, tables) = (&self.view, self.view.tables);
        let (index, id) = match block {
            BlockRef::Readable(id) => (Index::Readable, id.0),
            BlockRef::Untrusted(id) => (Index::Untrusted, id.0),
        };
        if !tables.is_indexed(index, id)? {
            return Ok(());
        }
        let tokens = match block {
            BlockRef::Readable(id) => {
                view.readable(id).map(|block| tokens::of_readable(&block.label, &block.datum))
            }
            BlockRef::Untrusted(id) => view
                .untrusted(id)
                .and_then(|block| tokens::of_untrusted(&block.origin, &block.payload?)),
        };
        tokens.map_or(Ok(()), |tokens| tables.unindex(index, id, &tokens))
    }
}
