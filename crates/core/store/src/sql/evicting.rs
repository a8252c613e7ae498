//! What the quota needs of the database.

use super::{LAST_ID, Tables, limit_of, values};
use crate::Result;
use crate::log::{LARGE_COPY, Sizes};
use permit_kernel::EvictionClass;
use std::ops::Range;

/// The rows for which [`EvictionClass::of`] gives this class.
fn rows_of(class: EvictionClass) -> &'static str {
    match class {
        EvictionClass::Output => "origin IN ('tool', 'reader', 'notes', 'tidy', 'community')",
        EvictionClass::Notes => "origin IN ('note', 'lesson')",
        EvictionClass::Pastes => "origin = 'paste' AND handle IS NOT NULL",
    }
}

impl Tables<'_> {
    /// The first untrusted blocks after this one that have their content, of one class or of all.
    pub fn held_after(
        &self,
        after: u64,
        only: Option<EvictionClass>,
        limit: usize,
    ) -> Result<Vec<u64>> {
        let sql = format!(
            "SELECT key FROM untrusted WHERE key > $1 AND key <= $2 AND salt IS NOT NULL AND {}
             ORDER BY key LIMIT $3",
            only.map_or("TRUE", rows_of)
        );
        self.ids(&sql, values![self.key(after), self.key(LAST_ID), limit_of(limit)])
    }

    /// It passes over every row of the tier, but reads no content.
    pub fn measure_untrusted(&self) -> Result<Sizes> {
        let [output, notes, pastes] =
            [EvictionClass::Output, EvictionClass::Notes, EvictionClass::Pastes].map(rows_of);
        let sums = [output, notes, pastes, "TRUE"]
            .map(|rows| format!("CAST(sum(bytes) FILTER (WHERE {rows}) AS BIGINT)"));
        let sql = format!(
            "SELECT {} FROM (SELECT origin, handle,
               octet_length(text) + octet_length(about) + coalesce(octet_length(extra), 0) AS bytes
               FROM untrusted WHERE key BETWEEN $1 AND $2) AS blocks",
            sums.join(", ")
        );
        let sums = self.link.first(&sql, values![self.key(0), self.key(LAST_ID)], |row| {
            Ok([0, 1, 2, 3].map(|at| row.get(at).number().unwrap_or(0).max(0).cast_unsigned()))
        })?;
        let [output, notes, pastes, all] = sums.unwrap_or_default();
        Ok(Sizes { output, notes, pastes, lasting: all.saturating_sub(output + notes + pastes) })
    }

    /// The transcript's events among these records that hold much, oldest first.
    pub fn large_events(&self, records: Range<u64>) -> Result<Vec<u64>> {
        let sql = format!(
            "SELECT key FROM events WHERE key >= $1 AND key < $2 AND transcript
             AND octet_length(text) > {LARGE_COPY} ORDER BY key"
        );
        self.ids(&sql, values![self.key(records.start), self.key(records.end)])
    }
}
