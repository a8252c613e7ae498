//! The two full-text indexes, used as lists of postings only. FTS5's own ranking would count other
//! users' text, and reads every match.

use super::{LAST_ID, Tables, id_of, limit_of};
use crate::Result;
use permit_kernel::BlockRef;
use rusqlite::params;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Index {
    Readable,
    Untrusted,
}

impl Index {
    /// With the block's id.
    pub fn of(block: BlockRef) -> (Self, u64) {
        match block {
            BlockRef::Readable(id) => (Self::Readable, id.0),
            BlockRef::Untrusted(id) => (Self::Untrusted, id.0),
        }
    }

    pub fn tier(self) -> &'static str {
        match self {
            Self::Readable => "readable",
            Self::Untrusted => "untrusted",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Readable => "readable_index",
            Self::Untrusted => "untrusted_index",
        }
    }
}

impl Tables<'_> {
    pub fn is_indexed(&self, index: Index, id: u64) -> Result<bool> {
        let sql = format!("SELECT id FROM {}_docsize WHERE id = ?", index.name());
        Ok(!self.ids(&sql, [self.key(id)])?.is_empty())
    }

    pub fn index(&self, index: Index, id: u64, tokens: &str) -> Result<()> {
        let sql = format!("INSERT INTO {} (rowid, tokens) VALUES (?, ?)", index.name());
        self.execute(&sql, params![self.key(id), tokens])
    }

    /// `tokens` must be those that the block was indexed with.
    pub fn unindex(&self, index: Index, id: u64, tokens: &str) -> Result<()> {
        let name = index.name();
        let sql = format!("INSERT INTO {name} ({name}, rowid, tokens) VALUES ('delete', ?, ?)");
        self.execute(&sql, params![self.key(id), tokens])
    }

    /// The newest blocks before `before` that hold all of these phrases, newest first.
    pub fn matching(
        &self,
        index: Index,
        phrases: &[&str],
        before: Option<u64>,
        limit: usize,
    ) -> Result<Vec<u64>> {
        self.matching_within(index, phrases, 1..before.unwrap_or(LAST_ID), limit)
    }

    pub fn matching_within(
        &self,
        index: Index,
        phrases: &[&str],
        ids: Range<u64>,
        limit: usize,
    ) -> Result<Vec<u64>> {
        let quoted = phrases.iter().map(|phrase| format!("\"{}\"", phrase.replace('"', "\"\"")));
        let name = index.name();
        let sql = format!(
            "SELECT rowid FROM {name} WHERE {name} MATCH ? AND rowid >= ? AND rowid < ?
             ORDER BY rowid DESC LIMIT ?"
        );
        let query = Vec::from_iter(quoted).join(" ");
        self.ids(&sql, params![query, self.key(ids.start), self.key(ids.end), limit_of(limit)])
    }

    /// Visits each token of the readable index, with its block and its place in the block.
    pub fn each_posting(&self, mut visit: impl FnMut(u64, u64, &[u8])) -> Result<()> {
        self.connection.execute_batch(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.postings
             USING fts5vocab (main, readable_index, instance)",
        )?;
        let sql = "SELECT doc, offset, term FROM temp.postings WHERE doc BETWEEN ? AND ?";
        let mut statement = self.connection.prepare(sql)?;
        let mut rows = statement.query([self.key(0), self.key(LAST_ID)])?;
        while let Some(row) = rows.next()? {
            let token = row.get_ref(2)?.as_bytes().unwrap_or_default();
            visit(id_of(row.get(0)?), id_of(row.get(1)?), token);
        }
        Ok(())
    }

    /// The last untrusted block that its index has seen.
    pub fn untrusted_indexed(&self) -> Result<u64> {
        let sql = "SELECT CAST(untrusted_indexed AS INTEGER) FROM users WHERE user = ?";
        Ok(self.ids(sql, [self.user])?.pop().unwrap_or(0))
    }

    pub fn set_untrusted_indexed(&self, id: u64) -> Result<()> {
        let sql = "UPDATE users SET untrusted_indexed = ? WHERE user = ?";
        self.execute(sql, [id.cast_signed(), self.user])
    }
}
