//! The registry's one table, in the schema `permit_anchor`.

use super::convert::Parameter;
use super::pool::Pool;
use crate::registry::SignedEntry;
use crate::{RegistryEntry, Result};
use std::sync::OnceLock;
use std::time::Duration;
use tokio_postgres::Row;

const CONNECTIONS: usize = 8;
const SCHEMA: &str = r#"SELECT pg_advisory_xact_lock(hashtext('permit anchor'), 0);
    CREATE SCHEMA IF NOT EXISTS permit_anchor;
    CREATE TABLE IF NOT EXISTS permit_anchor.registry (
      kind TEXT, name TEXT, "user" TEXT NOT NULL, number BIGINT NOT NULL, value BYTEA NOT NULL,
      signature BYTEA NOT NULL, PRIMARY KEY (kind, name))"#;
const PUT: &str = r#"INSERT INTO permit_anchor.registry VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (kind, name) DO UPDATE SET "user" = $3, number = $4, value = $5, signature = $6"#;
const SELECT: &str =
    r#"SELECT kind, name, "user", number, value, signature FROM permit_anchor.registry"#;

pub(crate) struct RegistryTable {
    pool: Pool,
    has_table: OnceLock<()>,
}

impl RegistryTable {
    pub fn new(url: &str) -> Result<Self> {
        Ok(Self { pool: Pool::new(url, CONNECTIONS)?, has_table: OnceLock::new() })
    }

    pub fn put(&self, entry: &SignedEntry) -> Result<()> {
        self.upsert(entry, "").map(drop)
    }

    /// Says whether it did.
    pub fn put_if_greater(&self, entry: &SignedEntry) -> Result<bool> {
        self.upsert(entry, "WHERE registry.number < $4")
    }

    /// Unless the entry has changed since it was read.
    pub fn replace_signature(&self, entry: &SignedEntry, signature: &[u8]) -> Result<()> {
        let sql = "UPDATE permit_anchor.registry SET signature = $4
                   WHERE kind = $1 AND name = $2 AND signature = $3";
        self.query(sql, &[&entry.kind, &entry.filed.name, &entry.signature, &signature]).map(drop)
    }

    pub fn get(&self, kind: &str, name: &str) -> Result<Option<SignedEntry>> {
        Ok(self.entries("WHERE kind = $1 AND name = $2", &[&kind, &name])?.pop())
    }

    pub fn of_kind(&self, kind: &str, user: Option<&str>) -> Result<Vec<SignedEntry>> {
        self.entries(r#"WHERE kind = $1 AND "user" = coalesce($2, "user")"#, &[&kind, &user])
    }

    pub fn everything(&self) -> Result<Vec<SignedEntry>> {
        self.entries("", &[])
    }

    /// Says whether this call was the one that removed it.
    pub fn remove(&self, kind: &str, name: &str) -> Result<bool> {
        let sql = "DELETE FROM permit_anchor.registry WHERE kind = $1 AND name = $2 RETURNING 1";
        Ok(!self.query(sql, &[&kind, &name])?.is_empty())
    }

    pub fn remove_all(&self, kind: &str, user: Option<&str>, up_to: i64) -> Result<usize> {
        let sql = r#"DELETE FROM permit_anchor.registry
                     WHERE kind = $1 AND "user" = coalesce($2, "user") AND number <= $3 RETURNING 1"#;
        Ok(self.query(sql, &[&kind, &user, &up_to])?.len())
    }

    pub fn scrub(&self, timeout: Duration, after: &mut Option<u64>) -> Result<()> {
        super::maintenance::rewrite(&self.pool, "permit_anchor", &["registry"], timeout, after)
    }

    fn upsert(
        &self,
        SignedEntry { kind, filed, signature }: &SignedEntry,
        condition: &str,
    ) -> Result<bool> {
        let RegistryEntry { name, user, number, value } = filed;
        let number = number.cast_signed();
        let value = value.as_bytes();
        let sql = format!("{PUT} {condition} RETURNING 1");
        Ok(!self.query(&sql, &[kind, name, user, &number, &value, signature])?.is_empty())
    }

    fn entries(&self, condition: &str, parameters: &[Parameter<'_>]) -> Result<Vec<SignedEntry>> {
        let read = |row: &Row| {
            let filed = RegistryEntry {
                name: row.try_get(1)?,
                user: row.try_get(2)?,
                number: row.try_get::<_, i64>(3)?.cast_unsigned(),
                value: String::from_utf8_lossy(row.try_get(4)?).into_owned(),
            };
            Ok(SignedEntry { kind: row.try_get(0)?, filed, signature: row.try_get(5)? })
        };
        self.query(&format!("{SELECT} {condition}"), parameters)?.iter().map(read).collect()
    }

    fn query(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<Vec<Row>> {
        if self.has_table.get().is_none() {
            let missing = "SELECT WHERE to_regclass('permit_anchor.registry') IS NULL";
            let _done =
                self.pool.run_with_retry(async |it| match it.query_opt(missing, &[]).await? {
                    Some(_) => it.batch_execute(SCHEMA).await,
                    None => Ok(()),
                })?;
            self.has_table.get_or_init(|| ());
        }
        Ok(self
            .pool
            .run_with_retry(async |it| it.query(&it.prepare_cached(sql).await?, parameters).await)?
            .1)
    }
}
