//! Stores user messages as the owner's own words, once each, however often a history is sent.
//!
//! The same words may be typed in many conversations, each time into a block of their own. The turn
//! that answered a message recalls its block, so that no conversation renews the words of another.

use super::{Annotated, Memos, Turn, TurnId, digests};
use crate::error::Result;
use crate::request::Role;
use permit_engine::{Agent, Conversation, SurfaceKey};
use permit_kernel::limits::BLOCK_BYTES;
use permit_kernel::{ReadableId, Refusal};
use std::collections::{HashMap, HashSet};

/// The digests of messages, each with its block.
pub(crate) type TypedBlocks = Vec<(String, ReadableId)>;

/// The typed messages of a request's conversation, oldest first. All must be stored before any call
/// meets the gate.
#[derive(Default)]
pub(crate) struct TypedMessages {
    /// Those of the response that the request continues.
    earlier: Vec<ReadableId>,
    /// Those of its history, with their digests.
    messages: Vec<(String, TypedMessage)>,
}

enum TypedMessage {
    /// A turn of the history recalls its block.
    Recalled(ReadableId),
    Known(ReadableId),
    New {
        text: String,
        keys: Vec<SurfaceKey>,
    },
    /// A retry, or a new conversation in the same words. Either way they are the latest.
    Again {
        id: ReadableId,
        keys: Vec<SurfaceKey>,
    },
}

impl TypedMessages {
    pub fn is_empty(&self) -> bool {
        self.earlier.is_empty() && self.messages.is_empty()
    }

    /// Returns the messages that no turn recalls so far. `agent` is within `conversation`.
    pub fn store(self, agent: &Agent, conversation: &Conversation) -> Result<TypedBlocks> {
        self.earlier.into_iter().for_each(|id| conversation.push(id));
        let mut heard = TypedBlocks::new();
        for (name, message) in self.messages {
            match message {
                TypedMessage::Recalled(id) => conversation.push(id),
                TypedMessage::Known(id) => {
                    conversation.push(id);
                    heard.push((name, id));
                }
                TypedMessage::New { text, keys } => {
                    heard.push((name, agent.hear_under(&text, &keys)?));
                }
                TypedMessage::Again { id, keys } => {
                    heard.push((name, agent.hear_again(id, &keys)?));
                }
            }
        }
        Ok(heard)
    }
}

/// The typed part of one user message, while its block is looked for.
struct UserText {
    /// Its item's place in the history.
    at: usize,
    text: String,
    name: String,
    /// For words that have no answer yet: says that they were stored after the same answer.
    here: Option<SurfaceKey>,
    recalled: Option<ReadableId>,
}

impl UserText {
    /// Names the first block that ever held them. It outlasts any trimming.
    fn ever(&self) -> SurfaceKey {
        SurfaceKey::ProxyTyped(self.name.clone())
    }
}

pub(super) fn plan(
    memos: &Memos,
    items: &[Annotated],
    turns: &HashMap<TurnId, Turn>,
    continued: Option<&Turn>,
) -> Result<TypedMessages> {
    let mut all = words_of(items)?;
    take_from_turns(&mut all, items, turns);
    // Past the cache: words that are sent again get a new block, perhaps from another process.
    let lacking = all.iter().filter(|words| words.recalled.is_none());
    let keys = lacking.flat_map(|words| words.here.clone().into_iter().chain([words.ever()]));
    let keys = Vec::from_iter(keys);
    let found = keys.iter().zip(memos.read(&keys)?);
    let stored: HashMap<_, ReadableId> =
        found.filter_map(|(key, id)| Some((key, id?.parse().ok()?))).collect();

    let last = all.last().map(|words| words.at);
    let classify = |words: UserText| {
        let ever = words.ever();
        let UserText { at, text, name, here, recalled } = words;
        let known = stored.get(here.as_ref().unwrap_or(&ever)).copied();
        let is_just_sent = here.is_some() && Some(at) == last;
        let is_first = !stored.contains_key(&ever);
        let keys = here.into_iter().chain(is_first.then_some(ever)).collect();
        let message = match (recalled, known) {
            (Some(id), _) => TypedMessage::Recalled(id),
            (None, Some(id)) if is_just_sent => TypedMessage::Again { id, keys },
            (None, Some(id)) => TypedMessage::Known(id),
            (None, None) => TypedMessage::New { text, keys },
        };
        (name, message)
    };
    let earlier = continued.map(|turn| turn.typed.clone()).unwrap_or_default();
    Ok(TypedMessages { earlier, messages: all.into_iter().map(classify).collect() })
}

fn words_of(items: &[Annotated]) -> Result<Vec<UserText>> {
    let (tail, mut answer, mut all) = (super::tail(items), [0; 32], Vec::new());
    for (at, annotated) in items.iter().enumerate() {
        match annotated.role() {
            Some(Role::Assistant) => answer = annotated.digest,
            Some(Role::User) if annotated.relayed.is_none() => {
                let text = annotated.masked.visible();
                // The kernel's own refusal would come only after the model had been asked.
                if text.len() > BLOCK_BYTES {
                    return Err(permit_engine::Error::from(Refusal::TextTooLarge).into());
                }
                let name = digests::name(&digests::digest([text.as_bytes()]));
                let mut words = UserText { at, text, name, here: None, recalled: None };
                words.here = (at >= tail).then(|| {
                    SurfaceKey::ProxyTypedAfter(words.name.clone(), digests::name(&answer))
                });
                all.extend((!words.text.is_empty()).then_some(words));
            }
            _ if annotated.is_resume() => answer = annotated.digest,
            _ => {}
        }
    }
    Ok(all)
}

/// Gives each message the block that the nearest later turn recalls for its words.
fn take_from_turns(all: &mut [UserText], items: &[Annotated], turns: &HashMap<TurnId, Turn>) {
    let mut recalled: HashMap<&str, Vec<ReadableId>> = HashMap::new();
    let mut seen = HashSet::new();
    let mut end = items.len();
    for words in all.iter_mut().rev() {
        let later = items.get(words.at..end).unwrap_or_default().iter().rev();
        let newly_met = later.flat_map(|annotated| &annotated.turns).filter(|id| seen.insert(**id));
        for (name, id) in newly_met.filter_map(|id| turns.get(id)).flat_map(|turn| &turn.heard) {
            recalled.entry(name).or_default().push(*id);
        }
        words.recalled = recalled.get_mut(words.name.as_str()).and_then(Vec::pop);
        end = words.at;
    }
}
