//! Running a statement on either database.

use super::{id_of, postgres, sqlite};
use crate::{Error, Result};
use rusqlite::params_from_iter;

/// A parameter, or what a column holds. Whoever has the database may have put anything anywhere.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Value<'a> {
    Null,
    Number(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
    /// Something that we never write.
    Other,
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::link::Value::from($value)),*] };
}
pub(super) use values;

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a [u8]> for Value<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Bytes(bytes)
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<'a> Value<'a> {
    /// Text if the bytes are that.
    pub fn of_utf8(bytes: &'a [u8]) -> Self {
        str::from_utf8(bytes).map_or(Self::Bytes(bytes), Self::Text)
    }

    pub fn number(self) -> Option<i64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
            _ => &[],
        }
    }

    /// Whatever is there is read as text, so that the commitment judges it.
    pub fn text(self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Text(text) => Some(text.into()),
            other => Some(String::from_utf8_lossy(other.bytes()).into_owned()),
        }
    }
}

/// A row of a result, from either database.
pub(super) trait Columns {
    fn width(&self) -> usize;
    fn get(&self, column: usize) -> Value<'_>;

    fn number(&self, column: usize) -> Result<i64> {
        let wrong = || Error::Damaged("a column of numbers holds something else".into());
        self.get(column).number().ok_or_else(wrong)
    }

    fn id(&self, column: usize) -> Result<u64> {
        self.number(column).map(id_of)
    }
}

/// A callback that is given each row, and says whether to go on.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&dyn Columns) -> Result<bool>;

/// A borrowed connection to either database.
#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    Sqlite(&'a rusqlite::Connection),
    Postgres(&'a postgres::Session),
}

impl Link<'_> {
    /// Picks the SQL for this database.
    pub fn either(self, sqlite: &'static str, postgres: &'static str) -> &'static str {
        match self {
            Self::Sqlite(_) => sqlite,
            Self::Postgres(_) => postgres,
        }
    }

    /// Returns how many rows it changed.
    pub fn execute(self, sql: &str, values: &[Value<'_>]) -> Result<u64> {
        match self {
            Self::Sqlite(connection) => {
                Ok(sqlite::prepare(connection, sql)?.execute(params_from_iter(values))? as u64)
            }
            Self::Postgres(session) => session.execute(sql, values),
        }
    }

    pub fn first<T>(
        self,
        sql: &str,
        values: &[Value<'_>],
        mut read: impl FnMut(&dyn Columns) -> Result<T>,
    ) -> Result<Option<T>> {
        match self {
            Self::Sqlite(connection) => {
                let mut statement = sqlite::prepare(connection, sql)?;
                let mut rows = statement.query(params_from_iter(values))?;
                rows.next()?.map(|row| read(row)).transpose()
            }
            Self::Postgres(session) => Ok(session.all(sql, values, read)?.into_iter().next()),
        }
    }

    pub fn all<T>(
        self,
        sql: &str,
        values: &[Value<'_>],
        mut read: impl FnMut(&dyn Columns) -> Result<T>,
    ) -> Result<Vec<T>> {
        if let Self::Postgres(session) = self {
            return session.all(sql, values, read);
        }
        let mut all = Vec::new();
        self.each(sql, values, &mut |row| read(row).map(|one| all.push(one)).map(|()| true))?;
        Ok(all)
    }

    /// Visits the rows in bounded memory. `visit` may run other statements.
    pub fn each(self, sql: &str, values: &[Value<'_>], visit: Visit<'_>) -> Result<()> {
        match self {
            Self::Sqlite(connection) => {
                let mut statement = sqlite::prepare(connection, sql)?;
                let mut rows = statement.query(params_from_iter(values))?;
                while let Some(row) = rows.next()?
                    && visit(row)?
                {}
                Ok(())
            }
            Self::Postgres(session) => session.each(sql, values, visit),
        }
    }
}
