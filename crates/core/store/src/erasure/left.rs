//! What an erasure leaves of a text. None of it goes unasked, since it holds other things too.

use super::near_misses::NearMisses;
use super::passages::{ErasedContent, PassageIndex};
use super::plan::Planner;
use crate::Result;
use crate::lineage::graph::{Marks, is_marked};
use crate::lineage::{HeldElsewhere, Id, Source, abridged};
use crate::log::{Record, Sealed};
use crate::view::without_marks;
use permit_kernel::{Content, Entry, Origin};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap, HashSet};

/// Of each list, how many blocks a dry run quotes.
const QUOTED: usize = 20;

/// The records that an erasure leaves, though they are related to what goes. Each block is in the
/// first of these lists that fits it.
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
    /// Blocks, calls and panes that share a passage with what goes; those that share most come first.
    pub overlaps: Vec<Id>,
    /// Those that share only passages which many records hold, such as a signature.
    pub common_overlaps: Vec<Id>,
    /// Whether so much went that only its start was looked for in that way.
    pub overlaps_cut_short: bool,
    /// Blocks, calls and panes that hold the text within a longer word, or spelled otherwise.
    pub near_misses: Vec<Id>,
    /// Previews, notices and parts of conversations that hold it within a longer word.
    pub other_near_misses: usize,
    /// Those that share a passage, or hold the text with other punctuation or accents.
    pub other_overlaps: usize,
    pub published: Vec<Published>,
    /// In a dry run only, what the first blocks of each list say. It is untrusted.
    #[serde(skip)]
    pub excerpts: HashMap<Id, String>,
}

/// A community's copy of an erased text, which an erasure does not reach.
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
        self.add_near_misses_and_overlaps(&mut left, sources, named, &seen, quotes)?;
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

    fn add_near_misses_and_overlaps(
        &self,
        left: &mut Left,
        sources: &[Source],
        named: &HashSet<usize>,
        seen: &HashSet<Id>,
        quotes: bool,
    ) -> Result<()> {
        let near = self.near_misses(sources, named)?;
        let mut passages = self.passages(sources)?;
        // What was named by id is found in other records by provenance.
        let has_words = sources.iter().any(|source| source.words().is_some());
        let mut alike = Vec::new();
        for (place, record) in self.graph.records.iter().enumerate() {
            let id = Id::of(record);
            let (content, is_near) =
                if self.staying_block(place).is_some_and(|id| !seen.contains(&id)) {
                    let Some(block) = self.block_at(place)? else { continue };
                    let block = without_marks(record, block);
                    let is_near = near.matches_block(&block);
                    (block, is_near)
                } else if let Some(content) = self.staying_event(place, record)? {
                    let is_call = matches!(record.entry(), Some(Entry::Started { .. }));
                    let is_within = has_words && near.is_within_words(&content.text, is_call);
                    if is_within && id.is_none() {
                        left.other_near_misses += 1;
                        continue;
                    }
                    let is_near = is_within
                        || (has_words && near.is_spelled_otherwise(&content.text, is_call));
                    (content, is_near)
                } else {
                    continue;
                };
            let shared = passages.compare(&content, id.is_some(), quotes);
            if is_near || shared.is_some() {
                alike.push((id, shared, is_near));
            }
        }
        let mut overlaps = Vec::new();
        for (id, shared, is_near) in alike {
            match (id, shared.filter(|it| !passages.is_boilerplate(it))) {
                (Some(id), Some(shared)) => overlaps.push((shared.bytes, id, shared.excerpt)),
                (Some(id), None) if is_near => left.near_misses.push(id),
                (Some(id), None) => left.common_overlaps.push(id),
                (None, shared) => left.other_overlaps += usize::from(is_near || shared.is_some()),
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
    fn passages(&self, sources: &[Source]) -> Result<PassageIndex> {
        let mut passages = PassageIndex::default();
        if sources.iter().any(|source| source.words().is_none()) {
            for record in self.target_places().filter_map(|place| self.graph.records.get(place)) {
                if !passages.is_cut_short
                    && let Some(going) = self.own_words(record)?
                {
                    passages.add(&going);
                }
            }
        }
        Ok(passages)
    }

    /// `None` for a record that only repeats others, or names a file.
    fn own_words(&self, record: &Record) -> Result<Option<ErasedContent>> {
        let (Some(entry), Some(content)) = (record.entry(), self.view.sealed(record)?) else {
            return Ok(None);
        };
        Ok(match entry {
            Entry::Untrusted { origin: Origin::Import, .. } => {
                (!record.provenance.parents.is_empty()).then_some(ErasedContent::Note(content))
            }
            Entry::Untrusted { origin: Origin::Tidy, .. } => None,
            Entry::Untrusted { .. } | Entry::Readable { .. } => Some(ErasedContent::Block(content)),
            _ => match content.open(entry) {
                Some(Content::Calls(calls)) => {
                    Some(ErasedContent::Values(calls.into_iter().map(Value::Object).collect()))
                }
                Some(Content::Pane(pane)) => {
                    let values = pane.values.into_iter().map(|it| Value::String(it.datum.text));
                    Some(ErasedContent::Values(values.collect()))
                }
                _ => None,
            },
        })
    }
}
