//! The owner's changes to blocks. An answer names the new block, or the pane that must confirm it.

use super::blocks::block_ref;
use super::parse;
use crate::problem::Result;
use permit_kernel::{PaneStatus, limits::REVIEW_BLOCKS};
use permit_owner::{Affected, Correction, Owner};
use serde::Deserialize;
use serde_json::{Value, json};

const SITTING_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
pub(super) struct Words {
    text: String,
    /// Whether any of it came by paste or drop, and not from the keyboard.
    pasted: bool,
}

#[derive(Deserialize)]
pub(super) struct Edit {
    id: String,
    #[serde(flatten)]
    words: Words,
}

#[derive(Deserialize)]
pub(super) struct Batch {
    ids: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Marking {
    id: String,
    mark: Mark,
    /// To undo a restoring: the blocks that it brought back.
    only: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Forget,
    Restore,
    Pin,
    Unpin,
}

pub(super) fn add(owner: &Owner, Words { text, pasted }: Words) -> Result {
    if pasted {
        return Ok(to_confirm(&owner.add_pasted(text)?));
    }
    Ok(json!({"block": owner.add(&[text])?.first().map(ToString::to_string)}))
}

pub(super) fn correct(owner: &Owner, Edit { id, words }: Edit) -> Result {
    Ok(match owner.correct(block_ref(&id)?, &words.text, words.pasted)? {
        Correction::Typed(id) => json!({"block": id.to_string()}),
        Correction::Proposed(status) => to_confirm(&status),
    })
}

/// Puts the first of these blocks on one pane, and as many more as can be read in one sitting.
pub(super) fn review(owner: &Owner, Batch { ids }: Batch) -> Result {
    let (mut taken, mut bytes) = (Vec::new(), 0);
    for id in ids.iter().take(REVIEW_BLOCKS) {
        let id = parse(id)?;
        let payload = owner.untrusted_block(id)?.and_then(|block| block.payload);
        bytes += payload.map_or(0, |payload| payload.datum.text.len());
        if bytes > SITTING_BYTES && !taken.is_empty() {
            break;
        }
        taken.push(id);
    }
    Ok(to_confirm(&owner.review(&taken)?))
}

/// Answers with the blocks whose rows are no longer true.
pub(super) fn mark(owner: &Owner, Marking { id, mark, only }: Marking) -> Result {
    let id = parse(&id)?;
    let only = only.map(|ids| ids.iter().map(|id| parse(id)).collect::<Result<Vec<_>>>());
    let is_forgetting = matches!(mark, Mark::Forget);
    let Affected { blocks, pinned, left_unpinned } = match (mark, only.transpose()?) {
        (Mark::Forget, Some(blocks)) => owner.forget_exactly(id, &blocks),
        (Mark::Forget, None) => owner.forget(id),
        (Mark::Restore, _) => owner.restore(id),
        (Mark::Pin, _) => owner.pin(id).map(|()| Affected::default()),
        (Mark::Unpin, _) => owner.unpin(id).map(|()| Affected::default()),
    }?;
    let [blocks, pinned, left_unpinned] = [blocks, pinned, left_unpinned]
        .map(|ids| ids.iter().map(ToString::to_string).collect::<Value>());
    let report = is_forgetting.then(|| super::removal::after_forgetting(owner, id)).transpose()?;
    Ok(
        json!({"blocks": blocks, "pinned": pinned, "left_unpinned": left_unpinned, "report": report}),
    )
}

fn to_confirm(status: &PaneStatus) -> Value {
    json!({"pane": status.pane.id.to_string()})
}
