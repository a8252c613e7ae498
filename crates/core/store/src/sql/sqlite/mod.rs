//! Opening, versioning and copying the database file.

mod recent;
mod search;
#[cfg(test)]
mod tests;
mod transaction;

pub(super) use recent::WithRecent;
pub(super) use search::Search;
pub(super) use transaction::Transaction;

use super::link::{Columns, Value};
use super::{Access, FORMAT};
use crate::{Error, Result};
use permit_base::files::private;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, Null, ValueRef};
use rusqlite::{CachedStatement, Connection, OpenFlags, ToSql};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// "PMIT".
const APPLICATION_ID: i64 = 0x504d_4954;
const BUSY_PAUSE: Duration = Duration::from_millis(1);
const BUSY_TRIES: i32 = 60_000;
const READER_WAIT: Duration = Duration::from_millis(100);

/// A connection to a database file. It notices if the file is replaced.
pub(crate) struct File {
    connection: Connection,
    /// The files that the connection has open, and which ones they were.
    files: Vec<(PathBuf, Option<(u64, u64)>)>,
}

impl File {
    /// Opens the home's database, creating it if it is missing.
    pub fn open(path: &Path) -> Result<Self> {
        // Closing a file drops this process's SQLite locks on it, so only a new one is touched.
        if !path.exists() {
            private().open(path).map_err(Error::file(path))?;
        }
        let mut database = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let format = database.format(path)?;
        database.connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 16777216;",
        )?;
        if format != Some(FORMAT) {
            let snapshot = database.begin(Access::Write)?;
            // Another process may have been quicker.
            match database.format(path)? {
                None => snapshot.create_tables()?,
                Some(_) => snapshot.mark_format()?,
            }
            snapshot.commit()?;
        }
        database.begin(Access::Read)?.version()?;
        database.files = Self::files_of(path).into_iter().take(2).map(identified).collect();
        Ok(database)
    }

    /// Opens a backup or a kept copy, and never changes it.
    pub fn open_copy(path: &Path) -> Result<Self> {
        std::fs::metadata(path).map_err(Error::file(path))?;
        let database = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        database.format(path)?.map(|_| database).ok_or_else(|| Error::Foreign(path.into()))
    }

    /// The database and the files that SQLite keeps beside it.
    pub fn files_of(path: &Path) -> [PathBuf; 3] {
        ["", "-wal", "-shm"].map(|suffix| {
            let mut name = path.as_os_str().to_owned();
            name.push(suffix);
            name.into()
        })
    }

    pub fn begin(&self, access: Access) -> Result<Transaction<'_>> {
        let transaction = Transaction::begin(&self.connection, access);
        // Writes to a file that has lost its name would be acknowledged and then lost. A repair
        // replaces the file under the write lock, so this comes after the wait for it.
        if self.files.iter().any(|file| identified(file.0.clone()) != *file) {
            return Err(Error::Replaced);
        }
        transaction
    }

    /// Writes one consistent, self-contained file over the empty one at `path`.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let mut copy = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if Backup::new(&self.connection, &mut copy.connection)?.step(-1)? != StepResult::Done {
            return Err(Error::Busy);
        }
        copy.close_as_one_file()
    }

    pub fn close_as_one_file(self) -> Result<()> {
        Ok(self.connection.execute_batch("PRAGMA journal_mode = DELETE")?)
    }

    /// Leaves no deleted byte in the file or its write-ahead log. `secure_delete` alone misses the
    /// copies that rows leave behind when they move between pages.
    pub fn scrub(mut self, timeout: Duration) -> Result<()> {
        self.empty_wal(timeout)?;
        self.connection.execute_batch("VACUUM")?;
        self.empty_wal(timeout)
    }

    /// Writers are held up while it waits for readers, so it waits in short turns.
    fn empty_wal(&mut self, timeout: Duration) -> Result<()> {
        let deadline = Instant::now() + timeout;
        loop {
            self.connection.busy_timeout(READER_WAIT)?;
            let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
            let is_busy = self.connection.query_row(sql, [], |row| row.get::<_, bool>(0));
            self.connection.busy_handler(Some(keep_trying))?;
            match is_busy? {
                false => return Ok(()),
                true if Instant::now() >= deadline => return Err(Error::StillRead),
                true => std::thread::sleep(READER_WAIT),
            }
        }
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        let mut connection =
            Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_handler(Some(keep_trying))?;
        // Whoever can write the file can also write its schema.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        // Otherwise `"user"` would be read as a string in a table that has lost that column.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        // Otherwise a statement with a bound `LIMIT` is planned again at each use.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(128);
        Ok(Self { connection, files: Vec::new() })
    }

    /// `None` while the database is blank.
    fn format(&self, path: &Path) -> Result<Option<i64>> {
        let pragma = |name| self.connection.pragma_query_value(None, name, |row| row.get(0));
        match (pragma("application_id")?, pragma("user_version")?, pragma("schema_version")?) {
            (0_i64, 0, 0) => Ok(None),
            (APPLICATION_ID, found @ 1..=FORMAT, _) => Ok(Some(found)),
            (APPLICATION_ID, found, _) if found > FORMAT => Err(permit_base::Error::NewerFormat {
                path: path.into(),
                found: found.cast_unsigned(),
            }
            .into()),
            _ => Err(Error::Foreign(path.into())),
        }
    }
}

/// A cached statement whose parameters are bound by position.
pub(super) fn prepare<'a>(connection: &'a Connection, sql: &str) -> Result<CachedStatement<'a>> {
    let statement = connection.prepare_cached(sql)?;
    debug_assert!(
        (1..=statement.parameter_count()).all(|position| {
            let number = statement.parameter_name(position).and_then(|it| it.strip_prefix('$'));
            number.is_none_or(|number| number.parse() == Ok(position))
        }),
        "the parameters first appear out of order in: {sql}"
    );
    Ok(statement)
}

/// SQLite's own handler backs off until a busy writer can starve the others.
fn keep_trying(tries: i32) -> bool {
    std::thread::sleep(BUSY_PAUSE);
    tries < BUSY_TRIES
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Null | Self::Other => Null.to_sql(parameter),
            Self::Number(number) => number.to_sql(parameter),
            Self::Text(text) => text.to_sql(parameter),
            Self::Bytes(bytes) => bytes.to_sql(parameter),
        }
    }
}

impl Columns for rusqlite::Row<'_> {
    fn width(&self) -> usize {
        self.as_ref().column_count()
    }

    fn get(&self, column: usize) -> Value<'_> {
        match self.get_ref(column) {
            Ok(ValueRef::Null) => Value::Null,
            Ok(ValueRef::Integer(number)) => Value::Number(number),
            Ok(ValueRef::Text(bytes)) => Value::of_utf8(bytes),
            Ok(ValueRef::Blob(bytes)) => Value::Bytes(bytes),
            _ => Value::Other,
        }
    }
}

/// A file's name with its device and inode. Elsewhere than on Unix, an open file keeps its name.
fn identified(path: PathBuf) -> (PathBuf, Option<(u64, u64)>) {
    #[cfg(unix)]
    let identity = std::fs::metadata(&path).ok().map(|file| {
        use std::os::unix::fs::MetadataExt;
        (file.dev(), file.ino())
    });
    #[cfg(not(unix))]
    let identity = None;
    (path, identity)
}
