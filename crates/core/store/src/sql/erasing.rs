//! What lineage and erasure need of the database.

use super::{Index, LAST_ID, Tables, values};
use crate::Result;
use crate::row::{Place, Table};

const BY_USER: [&str; 3] = ["users", "sets", "vector_models"];
const BY_KEY: [&str; 9] = [
    "log",
    "readable",
    "untrusted",
    "import_sizes",
    "events",
    "readable_vectors",
    "readable_codes",
    "untrusted_vectors",
    "untrusted_codes",
];

impl Tables<'_> {
    /// Visits the leaves of the first `size` records, in order.
    pub fn each_leaf(&self, size: u64, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let sql = "SELECT leaf FROM log WHERE key >= $1 AND key < $2 ORDER BY key";
        self.link.each(sql, values![self.key(0), self.key(size)], &mut |row| {
            visit(row.get(0).bytes());
            Ok(true)
        })
    }

    /// An event's token goes too, since it is an unsalted digest of what was asked.
    pub fn clear_content(&self, place: Place) -> Result<()> {
        let sql = match place.table {
            Table::Readable => "UPDATE readable SET salt = NULL, text = NULL WHERE key = $1",
            Table::Untrusted => return self.clear_untrusted(place.id.saturating_sub(1), place.id),
            Table::Events => {
                "UPDATE events SET salt = NULL, text = NULL, about = NULL, token = NULL WHERE key = $1"
            }
        };
        self.link.execute(sql, values![self.key(place.id)]).map(drop)
    }

    pub fn purge_indexes(&self) -> Result<()> {
        self.postings(Index::Readable, |postings| postings.purge())?;
        self.postings(Index::Untrusted, |postings| postings.purge())
    }

    /// Every row of this user, whatever state they are in.
    pub fn delete_all(&self) -> Result<()> {
        let first = self.key(0);
        let last = self.key(LAST_ID);
        for table in BY_USER {
            self.link.execute(
                &format!(r#"DELETE FROM {table} WHERE "user" = $1"#),
                values![self.user],
            )?;
        }
        for table in BY_KEY {
            let sql = format!("DELETE FROM {table} WHERE key BETWEEN $1 AND $2");
            self.link.execute(&sql, values![first, last])?;
        }
        for index in [Index::Readable, Index::Untrusted] {
            self.postings(index, |postings| postings.remove_all(first..last))?;
        }
        self.purge_indexes()
    }
}
