//! The owner's changes to blocks.

use super::blocks::block_ref;
use super::parse;
use super::report::Report;
use crate::error::Result;
use permit_owner::report::{Report as OwnerReport, Undo};
use permit_owner::{Affected, Correction, Owner};
use serde::{Deserialize, Serialize};

/// How much text one pane of notes holds, so that it can be read in one sitting.
const SITTING_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Words {
    text: String,
    /// Whether any of it came by paste or drop, and not from the keyboard.
    pasted: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub(super) enum Mark {
    Forget,
    Restore,
    Pin,
    Unpin,
}

/// The `undo` of a report, as the page was given it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct UndoStep(#[cfg_attr(test, ts(type = "unknown"))] Undo);

/// What was stored, or the pane that must confirm it first.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub(super) enum Written {
    Report(Box<Report>),
    Pane(String),
}

pub(super) fn add(owner: &Owner, Words { text, pasted }: Words) -> Result<Written> {
    Ok(match pasted {
        true => Written::Pane(owner.add_pasted(text)?.pane.id.to_string()),
        false => Written::Report(Box::new(OwnerReport::of_adding(&owner.add(&[text])?).into())),
    })
}

pub(super) fn correct(owner: &Owner, (id, words): (String, Words)) -> Result<Written> {
    let old = block_ref(&id)?;
    Ok(match owner.correct(old, &words.text, words.pasted)? {
        Correction::Typed(new) => {
            Written::Report(Box::new(OwnerReport::of_correction(old, new).into()))
        }
        Correction::Proposed(status) => Written::Pane(status.pane.id.to_string()),
    })
}

/// Returns the pane that holds the first of these blocks.
pub(super) fn review(owner: &Owner, ids: Vec<String>) -> Result<String> {
    let ids = ids.iter().map(|id| parse(id)).collect::<Result<Vec<_>>>()?;
    Ok(owner.review(&owner.first_that_fit(&ids, SITTING_BYTES)?)?.pane.id.to_string())
}

/// With the report come the blocks that have left the list in which they were.
pub(super) fn mark(owner: &Owner, (id, mark): (String, Mark)) -> Result<(Report, Vec<String>)> {
    let id = parse(&id)?;
    let moved = |affected: Affected| {
        (OwnerReport::from(&affected), affected.blocks.iter().map(ToString::to_string).collect())
    };
    let (report, blocks) = match mark {
        Mark::Forget => moved(owner.forget(id)?),
        Mark::Restore => moved(owner.restore(id)?),
        Mark::Pin => (OwnerReport::from(&owner.pin(id)?), Vec::new()),
        Mark::Unpin => (OwnerReport::from(&owner.unpin(id)?), Vec::new()),
    };
    Ok((report.into(), blocks))
}

pub(super) fn undo(owner: &Owner, UndoStep(step): UndoStep) -> Result<Report> {
    Ok(owner.undo(step)?.into())
}
