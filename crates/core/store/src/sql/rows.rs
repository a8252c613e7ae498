//! The three tables that hold content.

use super::{LAST_ID, Link, Tables, Value, limit_of, values};
use crate::Result;
use crate::log::Sealed;
use crate::row::{Cell, Place, Row, Table};

/// `record`, `user`, `id`, and the four columns of content.
const COMMON_COLUMNS: usize = 7;

pub(super) fn notes_between_sql(link: Link<'_>) -> String {
    let hint = link.either("INDEXED BY untrusted_notes", "");
    format!(
        r#"SELECT key FROM untrusted {hint} WHERE "user" = $1 AND key > $2 AND key < $3
           AND origin IN ('note', 'salvage') AND salt IS NOT NULL ORDER BY key DESC LIMIT $4"#
    )
}

impl Table {
    fn select(self) -> &'static str {
        match self {
            Self::Readable => {
                r#"SELECT record, "user", id, salt, text, NULL, NULL, label, scope, type, day, withdrawn
                   FROM readable WHERE key = $1"#
            }
            Self::Untrusted => {
                r#"SELECT record, "user", id, salt, text, about, extra, handle, origin, day
                   FROM untrusted WHERE key = $1"#
            }
            Self::Events => {
                r#"SELECT record, "user", id, salt, text, about, NULL, pane, transcript
                   FROM events WHERE key = $1"#
            }
        }
    }

    fn insert(self) -> &'static str {
        match self {
            Self::Readable => {
                r#"INSERT INTO readable (key, record, "user", id, salt, text, label, scope, type, day, withdrawn)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)"#
            }
            Self::Untrusted => {
                r#"INSERT INTO untrusted (key, record, "user", id, salt, text, about, extra, handle, origin, day)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)"#
            }
            Self::Events => {
                r#"INSERT INTO events (key, record, "user", id, salt, text, about, pane, transcript, token)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)"#
            }
        }
    }
}

impl<'a> From<&'a Cell> for Value<'a> {
    fn from(cell: &'a Cell) -> Self {
        match cell {
            Cell::Null | Cell::Other => Self::Null,
            Cell::Number(number) => Self::Number(number.cast_signed()),
            Cell::Text(text) => Self::Text(text),
        }
    }
}

fn cell(value: Value<'_>) -> Cell {
    match value {
        Value::Null => Cell::Null,
        Value::Number(number) => Cell::Number(number.cast_unsigned()),
        Value::Text(text) => Cell::Text(text.into()),
        Value::Bytes(_) | Value::Other => Cell::Other,
    }
}

impl Tables<'_> {
    pub fn row(&self, place: Place) -> Result<Option<Row>> {
        self.link.first(place.table.select(), values![self.key(place.id)], |row| {
            let mut cells =
                Vec::from_iter((COMMON_COLUMNS..row.width()).map(|at| cell(row.get(at))));
            let matches_its_key = row.get(1).number() == Some(self.user)
                && cell(row.get(2)) == Cell::Number(place.id);
            if !matches_its_key {
                cells.push(Cell::Other);
            }
            let salt = row.get(3).bytes().to_vec();
            let about = row.get(5).text();
            let extra = row.get(6).text();
            Ok(Row {
                place,
                record: row.get(0).number().map_or(u64::MAX, i64::cast_unsigned),
                cells,
                content: row.get(4).text().map(|text| Sealed { salt, text, about, extra }),
            })
        })
    }

    /// The index of the record that a row claims, without reading its content.
    pub fn claimed_record(&self, place: Place) -> Result<Option<u64>> {
        let sql = format!("SELECT CAST(record AS BIGINT) FROM {} WHERE key = $1", place.table);
        let claimed =
            self.link.first(&sql, values![self.key(place.id)], |row| Ok(row.get(0).number()))?;
        Ok(claimed.flatten().map(i64::cast_unsigned))
    }

    pub fn readable_text(&self, id: u64) -> Result<Option<String>> {
        self.text("SELECT text FROM readable WHERE key = $1", values![self.key(id)])
    }

    pub fn insert(&self, row: &Row, token: Option<&str>) -> Result<()> {
        let Place { table, id } = row.place;
        let content = row.content.as_ref();
        let about = content.and_then(|content| content.about.as_deref());
        let extra = content.and_then(|content| content.extra.as_deref());
        let mut values = values![
            self.key(id),
            row.record.cast_signed(),
            self.user,
            id.cast_signed(),
            content.map(|content| &*content.salt),
            content.map(|content| &*content.text),
        ]
        .to_vec();
        values.extend((table != Table::Readable).then_some(Value::from(about)));
        values.extend((table == Table::Untrusted).then_some(Value::from(extra)));
        values.extend(row.cells.iter().map(Value::from));
        values.extend((table == Table::Events).then_some(Value::from(token)));
        self.link.execute(table.insert(), &values)?;
        extra.filter(|_| row.is_imported()).map_or(Ok(()), |extra| self.note_imported(id, extra))
    }

    pub fn set_withdrawn(&self, id: u64, withdrawn: bool) -> Result<()> {
        let sql = "UPDATE readable SET withdrawn = $1 WHERE key = $2";
        self.link.execute(sql, values![i64::from(withdrawn), self.key(id)]).map(drop)
    }

    /// The first ids of a table, starting at `from`.
    pub fn ids_from(&self, table: Table, from: u64, limit: usize) -> Result<Vec<u64>> {
        let sql =
            format!("SELECT key FROM {table} WHERE key BETWEEN $1 AND $2 ORDER BY key LIMIT $3");
        match from {
            ..=LAST_ID => {
                self.ids(&sql, values![self.key(from), self.key(LAST_ID), limit_of(limit)])
            }
            _ => Ok(Vec::new()),
        }
    }

    pub fn holder(&self, handle: u64) -> Result<Option<u64>> {
        let sql = r#"SELECT key FROM untrusted WHERE "user" = $1 AND handle = $2 LIMIT 1"#;
        Ok(self.ids(sql, values![self.user, handle.cast_signed()])?.pop())
    }

    /// The events that opened, decided and closed a pane.
    pub fn pane_events(&self, pane: u64) -> Result<Vec<u64>> {
        let sql = r#"SELECT key FROM events WHERE "user" = $1 AND pane = $2 ORDER BY key LIMIT 3"#;
        self.ids(sql, values![self.user, pane.cast_signed()])
    }

    pub fn latest_pane_for(&self, token: &str) -> Result<Option<u64>> {
        let sql = r#"SELECT coalesce(CAST(pane AS BIGINT), 0) FROM events
                     WHERE "user" = $1 AND token = $2 ORDER BY key DESC LIMIT 1"#;
        Ok(self.ids(sql, values![self.user, token])?.pop())
    }

    pub fn event_token(&self, index: u64) -> Result<Option<String>> {
        let sql = "SELECT token FROM events WHERE key = $1";
        self.text(sql, values![self.key(index)])
    }

    pub fn latest_event_for(&self, token: &str) -> Result<Option<u64>> {
        let sql =
            r#"SELECT key FROM events WHERE "user" = $1 AND token = $2 ORDER BY key DESC LIMIT 1"#;
        Ok(self.ids(sql, values![self.user, token])?.pop())
    }

    pub fn transcript_from(&self, from: u64, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM events WHERE key BETWEEN $1 AND $2 AND transcript
                   ORDER BY key LIMIT $3";
        self.ids(sql, values![self.key(from), self.key(LAST_ID), limit_of(limit)])
    }

    /// The notes between two ids, newest first.
    pub fn notes_between(&self, after: u64, before: u64, limit: usize) -> Result<Vec<u64>> {
        self.ids(
            &notes_between_sql(self.link),
            values![self.user, self.key(after), self.key(before), limit_of(limit)],
        )
    }

    /// How many readable blocks there are: typed, confirmed, and withdrawn or past their lease.
    pub fn count_readable(&self, lapsed_through: u64) -> Result<[u64; 3]> {
        let sql = "SELECT count(*) FILTER (WHERE live AND label = 'typed'),
                          count(*) FILTER (WHERE live AND label <> 'typed'),
                          count(*) FILTER (WHERE NOT live)
                   FROM (SELECT label, NOT withdrawn AND (label = 'typed' OR key > $1) AS live
                         FROM readable WHERE key BETWEEN $2 AND $3 AND salt IS NOT NULL) AS blocks";
        let keys = [lapsed_through, 0, LAST_ID].map(|id| self.key(id).into());
        let counts = self.link.first(sql, &keys, |row| Ok([row.id(0)?, row.id(1)?, row.id(2)?]))?;
        Ok(counts.unwrap_or_default())
    }

    /// Every row of the readable tier that does not say it is typed.
    pub fn count_not_typed(&self) -> Result<u64> {
        self.count("readable", "label IS DISTINCT FROM 'typed'")
    }

    pub fn count_untrusted(&self) -> Result<u64> {
        self.count("untrusted", "salt IS NOT NULL")
    }

    fn count(&self, table: &str, filter: &str) -> Result<u64> {
        let sql = format!("SELECT count(*) FROM {table} WHERE key BETWEEN $1 AND $2 AND {filter}");
        Ok(self.ids(&sql, values![self.key(0), self.key(LAST_ID)])?.pop().unwrap_or(0))
    }
}
