//! The tables on PostgreSQL, in the schema `permit`.

mod convert;
mod locks;
mod maintenance;
mod pool;
mod registry;
mod search;

pub(crate) use locks::{AdvisoryLock, Locks};
pub(crate) use pool::Pool;
pub(crate) use registry::RegistryTable;

use super::index::Postings;
use super::link::{Columns, Value, Visit};
use super::{Access, FORMAT, ID_BITS, LAST_ID, Link, values};
use crate::{Error, Result};
use convert::{Parameter, parameters};
use deadpool_postgres::Object;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use tokio_postgres::Row;

const FETCH_ROWS: usize = 256;
const SCHEMA: &str = include_str!("schema.sql");

/// One store's use of the pool. It has a connection only while a transaction is open, so many users
/// share a few.
pub(crate) struct Session {
    pool: Pool,
    connection: RefCell<Option<Object>>,
    state: Cell<TransactionState>,
    cursors: Cell<u32>,
}

/// Whether the open transaction can go on. PostgreSQL ends a transaction at its first error, and
/// then answers `COMMIT` with a rollback.
#[derive(Clone, Copy, PartialEq)]
enum TransactionState {
    /// An audit or a repair that has written nothing, and goes on past a damaged table.
    Inspecting,
    Active,
    /// Ended by something that the tables hold.
    Failed,
    Disconnected,
}

impl Session {
    pub fn open(pool: &Pool) -> Result<Self> {
        let session = Self {
            pool: pool.clone(),
            connection: Default::default(),
            state: TransactionState::Failed.into(),
            cursors: Default::default(),
        };
        if session.begin(Some(""), Access::Read)?.format()? != Some(FORMAT) {
            let transaction = session.begin(None, Access::Write)?;
            // Another process may have been quicker.
            match transaction.format()? {
                None => transaction.create_tables()?,
                Some(_) => transaction.mark_format()?,
            }
            transaction.commit()?;
        }
        Ok(session)
    }

    /// A writer waits for those of the same user, and for any that works on the whole home.
    pub fn begin(&self, user: Option<&str>, access: Access) -> Result<Transaction<'_>> {
        let start = match access {
            Access::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            Access::Write => "BEGIN",
        };
        let (connection, ()) =
            self.pool.run_with_retry(async |it| it.batch_execute(start).await)?;
        self.connection.replace(Some(connection));
        self.state.set(TransactionState::Active);
        let transaction = Transaction(self);
        match (access, user) {
            (Access::Read, _) => {}
            (Access::Write, Some(user)) => drop(self.query(locks::LOCK_USERS_WRITES, &[&user])?),
            (Access::Write, None) => drop(self.query(locks::LOCK_ALL_WRITES, &[])?),
        }
        if user.is_none() {
            self.script("SET LOCAL idle_in_transaction_session_timeout = 0; SAVEPOINT sound")?;
            self.state.set(TransactionState::Inspecting);
        }
        Ok(transaction)
    }

    fn query(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<Vec<Row>> {
        self.run(async |it| it.query(&it.prepare_cached(sql).await?, parameters).await)
    }

    pub(super) fn execute(&self, sql: &str, values: &[Value<'_>]) -> Result<u64> {
        self.modify(sql, &parameters(values))
    }

    fn modify(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<u64> {
        self.stop_inspecting();
        self.run(async |it| it.execute(&it.prepare_cached(sql).await?, parameters).await)
    }

    /// Fetches all rows in one round trip.
    pub(super) fn all<T>(
        &self,
        sql: &str,
        values: &[Value<'_>],
        mut read: impl FnMut(&dyn Columns) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.query(sql, &parameters(values))?.iter().map(|row| read(row)).collect()
    }

    /// Fetches the rows through a cursor.
    pub(super) fn each(&self, sql: &str, values: &[Value<'_>], visit: Visit<'_>) -> Result<()> {
        let cursor = format!("rows{}", self.cursors.replace(self.cursors.get().wrapping_add(1)));
        let declare = format!("DECLARE {cursor} NO SCROLL CURSOR FOR {sql}");
        self.run(async |it| it.execute(&declare, &parameters(values)).await)?;
        let fetch = format!("FETCH {FETCH_ROWS} FROM {cursor}");
        let mut goes_on = true;
        while goes_on {
            let rows = self.run(async |it| it.query_typed(&fetch, &[]).await)?;
            for row in &rows {
                goes_on = goes_on && visit(row)?;
            }
            goes_on &= rows.len() == FETCH_ROWS;
        }
        self.run(async |it| it.batch_execute(&format!("CLOSE {cursor}")).await)
    }

    pub(super) fn postings<T>(
        &self,
        table: &'static str,
        work: impl FnOnce(&dyn Postings) -> T,
    ) -> T {
        work(&search::Search(self, table))
    }

    /// The `hashes` of these rows of the log.
    pub(super) fn hashes(&self, keys: &[i64]) -> Result<HashMap<i64, Vec<u8>>> {
        let rows = self.query("SELECT key, hashes FROM log WHERE key = ANY($1)", &[&keys])?;
        rows.iter().map(|row| Ok((row.number(0)?, Columns::get(row, 1).bytes().into()))).collect()
    }

    fn script(&self, statements: &str) -> Result<()> {
        self.stop_inspecting();
        self.run(async |it| it.batch_execute(statements).await)
    }

    fn stop_inspecting(&self) {
        self.state.update(|it| {
            if it == TransactionState::Inspecting { TransactionState::Active } else { it }
        });
    }

    fn run<T>(
        &self,
        work: impl AsyncFnOnce(&Object) -> std::result::Result<T, tokio_postgres::Error>,
    ) -> Result<T> {
        let held = self.connection.borrow();
        let is_open =
            matches!(self.state.get(), TransactionState::Inspecting | TransactionState::Active);
        let connection = held.as_ref().filter(|_| is_open).ok_or_else(cut_off)?;
        self.pool.wait(work(connection)).map_err(Error::from).inspect_err(|error| {
            let goes_on =
                matches!(
                    (error, self.state.get()),
                    (Error::Damaged(_), TransactionState::Inspecting)
                ) && self.pool.wait(connection.batch_execute("ROLLBACK TO sound")).is_ok();
            if !goes_on {
                let is_outage = matches!(error, Error::Postgres(_) | Error::Busy);
                self.state.set(if is_outage {
                    TransactionState::Disconnected
                } else {
                    TransactionState::Failed
                });
            }
        })
    }
}

/// An open transaction. Dropping it rolls back.
pub(crate) struct Transaction<'a>(&'a Session);

impl<'a> Transaction<'a> {
    pub fn commit(self) -> Result<()> {
        self.0.script("COMMIT")?;
        drop(self.0.connection.take());
        Ok(())
    }

    /// A row's `xmin` changes with every write to it.
    pub fn version(&self, user: &str, policy: Option<u64>) -> Result<i64> {
        let sql = r#"SELECT hashtextextended(concat_ws(' ', checkpoint, xmin,
              (SELECT xmin FROM sets WHERE sets."user" = users."user"),
              (SELECT xmin FROM events WHERE key = users."user" * $2 + $3),
              (SELECT xmin || '/' || key FROM log WHERE key >= users."user" * $2
               AND key < (users."user" + 1) * $2 ORDER BY key DESC LIMIT 1)), 0)
            FROM users WHERE name = $1"#;
        let values = values![user, 1 << ID_BITS, policy.unwrap_or(LAST_ID).cast_signed()];
        Ok(self.link().first(sql, values, |row| row.number(0))?.unwrap_or_default())
    }

    /// Readers begin with `users`, so it is the first to be locked.
    pub fn wipe(&self) -> Result<()> {
        self.0.script("DROP TABLE IF EXISTS users CASCADE; DROP SCHEMA permit CASCADE")?;
        self.create_tables()
    }

    fn create_tables(&self) -> Result<()> {
        self.0.script(SCHEMA)?;
        self.mark_format()
    }

    fn mark_format(&self) -> Result<()> {
        self.0.script(&format!("UPDATE format SET version = {FORMAT}"))
    }

    pub fn check_connection(&self) -> Result<()> {
        if self.0.state.get() == TransactionState::Disconnected { Err(cut_off()) } else { Ok(()) }
    }

    pub(super) fn link(&self) -> Link<'a> {
        Link::Postgres(self.0)
    }

    /// `None` while there is no schema.
    fn format(&self) -> Result<Option<i64>> {
        let path = || "the schema `permit` in PostgreSQL".into();
        let sql =
            "SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = s.oid AND relname = 'format')
                   FROM pg_namespace AS s WHERE nspname = 'permit'";
        let version = match self.link().first(sql, &[], |row| row.number(0))? {
            None => return Ok(None),
            Some(0) => None,
            Some(_) => self.link().first("SELECT version FROM format", &[], |row| row.number(0))?,
        };
        match version {
            Some(1..=FORMAT) => Ok(version),
            Some(found) if found > FORMAT => {
                Err(permit_base::Error::NewerFormat { path: path(), found: found.cast_unsigned() }
                    .into())
            }
            _ => Err(Error::Foreign(path())),
        }
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if let Some(connection) = self.0.connection.take()
            && self.0.pool.wait(connection.batch_execute("ROLLBACK")).is_err()
        {
            pool::discard(connection);
        }
    }
}

fn cut_off() -> Error {
    Error::Postgres("the transaction was cut off".into())
}
