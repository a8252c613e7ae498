//! The log in a file.

use super::{ADVANCE, Batch, DROP_TEXT, HEAD, Head, KEEP_TEXT, Log, READ, schema};
use crate::Result;
use permit_member::Entry;
use rusqlite::{Connection, OpenFlags, params};
use std::path::PathBuf;
use std::time::Duration;

pub(crate) struct Sqlite {
    path: PathBuf,
    connection: Option<Connection>,
}

impl Sqlite {
    pub fn at(path: PathBuf) -> Self {
        Self { path, connection: None }
    }

    fn db(&mut self) -> Result<&Connection> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let db =
                    Connection::open_with_flags(&self.path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
                db.busy_timeout(Duration::from_secs(30))?;
                db.execute_batch(
                    "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON",
                )?;
                db
            }
        };
        Ok(self.connection.insert(connection))
    }
}

impl Log for Sqlite {
    fn create(&mut self) -> Result<()> {
        Ok(Connection::open(&self.path)?.execute_batch(&format!(
            "PRAGMA journal_mode = WAL; {}
             CREATE TABLE IF NOT EXISTS community_log (position INTEGER PRIMARY KEY, record BLOB NOT NULL, item BLOB);
             INSERT OR IGNORE INTO community_head VALUES (1, 0, x'')",
            schema("BLOB")
        ))?)
    }

    fn head(&mut self) -> Result<Head> {
        let (size, seal, format) =
            self.db()?.prepare_cached(HEAD)?.query_row([], |row| row.try_into())?;
        Head::read(size, seal, format)
    }

    fn lock(&mut self) -> Result<Head> {
        self.db()?.execute_batch("BEGIN IMMEDIATE")?;
        self.head()
    }

    fn read(&mut self, start: u64, end: u64) -> Result<Vec<u8>> {
        let mut query = self.db()?.prepare_cached(READ)?;
        let mut page = Vec::new();
        let mut rows = query.query([start.cast_signed(), end.cast_signed()])?;
        while let Some(row) = rows.next()? {
            let text: Option<Vec<u8>> = row.get(1)?;
            Entry::frame(&row.get::<_, Vec<u8>>(0)?, &text.unwrap_or_default(), &mut page);
        }
        Ok(page)
    }

    fn commit(&mut self, Batch { records, items, texts }: Batch, head: Head) -> Result<()> {
        let db = self.db()?;
        let size = head.size.cast_signed();
        let mut insert = db.prepare_cached("INSERT INTO community_log VALUES (?, ?, ?)")?;
        for ((position, record), item) in (size - records.len() as i64..).zip(records).zip(items) {
            insert.execute(params![position, record, item])?;
        }
        for (item, text) in texts {
            match text {
                Some(text) => db.execute(KEEP_TEXT, params![item.0, text])?,
                None => db.execute(DROP_TEXT, [item.0])?,
            };
        }
        db.prepare_cached(ADVANCE)?.execute(params![size, head.seal])?;
        Ok(db.execute_batch("COMMIT")?)
    }

    fn release(&mut self) {
        self.connection.take_if(|db| !db.is_autocommit() && db.execute_batch("ROLLBACK").is_err());
    }
}
