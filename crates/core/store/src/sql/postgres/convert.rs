//! Converts values and errors between our form and PostgreSQL's.

use crate::Error;
use crate::sql::link::{Columns, Value};
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::private::BytesMut;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

pub(super) type Parameter<'a> = &'a (dyn ToSql + Sync);
type Conversion<T> = Result<T, Box<dyn std::error::Error + Sync + Send>>;

/// The columns of BYTEA that hold text.
const TEXTS: [&str; 4] = ["text", "about", "extra", "scope"];

pub(super) fn parameters<'a>(values: &'a [Value<'_>]) -> Vec<Parameter<'a>> {
    values.iter().map(|value| value as Parameter<'a>).collect()
}

impl ToSql for Value<'_> {
    fn to_sql(&self, wanted: &Type, out: &mut BytesMut) -> Conversion<IsNull> {
        match self {
            Self::Null | Self::Other => Ok(IsNull::Yes),
            Self::Number(flag) if *wanted == Type::BOOL => (*flag != 0).to_sql(wanted, out),
            Self::Number(number) => number.to_sql_checked(wanted, out),
            text_or_bytes => text_or_bytes.bytes().to_sql(wanted, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(found: &Type, raw: &'a [u8]) -> Conversion<Self> {
        Ok(match *found {
            Type::BOOL => Self::Number(bool::from_sql(found, raw)?.into()),
            Type::INT8 => Self::Number(i64::from_sql(found, raw)?),
            Type::TEXT => Self::of_utf8(raw),
            Type::BYTEA => Self::Bytes(raw),
            _ => Self::Other,
        })
    }

    fn from_sql_null(_: &Type) -> Conversion<Self> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

impl Columns for Row {
    fn width(&self) -> usize {
        self.len()
    }

    fn get(&self, column: usize) -> Value<'_> {
        let holds_text = self.columns().get(column).is_some_and(|it| TEXTS.contains(&it.name()));
        match self.try_get(column) {
            Ok(Value::Bytes(bytes)) if holds_text => Value::of_utf8(bytes),
            value => value.unwrap_or(Value::Other),
        }
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        // The detail that follows the server's message may quote a row.
        let Some((state, message)) = error.as_db_error().map(|it| (it.code(), it.message())) else {
            return Self::Postgres(permit_base::with_causes(&error));
        };
        match *state {
            SqlState::DISK_FULL => permit_base::Error::DiskFull.into(),
            SqlState::LOCK_NOT_AVAILABLE => Self::Busy,
            SqlState::UNIQUE_VIOLATION => Self::conflicting_row(),
            // Our statements are fixed, so a missing table or a wrong type is the database's fault.
            SqlState::UNDEFINED_TABLE
            | SqlState::UNDEFINED_COLUMN
            | SqlState::UNDEFINED_FUNCTION
            | SqlState::DATATYPE_MISMATCH
            | SqlState::DATA_CORRUPTED
            | SqlState::INDEX_CORRUPTED => Self::Damaged(message.into()),
            _ => Self::Postgres(message.into()),
        }
    }
}
