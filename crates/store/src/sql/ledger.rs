//! The users, their signed heads and their logs.

use super::{ID_BITS, LAST_ID, Snapshot, Tables, id_of};
use crate::Result;
use crate::log::{Bitmap, Sets};
use rusqlite::params;
use tlog_tiles::{Hash, HashReader, split_stored_hash_index};

pub(crate) struct UserRow {
    pub number: i64,
    pub checkpoint: String,
    pub head: String,
}

pub(crate) struct LogRow {
    pub leaf: Vec<u8>,
    pub signature: Vec<u8>,
    /// The hashes of the leaf and of each subtree that it completes.
    pub hashes: Vec<u8>,
}

impl Snapshot<'_> {
    pub fn user_names(&self) -> Result<Vec<String>> {
        self.texts("SELECT name FROM users ORDER BY user")
    }

    pub fn user(&self, name: &str) -> Result<Option<UserRow>> {
        let sql = "SELECT user, checkpoint, head FROM users WHERE name = ?";
        self.tables(0).first(sql, [name], |row| {
            Ok(UserRow { number: row.get(0)?, checkpoint: row.get(1)?, head: row.get(2)? })
        })
    }

    /// Returns the user's number.
    pub fn add_user(&self, name: &str) -> Result<i64> {
        let sql = "INSERT INTO users (user, name, checkpoint, head)
                   SELECT coalesce(max(user) + 1, 0), ?, '', '' FROM users RETURNING user";
        Ok(self.tables(0).first(sql, [name], |row| row.get(0))?.unwrap_or_default())
    }

    /// How many rows belong to no user.
    pub fn orphans(&self) -> Result<u64> {
        let mut orphans = 0;
        for table in ["log", "readable", "untrusted", "events"] {
            let sql = format!(
                "SELECT count(*) FROM {table} WHERE key >> {ID_BITS} NOT IN (SELECT user FROM users)"
            );
            orphans += self.tables(0).first(&sql, [], |row| row.get(0).map(id_of))?.unwrap_or(0);
        }
        Ok(orphans)
    }
}

impl Tables<'_> {
    pub fn set_head(&self, checkpoint: &str, head: &str) -> Result<()> {
        let sql = "UPDATE users SET checkpoint = ?, head = ? WHERE user = ?";
        self.execute(sql, params![checkpoint, head, self.user])
    }

    pub fn sets(&self) -> Result<Option<Sets>> {
        let sql = "SELECT withdrawn, gone, erased, revoked FROM sets WHERE user = ?";
        self.first(sql, [self.user], |row| {
            let set = |column| row.get(column).map(Bitmap);
            Ok(Sets { withdrawn: set(0)?, gone: set(1)?, erased: set(2)?, revoked: set(3)? })
        })
    }

    pub fn set_sets(&self, sets: &Sets) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO sets VALUES (?, ?, ?, ?, ?)";
        let Sets { withdrawn, gone, erased, revoked } = sets;
        self.execute(sql, params![self.user, withdrawn.0, gone.0, erased.0, revoked.0])
    }

    pub fn log_row(&self, index: u64) -> Result<Option<LogRow>> {
        let sql = "SELECT CAST(leaf AS BLOB), CAST(signature AS BLOB), CAST(hashes AS BLOB)
                   FROM log WHERE key = ?";
        self.first(sql, [self.key(index)], |row| {
            Ok(LogRow { leaf: row.get(0)?, signature: row.get(1)?, hashes: row.get(2)? })
        })
    }

    /// One more than the index of the last row, whatever lies between.
    pub fn log_extent(&self) -> Result<u64> {
        let sql = "SELECT key FROM log WHERE key BETWEEN ? AND ? ORDER BY key DESC LIMIT 1";
        let last = self.ids(sql, [self.key(0), self.key(LAST_ID)])?;
        Ok(last.first().map_or(0, |index| index + 1))
    }

    pub fn append_log_row(&self, index: u64, row: &LogRow) -> Result<()> {
        let sql = "INSERT INTO log VALUES (?, ?, ?, ?)";
        self.execute(sql, params![self.key(index), row.hashes, row.signature, row.leaf])
    }
}

impl HashReader for Tables<'_> {
    fn read_hashes(&self, indexes: &[u64]) -> std::result::Result<Vec<Hash>, tlog_tiles::Error> {
        let read = || {
            let sql = "SELECT hashes FROM log WHERE key = ?";
            let mut statement = self.connection.prepare_cached(sql).ok()?;
            let hash = |index: &u64| {
                let (level, nth) = split_stored_hash_index(*index);
                let last_leaf = ((nth + 1) << level) - 1;
                let hash = statement.query_row([self.key(last_leaf)], |row| {
                    let hashes = row.get_ref(0)?.as_blob().unwrap_or_default();
                    Ok(hashes.as_chunks().0.get(usize::from(level)).copied().map(Hash))
                });
                hash.ok()?
            };
            indexes.iter().map(hash).collect::<Option<_>>()
        };
        read().ok_or(tlog_tiles::Error::IndexesNotInTree)
    }
}
