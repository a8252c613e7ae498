//! Standing preferences: readable blocks that open every conversation.

use super::{Memory, Session, Stepper, step};
use crate::{Error, Result};
use permit_kernel::{
    Event, Facts, Label, Next, Notice, Pane, ReadableId, Recalled, Refusal, Scope,
};
use std::collections::BTreeSet;

const HEADING: &str = "The user has pinned these blocks of memory to every conversation. Each is \
                       given as its id, its label and its text in JSON. memory_forget leaves them: \
                       only the user can take one away, with `permit forget ID`.";

impl Memory {
    pub fn pin(&self, id: ReadableId) -> Result<()> {
        self.write(|stepper| stepper.pin(id))
    }

    pub fn unpin(&self, id: ReadableId) -> Result<()> {
        self.write(|stepper| {
            stepper.view().readable(id).ok_or(Refusal::NoSuchBlock(id))?;
            stepper.step(Event::Pin { id, pinned: false }).map(drop)
        })
    }

    /// Oldest first.
    pub fn pinned(&self) -> Result<Vec<Recalled>> {
        if self.read(|view| view.state().pinned.is_empty())? {
            return Ok(Vec::new());
        }
        self.upkeep()?;
        let recalled = self.with_session(|Session { store, schemas }| {
            Ok(store.read(|view| {
                step(view, schemas, &permit_kernel::NoCommunity, Event::RecallPinned).next
            })?)
        });
        match recalled? {
            Next::Reply(reply) => Ok(reply.blocks().to_vec()),
            _ => Err(Error::Interrupted),
        }
    }

    /// The end of the agent's instructions. Its bytes change only when the pinned blocks do, so a
    /// provider's cache of the prompt stays good.
    pub fn pinned_text(&self) -> Result<Option<String>> {
        let blocks = self.pinned()?;
        let lines = blocks.iter().map(|Recalled { id, label, text, scope, argument, .. }| {
            let kept = scope.as_ref().zip(argument.as_ref());
            let kept = kept.map_or(String::new(), |(tool, name)| format!(" for {tool} as {name}"));
            format!("\n{id} {label}{kept} {}", serde_json::Value::from(text.as_str()))
        });
        Ok((!blocks.is_empty()).then(|| HEADING.to_owned() + &lines.collect::<String>()))
    }
}

impl Stepper<'_, '_> {
    /// A block whose lease has run out gives up its place first.
    pub(super) fn pin(&mut self, id: ReadableId) -> Result<()> {
        let (view, state) = (self.view(), self.view().state());
        let is_dead = |id: &ReadableId| !view.readable(*id).is_some_and(|it| state.is_live(&it));
        for id in state.pinned.iter().copied().filter(is_dead).collect::<Vec<_>>() {
            self.step(Event::Pin { id, pinned: false })?;
        }
        self.step(Event::Pin { id, pinned: true }).map(drop)
    }

    /// Pins the replacement of a pinned block, or tells the owner why not.
    pub(super) fn inherit_pin(&mut self, id: ReadableId) -> Result<()> {
        self.pin_or_tell(id, "replaces a pinned block")
    }

    /// `claim` says why the block should have a pin.
    pub(super) fn pin_or_tell(&mut self, id: ReadableId, claim: &str) -> Result<()> {
        match self.pin(id) {
            Err(Error::Refused(refusal)) => {
                let message = format!("{id} {claim}, and is not pinned: {refusal}.");
                self.step(Event::Notice(Notice { message, quote: None })).map(drop)
            }
            pinned => pinned,
        }
    }

    /// After a decision on `pane`, moves the pins that it took off the blocks that it replaced.
    pub(super) fn move_pins(&mut self, pane: &Pane, before: &BTreeSet<ReadableId>) -> Result<()> {
        for old in pane.replaces().iter().filter(|old| before.contains(&old.id)) {
            let view = self.view();
            let Some(new) = pane.values.get(old.value).map(|value| &value.datum) else { continue };
            let stayed = pane.replaces().iter().filter(|other| other.datum == *new);
            let stayed = stayed.filter_map(|other| view.readable(other.id));
            let copy = view.find_equal(&Label::Confirmed(Scope::Read), new);
            let heir = stayed.chain(copy).find(|block| view.state().is_live(block));
            if let Some(heir) = heir.filter(|_| !view.state().pinned.contains(&old.id)) {
                self.inherit_pin(heir.id)?;
            }
        }
        Ok(())
    }
}
