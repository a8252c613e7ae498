//! Imported blocks, by the marks in their content. The conditions are those of the two indexes.

use super::{LAST_ID, Tables, id_of, limit_of};
use crate::Result;
use rusqlite::params;
use std::ops::RangeInclusive;

/// One step down the index. So a false count can hide no import.
pub(super) const IMPORT_UP_TO: &str = "
    SELECT import, (SELECT CAST(records AS INTEGER) FROM import_sizes WHERE key = ?3 + import)
    FROM (SELECT json_extract(extra, '$.structured.import') AS import
          FROM untrusted INDEXED BY untrusted_by_import
          WHERE origin = 'import' AND json_valid(extra) AND user = ?1
          AND import BETWEEN 1 AND ?2 AND typeof(import) = 'integer'
          ORDER BY import DESC LIMIT 1)";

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
        let (mut sizes, mut last) = (Vec::new(), LAST_ID);
        let size = |row: &rusqlite::Row<'_>| {
            Ok((id_of(row.get(0)?), row.get::<_, i64>(1).unwrap_or(0).max(0).cast_unsigned()))
        };
        while let Some((id, records)) =
            self.first(IMPORT_UP_TO, [self.user, last.cast_signed(), self.key(0)], size)?
        {
            sizes.push((id, records));
            last = id.saturating_sub(1);
        }
        Ok(sizes)
    }

    /// Adds `change` to an import's size for each of its records among these blocks: after they are
    /// written, and before they are cleared.
    pub(super) fn count_imported(&self, ids: RangeInclusive<u64>, change: i64) -> Result<()> {
        let sql = "INSERT INTO import_sizes
                   SELECT ?1 + json_extract(extra, '$.structured.import'), ?2 FROM untrusted
                   WHERE key BETWEEN ?3 AND ?4 AND CASE WHEN origin = 'import' AND json_valid(extra)
                     THEN json_type(extra, '$.structured.import') = 'integer'
                     AND json_extract(extra, '$.structured.import') BETWEEN 1 AND ?5 END
                   ON CONFLICT (key) DO UPDATE SET records = records + ?2";
        let [base, first, last] = [0, *ids.start(), *ids.end()].map(|id| self.key(id));
        self.execute(sql, [base, change, first, last, LAST_ID.cast_signed()])
    }

    pub fn import_records(&self, import: u64, after: u64, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM untrusted INDEXED BY untrusted_by_import
                   WHERE origin = 'import' AND json_valid(extra) AND user = ?
                   AND json_extract(extra, '$.structured.import') = ? AND key > ?
                   ORDER BY key LIMIT ?";
        self.ids(sql, [self.user, import.cast_signed(), self.key(after), limit_of(limit)])
    }
}
