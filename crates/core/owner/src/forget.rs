//! The owner's forgetting of a block, and its undoing.

use crate::lineage::InForce;
use crate::pins::pin;
use crate::report::{Report, Section, Undo, as_text, each_as_text};
use crate::{Owner, Result};
use permit_display::list_at_most;
use permit_engine::Error;
use permit_engine::for_owner::Stepper;
use permit_kernel::{Event, Facts, ReadableId, Refusal};
use permit_store::MemoKey;
use serde::{Deserialize, Serialize};

/// Equal blocks are named up to this many, and else counted.
const NAMED_COPIES: usize = 10;

/// What a forgetting took, or a restoring brought back. Its lists are empty if nothing changed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Affected {
    /// The block that was named.
    #[serde(serialize_with = "as_text")]
    pub id: ReadableId,
    /// True for a forgetting.
    pub withdrawn: bool,
    /// The block and its copies, oldest first.
    #[serde(serialize_with = "each_as_text")]
    pub blocks: Vec<ReadableId>,
    /// Those of them that were pinned, or are again.
    #[serde(serialize_with = "each_as_text")]
    pub pinned: Vec<ReadableId>,
    /// Those that were pinned once, and for which the pins now have no room.
    #[serde(skip)]
    pub left_unpinned: Vec<ReadableId>,
    /// After a forgetting, what still lets the text pass the gate or the agent recall it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_force: Option<InForce>,
}

/// The memo of what went with a forgotten block.
#[derive(Default, Serialize, Deserialize)]
struct Taken {
    blocks: Vec<ReadableId>,
    pinned: Vec<ReadableId>,
}

impl From<&Affected> for Report {
    fn from(
        Affected { id, withdrawn, blocks, pinned, left_unpinned, in_force }: &Affected,
    ) -> Self {
        let id = *id;
        let all = |ids: &[ReadableId]| list_at_most(usize::MAX, ids.iter());
        let named = match blocks.as_slice() {
            [only] => only.to_string(),
            few if few.len() <= NAMED_COPIES => format!("the equal blocks {}", all(few)),
            many => format!("{} equal blocks", many.len()),
        };
        let was_pinned = !pinned.is_empty();
        let headline = match (withdrawn, blocks.is_empty()) {
            (true, true) => format!("{id} was forgotten already."),
            (true, false) => format!("Forgot {named}."),
            (false, true) => format!("{id} is not forgotten, so nothing changed."),
            (false, false) if was_pinned => {
                format!("Restored {named}, and pinned {} again.", all(pinned))
            }
            (false, false) => format!("Restored {named}."),
        };
        let undo = match withdrawn {
            true => Undo::Restore { id, has_copies: blocks.len() > 1, was_pinned },
            false => Undo::Forget(id, blocks.clone()),
        };
        let no_room = |id| format!("{id} was pinned, and is not now: {}.", Refusal::TooMuchPinned);
        Self {
            left: in_force.iter().flat_map(Section::in_force).collect(),
            warnings: left_unpinned.iter().map(no_room).collect(),
            undo: (!blocks.is_empty()).then_some(undo),
            ..Self::says(headline)
        }
    }
}

impl Owner {
    /// Withdraws the block, and any other with the same label and bytes.
    pub fn forget(&self, id: ReadableId) -> Result<Affected> {
        self.after_forgetting(id, self.write(|stepper| withdraw_with_copies(stepper, id))?)
    }

    /// Likewise with no report, for which the whole log may have to be read.
    pub fn forget_quietly(&self, id: ReadableId) -> Result<()> {
        self.write(|stepper| withdraw_with_copies(stepper, id).map(drop))
    }

    /// Takes back the operation whose report had this step.
    pub fn undo(&self, step: Undo) -> Result<Report> {
        Ok(match step {
            Undo::Restore { id, .. } => Report::from(&self.restore(id)?),
            Undo::Forget(id, blocks) => {
                let taken = self.write(|stepper| withdraw(stepper, id, &blocks))?;
                Report::from(&self.after_forgetting(id, taken)?)
            }
            Undo::Pin(id) => Report::from(&self.pin(id)?),
            Undo::Unpin(id) => Report::from(&self.unpin(id)?),
            Undo::Reinstate(record) => Report::of_reinstating(&self.undo_revocation(record)?),
        })
    }

    fn after_forgetting(
        &self,
        id: ReadableId,
        Taken { blocks, pinned }: Taken,
    ) -> Result<Affected> {
        let in_force = Some(self.in_force_without(id)?);
        Ok(Affected { id, withdrawn: true, blocks, pinned, left_unpinned: Vec::new(), in_force })
    }

    /// Brings the block back, with the copies and the pins that went when it was forgotten.
    pub fn restore(&self, id: ReadableId) -> Result<Affected> {
        self.write(|stepper| {
            let memo = stepper.view().memo(&MemoKey::Forgotten(id));
            let taken: Taken =
                memo.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
            let mut back = Taken::default();
            let mut left_unpinned = Vec::new();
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
                    Err(Error::Refused(Refusal::TooMuchPinned)) => left_unpinned.push(each),
                    Err(error) => return Err(error),
                }
            }
            let Taken { blocks, pinned } = back;
            Ok(Affected { id, withdrawn: false, blocks, pinned, left_unpinned, in_force: None })
        })
    }
}

fn withdraw_with_copies(
    stepper: &mut Stepper<'_, '_>,
    id: ReadableId,
) -> permit_engine::Result<Taken> {
    let block = stepper.view().readable(id).ok_or(Refusal::NoSuchBlock(id))?;
    withdraw(stepper, id, &stepper.view().equal_blocks(&block))
}

/// A withdrawal takes a pin with it and leaves no trace of that, so a memo says what went with `id`.
fn withdraw(
    stepper: &mut Stepper<'_, '_>,
    id: ReadableId,
    blocks: &[ReadableId],
) -> permit_engine::Result<Taken> {
    let mut taken = Taken::default();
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
