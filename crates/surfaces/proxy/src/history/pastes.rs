//! Gives handles to untrusted parts, and to the results of calls that we did not hand over.
//!
//! A handle belongs to a place in a conversation, and never to content: equal contents that shared a
//! handle would tell the model that they are equal. Instructions keep their place while their content is
//! renewed, so theirs get a new handle each time.

use super::{Memos, Placed, Turn, TurnId, trail};
use crate::error::Result;
use crate::request::Item;
use permit_engine::SurfaceKey;
use std::collections::HashMap;

/// Sets each item's `handles`. Returns those that no turn in the history accounts for.
pub(super) fn assign(
    memos: &Memos,
    items: &mut [Placed],
    turns: &HashMap<TurnId, Turn>,
) -> Result<Vec<(String, String)>> {
    take_from_turns(items, turns);
    for placed in items.iter_mut().filter(|placed| placed.instructs()) {
        placed.handles = paste(memos, placed)?;
    }
    // Another conversation may well open with the same words, so an opening is never a retry.
    let is_opening = items.iter().all(|placed| placed.turns.is_empty());
    let tail = super::tail(items);
    let key = |placed: &Placed| SurfaceKey::ProxyPaste(placed.position.exact(&placed.digest));
    let lacks = |placed: &Placed| !placed.masked.hidden.is_empty() && placed.handles.is_empty();
    let may_be_known = |at: usize, placed: &Placed| {
        at < tail || !is_opening || matches!(placed.item, Item::Result(_))
    };
    let asked = items.iter().enumerate();
    let known =
        memos.find(asked.map(|(at, it)| (lacks(it) && may_be_known(at, it)).then(|| key(it))))?;

    let (mut unaccounted, mut to_keep) = (Vec::new(), Vec::new());
    for (placed, known) in items.iter_mut().zip(known).filter(|(placed, _)| lacks(placed)) {
        placed.handles = match known {
            Some(handles) => handles.to_string(),
            None => {
                let handles = paste(memos, placed)?;
                to_keep.push((key(placed), handles.clone()));
                handles
            }
        };
        unaccounted.push((trail::name(&placed.digest), placed.handles.clone()));
    }
    memos.keep(to_keep)?;
    Ok(unaccounted)
}

/// A turn recalls the handles of the items that led to it, however the history is trimmed later.
fn take_from_turns(items: &mut [Placed], turns: &HashMap<TurnId, Turn>) {
    let mut recalled: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut seen = std::collections::HashSet::new();
    for placed in items.iter_mut().rev() {
        if !placed.masked.hidden.is_empty() {
            let handles = recalled.get_mut(trail::name(&placed.digest).as_str()).and_then(Vec::pop);
            placed.handles = handles.unwrap_or_default().to_owned();
        }
        let newly_met = placed.turns.iter().filter(|id| seen.insert(**id));
        for (digest, handles) in newly_met.filter_map(|id| turns.get(id)).flat_map(|t| &t.pastes) {
            recalled.entry(digest).or_default().push(handles);
        }
    }
}

fn paste(memos: &Memos, placed: &mut Placed) -> Result<String> {
    let about = match &placed.item {
        Item::Message(message) => format!("a part of a {} message", message.role.name()),
        _ => "the result of a call that did not pass through the proxy".into(),
    };
    let mut handles = Vec::new();
    for text in std::mem::take(&mut placed.masked.hidden) {
        handles.push(memos.agent.paste(text, &about)?.to_string());
    }
    Ok(handles.join(" "))
}
