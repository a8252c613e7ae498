//! The community as the kernel asks about it. Any fault reads as nothing promoted.
//!
//! Nothing here writes a readable block. A promotion is only a view, which ends when the checks of
//! the server stop passing.

use crate::config::Config;
use crate::home::Home;
use crate::validator::Schemas;
use permit_base::milliseconds;
use permit_base::now_ms;
use permit_kernel::{
    Community, Datum, Event, Facts, Listing, Message, Policy, Promoted, Scope, Step, World,
};
use permit_member::protocol::{ItemId, Stage};
use permit_member::{Digest, ItemState, Listed, Member, Membership, Replica, Result};
use permit_store::Paged;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

/// How many of the best matches are looked at, since some may be for tools that this home lacks.
const MATCHES: u32 = 200;

/// A user's membership of a community, which another process may begin or end at any time.
pub struct CommunityView {
    home: PathBuf,
    max_age_ms: AtomicU64,
    /// With the time at which its file was written.
    member: Mutex<Option<(SystemTime, Member)>>,
}

/// The community in the terms of one set of tools.
pub struct Promotions<'a> {
    community_view: &'a CommunityView,
    policy: &'a Policy,
}

impl CommunityView {
    pub(crate) fn of(home: &Home, config: &Config) -> Self {
        let max_age_ms = milliseconds(config.community.max_age).into();
        Self { home: home.own_folder(), max_age_ms, member: Mutex::default() }
    }

    pub(crate) fn configure(&self, config: &Config) {
        self.max_age_ms.store(milliseconds(config.community.max_age), Ordering::Relaxed);
    }

    /// How old the last verified checkpoint may be.
    pub fn max_age_ms(&self) -> u64 {
        self.max_age_ms.load(Ordering::Relaxed)
    }

    /// One step of the kernel, with the community's promotions in force.
    pub(crate) fn step(
        &self,
        facts: &dyn Facts,
        validator: &Schemas,
        conversation: &[Message],
        event: Event,
    ) -> Step {
        let community = &self.under(facts.policy());
        permit_kernel::step(World { facts, validator, community, conversation }, event)
    }

    /// The promotions, at the tools that this policy has.
    pub fn under<'a>(&'a self, policy: &'a Policy) -> Promotions<'a> {
        Promotions { community_view: self, policy }
    }

    /// `None` if this home is no member. `work` must not wait for the network or the store.
    pub fn with<T>(&self, work: impl FnOnce(&mut Member) -> Result<T>) -> Result<Option<T>> {
        let written = Membership::path(&self.home).metadata().and_then(|file| file.modified()).ok();
        let mut held = self.member.lock().unwrap_or_else(PoisonError::into_inner);
        if held.as_ref().map(|(time, _)| *time) != written {
            *held = None;
            *held = written.zip(self.open()?);
        }
        held.as_mut().map(|(_, member)| work(member)).transpose()
    }

    /// The member on a connection of its own, for work that may wait for the network.
    pub(crate) fn open(&self) -> Result<Option<Member>> {
        Membership::load(&self.home)?.map(|it| Member::open(&self.home, it)).transpose()
    }

    /// The standing is read last, so that it is no older than what it vouches for.
    fn with_authority<T: Default>(&self, work: impl FnOnce(&Member) -> Result<T>) -> T {
        let vouched = self.with(|member| {
            let value = work(member)?;
            Ok(member.standing()?.has_authority(now_ms(), self.max_age_ms()).then_some(value))
        });
        vouched.ok().flatten().flatten().unwrap_or_default()
    }
}

/// What the community calls a tool of this home, or reading.
pub(crate) fn digest_of(policy: &Policy, scope: &Scope) -> Option<Digest> {
    match scope.tool() {
        None => Some(Digest::of_reading()),
        Some(name) => Some(Digest::of_tool(policy.tool(name)?.definition)),
    }
}

/// This home's name for each tool that it has, and for reading.
pub fn tool_names(policy: &Policy) -> Vec<(Digest, &str)> {
    let tools = policy.tools().map(|tool| (Digest::of_tool(tool.definition), tool.name));
    [(Digest::of_reading(), Scope::Read.name())].into_iter().chain(tools).collect()
}

impl Promotions<'_> {
    /// All that a search could find, newest first.
    pub fn list(&self, before: Option<ItemId>, limit: u32) -> Paged<Promoted> {
        let page = self.community_view.with_authority(|member| {
            let replica = member.replica();
            let names = tool_names(self.policy);
            let mut items = Vec::new();
            let page = replica.in_state(ItemState::Promoted, before, limit)?;
            for listed in &page {
                items.extend(promotions(replica, listed, &names)?);
            }
            let last = page.last().filter(|_| page.len() == limit as usize);
            Ok(Some(Paged { items, next: last.map(|listed| listed.id.0.into()) }))
        });
        page.unwrap_or(Paged { items: Vec::new(), next: None })
    }
}

/// The item, once for each of this home's tools at which it is promoted.
fn promotions(
    replica: &Replica,
    listed: &Listed,
    names: &[(Digest, &str)],
) -> Result<Vec<Promoted>> {
    let mut found = Vec::new();
    for tally in &listed.item.tallies {
        let (Stage::Promoted(epoch), Some(datum)) = (tally.stage, &listed.text) else { continue };
        let (digest, day) =
            (replica.tool(tally.tool)?, utc_day(replica.time_of(epoch)?.unwrap_or(0)));
        found.extend(names.iter().filter(|(its, _)| *its == digest).map(|(_, tool)| Promoted {
            // Its number counts the candidates before it, which are untrusted.
            id: format!("shared-{:.12}", listed.digest.to_string()),
            tool: (*tool).into(),
            datum: datum.clone(),
            day: day.clone(),
        }));
    }
    Ok(found)
}

impl Community for Promotions<'_> {
    fn promotes(&self, tool: &str, datum: &Datum) -> bool {
        self.community_view.with_authority(|member| {
            let Some(listed) = member.replica().item(Digest::of_item(datum))? else {
                return Ok(false);
            };
            let Some(tool) = digest_of(self.policy, &Scope::Tool(tool.into())) else {
                return Ok(false);
            };
            Ok(member.replica().tally(&listed.item, tool)?.is_some_and(|tally| tally.is_promoted()))
        })
    }

    fn search(&self, query: &str, limit: usize) -> Vec<Promoted> {
        self.community_view.with_authority(|member| {
            let (replica, mut found) = (member.replica(), Vec::new());
            let names = std::cell::LazyCell::new(|| tool_names(self.policy));
            for listed in replica.search_promoted(query, MATCHES)? {
                found.extend(promotions(replica, &listed, &names)?);
                if found.len() >= limit {
                    break;
                }
            }
            found.truncate(limit);
            Ok(found)
        })
    }

    /// A verdict can wait in the outbox, so this needs no recent checkpoint.
    fn listing(&self, scope: &Scope, datum: &Datum) -> Option<Listing> {
        let listing = self.community_view.with(|member| {
            let replica = member.replica();
            let listed = replica.item(Digest::of_item(datum))?.filter(|it| it.item.is_present());
            let Some(listed) = listed else { return Ok(None) };
            let known = digest_of(self.policy, scope).zip(replica.charter()?);
            let (Some((tool, charter)), None) = (known, member.standing()?.alarm) else {
                return Ok(None);
            };
            Ok(Some(Listing {
                item: listed.name(),
                tool: tool.to_string(),
                endorsements: replica.tally(&listed.item, tool)?.map_or(0, |tally| tally.weight),
                quorum: charter.rules.quorum_for(listed.item.class),
                disputed: listed.item.dispute.is_some(),
            }))
        });
        listing.ok()??
    }
}

/// A community's members are in many zones, so its days are those of UTC.
fn utc_day(time_ms: u64) -> permit_kernel::Day {
    permit_store::day_in(&jiff::tz::TimeZone::UTC, time_ms)
}
