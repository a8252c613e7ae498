//! Imported blocks, by the marks in their content. SQLite indexes those within the JSON. PostgreSQL
//! cannot parse all that JSON may hold, so it has a column for each.

use super::{LAST_ID, Link, Tables, limit_of, values};
use crate::Result;
use serde_json::Value;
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
        let sql = self.link.either(
            "SELECT key FROM untrusted INDEXED BY untrusted_by_fingerprint
             WHERE origin = 'import' AND json_valid(extra) AND user = ?
             AND json_extract(extra, '$.structured.fingerprint') = ? ORDER BY key DESC LIMIT 1",
            r#"SELECT key FROM untrusted WHERE "user" = $1 AND fingerprint = $2 ORDER BY key DESC LIMIT 1"#,
        );
        Ok(self.ids(sql, values![self.user, fingerprint])?.pop())
    }

    /// Each import's id with the number of its records, newest first.
    pub fn import_sizes(&self) -> Result<Vec<(u64, u64)>> {
        let sql = self.link.either(
            IMPORT_UP_TO,
            r#"SELECT import, (SELECT records FROM import_sizes WHERE key = $3 + import)
               FROM untrusted WHERE "user" = $1 AND import BETWEEN 1 AND $2
               ORDER BY import DESC LIMIT 1"#,
        );
        let mut sizes = Vec::new();
        let mut last = LAST_ID;
        while let Some((id, records)) =
            self.link.first(sql, values![self.user, last.cast_signed(), self.key(0)], |row| {
                Ok((row.id(0)?, row.get(1).number().unwrap_or(0).max(0).cast_unsigned()))
            })?
        {
            sizes.push((id, records));
            last = id.saturating_sub(1);
        }
        Ok(sizes)
    }

    pub fn import_records(&self, import: u64, after: u64, limit: usize) -> Result<Vec<u64>> {
        let sql = self.link.either(
            "SELECT key FROM untrusted INDEXED BY untrusted_by_import
             WHERE origin = 'import' AND json_valid(extra) AND user = ?
             AND json_extract(extra, '$.structured.import') = ? AND key > ? ORDER BY key LIMIT ?",
            r#"SELECT key FROM untrusted WHERE "user" = $1 AND import = $2 AND key > $3
               ORDER BY key LIMIT $4"#,
        );
        self.ids(sql, values![self.user, import.cast_signed(), self.key(after), limit_of(limit)])
    }

    /// For an imported block that has just been written.
    pub(super) fn note_imported(&self, id: u64, extra: &str) -> Result<()> {
        if let Link::Postgres(_) = self.link {
            let extra: Value = serde_json::from_str(extra).unwrap_or_default();
            let fingerprint = extra.pointer("/structured/fingerprint").and_then(Value::as_str);
            let import = extra.pointer("/structured/import").and_then(Value::as_i64);
            let sql = "UPDATE untrusted SET fingerprint = $1, import = $2 WHERE key = $3";
            self.link.execute(sql, values![fingerprint, import, self.key(id)])?;
        }
        self.count_imported(id..=id, 1)
    }

    /// Adds `change` to an import's size for each of its records among these blocks: after they are
    /// written, and before they are cleared.
    pub(super) fn count_imported(&self, ids: RangeInclusive<u64>, change: i64) -> Result<()> {
        let sql = self.link.either(
            "INSERT INTO import_sizes
             SELECT ?1 + json_extract(extra, '$.structured.import'), ?2 FROM untrusted
             WHERE key BETWEEN ?3 AND ?4 AND CASE WHEN origin = 'import' AND json_valid(extra)
               THEN json_type(extra, '$.structured.import') = 'integer'
               AND json_extract(extra, '$.structured.import') BETWEEN 1 AND ?5 END
             ON CONFLICT (key) DO UPDATE SET records = records + ?2",
            "INSERT INTO import_sizes SELECT $1 + import, $2 * count(*) FROM untrusted
             WHERE key BETWEEN $3 AND $4 AND import BETWEEN 1 AND $5 GROUP BY import
             ON CONFLICT (key) DO UPDATE SET records = import_sizes.records + excluded.records",
        );
        let [base, first, last] = [0, *ids.start(), *ids.end()].map(|id| self.key(id));
        self.link.execute(sql, values![base, change, first, last, LAST_ID.cast_signed()]).map(drop)
    }

    pub fn clear_untrusted(&self, after: u64, through: u64) -> Result<()> {
        self.count_imported(after + 1..=through, -1)?;
        let marks = self.link.either("", ", fingerprint = NULL, import = NULL");
        let sql = format!(
            "UPDATE untrusted SET salt = NULL, text = NULL, about = NULL, extra = NULL{marks}
             WHERE key > $1 AND key <= $2"
        );
        self.link.execute(&sql, values![self.key(after), self.key(through)]).map(drop)
    }
}
