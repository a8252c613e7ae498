//! Plain SQLite FTS5: Porter stemming, any of the question's words, and its own BM25.

use crate::Result;
use rusqlite::{Connection, params};

pub(super) struct Fts5(Connection);

impl Fts5 {
    pub fn of(turns: &[String]) -> Result<Self> {
        let database = Connection::open_in_memory()?;
        database.execute("CREATE VIRTUAL TABLE turns USING fts5 (text, tokenize = porter)", [])?;
        for (place, turn) in (0_i64..).zip(turns) {
            database
                .execute("INSERT INTO turns (rowid, text) VALUES (?, ?)", params![place, turn])?;
        }
        Ok(Self(database))
    }

    /// The places of the best turns.
    pub fn search(&self, question: &str, limit: usize) -> Result<Vec<usize>> {
        let words = question.split(|c: char| !c.is_alphanumeric());
        let any = Vec::from_iter(words.map(|word| format!("\"{word}\""))).join(" OR ");
        let sql = "SELECT rowid FROM turns WHERE turns MATCH ? ORDER BY rank";
        let mut statement = self.0.prepare_cached(sql)?;
        let places =
            statement.query_map([any], |row| row.get(0).map(|place: u32| place as usize))?;
        Ok(places.take(limit).collect::<rusqlite::Result<_>>()?)
    }
}
