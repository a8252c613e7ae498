//! The identities and the log, as the operator looks at them. Names and reasons are anybody's text.

use crate::{Result, Sequencer};
use permit_member::protocol::{Status, Who};
use permit_member::{Act, Digest, Key, PAGE_ENTRIES, Replica};
use serde::Serialize;

/// An identity, as the operator's listing shows it.
#[derive(Debug, Serialize)]
pub struct Member {
    pub id: String,
    pub key: Key,
    pub name: String,
    pub pool: String,
    pub weight: u8,
    pub status: Status,
    pub verdicts_count: bool,
    pub open_disputes: u32,
    pub overturned: u32,
    /// The reason, while a finding stands.
    pub finding: Option<String>,
}

/// An entry of the log, as the operator's listing shows it.
#[derive(Debug, Serialize)]
pub struct Entry {
    pub entry: u64,
    /// An identity, or `issuer`.
    pub author: String,
    pub summary: String,
    #[serde(flatten)]
    pub act: Act,
}

impl Member {
    pub fn standing(&self) -> String {
        let Self { weight, open_disputes, overturned, .. } = self;
        let power =
            if self.verdicts_count { format!("weight {weight}") } else { "no weight".into() };
        match self.status {
            Status::Active => {
                format!("{power}, {open_disputes} disputing, {overturned} overturned")
            }
            Status::Left => "has left".into(),
            Status::Revoked => "revoked".into(),
        }
    }
}

pub fn members(replica: &Replica, from: Who, limit: u32) -> Result<Vec<Member>> {
    let described = replica.identities(from, limit)?.into_iter().filter_map(|identity| {
        let state = replica.member(identity.who)?;
        Some(Member {
            id: identity.who.to_string(),
            key: identity.key,
            name: identity.name,
            pool: replica.pools().get(usize::from(state.pool))?.as_str().into(),
            weight: state.weight,
            status: state.status,
            verdicts_count: state.has_authority(replica.state()?.rules()),
            open_disputes: state.open_disputes,
            overturned: state.overturned,
            finding: identity.finding.filter(|_| state.barred),
        })
    });
    Ok(described.collect())
}

/// Each pool's name, its number of members, and how many of their verdicts count.
pub fn pools(replica: &Replica) -> Vec<(&str, usize, usize)> {
    let Some(state) = replica.state() else { return Vec::new() };
    let sizes = replica.pools().iter().enumerate().map(|(pool, name)| {
        let members = state.members().iter().filter(|member| usize::from(member.pool) == pool);
        let counting = members.clone().filter(|member| member.has_authority(state.rules()));
        (name.as_str(), members.count(), counting.count())
    });
    sizes.collect()
}

pub fn entries(sequencer: &mut Sequencer, from: u64, limit: usize) -> Result<Vec<Entry>> {
    let page = permit_member::Entry::parse_all(&sequencer.page(from, limit)?, PAGE_ENTRIES)?;
    let replica = sequencer.replica();
    let describe = |(logged, entry): (permit_member::Entry, u64)| {
        let author = who(replica, logged.author)?;
        let summary = summary(replica, &logged.act)?;
        Ok(Entry { entry, author, summary, act: logged.act })
    };
    page.into_iter().zip(from..).map(describe).collect()
}

fn summary(replica: &Replica, act: &Act) -> Result<String> {
    let name =
        |item: &Digest| replica.item(*item).map(|it| it.map_or("an item".into(), |it| it.name()));
    Ok(match act {
        Act::Found { .. } => "founded the community".into(),
        Act::Admit { key, pool, .. } => {
            format!("admitted {} to the pool {}", who(replica, *key)?, pool.as_str())
        }
        Act::Epoch { .. } => "began an epoch".into(),
        Act::Revoke { key } => format!("revoked {}", who(replica, *key)?),
        Act::Finding { key, reason } => {
            format!("found against {}: {}", who(replica, *key)?, reason.as_str())
        }
        Act::Pardon { key } => format!("pardoned {}", who(replica, *key)?),
        Act::Remove { item } => format!("removed {}", name(item)?),
        Act::SpotCheck { key, item } => {
            format!("asked {} to check {}", who(replica, *key)?, name(item)?)
        }
        Act::Submit { item, .. } => format!("submitted {}", name(item)?),
        Act::Verdict { item, verdict, .. } => {
            format!("{verdict:?}ed {}", name(item)?).to_lowercase()
        }
        Act::Leave {} => "left".into(),
    })
}

fn who(replica: &Replica, key: Key) -> Result<String> {
    Ok(replica.identity(key)?.map_or("issuer".into(), |identity| identity.who.to_string()))
}
