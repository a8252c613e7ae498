//! The community, for a member and for its operator.

use super::{Nothing, parse};
use crate::problem::{Problem, Result};
use permit_display::{line, web::zone};
use permit_member::protocol::risk::{Figures, Rates};
use permit_member::protocol::{ItemId, Who};
use permit_member::{Key, TEXT_BYTES};
use permit_owner::Owner;
use permit_owner::community::{ItemState, SharedItem};
use permit_sequencer::{Issuer, Sequencer, report};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

const ROWS: u32 = 50;

/// Each has read its log once, and then reads only what is new.
static OPERATED: LazyLock<Mutex<HashMap<Key, Sequencer>>> = LazyLock::new(Mutex::default);

#[derive(Deserialize)]
pub(super) struct Listing {
    shelf: ItemState,
    before: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct Paging {
    before: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Named {
    id: String,
}

pub(super) fn standing(owner: &Owner, _: Nothing) -> Result {
    let member = owner.community()?.map(|member| {
        json!({
            "authority": member.has_authority,
            "alarm": member.standing.alarm.as_deref().map(line),
            "trouble": member.standing.trouble.as_deref().map(words),
            "waiting": member.waiting,
            "spot_checks": member.spot_checks.iter().map(item).collect::<Value>(),
        })
    });
    Ok(json!({"member": member, "is_operator": issuer(owner)?.is_some()}))
}

pub(super) fn items(owner: &Owner, Listing { shelf, before }: Listing) -> Result {
    let list = |replica: Option<&_>| owner.shared_items(replica, shelf, before.map(ItemId), ROWS);
    let all = match owner.community()? {
        Some(_) => list(None)?,
        None => as_operator(owner, |sequencer| Ok(list(Some(sequencer.replica()))?))?,
    };
    let next =
        all.get(ROWS as usize - 1).and_then(|last| last.id.parse().ok()).map(|ItemId(id)| id);
    Ok(json!({"items": all.iter().map(item).collect::<Value>(), "next": next}))
}

pub(super) fn check(owner: &Owner, Named { id }: Named) -> Result {
    Ok(json!({"pane": owner.check_item(parse(&id)?)?.pane.id.to_string()}))
}

pub(super) fn identities(owner: &Owner, Paging { before }: Paging) -> Result {
    as_operator(owner, |sequencer| {
        let replica = sequencer.replica();
        let members = replica.state().map_or(&[][..], |state| state.members());
        let end = before.unwrap_or(u64::MAX).min(members.len() as u64) as u32;
        let start = end.saturating_sub(ROWS);
        let rows =
            report::members(replica, Who(start), end - start)?.into_iter().rev().map(|member| {
                json!({
                    "id": member.id,
                    "standing": member.standing(),
                    "name": (!member.name.is_empty()).then(|| words(&member.name)),
                    "pool": words(&member.pool),
                    "finding": member.finding.as_deref().map(words),
                })
            });
        let pools = replica.pools().iter().enumerate().map(|(number, name)| {
            let within = members.iter().filter(|member| usize::from(member.pool) == number);
            let rules = replica.state().map(|state| state.rules());
            let counting = within.clone().filter(|member| rules.is_some_and(|rules| member.has_authority(rules)));
            json!({"name": words(name.as_str()), "members": within.count(), "counting": counting.count()})
        });
        Ok(
            json!({"items": rows.collect::<Value>(), "next": (start > 0).then_some(start), "pools": pools.collect::<Value>()}),
        )
    })
}

/// A curated community has none.
pub(super) fn risk(owner: &Owner, _: Nothing) -> Result {
    let rules = issuer(owner)?.ok_or_else(|| Problem::missing("community here"))?.charter.rules;
    let figures = Figures::of(&rules, Rates::default()).ok();
    Ok(json!({"risk": figures.map(|it| json!({"premise": it.premise(&rules), "rows": it.rows()}))}))
}

pub(super) fn log(owner: &Owner, Paging { before }: Paging) -> Result {
    as_operator(owner, |sequencer| {
        let end = before.unwrap_or(u64::MAX).min(sequencer.replica().size());
        let start = end.saturating_sub(ROWS.into());
        let rows = report::entries(sequencer, start, (end - start) as usize)?.into_iter().rev();
        let rows = rows.map(
            |row| json!({"entry": row.entry, "author": row.author, "summary": words(&row.summary)}),
        );
        Ok(json!({"items": rows.collect::<Value>(), "next": (start > 0).then_some(start)}))
    })
}

/// The home's other users do not operate its community.
fn issuer(owner: &Owner) -> Result<Option<Issuer>> {
    Ok(if owner.home().is_owner() { Issuer::load(owner.home().root())? } else { None })
}

fn as_operator<T>(owner: &Owner, work: impl FnOnce(&mut Sequencer) -> Result<T>) -> Result<T> {
    let issuer = issuer(owner)?.ok_or_else(|| Problem::missing("community here"))?;
    let mut all = OPERATED.lock().unwrap_or_else(PoisonError::into_inner);
    let held = all.remove(&issuer.key()).map_or_else(|| Sequencer::new(&issuer), Ok)?;
    let sequencer = all.entry(issuer.key()).or_insert(held);
    sequencer.current()?;
    work(sequencer)
}

fn item(item: &SharedItem) -> Value {
    json!({
        "id": item.id,
        "text": item.text.as_deref().map(words),
        "standing": line(&item.standing()),
        "publisher": item.publisher,
    })
}

fn words(text: &str) -> Value {
    zone(text, TEXT_BYTES)
}
