//! The readable index's newest blocks. They wait in a plain table, because FTS5 writes a new segment
//! and four more pages for each commit that touches it.

use super::Search;
use crate::Result;
use crate::sql::index::Postings;
use crate::sql::{Link, id_of, values};
use std::ops::Range;

/// Each search reads all that wait, so they are few and short.
const MOST_WAITING: i64 = 16;
const LONGEST_BYTES: usize = 2048;
const MERGED_PAGES: i64 = 32;

pub(in crate::sql) struct WithRecent<'a>(pub Search<'a>);

impl WithRecent<'_> {
    fn link(&self) -> Link<'_> {
        Link::Sqlite(self.0.0)
    }

    fn each_waiting(
        &self,
        keys: Range<i64>,
        visit: &mut dyn FnMut(i64, &str) -> Result<()>,
    ) -> Result<()> {
        let sql =
            "SELECT key, tokens FROM readable_index_recent WHERE key >= ? AND key < ? ORDER BY key";
        self.link().each(sql, values![keys.start, keys.end], &mut |row| {
            visit(row.number(0)?, &String::from_utf8_lossy(row.get(1).bytes())).map(|()| true)
        })
    }

    /// Says whether there were any.
    fn drop_waiting(&self, keys: Range<i64>) -> Result<bool> {
        let sql = "DELETE FROM readable_index_recent WHERE key >= ? AND key < ?";
        Ok(self.link().execute(sql, values![keys.start, keys.end])? > 0)
    }
}

impl Postings for WithRecent<'_> {
    fn has(&self, key: i64) -> Result<bool> {
        let sql = "SELECT key FROM readable_index_recent WHERE key = ?";
        Ok(self.link().first(sql, values![key], |_| Ok(()))?.is_some() || self.0.has(key)?)
    }

    fn add(&self, key: i64, tokens: &str) -> Result<()> {
        let sql = "SELECT count(*) FROM readable_index_recent";
        let waiting = self.link().first(sql, &[], |row| row.number(0))?.unwrap_or(0);
        if waiting < MOST_WAITING && tokens.len() <= LONGEST_BYTES {
            let sql = "REPLACE INTO readable_index_recent VALUES (?, ?)";
            return self.link().execute(sql, values![key, tokens]).map(drop);
        }
        self.each_waiting(0..i64::MAX, &mut |key, tokens| self.0.add(key, tokens))?;
        self.link().execute("DELETE FROM readable_index_recent", &[])?;
        self.0.add(key, tokens)?;
        // A search opens every segment, and FTS5 left to itself keeps dozens.
        let sql = "INSERT INTO readable_index (readable_index, rank) VALUES ('merge', ?)";
        self.link().execute(sql, values![MERGED_PAGES]).map(drop)
    }

    fn remove(&self, key: i64, tokens: &str) -> Result<()> {
        match self.drop_waiting(key..key.saturating_add(1))? {
            true => Ok(()),
            false => self.0.remove(key, tokens),
        }
    }

    fn remove_all(&self, keys: Range<i64>) -> Result<()> {
        self.drop_waiting(keys.clone())?;
        self.0.remove_all(keys)
    }

    fn purge(&self) -> Result<()> {
        self.0.purge()
    }

    fn matching(&self, phrases: &[&str], keys: Range<i64>, limit: i64) -> Result<Vec<u64>> {
        let mut ids = self.0.matching(phrases, keys.clone(), limit)?;
        let wanted = phrases.iter().filter(|phrase| !phrase.is_empty());
        let wanted = Vec::from_iter(wanted.map(|phrase| format!(" {phrase} ")));
        self.each_waiting(keys, &mut |key, tokens| {
            let tokens = [" ", tokens, " "].concat();
            let holds_all = !wanted.is_empty() && wanted.iter().all(|it| tokens.contains(it));
            ids.extend(holds_all.then(|| id_of(key)));
            Ok(())
        })?;
        ids.sort_by(|a, b| b.cmp(a));
        ids.truncate(usize::try_from(limit).unwrap_or(usize::MAX));
        Ok(ids)
    }

    fn each(&self, keys: Range<i64>, visit: &mut dyn FnMut(u64, u64, &[u8])) -> Result<()> {
        self.0.each(keys.clone(), visit)?;
        self.each_waiting(keys, &mut |key, tokens| {
            let places = (0..).zip(tokens.split(' '));
            places.for_each(|(place, token)| visit(id_of(key), place, token.as_bytes()));
            Ok(())
        })
    }
}
