//! The owner's forgetting of a block, and its undoing.

use crate::Owner;
use crate::Result;
use crate::pins::pin;
use permit_engine::Error;
use permit_engine::for_owner::Stepper;
use permit_kernel::{Event, Facts, ReadableId, Refusal};
use permit_store::MemoKey;
use serde::{Deserialize, Serialize};

/// What a forgetting took, or a restoring brought back. It is empty if nothing changed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affected {
    /// The block and its copies, oldest first.
    pub blocks: Vec<ReadableId>,
    /// Those of them that were pinned, or are again.
    pub pinned: Vec<ReadableId>,
    /// Those that were pinned once, and for which the pins now have no room.
    #[serde(skip)]
    pub left_unpinned: Vec<ReadableId>,
}

impl Owner {
    /// Withdraws the block, and any other with the same label and bytes.
    pub fn forget(&self, id: ReadableId) -> Result<Affected> {
        self.write(|stepper| {
            let block = stepper.view().readable(id).ok_or(Refusal::NoSuchBlock(id))?;
            let copies = stepper.view().equal_blocks(&block);
            withdraw(stepper, id, &copies)
        })
    }

    /// Withdraws these blocks and no copy of them, which undoes the restoring of `id`.
    pub fn forget_exactly(&self, id: ReadableId, blocks: &[ReadableId]) -> Result<Affected> {
        self.write(|stepper| withdraw(stepper, id, blocks))
    }

    /// Brings the block back, with the copies and the pins that went when it was forgotten.
    pub fn restore(&self, id: ReadableId) -> Result<Affected> {
        self.write(|stepper| {
            let memo = stepper.view().memo(&MemoKey::Forgotten(id));
            let taken: Affected =
                memo.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
            let mut back = Affected::default();
            let copies = taken.blocks.iter().copied().filter(|copy| *copy != id);
            for each in std::iter::once(id).chain(copies) {
                let view = stepper.view();
                let block = view.readable(each).filter(|block| block.withdrawn);
                let can_return = block.is_some_and(|it| !view.state().has_lapsed(each, &it.label));
                // The kernel says what is wrong with the block that was named.
                if can_return || each == id {
                    stepper.step(Event::Restore(each))?;
                }
                back.blocks.extend(can_return.then_some(each));
                if stepper
                    .view()
                    .memo(&MemoKey::Forgotten(each))
                    .is_some_and(|memo| !memo.is_empty())
                {
                    stepper.keep(&MemoKey::Forgotten(each), "")?;
                }
            }
            back.blocks.sort();
            for each in taken.pinned.into_iter().filter(|each| back.blocks.contains(each)) {
                match pin(stepper, each) {
                    Ok(()) => back.pinned.push(each),
                    Err(Error::Refused(Refusal::TooMuchPinned)) => back.left_unpinned.push(each),
                    Err(error) => return Err(error),
                }
            }
            Ok(back)
        })
    }
}

/// A withdrawal takes a pin with it and leaves no trace of that, so a memo says what went with `id`.
fn withdraw(
    stepper: &mut Stepper<'_, '_>,
    id: ReadableId,
    blocks: &[ReadableId],
) -> permit_engine::Result<Affected> {
    let mut taken = Affected::default();
    for each in blocks.iter().copied() {
        if !stepper.view().readable(each).ok_or(Refusal::NoSuchBlock(each))?.withdrawn {
            taken.blocks.push(each);
            taken.pinned.extend(stepper.view().state().pinned.get(&each));
            stepper.step(Event::Forget(each))?;
        }
    }
    if !taken.pinned.is_empty() || taken.blocks.iter().any(|each| *each != id) {
        let memo = serde_json::to_string(&taken).map_err(permit_store::Error::from)?;
        for holder in taken.pinned.iter().filter(|pinned| **pinned != id).chain([&id]) {
            stepper.keep(&MemoKey::Forgotten(*holder), &memo)?;
        }
    }
    Ok(taken)
}
