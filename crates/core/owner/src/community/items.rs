//! The community's items, as the owner looks through them.

use crate::review::open_review;
use crate::{Owner, Result};
use permit_engine::for_owner::tool_names;
use permit_kernel::{Datum, Facts, PaneStatus, Recalled};
use permit_member::protocol::{Ending, Inert, ItemId, Stage};
use permit_member::{Digest, Error, ItemState, Listed, Member, Replica};
use permit_store::Paged;
use serde::Serialize;

/// One item of a community, and how far it has come.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SharedItem {
    pub id: String,
    /// It is a member's, and untrusted. `None` once it is removed.
    pub text: Option<String>,
    pub state: ItemState,
    pub ending: Option<Ending>,
    pub publisher: Option<String>,
    pub quorum: u32,
    pub tools: Vec<SharedPair>,
    /// The acceptances and the rejections on its panel.
    pub panel: Option<(u32, u32)>,
}

/// How an item stands for one tool.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SharedPair {
    /// This home's name for it, or else the start of its digest.
    pub tool: String,
    pub endorsements: u32,
    pub pools: u32,
    /// `gathering`, `due` or `promoted`.
    pub stage: &'static str,
}

impl SharedItem {
    /// In a sentence.
    pub fn standing(&self) -> String {
        let state = match (self.ending, self.panel) {
            (Some(ending), _) => format!("{ending:?}"),
            (_, Some((accepted, rejected))) => {
                format!("Disputed: so far its panel has {accepted} for and {rejected} against")
            }
            _ => format!("{:?}", self.state),
        };
        let tools =
            self.tools.iter().map(|SharedPair { tool, endorsements, stage, .. }| match *stage {
                "promoted" => format!(" Promoted for {tool}."),
                "due" => format!(" Will be promoted for {tool}, unless it is disputed first."),
                _ => format!(" {endorsements} of {} endorsements at {tool}.", self.quorum),
            });
        format!("{state}.{}", String::from_iter(tools))
    }

    /// `replica` must be loaded.
    fn of(
        replica: &Replica,
        listed: Listed,
        names: &[(Digest, &str)],
    ) -> permit_member::Result<Self> {
        let id = listed.name();
        let Listed { item, text, .. } = listed;
        let mut tools = Vec::new();
        for tally in &item.tallies {
            let stage = match tally.stage {
                Stage::Gathering => "gathering",
                Stage::Due(_) => "due",
                Stage::Promoted(_) => "promoted",
            };
            let tool = name_among(names, replica.tool(tally.tool)?);
            tools.push(SharedPair {
                tool,
                endorsements: tally.weight,
                pools: tally.pools(),
                stage,
            });
        }
        Ok(Self {
            id,
            text: text.map(|datum| datum.text),
            state: ItemState::of(&item),
            ending: item.ending.filter(|_| !item.is_present()),
            publisher: item.publisher.map(|who| who.to_string()),
            quorum: replica.state().map_or(0, |state| state.rules().quorum_for(item.class)),
            tools,
            panel: item.dispute.map(|panel| (panel.acceptances, panel.rejections)),
        })
    }
}

impl Owner {
    /// Newest first. With no `replica`, they are those of this home's membership.
    pub fn shared_items(
        &self,
        replica: Option<&Replica>,
        state: ItemState,
        before: Option<ItemId>,
        limit: u32,
    ) -> Result<Vec<SharedItem>> {
        let policy = self.read(|view| view.policy().clone())?;
        let list = |replica: &Replica| {
            describe(replica, replica.in_state(state, before, limit)?, &tool_names(&policy))
        };
        match replica {
            Some(replica) => Ok(list(replica)?),
            None => self.as_member(|member| list(member.loaded()?)),
        }
    }

    /// The community's items that the agent's `recall` can give now, newest first.
    pub fn recallable_items(&self, before: Option<ItemId>, limit: u32) -> Result<Paged<Recalled>> {
        let Paged { items, next } = self
            .read(|view| self.memory.community_view().under(view.policy()).list(before, limit))?;
        Ok(Paged { items: items.into_iter().map(Recalled::from).collect(), next })
    }

    /// Whether the community holds these bytes, as of the last sync.
    pub fn is_shared(&self, datum: &Datum) -> Result<bool> {
        let listed = self.as_member(|member| member.replica().item(Digest::of_item(datum)))?;
        Ok(listed.is_some_and(|listed| listed.item.is_present()))
    }

    /// Opens a pane on an item. The answer is a verdict on it, for reading.
    pub fn check_item(&self, id: ItemId) -> Result<PaneStatus> {
        let listed = self.as_member(|member| member.replica().numbered(id))?;
        let listed = listed.filter(|listed| listed.item.is_present());
        let copied = self.write(|stepper| {
            let block = listed.map(|listed| stepper.copy_of(listed)).transpose()?.flatten();
            block.map(|(block, _)| open_review(stepper, vec![block])).transpose()
        });
        Ok(copied?.ok_or(Error::Inert(Inert::Absent))?)
    }

    pub(crate) fn as_member<T>(
        &self,
        work: impl FnOnce(&mut Member) -> permit_member::Result<T>,
    ) -> Result<T> {
        Ok(self.memory.community_view().with(work)?.ok_or(Error::NotAMember)?)
    }
}

pub(super) fn describe(
    replica: &Replica,
    all: Vec<Listed>,
    names: &[(Digest, &str)],
) -> Result<Vec<SharedItem>, Error> {
    all.into_iter().map(|listed| SharedItem::of(replica, listed, names)).collect()
}

fn name_among(names: &[(Digest, &str)], tool: Digest) -> String {
    let own = names.iter().find(|(digest, _)| *digest == tool).map(|(_, name)| (*name).to_owned());
    own.unwrap_or_else(|| format!("{:.12}", tool.to_string()))
}
