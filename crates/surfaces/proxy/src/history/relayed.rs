//! A tool may itself be an agent, whose user message is then the argument of a call that we handed over.
//! The owner did not write such a message, and it may hold what a handle held.

use super::{Annotated, Memos, Turn, TurnId, digests};
use crate::error::Result;
use crate::request::{Item, Role};
use permit_kernel::json::each_string;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// A shorter argument may stand in a message by chance, so it must be the whole of one.
const DISTINCTIVE_BYTES: usize = 24;

/// What a message holds that is really another call's argument. It is stored in a [`Turn`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Relayed {
    /// The model's own words, which it may read again.
    Written,
    /// The content of a handle, which must become a handle again.
    Resolved,
}

/// Sets each item's `relayed`. Returns those that no turn in the history has kept.
pub(super) fn mark(
    memos: &Memos,
    items: &mut [Annotated],
    turns: &HashMap<TurnId, Turn>,
) -> Result<Vec<(String, Relayed)>> {
    let kept: HashMap<_, _> = turns.values().flat_map(|turn| turn.relayed.clone()).collect();
    let answered =
        items.iter().rposition(|annotated| !annotated.turns.is_empty()).map_or(0, |at| at + 1);
    let has_news =
        items.iter().skip(answered).any(|annotated| annotated.role() == Some(Role::User));
    let awaited = if has_news { memos.agent.handovers().awaited()? } else { Vec::new() };
    let mut arguments = Vec::new();
    for handover in &awaited {
        let kind = if handover.holds_untrusted { Relayed::Resolved } else { Relayed::Written };
        for value in handover.calls.iter().flat_map(|call| call.values()) {
            each_string(value, &mut |text| arguments.push((text.trim(), kind)));
        }
    }
    arguments.retain(|(text, _)| !text.is_empty());
    if kept.is_empty() && arguments.is_empty() {
        return Ok(Vec::new());
    }

    let mut new = Vec::new();
    for (at, annotated) in items.iter_mut().enumerate() {
        let Item::Message(message) = &annotated.item else { continue };
        let name = digests::name(&annotated.digest);
        annotated.relayed = kept.get(&name).copied();
        if message.role == Role::User && at >= answered {
            let is_quoted = |text| message.parts.iter().any(|part| quotes(&part.text, text));
            let found = arguments.iter().filter(|(text, _)| is_quoted(text)).map(|(_, kind)| *kind);
            annotated.relayed = annotated.relayed.max(found.max());
            new.extend(annotated.relayed.map(|kind| (name, kind)));
        }
    }
    Ok(new)
}

fn quotes(message: &str, argument: &str) -> bool {
    message.trim() == argument
        || (argument.len() >= DISTINCTIVE_BYTES && message.contains(argument))
}
