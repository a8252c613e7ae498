//! The places that a pane needs in its sources, found in one pass however many values it has.

use super::locate::{Blocks, Part, Place};
use super::search::{Trail, each_leaf, text_of};
use permit_kernel::UntrustedId;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

#[derive(Default)]
pub(super) struct Index<'a> {
    /// The way to each node that a part was taken from.
    trails: BTreeMap<*const Value, Trail<'a>>,
    /// By block and text, the members that are named like an id and equal a part.
    ids: BTreeMap<(UntrustedId, String), Vec<Trail<'a>>>,
}

impl<'a> Index<'a> {
    pub fn new(blocks: &'a Blocks, parts: &[&Part<'a>]) -> Self {
        let nodes = parts.iter().filter_map(|part| Some(ptr::from_ref(part.place?.node)));
        let nodes = BTreeSet::from_iter(nodes);
        let texts = BTreeSet::from_iter(parts.iter().map(|part| part.text.as_str()));
        let mut index = Self::default();
        for (block, document) in blocks.documents() {
            each_leaf(&mut vec![(None, document)], &mut |trail, leaf| {
                if nodes.contains(&ptr::from_ref(leaf)) {
                    index.trails.insert(leaf, trail.clone());
                }
                let (key, text) = (trail.last().and_then(|(key, _)| *key), text_of(leaf));
                if texts.contains(&*text) && key.is_some_and(super::is_id_name) {
                    index.ids.entry((block, text.into_owned())).or_default().push(trail.clone());
                }
            });
        }
        index
    }

    pub fn trail(&self, place: &Place<'a>) -> Option<&Trail<'a>> {
        self.trails.get(&ptr::from_ref(place.node))
    }

    /// The members of a block that may have this part as their id. A block's second document repeats
    /// its first, so they are all of one: that in which the part was taken, if it was.
    pub fn ids(&self, block: UntrustedId, part: &Part<'a>) -> Vec<&Trail<'a>> {
        let trails = self.ids.get(&(block, part.text.clone())).map_or(&[][..], Vec::as_slice);
        let root = |trail: &Trail<'a>| trail.first().map(|(_, root)| ptr::from_ref(*root));
        let taken = part.place.filter(|place| place.output == block);
        let document = taken.map(|it| ptr::from_ref(it.document)).or_else(|| root(trails.first()?));
        trails.iter().filter(|trail| root(trail) == document).collect()
    }
}
