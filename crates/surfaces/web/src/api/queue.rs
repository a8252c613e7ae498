//! The open panes as rows, and rejecting them all.

use super::parse;
use super::report::Report;
use super::rows::ROW_BYTES;
use crate::error::Result;
use permit_display::web::{Zone, zone};
use permit_display::{glimpse, headline};
use permit_kernel::{Channel, Pane};
use permit_owner::Owner;
use serde::Serialize;

/// What tells a waiting pane from the others.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct QueueRow {
    /// Our own words, which a notification may hold.
    pub headline: String,
    /// Who or what it is about.
    pub glimpse: Option<Zone>,
}

impl QueueRow {
    pub fn of(owner: &Owner, pane: &Pane) -> Self {
        // Without its sources, a row still has the values.
        let details = owner.details(pane).unwrap_or_default();
        let glimpse = glimpse(pane, &details).map(|text| zone(&text, ROW_BYTES));
        Self { headline: headline(pane), glimpse }
    }
}

/// The page names the panes, so that none goes which came after the owner last looked.
pub(super) fn reject_all(owner: &Owner, ids: Vec<String>) -> Result<Report> {
    let ids = ids.iter().map(|id| parse(id)).collect::<Result<Vec<_>>>()?;
    Ok(permit_owner::Report::of_rejecting(&owner.reject_all(&ids, Channel::Page)?).into())
}
