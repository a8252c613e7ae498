//! Looking items up, as of the last commit.

use super::Replica;
use super::items::decode;
use crate::entry::read_text;
use crate::{Digest, Result};
use permit_kernel::Datum;
use permit_protocol::{Item, ItemId, Tally, ToolId, Who};
use permit_search::{keywords, stem};
use rusqlite::{OptionalExtension, Params, params};
use serde::{Deserialize, Serialize};

const COLUMNS: &str = "SELECT id, digest, state, tool, text FROM items LEFT JOIN texts USING (id)";

/// How far an item has got. The states are in the order in which items are offered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemState {
    Promoted,
    Candidate,
    Disputed,
    Gone,
}

/// An item with its text, as a listing gives it.
#[derive(Debug, Clone, PartialEq)]
pub struct Listed {
    pub id: ItemId,
    pub digest: Digest,
    pub item: Item,
    /// Where its publisher confirmed it.
    pub tool: Option<Digest>,
    /// `None` once it is removed.
    pub text: Option<Datum>,
}

impl ItemState {
    pub const ALL: [Self; 4] = [Self::Promoted, Self::Candidate, Self::Disputed, Self::Gone];

    pub fn of(item: &Item) -> Self {
        match item.dispute {
            Some(_) => Self::Disputed,
            None if item.is_promoted() => Self::Promoted,
            None if item.is_present() => Self::Candidate,
            None => Self::Gone,
        }
    }

    pub(super) fn index(self) -> Option<&'static str> {
        match self {
            Self::Promoted => Some("promoted_index"),
            Self::Candidate | Self::Disputed => Some("candidate_index"),
            Self::Gone => None,
        }
    }
}

impl Listed {
    /// Such as `c12`. It is the same for every member.
    pub fn name(&self) -> String {
        self.id.to_string()
    }
}

impl Replica {
    pub fn item(&self, digest: Digest) -> Result<Option<Listed>> {
        Ok(self.listed("WHERE digest = ?", [digest.0])?.pop())
    }

    pub fn numbered(&self, id: ItemId) -> Result<Option<Listed>> {
        Ok(self.listed("WHERE id = ?", [id.0])?.pop())
    }

    pub fn tally<'a>(&self, item: &'a Item, tool: Digest) -> Result<Option<&'a Tally>> {
        Ok(self.find("tools", tool)?.and_then(|id| item.tally(ToolId(id))))
    }

    pub fn tool(&self, id: ToolId) -> Result<Digest> {
        let mut query = self.db.prepare_cached("SELECT digest FROM tools WHERE id = ?")?;
        Ok(Digest(query.query_row([id.0], |row| row.get(0))?))
    }

    /// When an epoch began.
    pub fn time_of(&self, epoch: u32) -> Result<Option<u64>> {
        let mut query = self.db.prepare_cached("SELECT time FROM epochs WHERE epoch = ?")?;
        Ok(query.query_row([epoch], |row| row.get(0)).optional()?.map(i64::cast_unsigned))
    }

    /// The items in this state, newest first.
    pub fn in_state(
        &self,
        state: ItemState,
        before: Option<ItemId>,
        limit: u32,
    ) -> Result<Vec<Listed>> {
        let before = before.map_or(u32::MAX, |id| id.0);
        self.listed(
            "WHERE shelf = ? AND id < ? ORDER BY id DESC LIMIT ?",
            [state as u32, before, limit],
        )
    }

    /// Every item whose text passes the test, whatever has become of it. It reads all texts.
    pub fn holding(&self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Listed>> {
        let mut query = self.db.prepare("SELECT id, text FROM texts WHERE text IS NOT NULL")?;
        let mut rows = query.query([])?;
        let mut found = Vec::new();
        while let Some(row) = rows.next()? {
            if read_text(&row.get::<_, Vec<u8>>(1)?).is_some_and(|datum| is_wanted(&datum.text)) {
                found.extend(self.numbered(ItemId(row.get(0)?))?);
            }
        }
        Ok(found)
    }

    pub fn count(&self, state: ItemState) -> Result<u32> {
        let mut query = self.db.prepare_cached("SELECT count(*) FROM items WHERE shelf = ?")?;
        Ok(query.query_row([state as u8], |row| row.get(0))?)
    }

    /// The items that this identity is asked to look at again.
    pub fn spot_checks(&self, who: Who) -> Result<Vec<Listed>> {
        let mut all = self.listed("WHERE invited", [])?;
        all.retain(|listed| listed.item.invited().any(|other| other == who));
        Ok(all)
    }

    /// Best first.
    pub fn search_promoted(&self, query: &str, limit: u32) -> Result<Vec<Listed>> {
        self.search("promoted_index", "place, id DESC", query, limit)
    }

    /// The best matches that are not promoted: candidates by weight, and then the disputed.
    pub fn search_candidates(&self, query: &str, limit: u32) -> Result<Vec<Listed>> {
        self.search("candidate_index", "shelf, weight DESC, place, id DESC", query, limit)
    }

    fn search(&self, index: &str, order: &str, query: &str, limit: u32) -> Result<Vec<Listed>> {
        let terms = keywords(query);
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        // No term holds a quote.
        let any =
            Vec::from_iter(terms.iter().map(|term| format!("\"{}\"", stem(term)))).join(" OR ");
        let best =
            format!("SELECT rowid AS id, rank AS place FROM {index}(?) ORDER BY rank LIMIT ?");
        self.listed(&format!("JOIN ({best}) USING (id) ORDER BY {order}"), params![any, limit])
    }

    fn listed(&self, filter: &str, params: impl Params) -> Result<Vec<Listed>> {
        let mut query = self.db.prepare_cached(&format!("{COLUMNS} {filter}"))?;
        let rows = query.query_and_then(params, |row| {
            let (state, text): (Option<Vec<u8>>, Option<Vec<u8>>) = (row.get(2)?, row.get(4)?);
            Ok(Listed {
                id: ItemId(row.get(0)?),
                digest: Digest(row.get(1)?),
                item: decode(&state.unwrap_or_default())?,
                tool: row.get::<_, Option<_>>(3)?.map(Digest),
                text: text.as_deref().and_then(read_text),
            })
        })?;
        rows.collect()
    }
}
