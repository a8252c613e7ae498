//! Stores user messages as the owner's own words, once each, however often a history is sent.

use super::{Memos, Placed, trail};
use crate::fault::Result;
use crate::request::Role;

struct Words {
    text: String,
    /// Says that these words were stored at some time. It outlasts any trimming.
    ever: String,
    /// For words that have no answer yet: says that they were stored after the same answer.
    here: Option<String>,
}

pub(super) fn store(
    memos: &Memos,
    items: &[Placed],
    to_keep: &mut Vec<(String, String)>,
) -> Result<()> {
    let (tail, mut answer, mut all) = (super::tail(items), [0; 32], Vec::new());
    for (at, placed) in items.iter().enumerate() {
        match placed.role() {
            Some(Role::Assistant) => answer = placed.digest,
            Some(Role::User) if placed.relayed.is_none() => {
                let text = placed.masked.visible();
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
    let count = all.len();
    for (at, (Words { text, ever, here }, stored)) in all.into_iter().zip(stored).enumerate() {
        match stored.and_then(|id| id.parse().ok()) {
            // A retry, or a new conversation in the same words. Either way they are the latest.
            Some(id) if here.is_some() && at + 1 == count => memos.memory.type_again(id)?,
            Some(_) => {}
            None => {
                let id = memos.memory.type_in(&text)?;
                to_keep.extend(here.into_iter().chain([ever]).map(|key| (key, id.to_string())));
            }
        }
    }
    Ok(())
}
