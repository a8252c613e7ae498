//! Revoking and erasing. Each answers with the whole of the engine's report.

use super::lineage::named;
use crate::problem::Result;
use permit_display::{line, web};
use permit_kernel::ReadableId;
use permit_owner::Owner;
use permit_owner::lineage::{EraseOptions, Item, Report, Section, Source};
use serde::Deserialize;
use serde_json::{Value, json};

/// How many of a section's items are drawn, and how many of their ids it offers at once.
const DRAWN: usize = 20;
const OFFERED: usize = 1000;
const TEXT_BYTES: usize = 240;

#[derive(Deserialize)]
pub(super) struct Removal {
    sources: Vec<String>,
    dry_run: bool,
    #[serde(default)]
    derived: bool,
}

#[derive(Deserialize)]
pub(super) struct Undo {
    record: u64,
}

impl Removal {
    fn sources(&self) -> Result<Vec<Source>> {
        self.sources.iter().map(|source| named(source)).collect()
    }
}

pub(super) fn revoke(owner: &Owner, asked: Removal) -> Result {
    let done = owner.revoke(&asked.sources()?, asked.dry_run)?;
    Ok(drawn(&Report::of_revocation(&done, asked.dry_run), done.record))
}

pub(super) fn undo_revocation(owner: &Owner, Undo { record }: Undo) -> Result {
    Ok(json!({"restored": owner.undo_revocation(record)?.len()}))
}

pub(super) fn erase(owner: &Owner, asked: Removal) -> Result {
    let Removal { dry_run, derived, .. } = asked;
    let options = EraseOptions { derived, dry_run, keep_old_files: false };
    let done = owner.erase(&asked.sources()?, options)?;
    Ok(drawn(&Report::of_erasure(&done, options), None))
}

/// What outlasts a block that has just been forgotten.
pub(super) fn after_forgetting(owner: &Owner, id: ReadableId) -> Result {
    let headline = format!("{id} is withdrawn.");
    Ok(drawn(&Report::of_forgetting(headline, &owner.in_force_without(id)?), None))
}

/// `record` is that of a revocation which can be undone.
fn drawn(report: &Report, record: Option<u64>) -> Value {
    let Report { headline, is_empty, taken, left, remarks, beyond_reach, unfinished } = report;
    let unfinished = unfinished.as_ref().map(|why| {
        line(&format!(
            "Its bytes may still be on disk: {why}. Remove the cause, and erase it again."
        ))
    });
    json!({
        "headline": line(headline),
        "is_empty": is_empty,
        "taken": taken.iter().chain(remarks).map(section).collect::<Value>(),
        "left": left.iter().map(section).collect::<Value>(),
        "beyond_reach": beyond_reach,
        "unfinished": unfinished,
        "record": record,
    })
}

fn section(Section { words, items, offer }: &Section) -> Value {
    let item = |Item { id, note, text }: &Item| {
        let text = text.as_ref().map(|text| web::zone(text, TEXT_BYTES));
        json!({"id": line(id), "note": note.as_deref().map(line), "text": text})
    };
    json!({
        "words": line(words),
        "items": items.iter().take(DRAWN).map(item).collect::<Value>(),
        "more": items.len().saturating_sub(DRAWN),
        "ids": items.iter().take(OFFERED).map(|item| line(&item.id)).collect::<Value>(),
        "offer": offer,
    })
}
