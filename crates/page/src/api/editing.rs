//! The owner's changes to blocks. An answer names the new block, or the pane that must confirm it.

use super::blocks::block_ref;
use super::parse;
use crate::problem::Result;
use permit_engine::{Correction, Memory};
use permit_kernel::{PaneStatus, limits::REVIEW_BLOCKS};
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
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Forget,
    Restore,
    Pin,
    Unpin,
}

pub(super) fn add(memory: &Memory, Words { text, pasted }: Words) -> Result {
    if pasted {
        return Ok(to_confirm(&memory.add_pasted(text)?));
    }
    Ok(json!({"block": memory.add(&[text])?.first().map(ToString::to_string)}))
}

pub(super) fn correct(memory: &Memory, Edit { id, words }: Edit) -> Result {
    Ok(match memory.correct(block_ref(&id)?, &words.text, words.pasted)? {
        Correction::Typed(id) => json!({"block": id.to_string()}),
        Correction::Proposed(status) => to_confirm(&status),
    })
}

/// Puts the first of these blocks on one pane, and as many more as can be read in one sitting.
pub(super) fn review(memory: &Memory, Batch { ids }: Batch) -> Result {
    let (mut taken, mut bytes) = (Vec::new(), 0);
    for id in ids.iter().take(REVIEW_BLOCKS) {
        let id = parse(id)?;
        let payload = memory.untrusted_block(id)?.and_then(|block| block.payload);
        bytes += payload.map_or(0, |payload| payload.datum.text.len());
        if bytes > SITTING_BYTES && !taken.is_empty() {
            break;
        }
        taken.push(id);
    }
    Ok(to_confirm(&memory.review(&taken)?))
}

pub(super) fn mark(memory: &Memory, Marking { id, mark }: Marking) -> Result {
    let id = parse(&id)?;
    match mark {
        Mark::Forget => memory.forget(id),
        Mark::Restore => memory.restore(id),
        Mark::Pin => memory.pin(id),
        Mark::Unpin => memory.unpin(id),
    }?;
    Ok(json!({}))
}

fn to_confirm(status: &PaneStatus) -> Value {
    json!({"pane": status.pane.id.to_string()})
}
