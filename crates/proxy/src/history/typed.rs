//! Stores user messages as the owner's own words, once each, however often a history is sent.

use super::{Memos, Placed, trail};
use crate::fault::Result;
use crate::request::Role;
use permit_engine::{Conversation, Memory};
use permit_kernel::limits::BLOCK_BYTES;
use permit_kernel::{ReadableId, Refusal};

/// A typed message of a request's conversation. All must be stored before any call meets the gate.
pub(crate) enum Typing {
    Known(ReadableId),
    New {
        text: String,
        keys: Vec<String>,
    },
    /// A retry, or a new conversation in the same words. Either way they are the latest.
    Again {
        id: ReadableId,
        keys: Vec<String>,
    },
}

impl Typing {
    pub fn store(&self, memory: &Memory, conversation: &Conversation) -> Result<()> {
        match self {
            Self::Known(id) => conversation.push(*id),
            Self::New { text, keys } => drop(memory.hear_under(conversation, text, keys)?),
            Self::Again { id, keys } => memory.hear_again(conversation, *id, keys)?,
        }
        Ok(())
    }
}

struct Words {
    text: String,
    /// Says that these words were stored at some time. It outlasts any trimming.
    ever: String,
    /// For words that have no answer yet: says that they were stored after the same answer.
    here: Option<String>,
}

pub(super) fn plan(memos: &Memos, items: &[Placed]) -> Result<Vec<Typing>> {
    let (tail, mut answer, mut all) = (super::tail(items), [0; 32], Vec::new());
    for (at, placed) in items.iter().enumerate() {
        match placed.role() {
            Some(Role::Assistant) => answer = placed.digest,
            Some(Role::User) if placed.relayed.is_none() => {
                let text = placed.masked.visible();
                // The kernel's own refusal would come only after the model had been asked.
                if text.len() > BLOCK_BYTES {
                    return Err(permit_engine::Error::from(Refusal::TextTooLarge).into());
                }
                let own = trail::digest([text.as_bytes()]);
                let ever = format!("proxy/typed/{}", trail::name(&own));
                let here = (at >= tail).then(|| format!("{ever}/{}", trail::name(&answer)));
                all.extend((!text.is_empty()).then_some(Words { text, ever, here }));
            }
            _ if placed.is_resume() => answer = placed.digest,
            _ => {}
        }
    }
    let key = |words: &Words| words.here.as_ref().unwrap_or(&words.ever).clone();
    // Words that are sent again get a new block, perhaps from another process.
    let stored = memos.read(&Vec::from_iter(all.iter().map(key)))?;
    let count = all.len();
    let typing = |(at, (Words { text, ever, here }, stored)): (usize, (_, Option<String>))| {
        let is_just_sent = here.is_some() && at + 1 == count;
        let keys = here.into_iter().chain([ever]).collect();
        match stored.and_then(|id| id.parse().ok()) {
            Some(id) if is_just_sent => Typing::Again { id, keys },
            Some(id) => Typing::Known(id),
            None => Typing::New { text, keys },
        }
    };
    Ok(all.into_iter().zip(stored).enumerate().map(typing).collect())
}
