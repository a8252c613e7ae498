//! The live grants.

use super::Nothing;
use crate::error::Result;
use permit_display::web::{self, Part};
use permit_owner::Owner;
use permit_owner::lineage::LiveGrant;
use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct GrantRow {
    id: String,
    pane: String,
    tool: String,
    /// All that it allows, in the words in which it was offered.
    terms: Vec<Part>,
    used_today: u32,
    per_day: u32,
    made: u64,
    ends: Option<u64>,
}

/// Newest first.
pub(super) fn list(owner: &Owner, _: Nothing) -> Result<Vec<GrantRow>> {
    let row = |live: &LiveGrant| GrantRow {
        id: live.id.to_string(),
        pane: live.pane.id.to_string(),
        tool: permit_display::tool(&live.grant.tool).into(),
        terms: web::grant(&live.pane, &live.grant, &live.left_out),
        used_today: live.used_today,
        per_day: live.grant.per_day,
        made: live.made_ms,
        ends: live.ends_ms,
    };
    Ok(owner.grants()?.iter().rev().map(row).collect())
}
