//! The community's copies of what the owner takes back, which no act of one member reaches.

use crate::{Owner, Result};
use permit_engine::for_owner::tool_names;
use permit_kernel::Facts;
use permit_member::{Digest, ItemState};
use permit_store::erasure::Published;
use permit_store::lineage::{InForce, Promotion};

impl Owner {
    /// The items whose text passes the test, and those that wait to be sent. A member's file that
    /// cannot be read gives the agent nothing either, and must not stop an erasure.
    pub(crate) fn published(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Published> {
        let found = self.memory.community_view().with(|member| {
            let items = member.replica().holding(is_wanted)?.into_iter().map(|listed| Published {
                item: Some(listed.name()),
                promoted: ItemState::of(&listed.item) == ItemState::Promoted,
            });
            let waiting = member.waiting_texts()?.into_iter().filter(|it| is_wanted(&it.text));
            Ok(items.chain(waiting.map(|_| Published { item: None, promoted: false })).collect())
        });
        found.ok().flatten().unwrap_or_default()
    }

    /// Adds the promotions of its values, at the tools that this home has. They count even if the
    /// last sync is too old, since the next one puts them back in force.
    pub(crate) fn add_promotions(&self, in_force: &mut InForce) -> Result<()> {
        let policy = self.read(|view| view.policy().clone())?;
        let found = self.memory.community_view().with(|member| {
            let replica = member.replica();
            let names = tool_names(&policy);
            let mut found = Vec::new();
            for datum in &in_force.values {
                let Some(listed) = replica.item(Digest::of_item(datum))? else { continue };
                let mut tools = Vec::new();
                for (tool, name) in &names {
                    let tally = replica.tally(&listed.item, *tool)?;
                    tools.extend(tally.filter(|it| it.is_promoted()).map(|_| (*name).to_owned()));
                }
                found.extend((!tools.is_empty()).then(|| Promotion { item: listed.name(), tools }));
            }
            Ok(found)
        });
        in_force.promoted = found.ok().flatten().unwrap_or_default();
        Ok(())
    }
}
