//! A home's database, of either kind, and its transactions.

use super::{ID_BITS, Link, Tables, postgres, sqlite};
use crate::{DATABASE, Result, Site};
use std::path::Path;
use std::time::Duration;

/// Whether a transaction may write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

pub(crate) enum Database {
    Sqlite(sqlite::File),
    Postgres(postgres::Session),
}

impl Database {
    /// It creates the tables if they are missing.
    pub fn open(site: &Site) -> Result<Self> {
        match site.servers() {
            Some(servers) => postgres::Session::open(&servers.data).map(Self::Postgres),
            None => Self::open_file(&site.home().join(DATABASE)),
        }
    }

    pub fn open_file(path: &Path) -> Result<Self> {
        sqlite::File::open(path).map(Self::Sqlite)
    }

    /// Opens a backup or a kept copy, and never changes it.
    pub fn open_copy(path: &Path) -> Result<Self> {
        sqlite::File::open_copy(path).map(Self::Sqlite)
    }

    /// For work on the whole home. A write keeps every other writer out.
    pub fn begin(&self, access: Access) -> Result<Snapshot<'_>> {
        self.begin_for(None, access)
    }

    /// On PostgreSQL, other users can write meanwhile.
    pub fn begin_for(&self, user: Option<&str>, access: Access) -> Result<Snapshot<'_>> {
        Ok(match self {
            Self::Sqlite(file) => Snapshot::Sqlite(file.begin(access)?),
            Self::Postgres(session) => Snapshot::Postgres(session.begin(user, access)?),
        })
    }

    /// Writes one consistent, self-contained SQLite file over the empty one at `path`.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        match self {
            Self::Sqlite(file) => file.copy_to(path),
            Self::Postgres(session) => session.copy_to(path),
        }
    }

    /// Leaves no deleted byte in the files of the tables. PostgreSQL keeps in `after` what a second
    /// attempt needs.
    pub fn scrub(self, timeout: Duration, after: &mut Option<u64>) -> Result<()> {
        match self {
            Self::Sqlite(file) => file.scrub(timeout),
            Self::Postgres(session) => session.scrub(timeout, after),
        }
    }
}

/// An open transaction. Dropping it rolls back.
pub(crate) enum Snapshot<'a> {
    Sqlite(sqlite::Transaction<'a>),
    Postgres(postgres::Transaction<'a>),
}

impl<'a> Snapshot<'a> {
    pub fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(transaction) => transaction.commit(),
            Self::Postgres(transaction) => transaction.commit(),
        }
    }

    /// It changes when somebody else touches what this user's verified state was read from.
    /// `policy` is the index of the record that holds the tool policy.
    pub fn version(&self, user: &str, policy: Option<u64>) -> Result<i64> {
        match self {
            Self::Sqlite(transaction) => transaction.version(),
            Self::Postgres(transaction) => transaction.version(user, policy),
        }
    }

    /// Fails if the connection broke. What then seemed to be missing is no sign of tampering.
    pub fn check_connection(&self) -> Result<()> {
        match self {
            Self::Postgres(transaction) => transaction.check_connection(),
            Self::Sqlite(_) => Ok(()),
        }
    }

    pub fn tables(&self, user: i64) -> Tables<'a> {
        Tables { link: self.link(), user: user & (i64::MAX >> ID_BITS) }
    }

    /// SQLite's own complaints about the file's pages and indexes.
    pub fn integrity_errors(&self) -> Result<Vec<String>> {
        match self {
            Self::Sqlite(transaction) => transaction.integrity_errors(),
            Self::Postgres(_) => Ok(Vec::new()),
        }
    }

    /// Leaves the tables of a new database, whatever it held.
    pub fn wipe(&self) -> Result<()> {
        match self {
            Self::Sqlite(transaction) => transaction.wipe(),
            Self::Postgres(transaction) => transaction.wipe(),
        }
    }

    pub(super) fn link(&self) -> Link<'a> {
        match self {
            Self::Sqlite(transaction) => transaction.link(),
            Self::Postgres(transaction) => transaction.link(),
        }
    }
}
