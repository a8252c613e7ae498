//! Imported blocks, by the marks in their content. The conditions are those of the two indexes.

use super::{LAST_ID, Tables, id_of, limit_of};
use crate::Result;
use rusqlite::params;

impl Tables<'_> {
    pub fn imported_as(&self, fingerprint: &str) -> Result<Option<u64>> {
        let sql = "SELECT key FROM untrusted INDEXED BY untrusted_by_fingerprint
                   WHERE origin = 'import' AND json_valid(extra) AND user = ?
                   AND json_extract(extra, '$.structured.fingerprint') = ?
                   ORDER BY key DESC LIMIT 1";
        Ok(self.ids(sql, params![self.user, fingerprint])?.pop())
    }

    /// Each import's id with the number of its records, newest first.
    pub fn import_sizes(&self) -> Result<Vec<(u64, u64)>> {
        let sql = "SELECT json_extract(extra, '$.structured.import') AS import, count(*)
                   FROM untrusted INDEXED BY untrusted_by_import
                   WHERE origin = 'import' AND json_valid(extra) AND user = ?
                   AND import BETWEEN 1 AND ? GROUP BY import ORDER BY import DESC";
        let mut statement = self.connection.prepare_cached(sql)?;
        let sizes = statement.query_map([self.user, LAST_ID.cast_signed()], |row| {
            Ok((id_of(row.get(0).unwrap_or(0)), id_of(row.get(1)?)))
        })?;
        Ok(sizes.collect::<rusqlite::Result<_>>()?)
    }

    pub fn import_records(&self, import: u64, after: u64, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM untrusted INDEXED BY untrusted_by_import
                   WHERE origin = 'import' AND json_valid(extra) AND user = ?
                   AND json_extract(extra, '$.structured.import') = ? AND key > ?
                   ORDER BY key LIMIT ?";
        self.ids(sql, [self.user, import.cast_signed(), self.key(after), limit_of(limit)])
    }
}
