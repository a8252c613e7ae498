//! What an erasure leaves of a text. None of it goes unasked, since it holds other things too.

use super::likeness::{NearMisses, Passages};
use super::plan::Planner;
use crate::Result;
use crate::lineage::graph::{Marks, is_marked};
use crate::lineage::{HeldElsewhere, Id, Source, abridged};
use crate::log::{Record, Sealed};
use crate::view::without_marks;
use permit_kernel::{Entry, Origin};
use serde::Serialize;
use std::collections::{BTreeSet, HashMap, HashSet};

/// Of each list, how many blocks a dry run quotes.
const QUOTED: usize = 20;

/// Each block is in the first of these lists that fits it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Left {
    pub held_elsewhere: HeldElsewhere,
    /// What a block replaced, by a correction or a tidying, and what was typed over it.
    pub versions: Vec<Id>,
    /// Blocks that hold the text among words of their own.
    pub mentions: Vec<Id>,
    /// Blocks that descend from the sources.
    pub derived: Vec<Id>,
    /// How many of those there are, in any list.
    pub derived_left: usize,
    /// Blocks that share a line or a record with one that goes; those that share most come first.
    pub overlaps: Vec<Id>,
    /// Whether so much went that only its start was looked for in that way.
    pub overlaps_cut_short: bool,
    /// Blocks, calls and panes that hold the text within a longer word, or punctuated otherwise.
    pub near_misses: Vec<Id>,
    /// Previews, notices and parts of conversations that hold it within a longer word.
    pub other_near_misses: usize,
    pub published: Vec<Published>,
    /// In a dry run only, what the first blocks of each list say. It is untrusted.
    #[serde(skip)]
    pub excerpts: HashMap<Id, String>,
}

/// The community's copy.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Published {
    /// Such as `c12`; `None` while it waits to be sent.
    pub item: Option<String>,
    /// Whether agents recall it.
    pub promoted: bool,
}

impl Planner<'_, '_> {
    /// Call it once all that goes is known. `named` are the places that the owner gave by id.
    pub(super) fn left(
        &self,
        sources: &[Source],
        named: &HashSet<usize>,
        descendants: &Marks,
        quotes: bool,
    ) -> Result<Left> {
        let held_elsewhere =
            self.graph.held_elsewhere(self.view, |at| self.going.contains_key(&at))?;
        let mut seen: HashSet<Id> = held_elsewhere.records.iter().copied().collect();
        let mut unseen =
            |ids: Vec<Id>| Vec::from_iter(ids.into_iter().filter(|id| seen.insert(*id)));
        let derived = (0..descendants.len()).filter(|place| is_marked(descendants, *place));
        let derived = Vec::from_iter(derived.filter_map(|place| self.staying_block(place)));
        let mut left = Left {
            held_elsewhere,
            versions: unseen(self.versions()),
            mentions: unseen(self.mentions.clone()),
            derived_left: derived.len(),
            derived: unseen(derived),
            ..Left::default()
        };
        self.add_likenesses(&mut left, sources, named, &seen, quotes)?;
        if quotes {
            let Left { held_elsewhere, versions, mentions, derived, near_misses, excerpts, .. } =
                &mut left;
            for ids in [&held_elsewhere.records, versions, mentions, derived, near_misses] {
                for id in ids.iter().take(QUOTED) {
                    let block = self.graph.place(*id).map(|at| self.block_at(at)).transpose()?;
                    excerpts.extend(block.flatten().map(|it| (*id, abridged(&it.text))));
                }
            }
        }
        Ok(left)
    }

    fn staying_block(&self, place: usize) -> Option<Id> {
        let record = self.graph.records.get(place).filter(|_| !self.going.contains_key(&place))?;
        Id::of(record)
            .filter(|id| matches!(id, Id::Block(_)) && self.view.known.ledger.keeps_content(record))
    }

    fn versions(&self) -> Vec<Id> {
        let is_proposal = |place: usize| {
            let entry = self.graph.records.get(place).and_then(|record| record.entry());
            matches!(entry, Some(Entry::Untrusted { origin: Origin::Edit | Origin::Tidy, .. }))
        };
        let mut retyped = HashMap::<usize, Vec<usize>>::new();
        for (old, new) in self.graph.retyped.iter().copied() {
            retyped.entry(old).or_default().push(new);
            retyped.entry(new).or_default().push(old);
        }
        let mut waiting = Vec::from_iter(self.target_places());
        let mut found = BTreeSet::new();
        while let Some(place) = waiting.pop() {
            let Some(record) = self.graph.records.get(place) else { continue };
            let is_confirmed = matches!(record.entry(), Some(Entry::Readable { .. }));
            let parents =
                self.graph.parents(record).into_iter().filter_map(|id| self.graph.place(id));
            let replaced = parents.filter(|parent| {
                // A tidying's parent that is still live was not replaced.
                let is_live =
                    self.graph.records.get(*parent).is_some_and(|it| self.view.is_live_block(it));
                (is_proposal(place) && !is_live) || (is_confirmed && is_proposal(*parent))
            });
            let typed = retyped.get(&place).into_iter().flatten().copied();
            waiting.extend(replaced.chain(typed).filter(|other| found.insert(*other)));
        }
        found.into_iter().filter_map(|place| self.staying_block(place)).collect()
    }

    fn target_places(&self) -> impl Iterator<Item = usize> {
        self.going.keys().copied().filter(|place| is_marked(&self.targets, *place))
    }

    fn add_likenesses(
        &self,
        left: &mut Left,
        sources: &[Source],
        named: &HashSet<usize>,
        seen: &HashSet<Id>,
        quotes: bool,
    ) -> Result<()> {
        let (near, passages) = (self.near_misses(sources, named)?, self.passages(sources)?);
        // What was named by id is found in other records by provenance.
        let has_words = sources.iter().any(|source| source.words().is_some());
        let mut overlaps = Vec::new();
        for (place, record) in self.graph.records.iter().enumerate() {
            if let Some(id) = self.staying_block(place).filter(|id| !seen.contains(id)) {
                let Some(block) = self.block_at(place)? else { continue };
                let block = without_marks(record, block);
                match passages.shared_with(&block) {
                    Some((bytes, passage)) => overlaps.push((bytes, id, quotes.then_some(passage))),
                    None => left.near_misses.extend(near.are_in_block(&block).then_some(id)),
                }
            } else if has_words && let Some(content) = self.staying_event(place, record)? {
                let is_call = matches!(record.entry(), Some(Entry::Started { .. }));
                match (near.are_in_record(&content.text, is_call), Id::of(record)) {
                    (true, Some(id)) => left.near_misses.push(id),
                    (true, None) => left.other_near_misses += 1,
                    (false, _) => {}
                }
            }
        }
        overlaps.sort_by_key(|(bytes, ..)| std::cmp::Reverse(*bytes));
        left.overlaps = overlaps.iter().map(|(_, id, _)| *id).collect();
        left.overlaps_cut_short = passages.is_cut_short;
        let quoted = overlaps.into_iter().take(QUOTED);
        left.excerpts.extend(quoted.filter_map(|(_, id, passage)| Some((id, passage?))));
        Ok(())
    }

    /// What will be left of a record that is neither a block nor the settings.
    fn staying_event(&self, place: usize, record: &Record) -> Result<Option<Sealed>> {
        match record.entry() {
            Some(Entry::Readable { .. } | Entry::Untrusted { .. } | Entry::Policy) => Ok(None),
            _ if self.going.contains_key(&place) => Ok(self.redacted.get(&record.index()).cloned()),
            _ => self.view.sealed(record),
        }
    }

    fn near_misses(&self, sources: &[Source], named: &HashSet<usize>) -> Result<NearMisses> {
        let mut texts = Vec::from_iter(sources.iter().filter_map(Source::words).map(String::from));
        for place in named {
            texts.extend(self.block_at(*place)?.map(|block| block.text));
        }
        NearMisses::of(&texts)
    }

    /// Whoever gave words alone means those, and not the rest of the blocks that hold them.
    fn passages(&self, sources: &[Source]) -> Result<Passages> {
        let wants_blocks = sources.iter().any(|source| source.words().is_none());
        let records = self.target_places().filter_map(|at| Some((at, self.graph.records.get(at)?)));
        let is_own_text = |record: &Record| match record.entry() {
            Some(Entry::Untrusted { origin: Origin::Import, .. }) => {
                !record.provenance.parents.is_empty()
            }
            Some(Entry::Untrusted { origin: Origin::Tidy, .. }) => false,
            _ => true,
        };
        let blocks = records.filter(|(_, record)| wants_blocks && is_own_text(record));
        Passages::of(blocks.filter_map(|(place, _)| self.block_at(place).transpose()))
    }
}
