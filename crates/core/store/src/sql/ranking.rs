//! What ranking asks of readable rows.

use super::{Tables, values};
use crate::Result;
use std::ops::Range;

impl Tables<'_> {
    /// The text of a row that says it is neither withdrawn, past its lease, nor a tool's value.
    pub fn live_text(&self, id: u64, lapsed_through: u64) -> Result<Option<String>> {
        let sql = "SELECT text FROM readable
                   WHERE key = $1 AND withdrawn = FALSE
                   AND (label = 'typed' OR (scope = 'read' AND key > $2))";
        self.text(sql, values![self.key(id), self.key(lapsed_through)])
    }

    /// From the first to the last of `ids` that has the day of `id`.
    pub fn same_day(&self, id: u64, ids: Range<u64>) -> Result<Range<u64>> {
        let sql = "SELECT coalesce(min(key), $1), coalesce(max(key), $1) FROM readable
                   WHERE key >= $2 AND key < $3 AND day = (SELECT day FROM readable WHERE key = $1)";
        let keys = [id, ids.start, ids.end].map(|id| self.key(id).into());
        let span = self.link.first(sql, &keys, |row| Ok(row.id(0)?..row.id(1)? + 1))?;
        Ok(span.unwrap_or_default())
    }
}
