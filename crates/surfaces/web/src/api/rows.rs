//! Blocks as the rows of a list.

use crate::error::Result;
use permit_display::web::{Zone, zone, zone_around};
use permit_kernel::{Day, Label, Readable, Recalled, Scope, Untrusted};
use permit_owner::{Fragments, Owner};
use serde::Serialize;

pub(super) const ROW_BYTES: usize = 400;

/// A block of either tier, or a community's item, as a row of a list.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Block {
    pub id: String,
    label: &'static str,
    origin: String,
    day: String,
    text: Zone,
    /// The bytes before `text` that are left out, to show a search's match.
    skipped: usize,
    about: Option<Zone>,
    forgotten: bool,
    pinned: bool,
    can_confirm: bool,
    can_publish: bool,
}

/// Makes the rows of one reply.
pub(super) struct Rows<'a> {
    owner: &'a Owner,
    pub pinned: Vec<Recalled>,
    is_member: bool,
    /// In a search, what each row is to show.
    sought: Option<&'a Fragments>,
}

impl<'a> Rows<'a> {
    pub fn new(owner: &'a Owner, sought: Option<&'a Fragments>) -> Result<Self> {
        Ok(Self { owner, pinned: owner.pinned()?, is_member: owner.is_member(), sought })
    }

    pub fn readable(&self, block: &Readable) -> Block {
        let origin = match &block.label {
            Label::Typed => "typed by you".into(),
            Label::Confirmed(scope) => format!("confirmed for {}", permit_display::scope(scope)),
        };
        let (id, label) = (block.id.to_string(), block.label.name());
        Block {
            forgotten: block.withdrawn,
            pinned: self.pinned.iter().any(|it| it.id == id),
            can_publish: self.is_member && block.label != Label::Typed && !block.withdrawn,
            ..self.row(id, label, origin, &block.day, &block.datum.text, ROW_BYTES)
        }
    }

    /// A community's item is no block of this store.
    pub fn recalled(&self, all: &[Recalled]) -> Result<Vec<Block>> {
        let mut rows = Vec::new();
        for Recalled { id, label, day, text, scope, .. } in all {
            if let Ok(id) = id.parse() {
                rows.extend(self.owner.readable_block(id)?.map(|block| self.readable(&block)));
                continue;
            }
            let tool = scope.as_deref().filter(|tool| *tool != Scope::Read.name());
            let tool = tool.map_or("reading", permit_display::tool);
            let origin = format!("promoted by your community for {tool}");
            rows.push(self.row(id.clone(), label, origin, day, text, permit_member::TEXT_BYTES));
        }
        Ok(rows)
    }

    /// One whose text is gone has no row.
    pub fn untrusted(&self, all: &[Untrusted]) -> Result<Vec<Block>> {
        let mut rows = Vec::new();
        for block in all {
            let Some(payload) = &block.payload else { continue };
            let about = Some(&payload.about).filter(|about| !matches!(about.as_str(), "" | "{}"));
            let (id, origin) = (block.id.to_string(), permit_display::origin(&block.origin));
            rows.push(Block {
                about: about.map(|about| zone(about, ROW_BYTES / 2)),
                can_confirm: self.owner.can_confirm(block)?,
                ..self.row(id, "untrusted", origin, &block.day, &payload.datum.text, ROW_BYTES)
            });
        }
        Ok(rows)
    }

    fn row(
        &self,
        id: String,
        label: &'static str,
        origin: String,
        day: &Day,
        text: &str,
        bytes: usize,
    ) -> Block {
        let (text, skipped) = match self.sought.and_then(|sought| sought.place_in(text)) {
            Some(place) => zone_around(text, place, bytes),
            None => (zone(text, bytes), 0),
        };
        Block {
            id,
            label,
            origin,
            day: day.to_string(),
            text,
            skipped,
            about: None,
            forgotten: false,
            pinned: false,
            can_confirm: false,
            can_publish: false,
        }
    }
}
