//! Each tier's vectors, and the pages of their codes.

use super::link::Columns;
use super::{Index, LAST_ID, Tables, limit_of, values};
use crate::Result;
use std::ops::Range;

/// One block's packed vectors, with their signature.
pub(crate) struct VectorRow {
    pub vectors: Vec<u8>,
    pub signature: Vec<u8>,
}

impl VectorRow {
    fn read(row: &dyn Columns) -> Result<Self> {
        Ok(Self { vectors: row.get(0).bytes().into(), signature: row.get(1).bytes().into() })
    }
}

impl Tables<'_> {
    /// The fingerprint of the model that made the vectors.
    pub fn vector_model(&self) -> Result<Option<String>> {
        self.text(r#"SELECT model FROM vector_models WHERE "user" = $1"#, values![self.user])
    }

    /// Drops all that another model made.
    pub fn set_vector_model(&self, model: &str) -> Result<()> {
        for table in ["readable_vectors", "readable_codes", "untrusted_vectors", "untrusted_codes"]
        {
            let sql = format!("DELETE FROM {table} WHERE key BETWEEN $1 AND $2");
            self.link.execute(&sql, values![self.key(0), self.key(LAST_ID)])?;
        }
        let sql = r#"INSERT INTO vector_models VALUES ($1, $2) ON CONFLICT ("user") DO UPDATE SET model = $2"#;
        self.link.execute(sql, values![self.user, model]).map(drop)
    }

    pub fn vectors(&self, index: Index, id: u64) -> Result<Option<VectorRow>> {
        let sql = format!("SELECT vectors, signature FROM {index}_vectors WHERE key = $1");
        self.link.first(&sql, values![self.key(id)], VectorRow::read)
    }

    pub fn set_vectors(&self, index: Index, id: u64, row: &VectorRow) -> Result<()> {
        let sql = format!(
            "INSERT INTO {index}_vectors VALUES ($1, $2, $3)
             ON CONFLICT (key) DO UPDATE SET signature = $2, vectors = $3"
        );
        self.link.execute(&sql, values![self.key(id), &*row.signature, &*row.vectors]).map(drop)
    }

    /// Says whether there were any.
    pub fn drop_vectors(&self, index: Index, id: u64) -> Result<bool> {
        let sql = format!("DELETE FROM {index}_vectors WHERE key = $1");
        Ok(self.link.execute(&sql, values![self.key(id)])? > 0)
    }

    pub fn each_vector_row(
        &self,
        index: Index,
        ids: Range<u64>,
        mut visit: impl FnMut(u64, VectorRow) -> Result<()>,
    ) -> Result<()> {
        let sql = format!(
            "SELECT vectors, signature, key FROM {index}_vectors
             WHERE key >= $1 AND key < $2 ORDER BY key"
        );
        self.link.each(&sql, values![self.key(ids.start), self.key(ids.end)], &mut |row| {
            visit(row.id(2)?, VectorRow::read(row)?).map(|()| true)
        })
    }

    /// The last readable block up to `last` that has been embedded.
    pub fn last_embedded(&self, last: u64) -> Result<u64> {
        let sql = "SELECT key FROM readable_vectors WHERE key BETWEEN $1 AND $2 ORDER BY key DESC LIMIT 1";
        Ok(self.ids(sql, values![self.key(0), self.key(last)])?.pop().unwrap_or(0))
    }

    /// Blocks that have content and have not been embedded: readable ones oldest first, and
    /// untrusted ones newest first.
    pub fn unembedded(&self, index: Index, ids: Range<u64>, limit: usize) -> Result<Vec<u64>> {
        let order = if index == Index::Readable { "ASC" } else { "DESC" };
        let sql = format!(
            "SELECT key FROM {index} AS block WHERE key >= $1 AND key < $2 AND salt IS NOT NULL
             AND NOT EXISTS (SELECT 1 FROM {index}_vectors WHERE key = block.key)
             ORDER BY key {order} LIMIT $3"
        );
        self.ids(&sql, values![self.key(ids.start), self.key(ids.end), limit_of(limit)])
    }

    /// Whether any vectors outlive their block's content.
    pub fn has_stray_vectors(&self, index: Index) -> Result<bool> {
        let sql = format!(
            "SELECT key FROM {index}_vectors AS kept WHERE key BETWEEN $1 AND $2 AND length(vectors) > 0
             AND NOT EXISTS (SELECT 1 FROM {index} WHERE key = kept.key AND salt IS NOT NULL) LIMIT 1"
        );
        Ok(!self.ids(&sql, values![self.key(0), self.key(LAST_ID)])?.is_empty())
    }

    pub fn set_code_page(&self, index: Index, page: u64, codes: &[u8]) -> Result<()> {
        let key = self.key(page);
        if codes.is_empty() {
            let sql = format!("DELETE FROM {index}_codes WHERE key = $1");
            return self.link.execute(&sql, values![key]).map(drop);
        }
        let sql = format!(
            "INSERT INTO {index}_codes VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET codes = $2"
        );
        self.link.execute(&sql, values![key, codes]).map(drop)
    }

    /// Newest first, for as long as `visit` says to go on.
    pub fn each_code_page(
        &self,
        index: Index,
        mut visit: impl FnMut(u64, &[u8]) -> bool,
    ) -> Result<()> {
        let sql = format!(
            "SELECT key, codes FROM {index}_codes WHERE key BETWEEN $1 AND $2 ORDER BY key DESC"
        );
        self.link.each(&sql, values![self.key(0), self.key(LAST_ID)], &mut |row| {
            Ok(visit(row.id(0)?, row.get(1).bytes()))
        })
    }
}
