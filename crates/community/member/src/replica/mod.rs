//! The state that follows from a log, in SQLite, so that no reader has to load all of it.

mod follow;
mod items;
mod listing;

pub use listing::{ItemState, Listed};

use crate::{Chain, Charter, Digest, Error, Key, Name, Result};
use items::ItemCache;
use permit_base::merkle::Frontier;
use permit_protocol::{Community, Member, Who};
use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::time::Duration;

const FORMAT: u32 = 1;

/// A copy of a community's state, which checks each entry as it follows the log.
pub struct Replica {
    pub(crate) db: Connection,
    community: Key,
    /// `None` until it is loaded, and for a log that is empty.
    head: Option<Head>,
    cache: ItemCache,
}

#[derive(Serialize, Deserialize)]
struct Head {
    state: Community,
    epoch_ms: u64,
    /// When the epoch began.
    time_ms: u64,
    tree: Frontier,
    issuer: Chain,
    pools: Vec<Name>,
}

/// An admitted key, with what the log says of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    pub who: Who,
    pub key: Key,
    pub ticket: Digest,
    pub name: String,
    pub chain: Chain,
    /// The reason of the last finding against it.
    pub finding: Option<String>,
}

impl Replica {
    pub fn in_memory(community: Key) -> Result<Self> {
        Self::of(Connection::open_in_memory()?, community)
    }

    pub(crate) fn open(path: &Path, community: Key) -> Result<Self> {
        let db = Connection::open(path)?;
        db.busy_timeout(Duration::from_mins(1))?;
        db.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32768",
        )?;
        match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
            FORMAT => Ok(Self { db, community, head: None, cache: ItemCache::default() }),
            0 => Self::of(db, community),
            found => Err(Error::of_format(path, found.into())),
        }
    }

    fn of(db: Connection, community: Key) -> Result<Self> {
        db.execute_batch(concat!("PRAGMA journal_mode = WAL;", include_str!("schema.sql")))?;
        db.execute_batch(include_str!("../member/schema.sql"))?;
        db.pragma_update(None, "user_version", FORMAT)?;
        Ok(Self { db, community, head: None, cache: ItemCache::default() })
    }

    /// All that `work` does lands, or none of it. Other processes may have written since the last time.
    pub fn write<T, E: From<Error>>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.db.execute_batch("BEGIN IMMEDIATE").map_err(Error::from)?;
        let result = self.load().map_err(E::from).and_then(|()| {
            let size = self.size();
            let value = work(self)?;
            self.commit(size)?;
            Ok(value)
        });
        if result.is_err() {
            self.cache = ItemCache::default();
            // SQLite may have rolled back by itself.
            let _ = self.db.execute_batch("ROLLBACK");
            self.load()?;
        }
        result
    }

    /// Reads the head again, from which [`Replica::size`], [`Replica::state`] and their like answer.
    pub fn load(&mut self) -> Result<()> {
        let mut query = self.db.prepare_cached("SELECT state FROM head")?;
        let bytes: Option<Vec<u8>> = query.query_row([], |row| row.get(0)).optional()?;
        self.head = bytes.map(|bytes| postcard::from_bytes(&bytes)).transpose()?;
        Ok(())
    }

    fn commit(&mut self, size_before: u64) -> Result<()> {
        if let Some(head) = self.head.as_ref().filter(|head| head.tree.size() != size_before) {
            self.cache.flush(&self.db, head.state.rules())?;
            self.db
                .prepare_cached("UPDATE head SET state = ?")?
                .execute([postcard::to_stdvec(head)?])?;
        }
        Ok(self.db.execute_batch("COMMIT")?)
    }

    pub fn community(&self) -> Key {
        self.community
    }

    pub fn size(&self) -> u64 {
        self.head.as_ref().map_or(0, |head| head.tree.size())
    }

    pub fn root(&self) -> Digest {
        self.head.as_ref().map_or_else(Digest::default, |head| Digest(head.tree.root().0))
    }

    pub fn state(&self) -> Option<&Community> {
        self.head.as_ref().map(|head| &head.state)
    }

    pub fn epoch(&self) -> u32 {
        self.state().map_or(0, Community::epoch)
    }

    /// When the epoch began, and the earliest time at which it may end.
    pub fn epoch_span_ms(&self) -> (u64, u64) {
        let span = |head: &Head| (head.time_ms, head.time_ms.saturating_add(head.epoch_ms));
        self.head.as_ref().map_or((0, u64::MAX), span)
    }

    pub fn issuers_chain(&self) -> Chain {
        self.head.as_ref().map(|head| head.issuer).unwrap_or_default()
    }

    /// By their numbers.
    pub fn pools(&self) -> &[Name] {
        self.head.as_ref().map_or(&[], |head| &head.pools)
    }

    pub fn member(&self, who: Who) -> Option<&Member> {
        self.state()?.member(who)
    }

    /// It needs no [`Replica::load`].
    pub fn charter(&self) -> Result<Option<Charter>> {
        let mut query = self.db.prepare_cached("SELECT charter FROM head")?;
        let bytes: Option<Vec<u8>> = query.query_row([], |row| row.get(0)).optional()?;
        Ok(bytes.map(|bytes| postcard::from_bytes(&bytes)).transpose()?)
    }

    pub fn identity(&self, key: Key) -> Result<Option<Identity>> {
        let mut query = self.db.prepare_cached("SELECT * FROM identities WHERE key = ?")?;
        Ok(query.query_row([key.0], identity).optional()?)
    }

    /// In the order of admission.
    pub fn identities(&self, from: Who, limit: u32) -> Result<Vec<Identity>> {
        let mut query =
            self.db.prepare_cached("SELECT * FROM identities WHERE who >= ? LIMIT ?")?;
        Ok(query.query_map([from.0, limit], identity)?.collect::<rusqlite::Result<_>>()?)
    }
}

fn identity(row: &Row<'_>) -> rusqlite::Result<Identity> {
    let sequence = row.get::<_, i64>(4)?.cast_unsigned();
    Ok(Identity {
        who: Who(row.get(0)?),
        key: Key(row.get(1)?),
        ticket: Digest(row.get(2)?),
        name: row.get(3)?,
        chain: Chain { sequence, previous: Digest(row.get(5)?) },
        finding: row.get(6)?,
    })
}
