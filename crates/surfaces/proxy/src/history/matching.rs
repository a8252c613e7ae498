//! Finds the turns that a history speaks of, and leaves the memos by which they are found.
//!
//! An id of ours names its turn. Plain text has no id, so it is known by its place: by all of the
//! history before it, or, once a client has trimmed that, by the few items just before it. Those may
//! recur in another conversation, and from then on they name nothing.

use super::digests::{self, NEAR, Position};
use super::{Annotated, CallId, Memos, Relayed, Turn, TurnId};
use crate::dialect::Dialect;
use crate::error::{Error, Result};
use crate::request::{Item, Role};
use permit_engine::SurfaceKey::{ProxyAnswer, ProxyNear, ProxyTurn};
use std::collections::HashMap;

const AMBIGUOUS: &str = "ambiguous";

/// The turn that will answer this request: its place in the history, and what it must recall of the
/// items before it.
pub(crate) struct PendingTurn {
    pub(super) dialect: &'static str,
    pub(super) position: Position,
    pub(super) pastes: Vec<(String, String)>,
    pub(super) relayed: Vec<(String, Relayed)>,
}

impl PendingTurn {
    /// Whether the turn has nothing to recall of the items before it.
    pub fn is_bare(&self) -> bool {
        self.pastes.is_empty() && self.relayed.is_empty()
    }

    /// `text` is what the client will send back of a turn that it got no call from.
    pub fn keep(self, memos: &Memos, id: TurnId, turn: Turn, text: Option<String>) -> Result<()> {
        let turn = Turn { pastes: self.pastes, relayed: self.relayed, ..turn };
        let turn = serde_json::to_string(&turn);
        let turn = turn.map_err(|error| Error::upstream(error.to_string()))?;
        let mut kept = vec![(ProxyTurn(self.dialect, id.to_string()), turn)];
        if let Some(text) = text {
            let own = digests::of_answer(&digests::squeeze(&text), [].into_iter());
            let exact = self.position.exact(&own);
            let depths = 1..=self.position.depth().min(NEAR);
            let keys: Vec<_> = depths.map(|at| ProxyNear(self.position.near(&own, at))).collect();
            for (earlier, key) in memos.read(&keys)?.into_iter().zip(keys) {
                match earlier.as_deref() {
                    Some(AMBIGUOUS) => {}
                    Some(other) if !other.ends_with(&exact) => kept.push((key, AMBIGUOUS.into())),
                    _ => kept.push((key, format!("{id} {exact}"))),
                }
            }
            kept.push((ProxyAnswer(exact), id.to_string()));
        }
        memos.keep(kept)
    }
}

/// Sets each item's `turns` to those that it speaks of and that we have a memo of.
pub(super) fn find<D: Dialect>(
    memos: &Memos,
    items: &mut [Annotated],
) -> Result<HashMap<TurnId, Turn>> {
    for annotated in items.iter_mut() {
        annotated.turns = named_by(&annotated.item);
    }
    let by_text = find_by_text(memos, items)?;
    let mut ids: Vec<_> =
        items.iter().flat_map(|annotated| annotated.turns.iter().copied()).collect();
    ids.extend(by_text.iter().flatten());
    ids.sort_unstable();
    ids.dedup();
    let found = memos.find(ids.iter().map(|id| Some(ProxyTurn(D::NAME, id.to_string()))))?;
    let parse =
        |(id, memo): (_, super::memos::Memo)| Some((id, serde_json::from_str(&memo?).ok()?));
    let turns: HashMap<TurnId, Turn> = ids.into_iter().zip(found).filter_map(parse).collect();

    let mut taken = std::collections::HashSet::new();
    for (annotated, by_text) in items.iter_mut().zip(by_text) {
        annotated.turns.extend(by_text.filter(|id| taken.insert(*id)));
        annotated.turns.retain(|id| turns.contains_key(id));
    }
    join_fragments::<D>(items, &turns);
    Ok(turns)
}

fn named_by(item: &Item) -> Vec<TurnId> {
    let of_call = |id: &str| CallId::parse(id).map(|id| id.turn);
    match item {
        Item::Message(message) => {
            message.calls.iter().filter_map(|call| of_call(&call.id)).chain(message.turn).collect()
        }
        Item::Result(returned) => of_call(&returned.id).into_iter().collect(),
        Item::Resume(turn) => vec![*turn],
    }
}

fn find_by_text(memos: &Memos, items: &[Annotated]) -> Result<Vec<Option<TurnId>>> {
    let key = |annotated: &Annotated| ProxyAnswer(annotated.position.exact(&annotated.digest));
    let exact = memos
        .find(items.iter().map(|annotated| is_loose_text(annotated).then(|| key(annotated))))?;
    let mut found: Vec<_> = exact.into_iter().map(|memo| TurnId::parse(&memo?)).collect();
    let missed = items.iter().zip(&mut found).filter(|(at, id)| id.is_none() && is_loose_text(at));
    let (keys, places): (Vec<_>, Vec<_>) =
        missed.map(|(at, id)| (ProxyNear(at.position.near(&at.digest, NEAR)), id)).unzip();
    for (memo, place) in memos.read(&keys)?.into_iter().zip(places) {
        *place = memo.and_then(|memo| TurnId::parse(memo.split_once(' ')?.0));
    }
    Ok(found)
}

fn is_loose_text(annotated: &Annotated) -> bool {
    annotated.turns.is_empty()
        && matches!(&annotated.item, Item::Message(m) if m.role == Role::Assistant && m.calls.is_empty())
}

/// A turn can come back as several messages. The text beside a known one is its own if it said it.
fn join_fragments<D: Dialect>(items: &mut [Annotated], turns: &HashMap<TurnId, Turn>) {
    let mut texts = HashMap::new();
    let forwards = (1..items.len()).map(|at| [at, at - 1]);
    let backwards = (1..items.len()).rev().map(|at| [at - 1, at]);
    for pair in forwards.chain(backwards) {
        if let Ok([loose, known]) = items.get_disjoint_mut(pair)
            && is_loose_text(loose)
            && let (Item::Message(fragment), Item::Message(_)) = (&loose.item, &known.item)
            && let Some((id, turn)) = known.turns.first().and_then(|id| turns.get_key_value(id))
        {
            let said: &String = texts.entry(id).or_insert_with(|| {
                let texts = turn.rounds.iter().flat_map(|round| D::texts(&round.said));
                digests::squeeze(&texts.collect::<String>())
            });
            if said.contains(&digests::squeezed(fragment)) {
                loose.turns.push(*id);
            }
        }
    }
}
