//! Imports, and how far their review has got.

use super::rows::ROW_BYTES;
use super::{Listing, Nothing, parse};
use crate::error::Result;
use permit_display::web::{Zone, zone};
use permit_kernel::UntrustedId;
use permit_kernel::limits::REVIEW_BLOCKS;
use permit_owner::{ImportProgress, ImportSummary, Owner};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub(super) struct ImportQuery {
    id: String,
    after: Option<u64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Import {
    id: String,
    name: Zone,
    day: String,
    records: u64,
}

/// What has become of some of an import's records. `next` is the `after` of the following ones.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Progress {
    confirmed: u64,
    waiting: u64,
    rejected: Vec<String>,
    next: Option<u64>,
}

pub(super) fn list(owner: &Owner, _: Nothing) -> Result<Vec<Import>> {
    let row = |ImportSummary { id, name, day, records }| Import {
        id: id.to_string(),
        name: zone(&name, ROW_BYTES),
        day: day.0,
        records,
    };
    Ok(owner.imports()?.into_iter().map(row).collect())
}

/// The next records that wait for the owner, as many as one pane takes.
pub(super) fn batch(
    owner: &Owner,
    ImportQuery { id, after }: ImportQuery,
) -> Result<Listing<String>> {
    let page = owner.import_page(parse(&id)?, after.map(UntrustedId), REVIEW_BLOCKS)?;
    let items = page.records.iter().map(|record| record.id.to_string()).collect();
    Ok(Listing { items, next: page.next.map(|id| id.0) })
}

pub(super) fn progress(owner: &Owner, ImportQuery { id, after }: ImportQuery) -> Result<Progress> {
    let ImportProgress { confirmed, waiting, rejected, next } =
        owner.import_progress(parse(&id)?, after.map(UntrustedId))?;
    let rejected = rejected.iter().map(ToString::to_string).collect();
    Ok(Progress { confirmed, waiting, rejected, next: next.map(|id| id.0) })
}
