//! How this home stands in its community, and what the community's rules guarantee.

use super::items::{SharedItem, describe};
use crate::report::{Offer, Report, Section, Tone, timestamp};
use crate::{Owner, Result};
use permit_base::now_ms;
use permit_display::count;
use permit_engine::for_owner::tool_names;
use permit_kernel::Facts;
use permit_member::protocol::Rules;
use permit_member::protocol::risk::{Figures, Rates};
use permit_member::{Charter, Error, ItemState, Key};
use serde::{Serialize, Serializer};

/// A membership, as of its last sync.
#[derive(Debug, Clone, Serialize)]
pub struct Overview {
    pub url: String,
    pub community: Key,
    pub key: Key,
    /// `None` before the first sync, as is `charter`.
    pub identity: Option<Identity>,
    pub charter: Option<Charter>,
    /// Whether what the community has promoted passes the gate.
    pub authority: bool,
    /// When this copy was last known to be the whole log.
    pub verified: Option<String>,
    /// Why the last sync failed.
    #[serde(rename = "trouble")]
    pub sync_error: Option<String>,
    pub alarm: Option<String>,
    pub epoch: u32,
    pub entries: u64,
    /// Its own records that the log does not hold yet.
    pub waiting: u32,
    #[serde(serialize_with = "as_map")]
    pub items: Vec<(ItemState, u32)>,
    #[serde(serialize_with = "as_ids")]
    pub spot_checks: Vec<SharedItem>,
}

/// Who this home is in the community's log.
#[derive(Debug, Clone, Serialize)]
pub struct Identity {
    pub id: String,
    pub pool: String,
    pub weight: u8,
    pub verdicts_count: bool,
}

impl Owner {
    /// `None` if this home is no member.
    pub fn community(&self) -> Result<Option<Overview>> {
        let policy = self.read(|view| view.policy().clone())?;
        let view = self.memory.community_view();
        Ok(view.with(|member| {
            let membership = member.membership().clone();
            let standing = member.standing()?;
            let waiting = member.waiting()?;
            let key = membership.key();
            let replica = member.loaded()?;
            let who = replica.identity(key)?.map(|identity| identity.who);
            let asked = who.map_or(Ok(Vec::new()), |who| replica.spot_checks(who))?;
            let identity = who.and_then(|who| {
                let state = replica.member(who)?;
                Some(Identity {
                    id: who.to_string(),
                    pool: replica.pools().get(usize::from(state.pool))?.as_str().into(),
                    weight: state.weight,
                    verdicts_count: state.has_authority(replica.state()?.rules()),
                })
            });
            let items = ItemState::ALL.into_iter().map(|state| Ok((state, replica.count(state)?)));
            Ok(Overview {
                url: membership.url,
                community: membership.community,
                key,
                identity,
                charter: replica.charter()?,
                authority: standing.has_authority(now_ms(), view.max_age_ms()),
                verified: standing.verified_ms.map(timestamp),
                sync_error: standing.sync_error,
                alarm: standing.alarm,
                epoch: replica.epoch(),
                entries: replica.size(),
                waiting,
                items: items.collect::<Result<_, Error>>()?,
                spot_checks: describe(replica, asked, &tool_names(&policy))?,
            })
        })?)
    }
}

impl From<&Overview> for Report {
    fn from(member: &Overview) -> Self {
        let (tone, headline) = match &member.alarm {
            Some(alarm) => (Tone::Bad, format!("ALARM: {alarm}. Tell your community's operator.")),
            None if member.authority => {
                (Tone::Good, "What your community has promoted passes the gate.".into())
            }
            None => (
                Tone::Plain,
                "You confirm values yourself until the next sync with your community.".into(),
            ),
        };
        let failed = member
            .sync_error
            .clone()
            .map(|cause| Section { quote: Some(cause), ..Section::says("The last sync failed") });
        let identity =
            member.identity.as_ref().map(|Identity { id, pool, weight, verdicts_count }| {
                let weight = match verdicts_count {
                    true => format!("have a weight of {weight}"),
                    false => "carry no weight now".into(),
                };
                Section::says(format!("You are {id}, in the pool {pool}. Your verdicts {weight}"))
            });
        let items = member.items.iter().map(|(state, n)| format!("{n} {}", state_name(*state)));
        let items = Vec::from_iter(items).join(", ");
        let entries = count(member.entries, "record");
        let unsent = format!("Not logged yet: {} of yours", count(member.waiting, "record"));
        let checks = format!("You are asked for {}", count(member.spot_checks.len(), "spot check"));
        let remarks = [
            Some(Section::says(format!("Its server is at {}", member.url))),
            failed,
            identity,
            Some(Section::says(format!(
                "Items: {items}. Epoch {}, {entries} in the log",
                member.epoch
            ))),
            (member.waiting > 0).then(|| Section::says(unsent)),
            (!member.spot_checks.is_empty())
                .then(|| Section::says(checks).offering(Offer::SpotCheck)),
        ];
        Self { tone, remarks: remarks.into_iter().flatten().collect(), ..Self::says(headline) }
    }
}

impl Report {
    /// What a community's rules guarantee, if its deciders err at these rates.
    pub fn of_risk(rules: &Rules, rates: Rates) -> Self {
        match Figures::of(rules, rates) {
            Ok(figures) => {
                Self { facts: figures.rows().into(), ..Self::says(figures.premise(rules)) }
            }
            Err(_) => Self::says(format!(
                "It is curated: {} of its reviewers promote, and one withdraws. It claims no \
                 statistical bound.",
                rules.quorum
            )),
        }
    }
}

/// As the JSON and the command line name it.
pub fn state_name(state: ItemState) -> String {
    format!("{state:?}").to_lowercase()
}

fn as_map<S: Serializer>(counts: &[(ItemState, u32)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(counts.iter().copied())
}

fn as_ids<S: Serializer>(items: &[SharedItem], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(items.iter().map(|item| &item.id))
}
