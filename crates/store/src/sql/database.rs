//! Opening, versioning and copying the database file.

use super::{ID_BITS, Tables};
use crate::files::private;
use crate::{Error, Result};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// "PMIT".
const APPLICATION_ID: i64 = 0x504d_4954;
const FORMAT: i64 = 1;
const BUSY_PAUSE: Duration = Duration::from_millis(1);
const BUSY_TRIES: i32 = 60_000;
const READERS_TURN: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

pub(crate) struct Database {
    connection: Connection,
    /// The files that the connection has open, and which ones they were.
    files: Vec<(PathBuf, Option<(u64, u64)>)>,
}

impl Database {
    /// Opens the home's database, creating it if it is missing.
    pub fn open(path: &Path) -> Result<Self> {
        // Closing a file drops this process's SQLite locks on it, so only a new one is touched.
        if !path.exists() {
            private().open(path).map_err(Error::file(path))?;
        }
        let mut database = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let is_blank = database.check_format(path)?;
        database.connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 16777216;",
        )?;
        if is_blank {
            let snapshot = database.begin(Access::Write)?;
            snapshot.create_tables()?;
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
        match database.check_format(path)? {
            true => Err(Error::Foreign(path.into())),
            false => Ok(database),
        }
    }

    /// The database and the files that SQLite keeps beside it.
    pub fn files_of(path: &Path) -> [PathBuf; 3] {
        ["", "-wal", "-shm"].map(|suffix| {
            let mut name = path.as_os_str().to_owned();
            name.push(suffix);
            name.into()
        })
    }

    pub fn begin(&self, access: Access) -> Result<Snapshot<'_>> {
        let behaviour = match access {
            Access::Read => TransactionBehavior::Deferred,
            Access::Write => TransactionBehavior::Immediate,
        };
        let transaction = Transaction::new_unchecked(&self.connection, behaviour);
        // Writes to a file that has lost its name would be acknowledged and then lost. A repair
        // replaces the file under the write lock, so this comes after the wait for it.
        if self.files.iter().any(|file| identified(file.0.clone()) != *file) {
            return Err(Error::Replaced);
        }
        Ok(Snapshot { connection: &self.connection, transaction: transaction? })
    }

    /// Writes one consistent, self-contained file over the empty one at `path`.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let mut copy = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?.connection;
        if Backup::new(&self.connection, &mut copy)?.step(-1)? != StepResult::Done {
            return Err(Error::Busy);
        }
        Ok(copy.execute_batch("PRAGMA journal_mode = DELETE")?)
    }

    /// Leaves no deleted byte in the file or its write-ahead log. `secure_delete` alone misses the
    /// copies that rows leave behind when they move between pages.
    pub fn scrub(mut self, patience: Duration) -> Result<()> {
        self.empty_wal(patience)?;
        self.connection.execute_batch("VACUUM")?;
        self.empty_wal(patience)
    }

    /// Writers are held up while it waits for readers, so it waits in short turns.
    fn empty_wal(&mut self, patience: Duration) -> Result<()> {
        let deadline = Instant::now() + patience;
        loop {
            self.connection.busy_timeout(READERS_TURN)?;
            let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
            let is_busy = self.connection.query_row(sql, [], |row| row.get::<_, bool>(0));
            self.connection.busy_handler(Some(keep_trying))?;
            match is_busy? {
                false => return Ok(()),
                true if Instant::now() >= deadline => return Err(Error::StillRead),
                true => std::thread::sleep(READERS_TURN),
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
        connection.set_prepared_statement_cache_capacity(128);
        Ok(Self { connection, files: Vec::new() })
    }

    /// Returns whether the database is still blank.
    fn check_format(&self, path: &Path) -> Result<bool> {
        let pragma = |name| self.connection.pragma_query_value(None, name, |row| row.get(0));
        match (pragma("application_id")?, pragma("user_version")?, pragma("schema_version")?) {
            (0_i64, 0, 0) => Ok(true),
            (APPLICATION_ID, FORMAT, _) => Ok(false),
            (APPLICATION_ID, found @ 2.., _) => {
                Err(Error::NewerFormat { path: path.into(), found: found.cast_unsigned() })
            }
            _ => Err(Error::Foreign(path.into())),
        }
    }
}

/// SQLite's own handler backs off until a busy writer can starve the others.
fn keep_trying(tries: i32) -> bool {
    std::thread::sleep(BUSY_PAUSE);
    tries < BUSY_TRIES
}

/// An open transaction. Dropping it rolls back.
pub(crate) struct Snapshot<'a> {
    connection: &'a Connection,
    transaction: Transaction<'a>,
}

impl<'a> Snapshot<'a> {
    pub fn commit(self) -> Result<()> {
        Ok(self.transaction.commit()?)
    }

    /// It changes when another connection commits.
    pub fn version(&self) -> Result<i64> {
        Ok(self
            .connection
            .prepare_cached("PRAGMA data_version")?
            .query_row([], |row| row.get(0))?)
    }

    pub fn tables(&self, user: i64) -> Tables<'a> {
        Tables { connection: self.connection, user: user & (i64::MAX >> ID_BITS) }
    }

    /// SQLite's own complaints about the file's pages and indexes.
    pub fn complaints(&self) -> Result<Vec<String>> {
        let complaints = self.texts("PRAGMA integrity_check(20)")?;
        Ok(complaints.into_iter().filter(|complaint| complaint != "ok").collect())
    }

    /// Leaves the tables of a new database, whatever it held.
    pub fn wipe(&self) -> Result<()> {
        // A virtual table goes first, and takes its own tables with it.
        for filter in ["sql LIKE 'CREATE VIRTUAL%'", "type IN ('table', 'view')"] {
            let drops = self.texts(&format!(
                "SELECT printf('DROP %s IF EXISTS \"%w\"', iif(type = 'view', type, 'table'), name)
                 FROM sqlite_schema WHERE {filter} AND name NOT LIKE 'sqlite%'"
            ))?;
            drops.iter().try_for_each(|drop| self.connection.execute(drop, []).map(|_| ()))?;
        }
        self.create_tables()
    }

    pub(super) fn texts(&self, sql: &str) -> Result<Vec<String>> {
        let mut statement = self.connection.prepare(sql)?;
        let texts = statement.query_map([], |row| row.get(0))?;
        Ok(texts.collect::<rusqlite::Result<_>>()?)
    }

    fn create_tables(&self) -> Result<()> {
        self.connection.execute_batch(include_str!("schema.sql"))?;
        self.connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        Ok(self.connection.pragma_update(None, "user_version", FORMAT)?)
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

#[cfg(test)]
mod tests {
    use crate::{Error, OWNER, Store, admin};

    #[test]
    fn a_full_disk_is_named_and_loses_nothing() {
        let home = tempfile::tempdir().unwrap();
        let mut store = Store::open(home.path(), OWNER, "test").unwrap();
        let write =
            |store: &mut Store| store.write(0, |writing| writing.notify("x".repeat(50_000)));
        let allow = |store: &Store, pages: u32| {
            store.database().connection.pragma_update(None, "max_page_count", pages).unwrap();
        };
        write(&mut store).unwrap();
        allow(&store, 1);
        assert!(matches!(write(&mut store), Err(Error::DiskFull)));
        assert_eq!(store.read(|view| view.history(0, 9, false).len()).unwrap(), 1);
        allow(&store, 1000);
        write(&mut store).unwrap();
        assert!(admin::verify(home.path(), &mut |_, _| {}).unwrap().passed());
    }
}
