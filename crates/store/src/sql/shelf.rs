//! What ranking asks of readable rows.

use super::{LAST_ID, Tables, id_of};
use crate::Result;
use std::ops::Range;

impl Tables<'_> {
    /// The text of a row that says it is neither withdrawn nor past its lease.
    pub fn live_text(&self, id: u64, lapsed_through: u64) -> Result<Option<String>> {
        let sql = "SELECT text FROM readable
                   WHERE key = ? AND withdrawn IS 0 AND (label IS 'typed' OR key > ?)";
        let keys = [self.key(id), self.key(lapsed_through)];
        Ok(self.first(sql, keys, |row| row.get_ref(0).map(super::rows::text))?.flatten())
    }

    /// From the first to the last of `ids` that has the day of `id`.
    pub fn same_day(&self, id: u64, ids: Range<u64>) -> Result<Range<u64>> {
        let sql = "SELECT coalesce(min(key), ?1), coalesce(max(key), ?1) FROM readable
                   WHERE key >= ?2 AND key < ?3 AND day = (SELECT day FROM readable WHERE key = ?1)";
        let keys = [id, ids.start, ids.end].map(|id| self.key(id));
        let span = self.first(sql, keys, |row| Ok(id_of(row.get(0)?)..id_of(row.get(1)?) + 1))?;
        Ok(span.unwrap_or_default())
    }

    /// The day of the first block from `id` on.
    pub fn day_from(&self, id: u64) -> Result<Option<String>> {
        let sql = "SELECT day FROM readable WHERE key BETWEEN ? AND ? ORDER BY key LIMIT 1";
        let keys = [self.key(id), self.key(LAST_ID)];
        Ok(self.first(sql, keys, |row| row.get_ref(0).map(super::rows::text))?.flatten())
    }
}
