//! A table of postings.

use super::Session;
use crate::Result;
use crate::sql::index::Postings;
use crate::sql::link::Columns;
use crate::sql::values;
use std::ops::Range;

pub(super) struct Search<'a>(pub &'a Session, pub &'static str);

impl Postings for Search<'_> {
    fn has(&self, key: i64) -> Result<bool> {
        let sql = format!("SELECT key FROM {} WHERE key = $1 LIMIT 1", self.1);
        Ok(!self.0.query(&sql, &[&key])?.is_empty())
    }

    fn add(&self, key: i64, tokens: &str) -> Result<()> {
        let sql = format!(
            "INSERT INTO {} SELECT token, $1, array_agg(place - 1 ORDER BY place)
             FROM unnest($2::bytea[]) WITH ORDINALITY AS new (token, place) GROUP BY token",
            self.1
        );
        let tokens = Vec::from_iter(tokens.split(' ').map(str::as_bytes));
        self.0.modify(&sql, &[&key, &tokens]).map(drop)
    }

    fn remove(&self, key: i64, _tokens: &str) -> Result<()> {
        self.remove_all(key..key.saturating_add(1))
    }

    fn remove_all(&self, keys: Range<i64>) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE key >= $1 AND key < $2", self.1);
        self.0.modify(&sql, &[&keys.start, &keys.end]).map(drop)
    }

    fn purge(&self) -> Result<()> {
        Ok(())
    }

    /// It walks down the holders of the token that looks rarest, and tries the others on each.
    fn matching(&self, phrases: &[&str], keys: Range<i64>, limit: i64) -> Result<Vec<u64>> {
        let tokens = phrases.iter().flat_map(|phrase| phrase.split(' '));
        let tokens = Vec::from_iter(tokens.filter(|it| !it.is_empty()).map(str::as_bytes));
        let name = self.1;
        // As a range of pairs, which only the primary key can serve.
        let holders_of = |token| {
            format!("{name} AS held WHERE (token, key) >= ({token}, $2) AND (token, key) < ({token}, $3)
                     AND token = {token}")
        };
        let sampled = holders_of("wanted");
        let rarest = holders_of("(SELECT wanted FROM rarest)");
        let only = holders_of("($1::bytea[])[1]");
        let sql = match tokens.len() {
            0 => return Ok(Vec::new()),
            1 => format!("SELECT key FROM {only} ORDER BY key DESC LIMIT $4"),
            _ => format!(
                "WITH rarest AS (SELECT wanted FROM unnest($1::bytea[]) AS wanted
                   ORDER BY (SELECT count(*) FROM (SELECT FROM {sampled} LIMIT 1000) AS sample) LIMIT 1)
                 SELECT key FROM {rarest} AND (SELECT bool_and(
                   (SELECT TRUE FROM {name} WHERE token = wanted AND key = held.key) IS TRUE)
                   FROM unnest($1) AS wanted)
                 ORDER BY key DESC LIMIT $4"
            ),
        };
        let rows = self.0.query(&sql, &[&tokens, &keys.start, &keys.end, &limit])?;
        rows.iter().map(|row| row.id(0)).collect()
    }

    fn each(&self, keys: Range<i64>, visit: &mut dyn FnMut(u64, u64, &[u8])) -> Result<()> {
        let sql = format!(
            "SELECT key, coalesce(place, -1)::bigint, token
             FROM {} LEFT JOIN unnest(places) AS place ON TRUE WHERE key >= $1 AND key < $2",
            self.1
        );
        self.0.each(&sql, values![keys.start, keys.end], &mut |row| {
            visit(row.id(0)?, row.id(1)?, row.get(2).bytes());
            Ok(true)
        })
    }
}
