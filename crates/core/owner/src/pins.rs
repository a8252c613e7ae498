//! Standing preferences: readable blocks that open every conversation.

use crate::report::{Report, Section, Undo, as_text};
use crate::{Owner, Result};
use permit_engine::Error;
use permit_engine::for_owner::Stepper;
use permit_kernel::{Event, Facts, Label, Notice, Pane, ReadableId, Recalled, Refusal, Scope};
use serde::Serialize;
use std::collections::BTreeSet;

/// What came of pinning or unpinning a block.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Pinning {
    #[serde(serialize_with = "as_text")]
    pub id: ReadableId,
    pub pinned: bool,
    #[serde(skip)]
    pub was_pinned: bool,
}

impl From<&Pinning> for Report {
    fn from(&Pinning { id, pinned, was_pinned }: &Pinning) -> Self {
        let through_mcp = "An MCP host gets it when it next connects, in the server's instructions, \
                           which some hosts drop";
        let headline = match (pinned, was_pinned) {
            (true, _) => {
                format!("Pinned {id}. The agent sees it at the start of every conversation.")
            }
            (false, true) => format!("Unpinned {id}. The agent can still recall it."),
            (false, false) => format!("{id} is not pinned, so nothing changed."),
        };
        let undo = if pinned { Undo::Unpin(id) } else { Undo::Pin(id) };
        Self {
            remarks: Vec::from_iter(pinned.then(|| Section::says(through_mcp))),
            undo: (pinned != was_pinned).then_some(undo),
            ..Self::says(headline)
        }
    }
}

impl Owner {
    /// The pinned blocks, oldest first.
    pub fn pinned(&self) -> Result<Vec<Recalled>> {
        Ok(self.memory.pinned()?)
    }

    /// Puts a block before every conversation.
    pub fn pin(&self, id: ReadableId) -> Result<Pinning> {
        self.write(|stepper| {
            let was_pinned = stepper.view().state().pinned.contains(&id);
            pin(stepper, id).map(|()| Pinning { id, pinned: true, was_pinned })
        })
    }

    pub fn unpin(&self, id: ReadableId) -> Result<Pinning> {
        self.write(|stepper| {
            stepper.view().readable(id).ok_or(Refusal::NoSuchBlock(id))?;
            let was_pinned = stepper.view().state().pinned.contains(&id);
            stepper.step(Event::Pin { id, pinned: false })?;
            Ok(Pinning { id, pinned: false, was_pinned })
        })
    }
}

/// Pins a block. One whose lease has run out gives up its place first.
pub(crate) fn pin(stepper: &mut Stepper<'_, '_>, id: ReadableId) -> permit_engine::Result<()> {
    let (view, state) = (stepper.view(), stepper.view().state());
    let is_dead = |id: &ReadableId| !view.readable(*id).is_some_and(|it| state.is_live(&it));
    for id in state.pinned.iter().copied().filter(is_dead).collect::<Vec<_>>() {
        stepper.step(Event::Pin { id, pinned: false })?;
    }
    stepper.step(Event::Pin { id, pinned: true }).map(drop)
}

/// Pins the replacement of a pinned block, or tells the owner why not.
pub(crate) fn inherit_pin(
    stepper: &mut Stepper<'_, '_>,
    id: ReadableId,
) -> permit_engine::Result<()> {
    pin_or_tell(stepper, id, "replaces a pinned block")
}

/// `claim` says why the block should have a pin.
pub(crate) fn pin_or_tell(
    stepper: &mut Stepper<'_, '_>,
    id: ReadableId,
    claim: &str,
) -> permit_engine::Result<()> {
    match pin(stepper, id) {
        Err(Error::Refused(refusal)) => {
            let message = format!("{id} {claim}, and is not pinned: {refusal}.");
            stepper.step(Event::Notice(Notice { message, quote: None })).map(drop)
        }
        pinned => pinned,
    }
}

/// After a decision on `pane`, moves the pins that it took off the blocks that it replaced.
pub(crate) fn move_pins(
    stepper: &mut Stepper<'_, '_>,
    pane: &Pane,
    before: &BTreeSet<ReadableId>,
) -> permit_engine::Result<()> {
    for old in pane.replaces().iter().filter(|old| before.contains(&old.id)) {
        let view = stepper.view();
        let Some(new) = pane.values.get(old.value).map(|value| &value.datum) else { continue };
        let stayed = pane.replaces().iter().filter(|other| other.datum == *new);
        let stayed = stayed.filter_map(|other| view.readable(other.id));
        let copy = view.find_equal(&Label::Confirmed(Scope::Read), new);
        let heir = stayed.chain(copy).find(|block| view.state().is_live(block));
        if let Some(heir) = heir.filter(|_| !view.state().pinned.contains(&old.id)) {
            inherit_pin(stepper, heir.id)?;
        }
    }
    Ok(())
}
