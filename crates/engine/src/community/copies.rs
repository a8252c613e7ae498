//! The community's copies of what the owner takes back, which no act of one member reaches.

use crate::Memory;
use permit_community::Shelf;
use permit_store::erasure::Published;

impl Memory {
    /// The items whose text passes the test, and those that wait to be sent. A member's file that
    /// cannot be read gives the agent nothing either, and must not stop an erasure.
    pub(crate) fn published(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Published> {
        let found = self.fellowship().with(|member| {
            let items = member.replica().holding(is_wanted)?.into_iter().map(|listed| Published {
                item: Some(listed.name()),
                promoted: Shelf::of(&listed.item) == Shelf::Promoted,
            });
            let waiting = member.waiting_texts()?.into_iter().filter(|it| is_wanted(&it.text));
            Ok(items.chain(waiting.map(|_| Published { item: None, promoted: false })).collect())
        });
        found.ok().flatten().unwrap_or_default()
    }
}
