//! The community, for a member and for its operator.

use super::report::Report;
use super::{Listing, Named, Nothing, parse};
use crate::error::{Error, Result};
use permit_display::line;
use permit_display::web::{Zone, zone};
use permit_member::protocol::risk::Rates;
use permit_member::protocol::{ItemId, Who};
use permit_member::{Key, TEXT_BYTES};
use permit_owner::Owner;
use permit_owner::community::{self, ItemState};
use permit_sequencer::{Issuer, Sequencer, report};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

const ROWS: u32 = 50;

/// The communities that this process has operated. Each has read its log once, and then reads only
/// what is new.
static OPERATED: LazyLock<Mutex<HashMap<Key, Sequencer>>> = LazyLock::new(Mutex::default);

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub(super) struct ItemQuery {
    #[cfg_attr(test, ts(type = "string"))]
    state: ItemState,
    before: Option<u32>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub(super) struct Paging {
    before: Option<u64>,
}

/// This home's part in a community.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Community {
    member: Option<Report>,
    spot_checks: Vec<SharedItem>,
    risk: Option<Report>,
    is_operator: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct SharedItem {
    id: String,
    text: Option<Zone>,
    standing: String,
    publisher: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Identity {
    id: String,
    standing: String,
    name: Option<Zone>,
    pool: Zone,
    finding: Option<Zone>,
}

pub(super) fn overview(owner: &Owner, _: Nothing) -> Result<Community> {
    let member = owner.community()?;
    let issuer = issuer(owner)?;
    let joined = member.as_ref().and_then(|member| member.charter.as_ref());
    let charter = issuer.as_ref().map(|issuer| &issuer.charter).or(joined);
    Ok(Community {
        member: member.as_ref().map(|member| permit_owner::Report::from(member).into()),
        spot_checks: member.iter().flat_map(|member| &member.spot_checks).map(item).collect(),
        risk: charter.map(|it| permit_owner::Report::of_risk(&it.rules, Rates::default()).into()),
        is_operator: issuer.is_some(),
    })
}

pub(super) fn items(
    owner: &Owner,
    ItemQuery { state, before }: ItemQuery,
) -> Result<Listing<SharedItem>> {
    let list = |replica: Option<&_>| owner.shared_items(replica, state, before.map(ItemId), ROWS);
    let all = match owner.community()? {
        Some(_) => list(None)?,
        None => as_operator(owner, |sequencer| Ok(list(Some(sequencer.replica()))?))?,
    };
    let last = all.get(ROWS as usize - 1).and_then(|last| last.id.parse().ok());
    Ok(Listing { items: all.iter().map(item).collect(), next: last.map(|ItemId(id)| id.into()) })
}

/// Returns the pane on which the item is judged.
pub(super) fn check(owner: &Owner, Named { id }: Named) -> Result<String> {
    Ok(owner.check_item(parse(&id)?)?.pane.id.to_string())
}

/// Returns the pane that asks for consent. A decider before the person may have answered it.
pub(super) fn publish(owner: &Owner, Named { id }: Named) -> Result<String> {
    let opened = owner.publish(parse(&id)?)?;
    let status = tokio::runtime::Handle::current().block_on(owner.seek_consent(&opened))?;
    Ok(status.pane.id.to_string())
}

pub(super) fn identities(owner: &Owner, Paging { before }: Paging) -> Result<Listing<Identity>> {
    as_operator(owner, |sequencer| {
        let replica = sequencer.replica();
        let members = replica.state().map_or(0, |state| state.members().len());
        let end = before.unwrap_or(u64::MAX).min(members as u64) as u32;
        let start = end.saturating_sub(ROWS);
        let row = |member: report::Member| Identity {
            standing: member.standing(),
            name: (!member.name.is_empty()).then(|| words(&member.name)),
            pool: words(&member.pool),
            finding: member.finding.as_deref().map(words),
            id: member.id,
        };
        let items = report::members(replica, Who(start), end - start)?.into_iter().rev().map(row);
        Ok(Listing { items: items.collect(), next: (start > 0).then_some(start.into()) })
    })
}

/// As [`report::pools`] gives them.
pub(super) fn pools(owner: &Owner, _: Nothing) -> Result<Vec<(Zone, usize, usize)>> {
    as_operator(owner, |sequencer| {
        let pools = report::pools(sequencer.replica()).into_iter();
        Ok(pools.map(|(name, members, counting)| (words(name), members, counting)).collect())
    })
}

/// The number, the author and the summary of each entry.
pub(super) fn log(
    owner: &Owner,
    Paging { before }: Paging,
) -> Result<Listing<(u64, String, Zone)>> {
    as_operator(owner, |sequencer| {
        let end = before.unwrap_or(u64::MAX).min(sequencer.replica().size());
        let start = end.saturating_sub(ROWS.into());
        let rows = report::entries(sequencer, start, (end - start) as usize)?.into_iter().rev();
        let items = rows.map(|row| (row.entry, row.author, words(&row.summary))).collect();
        Ok(Listing { items, next: (start > 0).then_some(start) })
    })
}

/// The home's other users do not operate its community.
fn issuer(owner: &Owner) -> Result<Option<Issuer>> {
    Ok(if owner.home().is_owner() { Issuer::load(owner.home().root())? } else { None })
}

fn as_operator<T>(owner: &Owner, work: impl FnOnce(&mut Sequencer) -> Result<T>) -> Result<T> {
    let issuer = issuer(owner)?.ok_or_else(|| Error::missing("community here"))?;
    let mut all = OPERATED.lock().unwrap_or_else(PoisonError::into_inner);
    let held = all.remove(&issuer.key()).map_or_else(|| Sequencer::new(&issuer), Ok)?;
    let sequencer = all.entry(issuer.key()).or_insert(held);
    sequencer.current()?;
    work(sequencer)
}

fn item(item: &community::SharedItem) -> SharedItem {
    SharedItem {
        id: item.id.clone(),
        text: item.text.as_deref().map(words),
        standing: line(&item.standing()),
        publisher: item.publisher.clone(),
    }
}

fn words(text: &str) -> Zone {
    zone(text, TEXT_BYTES)
}
