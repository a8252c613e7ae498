//! A transaction on the database file.

use super::APPLICATION_ID;
use crate::Result;
use crate::sql::{Access, FORMAT, Link};
use rusqlite::Connection;

/// An open transaction. Dropping it rolls back. The library's own type would parse `BEGIN` and
/// `COMMIT` anew each time.
pub(crate) struct Transaction<'a> {
    connection: &'a Connection,
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.connection.is_autocommit() {
            let _ = self.link().execute("ROLLBACK", &[]);
        }
    }
}

impl<'a> Transaction<'a> {
    pub(super) fn begin(connection: &'a Connection, access: Access) -> Result<Self> {
        let sql = if access == Access::Write { "BEGIN IMMEDIATE" } else { "BEGIN" };
        Link::Sqlite(connection).execute(sql, &[]).map(|_| Self { connection })
    }

    pub fn commit(self) -> Result<()> {
        self.link().execute("COMMIT", &[]).map(drop)
    }

    /// It changes when another connection commits.
    pub fn version(&self) -> Result<i64> {
        Ok(self
            .connection
            .prepare_cached("PRAGMA data_version")?
            .query_row([], |row| row.get(0))?)
    }

    pub(in crate::sql) fn link(&self) -> Link<'a> {
        Link::Sqlite(self.connection)
    }

    pub fn integrity_errors(&self) -> Result<Vec<String>> {
        let integrity_errors = self.texts("PRAGMA integrity_check(20)")?;
        Ok(integrity_errors.into_iter().filter(|message| message != "ok").collect())
    }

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

    fn texts(&self, sql: &str) -> Result<Vec<String>> {
        let mut statement = self.connection.prepare(sql)?;
        let texts = statement.query_map([], |row| row.get(0))?;
        Ok(texts.collect::<rusqlite::Result<_>>()?)
    }

    pub(super) fn create_tables(&self) -> Result<()> {
        self.connection.execute_batch(include_str!("schema.sql"))?;
        self.connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        self.mark_format()
    }

    pub(super) fn mark_format(&self) -> Result<()> {
        Ok(self.connection.pragma_update(None, "user_version", FORMAT)?)
    }
}
