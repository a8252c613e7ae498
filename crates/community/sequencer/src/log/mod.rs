//! The log in SQLite or in PostgreSQL. Neither is trusted: the sequencer checks what they return
//! against its seal.

mod postgres;
mod sqlite;

pub(crate) use self::postgres::Postgres;
pub(crate) use sqlite::Sqlite;

use crate::Result;
use permit_member::Digest;

/// In both databases. A text is kept once, under its digest, for as long as its item is not removed.
const READ: &str = "SELECT record, text FROM community_log LEFT JOIN community_texts USING (item)
                    WHERE position >= $1 AND position < $2 ORDER BY position";
const HEAD: &str = "SELECT size, seal, format FROM community_head";
const ADVANCE: &str = "UPDATE community_head SET size = $1, seal = $2";
const KEEP_TEXT: &str = "INSERT INTO community_texts VALUES ($1, $2) ON CONFLICT DO NOTHING";
const DROP_TEXT: &str = "DELETE FROM community_texts WHERE item = $1";

/// The log's size, with a server's seal on its root.
pub(crate) struct Head {
    pub size: u64,
    pub seal: Vec<u8>,
}

impl Head {
    fn read(size: i64, seal: Vec<u8>, format: i32) -> Result<Self> {
        let path = "the community's log".into();
        let found = format.unsigned_abs().into();
        match format {
            1 => Ok(Self { size: size.cast_unsigned(), seal }),
            _ => Err(permit_base::Error::NewerFormat { path, found }.into()),
        }
    }
}

/// What one transaction adds.
#[derive(Default)]
pub(crate) struct Batch {
    pub records: Vec<Vec<u8>>,
    /// For each record, the item that it submits with effect.
    pub items: Vec<Option<Vec<u8>>>,
    /// In order. `None` removes a text.
    pub texts: Vec<(Digest, Option<Vec<u8>>)>,
}

/// The database that holds a community's log.
pub(crate) trait Log: Send {
    /// Makes the tables, if they are missing.
    fn create(&mut self) -> Result<()>;
    fn head(&mut self) -> Result<Head>;
    /// Waits for every other writer. `commit` or `release` must follow.
    fn lock(&mut self) -> Result<Head>;
    /// The entries from `start` to `end - 1`, framed as in a page.
    fn read(&mut self, start: u64, end: u64) -> Result<Vec<u8>>;
    /// When this returns `Ok`, the batch is durable. After an error it may be there or not.
    fn commit(&mut self, batch: Batch, head: Head) -> Result<()>;
    /// Gives up the lock, if it is held.
    fn release(&mut self);
}

fn schema(bytes: &str) -> String {
    format!(
        "CREATE TABLE IF NOT EXISTS community_head (
           format INTEGER PRIMARY KEY, size BIGINT NOT NULL, seal {bytes} NOT NULL);
         CREATE TABLE IF NOT EXISTS community_texts (item {bytes} PRIMARY KEY, text {bytes} NOT NULL);"
    )
}
