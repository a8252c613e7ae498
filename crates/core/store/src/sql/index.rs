//! The two full-text indexes.

use super::{LAST_ID, Link, Tables, limit_of, sqlite, values};
use crate::Result;
use permit_kernel::BlockRef;
use std::ops::Range;

/// The tier whose search index is meant. It is displayed as its table's name, which is also signed
/// with its vectors.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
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

    fn name(self) -> &'static str {
        match self {
            Self::Readable => "readable_index",
            Self::Untrusted => "untrusted_index",
        }
    }
}

/// One index, by the keys of its blocks.
pub(super) trait Postings {
    fn has(&self, key: i64) -> Result<bool>;
    /// Spaces part the tokens.
    fn add(&self, key: i64, tokens: &str) -> Result<()>;
    fn remove(&self, key: i64, tokens: &str) -> Result<()>;
    fn remove_all(&self, keys: Range<i64>) -> Result<()>;
    /// Drops what a removal leaves of the words.
    fn purge(&self) -> Result<()>;
    /// Newest first. A block may match that has a phrase's tokens in another order.
    fn matching(&self, phrases: &[&str], keys: Range<i64>, limit: i64) -> Result<Vec<u64>>;
    /// Visits each token, with its block's id and its place in the block.
    fn each(&self, keys: Range<i64>, visit: &mut dyn FnMut(u64, u64, &[u8])) -> Result<()>;
}

impl Tables<'_> {
    pub(super) fn postings<T>(&self, index: Index, work: impl FnOnce(&dyn Postings) -> T) -> T {
        match self.link {
            Link::Sqlite(connection) if index == Index::Readable => {
                work(&sqlite::WithRecent(sqlite::Search(connection, index.name())))
            }
            Link::Sqlite(connection) => work(&sqlite::Search(connection, index.name())),
            Link::Postgres(session) => session.postings(index.name(), work),
        }
    }

    pub fn is_indexed(&self, index: Index, id: u64) -> Result<bool> {
        self.postings(index, |postings| postings.has(self.key(id)))
    }

    pub fn index(&self, index: Index, id: u64, tokens: &str) -> Result<()> {
        self.postings(index, |postings| postings.add(self.key(id), tokens))
    }

    /// `tokens` must be those that the block was indexed with.
    pub fn unindex(&self, index: Index, id: u64, tokens: &str) -> Result<()> {
        self.postings(index, |postings| postings.remove(self.key(id), tokens))
    }

    /// The blocks among `ids` that hold all of these phrases, newest first.
    pub fn matching(
        &self,
        index: Index,
        phrases: &[&str],
        ids: Range<u64>,
        limit: usize,
    ) -> Result<Vec<u64>> {
        let keys = self.key(ids.start)..self.key(ids.end);
        self.postings(index, |postings| postings.matching(phrases, keys, limit_of(limit)))
    }

    /// Visits each token of the readable index, with its block and its place in the block.
    pub fn each_posting(&self, mut visit: impl FnMut(u64, u64, &[u8])) -> Result<()> {
        let keys = self.key(0)..self.key(LAST_ID);
        self.postings(Index::Readable, |postings| postings.each(keys, &mut visit))
    }

    /// The last untrusted block that its index has seen.
    pub fn untrusted_indexed(&self) -> Result<u64> {
        let sql = r#"SELECT CAST(untrusted_indexed AS BIGINT) FROM users WHERE "user" = $1"#;
        Ok(self.ids(sql, values![self.user])?.pop().unwrap_or(0))
    }

    pub fn set_untrusted_indexed(&self, id: u64) -> Result<()> {
        let sql = r#"UPDATE users SET untrusted_indexed = $1 WHERE "user" = $2"#;
        self.link.execute(sql, values![id.cast_signed(), self.user]).map(drop)
    }
}
