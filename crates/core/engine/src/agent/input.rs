//! What the user sends an agent: their own words, and other people's.

use super::Agent;
use crate::Result;
use permit_base::now_ms;
use permit_kernel::{Basis, Event, Facts, Handle, ReadableId};
use permit_store::{SurfaceKey, View};

impl Agent {
    /// Stores somebody else's words as untrusted, and returns the handle that stands for them.
    /// `about` tells the user where they came from.
    pub fn paste(&self, text: String, about: &str) -> Result<Handle> {
        self.memory.write(|stepper| {
            stepper.step(Event::Pasted { text, about: about.into() })?;
            Ok(Handle(stepper.view().state().counters.handles))
        })
    }

    /// Stores what the user has just typed in this conversation, where its words then pass the gate.
    /// A repeat of their last message, as in a retry, is not stored twice.
    pub fn hear(&self, text: &str) -> Result<ReadableId> {
        self.hear_under(text, &[])
    }

    /// Likewise, and keeps the block's id as a memo under each key, in the same commit.
    pub fn hear_under(&self, text: &str, keys: &[SurfaceKey]) -> Result<ReadableId> {
        let conversation = &self.caller.conversation;
        let id = self.memory.write(|stepper| {
            let last = conversation.ids().pop();
            let id = match last.filter(|id| is_latest(stepper.view(), *id, text)) {
                Some(id) => id,
                None => stepper.step_to_block(Event::Heard(text.into()))?,
            };
            for key in keys {
                stepper.keep(&key.clone().into(), &id.to_string())?;
            }
            Ok(id)
        })?;
        conversation.push(id);
        Ok(id)
    }

    /// The user has just sent the words of block `id` again. They are stored anew under `keys`,
    /// unless they are still the latest message, or forgotten. Returns the block that holds them now.
    pub fn hear_again(&self, id: ReadableId, keys: &[SurfaceKey]) -> Result<ReadableId> {
        let outdated = self.memory.read(|view| {
            let block = view.readable(id).filter(|block| view.state().is_live(block))?;
            (!is_latest(view, id, &block.datum.text)).then_some(block.datum.text)
        })?;
        match outdated {
            Some(text) => self.hear_under(&text, keys),
            None => {
                self.caller.conversation.push(id);
                Ok(id)
            }
        }
    }
}

/// Whether the block holds `text`, was the last that the user typed, and still authorises calls.
fn is_latest(view: &View<'_>, id: ReadableId, text: &str) -> bool {
    view.state().instruction == Some(id)
        && view.age_ms(id, now_ms()) < view.policy().settings.typed_for_ms
        && view.readable(id).is_some_and(|block| {
            block.basis == Basis::Conversation && !block.withdrawn && block.datum.text == text
        })
}
