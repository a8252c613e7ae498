//! The three tables that hold content.

use super::{LAST_ID, Tables, id_of, limit_of};
use crate::Result;
use crate::log::Sealed;
use crate::row::{Cell, Place, Row, Table};
use rusqlite::types::{Assign, Null, ValueRef};
use rusqlite::{ToSql, params, params_from_iter};

/// `record`, `user`, `id`, and the four columns of content.
const COMMON_COLUMNS: usize = 7;

pub(super) const NOTES_BETWEEN: &str = "
    SELECT key FROM untrusted INDEXED BY untrusted_notes WHERE user = ? AND key > ? AND key < ?
    AND origin IN ('note', 'salvage') AND salt IS NOT NULL ORDER BY key DESC LIMIT ?";

impl Table {
    fn name(self) -> &'static str {
        match self {
            Self::Readable => "readable",
            Self::Untrusted => "untrusted",
            Self::Events => "events",
        }
    }

    fn select(self) -> &'static str {
        match self {
            Self::Readable => {
                "SELECT record, user, id, salt, text, NULL, NULL, label, scope, type, day, withdrawn
                 FROM readable WHERE key = ?"
            }
            Self::Untrusted => {
                "SELECT record, user, id, salt, text, about, extra, handle, origin, day
                 FROM untrusted WHERE key = ?"
            }
            Self::Events => {
                "SELECT record, user, id, salt, text, about, NULL, pane, transcript
                 FROM events WHERE key = ?"
            }
        }
    }

    /// Its parameters are the key, the token to look it up by, then the columns of `select`.
    fn insert(self) -> &'static str {
        match self {
            Self::Readable => {
                "INSERT INTO readable VALUES (?1, ?4, ?5, ?3, ?10, ?11, ?12, ?13, ?14, ?6, ?7)"
            }
            Self::Untrusted => {
                "INSERT INTO untrusted VALUES (?1, ?4, ?5, ?3, ?10, ?11, ?12, ?6, ?7, ?8, ?9)"
            }
            Self::Events => "INSERT INTO events VALUES (?1, ?4, ?5, ?3, ?10, ?11, ?2, ?6, ?7, ?8)",
        }
    }
}

impl ToSql for Cell {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Null | Self::Other => Null.to_sql(parameter),
            Self::Number(number) => number.cast_signed().to_sql(parameter),
            Self::Text(text) => text.to_sql(parameter),
        }
    }
}

fn cell(value: ValueRef<'_>) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Number(number.cast_unsigned()),
        other => other.as_str().map_or(Cell::Other, |text| Cell::Text(text.into())),
    }
}

/// Whatever the column holds is read as text, so that the commitment judges it.
pub(super) fn text(value: ValueRef<'_>) -> Option<String> {
    (value != ValueRef::Null)
        .then(|| String::from_utf8_lossy(value.as_bytes().unwrap_or_default()).into_owned())
}

impl Tables<'_> {
    pub fn row(&self, place: Place) -> Result<Option<Row>> {
        self.first(place.table.select(), [self.key(place.id)], |row| {
            let column = |index| row.get_ref(index);
            let cells =
                (COMMON_COLUMNS..row.as_ref().column_count()).map(|at| column(at).map(cell));
            let mut cells = cells.collect::<rusqlite::Result<Vec<_>>>()?;
            let claimed = (column(1)?.as_i64().ok(), cell(column(2)?));
            if claimed != (Some(self.user), Cell::Number(place.id)) {
                cells.push(Cell::Other);
            }
            let salt = column(3)?.as_blob().unwrap_or_default().to_vec();
            let (about, extra) = (text(column(5)?), text(column(6)?));
            Ok(Row {
                place,
                record: column(0)?.as_i64().map_or(u64::MAX, i64::cast_unsigned),
                cells,
                content: text(column(4)?).map(|text| Sealed { salt, text, about, extra }),
            })
        })
    }

    /// The index of the record that a row claims, without reading its content.
    pub fn claimed_record(&self, place: Place) -> Result<Option<u64>> {
        let sql =
            format!("SELECT CAST(record AS INTEGER) FROM {} WHERE key = ?", place.table.name());
        let claimed = self.first(&sql, [self.key(place.id)], |row| row.get::<_, Option<i64>>(0))?;
        Ok(claimed.flatten().map(i64::cast_unsigned))
    }

    pub fn readable_text(&self, id: u64) -> Result<Option<String>> {
        let sql = "SELECT text FROM readable WHERE key = ?";
        Ok(self.first(sql, [self.key(id)], |row| row.get_ref(0).map(text))?.flatten())
    }

    pub fn insert(&self, row: &Row, token: Option<&str>) -> Result<()> {
        let content = row.content.as_ref();
        let common = params![
            self.key(row.place.id),
            token,
            row.record.cast_signed(),
            self.user,
            row.place.id.cast_signed(),
            content.map(|content| &content.salt),
            content.map(|content| &content.text),
            content.map(|content| &content.about),
            content.map(|content| &content.extra),
        ];
        let cells = row.cells.iter().map(|cell| cell as &dyn ToSql);
        self.execute(
            row.place.table.insert(),
            params_from_iter(common.iter().copied().chain(cells)),
        )?;
        match row.place.table {
            Table::Untrusted => self.count_imported(row.place.id..=row.place.id, 1),
            _ => Ok(()),
        }
    }

    pub fn set_withdrawn(&self, id: u64, withdrawn: bool) -> Result<()> {
        let sql = "UPDATE readable SET withdrawn = ? WHERE key = ?";
        self.execute(sql, params![withdrawn, self.key(id)])
    }

    pub fn clear_untrusted(&self, after: u64, through: u64) -> Result<()> {
        self.count_imported(after + 1..=through, -1)?;
        let sql = "UPDATE untrusted SET salt = NULL, text = NULL, about = NULL, extra = NULL
                   WHERE key > ? AND key <= ?";
        self.execute(sql, [self.key(after), self.key(through)])
    }

    /// The first ids of a table, starting at `from`.
    pub fn ids_from(&self, table: Table, from: u64, limit: usize) -> Result<Vec<u64>> {
        let sql = format!(
            "SELECT key FROM {} WHERE key BETWEEN ? AND ? ORDER BY key LIMIT ?",
            table.name()
        );
        match from {
            ..=LAST_ID => self.ids(&sql, [self.key(from), self.key(LAST_ID), limit_of(limit)]),
            _ => Ok(Vec::new()),
        }
    }

    pub fn holder(&self, handle: u64) -> Result<Option<u64>> {
        let sql = "SELECT key FROM untrusted WHERE user = ? AND handle = ? LIMIT 1";
        Ok(self.ids(sql, [self.user, handle.cast_signed()])?.pop())
    }

    /// The events that opened, decided and closed a pane.
    pub fn pane_events(&self, pane: u64) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM events WHERE user = ? AND pane = ? ORDER BY key LIMIT 3";
        self.ids(sql, [self.user, pane.cast_signed()])
    }

    pub fn latest_pane_for(&self, token: &str) -> Result<Option<u64>> {
        let sql = "SELECT coalesce(CAST(pane AS INTEGER), 0) FROM events
                   WHERE user = ? AND token = ? ORDER BY key DESC LIMIT 1";
        Ok(self.ids(sql, params![self.user, token])?.pop())
    }

    pub fn event_token(&self, index: u64) -> Result<Option<String>> {
        let sql = "SELECT token FROM events WHERE key = ?";
        Ok(self.first(sql, [self.key(index)], |row| row.get_ref(0).map(text))?.flatten())
    }

    pub fn latest_event_for(&self, token: &str) -> Result<Option<u64>> {
        let sql = "SELECT key FROM events WHERE user = ? AND token = ? ORDER BY key DESC LIMIT 1";
        Ok(self.ids(sql, params![self.user, token])?.pop())
    }

    pub fn transcript_from(&self, from: u64, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM events WHERE key BETWEEN ? AND ? AND transcript
                   ORDER BY key LIMIT ?";
        self.ids(sql, [self.key(from), self.key(LAST_ID), limit_of(limit)])
    }

    /// Newest first.
    pub fn transcript_end(&self, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM events WHERE key BETWEEN ? AND ? AND transcript
                   ORDER BY key DESC LIMIT ?";
        self.ids(sql, [self.key(0), self.key(LAST_ID), limit_of(limit)])
    }

    /// The notes between two ids, newest first.
    pub fn notes_between(&self, after: u64, before: u64, limit: usize) -> Result<Vec<u64>> {
        self.ids(NOTES_BETWEEN, [self.user, self.key(after), self.key(before), limit_of(limit)])
    }

    /// How many readable blocks there are: typed, confirmed, and withdrawn or past their lease.
    pub fn count_readable(&self, lapsed_through: u64) -> Result<[u64; 3]> {
        let sql = "SELECT count(*) FILTER (WHERE live AND label = 'typed'),
                          count(*) FILTER (WHERE live AND label <> 'typed'),
                          count(*) FILTER (WHERE NOT live)
                   FROM (SELECT label, NOT withdrawn AND (label = 'typed' OR key > ?3) AS live
                         FROM readable WHERE key BETWEEN ?1 AND ?2 AND salt IS NOT NULL)";
        let keys = [0, LAST_ID, lapsed_through].map(|id| self.key(id));
        let counts = self.first(sql, keys, |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))?;
        Ok(counts.unwrap_or_default().map(id_of))
    }

    /// Every row of the readable tier that does not say it is typed.
    pub fn count_not_typed(&self) -> Result<u64> {
        self.count("readable", "label IS NOT 'typed'")
    }

    pub fn count_untrusted(&self) -> Result<u64> {
        self.count("untrusted", "salt IS NOT NULL")
    }

    fn count(&self, table: &str, filter: &str) -> Result<u64> {
        let sql = format!("SELECT count(*) FROM {table} WHERE key BETWEEN ? AND ? AND {filter}");
        Ok(self.ids(&sql, [self.key(0), self.key(LAST_ID)])?.pop().unwrap_or(0))
    }
}
