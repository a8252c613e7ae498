//! FTS5, used as lists of postings only. Its own ranking would count other users' text, and reads
//! every match.

use crate::Result;
use crate::sql::index::Postings;
use crate::sql::{Link, values};
use rusqlite::Connection;
use std::ops::Range;

pub(in crate::sql) struct Search<'a>(pub &'a Connection, pub &'static str);

impl Search<'_> {
    /// A table with a row for each token of each block.
    fn instances(&self) -> Result<String> {
        let Self(connection, name) = self;
        connection.execute_batch(&format!(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.{name}_postings
             USING fts5vocab (main, {name}, instance)"
        ))?;
        Ok(format!("temp.{name}_postings"))
    }

    fn link(&self) -> Link<'_> {
        Link::Sqlite(self.0)
    }
}

impl Postings for Search<'_> {
    fn has(&self, key: i64) -> Result<bool> {
        let sql = format!("SELECT id FROM {}_docsize WHERE id = ?", self.1);
        Ok(self.link().first(&sql, values![key], |_| Ok(()))?.is_some())
    }

    fn add(&self, key: i64, tokens: &str) -> Result<()> {
        let sql = format!("INSERT INTO {} (rowid, tokens) VALUES (?, ?)", self.1);
        self.link().execute(&sql, values![key, tokens]).map(drop)
    }

    fn remove(&self, key: i64, tokens: &str) -> Result<()> {
        let name = self.1;
        let sql = format!("INSERT INTO {name} ({name}, rowid, tokens) VALUES ('delete', ?, ?)");
        self.link().execute(&sql, values![key, tokens]).map(drop)
    }

    fn remove_all(&self, keys: Range<i64>) -> Result<()> {
        let name = self.1;
        let instances = self.instances()?;
        let sql = format!(
            "SELECT id, tokens FROM {name}_docsize LEFT JOIN
               (SELECT doc, group_concat(term, ' ' ORDER BY offset) AS tokens FROM {instances}
                WHERE doc >= ?1 AND doc < ?2 GROUP BY doc) ON doc = id
             WHERE id >= ?1 AND id < ?2"
        );
        let blocks = self.link().all(&sql, values![keys.start, keys.end], |row| {
            Ok((row.number(0)?, row.get(1).text().unwrap_or_default()))
        })?;
        blocks.iter().try_for_each(|(key, tokens)| self.remove(*key, tokens))
    }

    /// FTS5 deletes by writing the words once more. Only a merge of all its segments drops them.
    fn purge(&self) -> Result<()> {
        let name = self.1;
        Ok(self.0.execute_batch(&format!("INSERT INTO {name} ({name}) VALUES ('optimize')"))?)
    }

    fn matching(&self, phrases: &[&str], keys: Range<i64>, limit: i64) -> Result<Vec<u64>> {
        let quoted = phrases.iter().map(|phrase| format!("\"{}\"", phrase.replace('"', "\"\"")));
        let name = self.1;
        let query = Vec::from_iter(quoted).join(" ");
        let sql = format!(
            "SELECT rowid FROM {name} WHERE {name} MATCH ? AND rowid >= ? AND rowid < ?
             ORDER BY rowid DESC LIMIT ?"
        );
        self.link().all(&sql, values![&*query, keys.start, keys.end, limit], |row| row.id(0))
    }

    fn each(&self, keys: Range<i64>, visit: &mut dyn FnMut(u64, u64, &[u8])) -> Result<()> {
        let instances = self.instances()?;
        let sql = format!("SELECT doc, offset, term FROM {instances} WHERE doc >= ? AND doc < ?");
        self.link().each(&sql, values![keys.start, keys.end], &mut |row| {
            visit(row.id(0)?, row.id(1)?, row.get(2).bytes());
            Ok(true)
        })
    }
}
