//! Storing the user's own words: to be remembered, or as a message of a conversation.

use super::{Memory, Stepper};
use crate::{Conversation, Error, Result};
use permit_base::now_ms;
use permit_kernel::{Basis, Event, Facts, Next, ReadableId};
use permit_store::View;

impl Memory {
    /// Stores the owner's own words as typed blocks: all of them, or none. They belong to no
    /// conversation, so they are remembered and authorise nothing.
    pub fn add(&self, texts: &[String]) -> Result<Vec<ReadableId>> {
        self.write(|stepper| {
            texts.iter().map(|it| stepper.store(Event::Typed(it.into()))).collect()
        })
    }

    /// Stores what the user has just typed in `conversation`, unless it repeats their last message
    /// there, as a retry does.
    pub fn hear(&self, conversation: &Conversation, text: &str) -> Result<ReadableId> {
        self.hear_under(conversation, text, &[])
    }

    /// Likewise, and keeps the block's id as a memo under each key, in the same commit.
    pub fn hear_under(
        &self,
        conversation: &Conversation,
        text: &str,
        keys: &[String],
    ) -> Result<ReadableId> {
        let id = self.write(|stepper| {
            let last = conversation.ids().pop();
            let id = match last.filter(|id| is_latest(stepper.view(), *id, text)) {
                Some(id) => id,
                None => stepper.store(Event::Heard(text.into()))?,
            };
            keys.iter().try_for_each(|key| stepper.keep(key, &id.to_string())).map(|()| id)
        })?;
        conversation.push(id);
        Ok(id)
    }

    /// The user has just sent the words of block `id` again. They are stored anew under `keys`,
    /// unless they are still the latest message, or forgotten. Returns the block that holds them now.
    pub fn hear_again(
        &self,
        conversation: &Conversation,
        id: ReadableId,
        keys: &[String],
    ) -> Result<ReadableId> {
        let outdated = self.read(|view| {
            let block = view.readable(id).filter(|block| view.state().is_live(block))?;
            (!is_latest(view, id, &block.datum.text)).then_some(block.datum.text)
        })?;
        match outdated {
            Some(text) => self.hear_under(conversation, &text, keys),
            None => {
                conversation.push(id);
                Ok(id)
            }
        }
    }
}

impl Stepper<'_, '_> {
    fn store(&mut self, words: Event) -> Result<ReadableId> {
        match self.step(words)? {
            Next::Stored(id) => Ok(id),
            _ => Err(Error::Interrupted),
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
