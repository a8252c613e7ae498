//! All of the store's SQL. Nothing that it returns is verified.

mod database;
mod erasing;
mod imports;
mod index;
mod ledger;
mod pages;
mod rows;
mod shelf;
#[cfg(test)]
mod tests;
mod vectors;

pub(crate) use database::{Access, Database, Snapshot};
pub(crate) use index::Index;
pub(crate) use ledger::LogRow;
pub(crate) use vectors::VectorRow;

use crate::Result;
use rusqlite::{Connection, OptionalExtension, Params, Row};

const ID_BITS: u32 = 40;
const LAST_ID: u64 = (1 << ID_BITS) - 1;

/// One user's rows, within an open transaction.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    connection: &'a Connection,
    user: i64,
}

impl Tables<'_> {
    /// An id past the last one stands for the last one, which is never given out.
    fn key(&self, id: u64) -> i64 {
        (self.user << ID_BITS) | id.min(LAST_ID).cast_signed()
    }

    fn execute(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(parameters)?;
        Ok(())
    }

    fn first<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(parameters, read).optional()?)
    }

    /// The ids of the keys that a query selects.
    fn ids(&self, sql: &str, parameters: impl Params) -> Result<Vec<u64>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let ids = statement.query_map(parameters, |row| row.get(0).map(id_of))?;
        Ok(ids.collect::<rusqlite::Result<_>>()?)
    }
}

fn id_of(key: i64) -> u64 {
    key.cast_unsigned() & LAST_ID
}

fn limit_of(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}
