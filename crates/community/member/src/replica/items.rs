//! Reads and writes items for the protocol, with the columns and indexes that follow from them.

use super::ItemState;
use crate::entry::read_text;
use crate::{Error, Result};
use permit_protocol::{Item, ItemId, Items, Rules};
use rusqlite::{Connection, OptionalExtension, Params, params};
use std::collections::btree_map::{BTreeMap, Entry};

/// The full-text indexes: all that [`ItemState::index`] gives.
const INDEXES: [&str; 2] = ["promoted_index", "candidate_index"];

/// The items that a transaction has touched, each with its stored bytes.
#[derive(Default)]
pub(super) struct ItemCache(BTreeMap<ItemId, (Item, Vec<u8>)>);

/// The items of the database, read through the cache, as the protocol asks for them.
pub(super) struct StoredItems<'a> {
    cache: &'a mut ItemCache,
    db: &'a Connection,
    rules: &'a Rules,
}

impl ItemCache {
    pub fn with<'a>(&'a mut self, db: &'a Connection, rules: &'a Rules) -> StoredItems<'a> {
        StoredItems { cache: self, db, rules }
    }

    /// Writes back what has changed.
    pub fn flush(&mut self, db: &Connection, rules: &Rules) -> Result<()> {
        for (id, (item, stored)) in std::mem::take(&mut self.0) {
            let encoded = postcard::to_stdvec(&item)?;
            if encoded == stored {
                continue;
            }
            let item_state = ItemState::of(&item);
            let is_invited = item.invited().next().is_some();
            let weight = item.tallies.iter().map(|tally| tally.weight).max();
            let sql = "UPDATE items SET state = ?, shelf = ?, weight = ?, due = ?, invited = ? WHERE id = ?";
            let columns =
                params![encoded, item_state as u8, weight, item.due(rules), is_invited, id.0];
            db.prepare_cached(sql)?.execute(columns)?;
            let before = decode(&stored)?;
            if ItemState::of(&before).index() != item_state.index() || before.ending != item.ending
            {
                reindex(db, id, item_state)?;
            }
        }
        Ok(())
    }
}

impl Items for StoredItems<'_> {
    type Error = Error;

    fn item(&mut self, id: ItemId) -> Result<&mut Item> {
        Ok(match self.cache.0.entry(id) {
            Entry::Occupied(held) => &mut held.into_mut().0,
            Entry::Vacant(place) => {
                let mut query = self.db.prepare_cached("SELECT state FROM items WHERE id = ?")?;
                let stored: Option<Vec<u8>> = query.query_row([id.0], |row| row.get(0))?;
                let stored = stored.unwrap_or_default();
                &mut place.insert((decode(&stored)?, stored)).0
            }
        })
    }

    fn due(&mut self, epoch: u32) -> Result<Vec<ItemId>> {
        self.ids("SELECT id FROM items WHERE due <= ?", [epoch])
    }

    fn present(&mut self) -> Result<Vec<ItemId>> {
        self.ids("SELECT id FROM items WHERE shelf < ?", [ItemState::Gone as u8])
    }
}

impl StoredItems<'_> {
    fn ids(&mut self, sql: &str, params: impl Params) -> Result<Vec<ItemId>> {
        self.cache.flush(self.db, self.rules)?;
        let mut query = self.db.prepare_cached(sql)?;
        Ok(query
            .query_map(params, |row| row.get(0).map(ItemId))?
            .collect::<rusqlite::Result<_>>()?)
    }
}

/// No bytes stand for an item that nothing has happened to.
pub(super) fn decode(encoded: &[u8]) -> Result<Item> {
    Ok(if encoded.is_empty() { Item::default() } else { postcard::from_bytes(encoded)? })
}

/// For a text that is removed. An index keeps the words of a deleted row until it is merged.
pub(super) fn purge(db: &Connection, id: ItemId) -> Result<()> {
    for index in INDEXES {
        db.execute(&format!("DELETE FROM {index} WHERE rowid = ?"), [id.0])?;
        db.execute(&format!("INSERT INTO {index} ({index}) VALUES ('optimize')"), [])?;
    }
    Ok(())
}

fn reindex(db: &Connection, id: ItemId, item_state: ItemState) -> Result<()> {
    for index in INDEXES {
        db.prepare_cached(&format!("DELETE FROM {index} WHERE rowid = ?"))?.execute([id.0])?;
    }
    let mut query =
        db.prepare_cached("SELECT text FROM texts WHERE id = ? AND text IS NOT NULL")?;
    let text: Option<Vec<u8>> = query.query_row([id.0], |row| row.get(0)).optional()?;
    if let Some((index, datum)) = item_state.index().zip(text.as_deref().and_then(read_text)) {
        let stems = permit_search::stems(&datum.text).join(" ");
        let sql = format!("INSERT INTO {index} (rowid, stems) VALUES (?, ?)");
        db.prepare_cached(&sql)?.execute(params![id.0, stems])?;
    }
    Ok(())
}
