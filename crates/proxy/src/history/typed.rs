//! Stores user messages as the owner's own words, once each, however often a history is sent.

use super::{Memos, Placed, trail};
use crate::fault::Result;
use crate::request::Role;
use permit_engine::Memory;
use permit_kernel::limits::BLOCK_BYTES;
use permit_kernel::{ReadableId, Refusal};

/// What a request adds to the typed blocks. It must be stored before any call meets the gate.
pub(crate) enum Typing {
    New { text: String, keys: Vec<String> },
    Again(ReadableId),
}

impl Typing {
    pub fn store(&self, memory: &Memory) -> Result<()> {
        Ok(match self {
            Self::New { text, keys } => memory.type_in_under(text, keys).map(drop),
            Self::Again(id) => memory.type_again(*id),
        }?)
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
    let key = |words: &Words| Some(words.here.as_ref().unwrap_or(&words.ever).clone());
    let stored = memos.find(all.iter().map(key))?;
    let (count, mut typings) = (all.len(), Vec::new());
    for (at, (Words { text, ever, here }, stored)) in all.into_iter().zip(stored).enumerate() {
        match stored.and_then(|id| id.parse().ok()) {
            // A retry, or a new conversation in the same words. Either way they are the latest.
            Some(id) if here.is_some() && at + 1 == count => typings.push(Typing::Again(id)),
            Some(_) => {}
            None => {
                typings.push(Typing::New { text, keys: here.into_iter().chain([ever]).collect() })
            }
        }
    }
    Ok(typings)
}
