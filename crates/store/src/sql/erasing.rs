//! What lineage and erasure need of the database.

use super::Tables;
use crate::Result;
use crate::row::{Place, Table};

impl Tables<'_> {
    /// Visits the leaves of the first `size` records, in order.
    pub fn each_leaf(&self, size: u64, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let sql = "SELECT leaf FROM log WHERE key >= ? AND key < ? ORDER BY key";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query([self.key(0), self.key(size)])?;
        while let Some(row) = rows.next()? {
            visit(row.get_ref(0)?.as_bytes().unwrap_or_default());
        }
        Ok(())
    }

    /// An event's token goes too, since it is an unsalted digest of what was asked.
    pub fn clear_content(&self, place: Place) -> Result<()> {
        let sql = match place.table {
            Table::Readable => "UPDATE readable SET salt = NULL, text = NULL WHERE key = ?",
            Table::Untrusted => return self.clear_untrusted(place.id.saturating_sub(1), place.id),
            Table::Events => {
                "UPDATE events SET salt = NULL, text = NULL, about = NULL, token = NULL WHERE key = ?"
            }
        };
        self.execute(sql, [self.key(place.id)])
    }

    /// FTS5 deletes by writing the words once more. Only a merge of all its segments drops them.
    pub fn purge_indexes(&self) -> Result<()> {
        Ok(self.connection.execute_batch(
            "INSERT INTO readable_index (readable_index) VALUES ('optimize');
             INSERT INTO untrusted_index (untrusted_index) VALUES ('optimize');",
        )?)
    }
}
