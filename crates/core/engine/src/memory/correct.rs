//! The owner's edit of a block.

use super::{Memory, Stepper};
use crate::{Error, Result};
use permit_kernel::{
    BlockRef, Deposit, Event, Facts, Intake, Label, Next, PaneStatus, Readable, ReadableId, Refusal,
};

#[derive(Debug)]
pub enum Correction {
    /// The new block. The old one is withdrawn.
    Typed(ReadableId),
    /// The edit is untrusted, and the old block stays, until this pane is accepted.
    Proposed(Box<PaneStatus>),
}

impl Memory {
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
                        return stepper.retype(&old, &copies, text).map(Correction::Typed);
                    }
                    copies.into_iter().map(BlockRef::Readable).collect()
                }
            };
            let about = if pasted { "holding pasted text" } else { "" };
            let edit = Deposit { parents, ..Deposit::new(Intake::Edit, text, about) };
            let edit = stepper.deposit(edit)?;
            Ok(Correction::Proposed(Box::new(stepper.review(vec![edit])?)))
        })
    }
}

impl Stepper<'_, '_> {
    fn retype(&mut self, old: &Readable, copies: &[ReadableId], text: &str) -> Result<ReadableId> {
        if old.datum.text == text {
            return Ok(old.id);
        }
        let was_pinned = copies.iter().any(|id| self.view().state().pinned.contains(id));
        let Next::Stored(new) = self.step(Event::Retyped { id: old.id, text: text.into() })? else {
            return Err(Error::Interrupted);
        };
        copies.iter().try_for_each(|id| self.step(Event::Forget(*id)).map(drop))?;
        if was_pinned {
            self.inherit_pin(new)?;
        }
        Ok(new)
    }
}
