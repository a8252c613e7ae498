//! All of the store's SQL. Nothing that it returns is verified.
//!
//! A statement goes to either database as it is written. Where they need different text,
//! [`Link::either`] states both. Two rules keep a statement portable:
//!
//! - The column `"user"` is quoted, since PostgreSQL reserves the word.
//! - The parameters `$1`, `$2`, … first appear in that order, since SQLite takes them for names and
//!   numbers them as it meets them.

mod database;
mod erasing;
mod evicting;
mod imports;
mod index;
mod ledger;
mod link;
mod pages;
#[cfg_attr(not(feature = "postgres"), path = "no_postgres.rs")]
pub(crate) mod postgres;
mod ranking;
mod rows;
pub(crate) mod sqlite;
mod vectors;

pub(crate) use database::{Access, Database, Snapshot};
pub(crate) use index::Index;
pub(crate) use ledger::LogRow;
pub(crate) use vectors::VectorRow;

use crate::Result;
use link::{Link, Value, values};

/// The format that is written. Format 2 has the tables of format 1, and records that a program of
/// that format would take for tampering. So the upgrade is one write: of this number.
const FORMAT: i64 = 2;
const ID_BITS: u32 = 40;
const LAST_ID: u64 = (1 << ID_BITS) - 1;

/// One user's rows, within an open transaction.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    link: Link<'a>,
    user: i64,
}

impl Tables<'_> {
    /// An id past the last one stands for the last one, which is never given out.
    fn key(&self, id: u64) -> i64 {
        (self.user << ID_BITS) | id.min(LAST_ID).cast_signed()
    }

    /// The ids of the keys that a query selects.
    fn ids(&self, sql: &str, values: &[Value<'_>]) -> Result<Vec<u64>> {
        self.link.all(sql, values, |row| row.id(0))
    }

    /// The first column of the first row, unless that is null.
    fn text(&self, sql: &str, values: &[Value<'_>]) -> Result<Option<String>> {
        Ok(self.link.first(sql, values, |row| Ok(row.get(0).text()))?.flatten())
    }
}

fn id_of(key: i64) -> u64 {
    key.cast_unsigned() & LAST_ID
}

fn limit_of(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}
