//! The users, their signed heads and their logs.

use super::{ID_BITS, LAST_ID, Link, Snapshot, Tables, limit_of, values};
use crate::Result;
use crate::log::{Bitmap, Sets};
use std::ops::Range;
use tlog_tiles::{Hash, HashReader, split_stored_hash_index};

/// A user's number, signed checkpoint and head, as stored.
pub(crate) struct UserRow {
    pub number: i64,
    pub checkpoint: String,
    pub head: String,
}

/// One record of the log, as stored.
pub(crate) struct LogRow {
    pub leaf: Vec<u8>,
    pub signature: Vec<u8>,
    /// The hashes of the leaf and of each subtree that it completes.
    pub hashes: Vec<u8>,
}

impl Snapshot<'_> {
    pub fn user_names(&self) -> Result<Vec<String>> {
        let sql = r#"SELECT name FROM users ORDER BY "user""#;
        self.link().all(sql, &[], |row| Ok(row.get(0).text().unwrap_or_default()))
    }

    pub fn user(&self, name: &str) -> Result<Option<UserRow>> {
        let sql = r#"SELECT "user", checkpoint, head FROM users WHERE name = $1"#;
        self.link().first(sql, values![name], |row| {
            let text = |column| row.get(column).text().unwrap_or_default();
            Ok(UserRow { number: row.number(0)?, checkpoint: text(1), head: text(2) })
        })
    }

    /// Returns the user's number. The caller holds the setup lock.
    pub fn add_user(&self, name: &str) -> Result<i64> {
        let sql = r#"INSERT INTO users ("user", name, checkpoint, head)
                     SELECT coalesce(max("user") + 1, 0), $1, '', '' FROM users RETURNING "user""#;
        Ok(self.link().first(sql, values![name], |row| row.number(0))?.unwrap_or_default())
    }

    /// How many rows belong to no user.
    pub fn orphans(&self) -> Result<u64> {
        let mut orphans = 0;
        for table in ["log", "readable", "untrusted", "events"] {
            let sql = format!(
                r#"SELECT count(*) FROM {table} WHERE key >> {ID_BITS} NOT IN (SELECT "user" FROM users)"#
            );
            orphans += self.link().first(&sql, &[], |row| row.id(0))?.unwrap_or(0);
        }
        Ok(orphans)
    }
}

impl Tables<'_> {
    pub fn set_head(&self, checkpoint: &str, head: &str) -> Result<()> {
        let sql = r#"UPDATE users SET checkpoint = $1, head = $2 WHERE "user" = $3"#;
        self.link.execute(sql, values![checkpoint, head, self.user]).map(drop)
    }

    pub fn sets(&self) -> Result<Option<Sets>> {
        let sql = r#"SELECT withdrawn, gone, erased, revoked FROM sets WHERE "user" = $1"#;
        self.link.first(sql, values![self.user], |row| {
            let set = |column| Bitmap(row.get(column).bytes().into());
            Ok(Sets { withdrawn: set(0), gone: set(1), erased: set(2), revoked: set(3) })
        })
    }

    pub fn set_sets(&self, sets: &Sets) -> Result<()> {
        let sql = r#"INSERT INTO sets VALUES ($1, $2, $3, $4, $5) ON CONFLICT ("user")
                     DO UPDATE SET withdrawn = $2, gone = $3, erased = $4, revoked = $5"#;
        let Sets { withdrawn, gone, erased, revoked } = sets;
        let values = values![self.user, &*withdrawn.0, &*gone.0, &*erased.0, &*revoked.0];
        self.link.execute(sql, values).map(drop)
    }

    pub fn log_row(&self, index: u64) -> Result<Option<LogRow>> {
        let sql = "SELECT leaf, signature, hashes FROM log WHERE key = $1";
        self.link.first(sql, values![self.key(index)], |row| {
            let bytes = |column| row.get(column).bytes().to_vec();
            Ok(LogRow { leaf: bytes(0), signature: bytes(1), hashes: bytes(2) })
        })
    }

    /// The first leaves among these records, with their indexes.
    pub fn leaves_in(&self, records: Range<u64>, limit: usize) -> Result<Vec<(u64, Vec<u8>)>> {
        let sql = "SELECT key, leaf FROM log WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3";
        let values = values![self.key(records.start), self.key(records.end), limit_of(limit)];
        self.link.all(sql, values, |row| Ok((row.id(0)?, row.get(1).bytes().to_vec())))
    }

    /// One more than the index of the last row, whatever lies between.
    pub fn log_extent(&self) -> Result<u64> {
        let sql = "SELECT key FROM log WHERE key BETWEEN $1 AND $2 ORDER BY key DESC LIMIT 1";
        let last = self.ids(sql, values![self.key(0), self.key(LAST_ID)])?;
        Ok(last.first().map_or(0, |index| index + 1))
    }

    pub fn append_log_row(&self, index: u64, row: &LogRow) -> Result<()> {
        let values = values![self.key(index), &*row.hashes, &*row.signature, &*row.leaf];
        self.link.execute("INSERT INTO log VALUES ($1, $2, $3, $4)", values).map(drop)
    }

    /// Stored hashes by their indexes. `None` if one is missing.
    pub fn hashes(&self, indexes: &[u64]) -> Result<Option<Vec<Hash>>> {
        let places = indexes.iter().map(|index| {
            let (level, nth) = split_stored_hash_index(*index);
            (self.key(((nth + 1) << level) - 1), usize::from(level))
        });
        let pick = |hashes: &[u8], level| hashes.as_chunks().0.get(level).copied().map(Hash);
        let Link::Postgres(session) = self.link else {
            let hash = |(key, level): (i64, usize)| {
                let sql = "SELECT hashes FROM log WHERE key = $1";
                let found =
                    self.link.first(sql, values![key], |row| Ok(pick(row.get(0).bytes(), level)));
                found.map(Option::flatten)
            };
            return places.map(hash).collect();
        };
        // One round trip for a whole proof.
        let rows = session.hashes(&Vec::from_iter(places.clone().map(|(key, _)| key)))?;
        Ok(places.map(|(key, level)| pick(rows.get(&key)?, level)).collect())
    }
}

impl HashReader for Tables<'_> {
    fn read_hashes(&self, indexes: &[u64]) -> std::result::Result<Vec<Hash>, tlog_tiles::Error> {
        self.hashes(indexes).ok().flatten().ok_or(tlog_tiles::Error::IndexesNotInTree)
    }
}
