//! Turns the client's history into the model's: what the model saw before, and handles for the rest.

mod matching;
mod memos;
mod pastes;
mod rebuild;
mod relayed;
mod trail;
mod transcripts;
mod turn;
mod typed;
mod untrusted;

pub(crate) use matching::Sequel;
pub(crate) use memos::Memos;
pub(crate) use turn::{Answer, CallId, Fate, Round, Turn, TurnId};
pub(crate) use typed::{Heard, Typings};

use crate::dialect::Dialect;
use crate::error::{Error, Result};
use crate::request::{Item, Role};
use permit_engine::UserMessages;
use permit_engine::content::whole_text;
use relayed::Relayed;
use serde_json::Value;
use std::collections::HashMap;
use trail::{Digest, Position};
use untrusted::Masked;

const ITEMS: usize = 20_000;

pub(crate) struct Restored {
    /// In the provider's form, with the system prompt first.
    pub history: Vec<Value>,
    /// The provider's id for the response that holds the rest.
    pub continues: Option<String>,
    pub sequel: Sequel,
    pub typings: Typings,
}

/// An item, and what is known of it.
struct Placed {
    item: Item,
    position: Position,
    digest: Digest,
    turns: Vec<TurnId>,
    relayed: Option<Relayed>,
    /// A message's parts, or the output of a call that is not ours.
    masked: Masked,
    handles: String,
}

/// Nothing is stored until the whole request is known to be acceptable.
pub(crate) fn restore<D: Dialect>(
    memos: &Memos,
    items: Vec<Item>,
    end_user: &str,
    instructions: &str,
) -> Result<Restored> {
    if items.len() > ITEMS {
        return Err(Error::invalid(format!("The history is over the limit of {ITEMS} items.")));
    }
    memos.drop_erased()?;
    let mut position = Position::start(D::NAME, end_user);
    let place = |item| {
        let (digest, turns, relayed, masked, handles) = Default::default();
        let mut placed = Placed { item, position, digest, turns, relayed, masked, handles };
        placed.digest = match placed.role().filter(|role| role.instructs()) {
            Some(role) => {
                placed.mask()?;
                trail::of_instructions(role, placed.masked.shown())
            }
            None => trail::of_item(&placed.item),
        };
        position = position.after(&placed.item, placed.digest);
        Ok(placed)
    };
    let mut items = items.into_iter().map(place).collect::<Result<Vec<_>>>()?;
    let turns = matching::find::<D>(memos, &mut items)?;
    let continued = continued(&items, &turns)?;
    let continues = continued.map(|turn| turn.response_id.clone());
    let relayed = relayed::mark(memos, &mut items, &turns)?;
    let is_bare = |placed: &&mut Placed| placed.turns.is_empty() && !placed.instructs();
    items.iter_mut().filter(is_bare).try_for_each(Placed::mask)?;

    let is_typed = memos.agent.config().proxy.user_messages == UserMessages::Typed;
    let typings = match is_typed {
        true => typed::plan(memos, &items, &turns, continued)?,
        false => Typings::default(),
    };
    let pastes = pastes::assign(memos, &mut items, &turns)?;
    let history = rebuild::history::<D>(memos, items, turns, instructions)?;
    let sequel = Sequel { dialect: D::NAME, position, pastes, relayed };
    Ok(Restored { history, continues, sequel, typings })
}

pub(crate) fn unseen_response() -> Error {
    let reason = "that response did not come through this proxy, so the provider's history of it \
                  may hold anything. Send the history in `input`";
    Error::unmediated("previous_response_id", reason)
}

fn continued<'a>(items: &[Placed], turns: &'a HashMap<TurnId, Turn>) -> Result<Option<&'a Turn>> {
    let Some(resume) = items.iter().find(|placed| placed.is_resume()) else { return Ok(None) };
    let turn = resume.turns.first().and_then(|id| turns.get(id)).ok_or_else(unseen_response)?;
    Ok(Some(turn))
}

/// Where the items that have no answer yet begin. The start of an answer, at the very end, is none.
fn tail(items: &[Placed]) -> usize {
    let earlier = items.split_last().map(|(_, earlier)| earlier).unwrap_or_default();
    earlier.iter().rposition(|placed| placed.role() == Some(Role::Assistant)).map_or(0, |at| at + 1)
}

impl Placed {
    fn role(&self) -> Option<Role> {
        match &self.item {
            Item::Message(message) => Some(message.role),
            _ => None,
        }
    }

    fn instructs(&self) -> bool {
        self.role().is_some_and(Role::instructs)
    }

    fn is_resume(&self) -> bool {
        matches!(self.item, Item::Resume(_))
    }

    fn mask(&mut self) -> Result<()> {
        match &mut self.item {
            Item::Message(message) => {
                let mut parts = std::mem::take(&mut message.parts);
                if self.relayed == Some(Relayed::Resolved) {
                    parts.iter_mut().for_each(|part| part.is_attachment = true);
                }
                self.masked = untrusted::mask(parts, message.role)?;
                transcripts::refuse(self.masked.shown())?;
            }
            Item::Result(returned) => self.masked.hidden.push(whole_text(&returned.result)),
            Item::Resume(_) => {}
        }
        Ok(())
    }
}
