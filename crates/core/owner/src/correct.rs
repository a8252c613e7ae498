//! The owner's edit of a block.

use crate::pins::inherit_pin;
use crate::report::{Report, Section};
use crate::review::open_review;
use crate::{Owner, Result};
use permit_engine::for_owner::Stepper;
use permit_kernel::{
    BlockRef, Deposit, Event, Facts, Intake, Label, PaneStatus, Readable, ReadableId, Refusal,
};

/// What came of an edit.
#[derive(Debug)]
pub enum Correction {
    /// The new block. The old one is withdrawn.
    Typed(ReadableId),
    /// The edit is untrusted, and the old block stays, until this pane is accepted.
    Proposed(Box<PaneStatus>),
}

impl Report {
    /// For a [`Correction::Typed`].
    pub fn of_correction(old: BlockRef, new: ReadableId) -> Self {
        match old {
            BlockRef::Readable(old) if old != new => Self {
                remarks: vec![Section::withdrawn(old)],
                ..Self::says(format!("Stored {new} in place of {old}."))
            },
            _ => Self::says(format!("{old} says that already.")),
        }
    }
}

impl Owner {
    /// Replaces a block, and any other with the same label and bytes. `pasted` says that some of
    /// `text` may not come from the keyboard.
    pub fn correct(&self, block: BlockRef, text: &str, pasted: bool) -> Result<Correction> {
        self.write(|stepper| {
            let view = stepper.view();
            let parents = match block {
                BlockRef::Untrusted(id) => {
                    view.untrusted(id).and_then(|it| it.payload).ok_or(Refusal::NoSuchNote(id))?;
                    vec![block]
                }
                BlockRef::Readable(id) => {
                    let old = view.readable(id).ok_or(Refusal::NoSuchBlock(id))?;
                    view.state().require_live(&old)?;
                    let copies = view.equal_blocks(&old);
                    if old.label == Label::Typed && !pasted {
                        return retype(stepper, &old, &copies, text).map(Correction::Typed);
                    }
                    copies.into_iter().map(BlockRef::Readable).collect()
                }
            };
            let about = if pasted { "holding pasted text" } else { "" };
            let edit = Deposit { parents, ..Deposit::new(Intake::Edit, text, about) };
            let edit = stepper.deposit(edit)?;
            Ok(Correction::Proposed(Box::new(open_review(stepper, vec![edit])?)))
        })
    }
}

fn retype(
    stepper: &mut Stepper<'_, '_>,
    old: &Readable,
    copies: &[ReadableId],
    text: &str,
) -> permit_engine::Result<ReadableId> {
    if old.datum.text == text {
        return Ok(old.id);
    }
    let was_pinned = copies.iter().any(|id| stepper.view().state().pinned.contains(id));
    let new = stepper.step_to_block(Event::Retyped { id: old.id, text: text.into() })?;
    copies.iter().try_for_each(|id| stepper.step(Event::Forget(*id)).map(drop))?;
    if was_pinned {
        inherit_pin(stepper, new)?;
    }
    Ok(new)
}
