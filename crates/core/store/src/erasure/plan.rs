//! Finding every record that holds the bytes: by provenance, and by reading all content.

use super::matcher::{ErasureMatcher, MatcherBuilder};
use super::{EraseOptions, Erased, Erasure, Left, Reason};
use crate::lineage::graph::{Graph, Marks, is_marked, mark};
use crate::lineage::{Id, Role, Source, abridged};
use crate::log::{Body, Record, Sealed};
use crate::view::without_marks;
use crate::{Error, Result, View};
use permit_base::crypto::sha256;
use permit_kernel::{BlockRef, Content, Entry, Facts, Handle, JsonType, Origin, PaneId};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

pub(super) struct ErasurePlan {
    /// In the log's order.
    pub records: Vec<Arc<Record>>,
    /// By record, what a memo becomes.
    pub redacted: HashMap<u64, Sealed>,
    /// The calls whose arguments go.
    pub calls: Vec<Handle>,
    /// The panes that go, though their calls have run and stay.
    pub awaiting_repeat: Vec<(PaneId, Handle)>,
    pub report: Erasure,
    /// The texts that go.
    pub matcher: ErasureMatcher,
}

pub(super) struct Planner<'a, 'b> {
    pub view: &'a View<'b>,
    pub graph: Graph,
    /// What was asked for, with its equal copies.
    pub targets: Marks,
    /// By place, all that goes.
    pub going: BTreeMap<usize, Reason>,
    pub redacted: HashMap<u64, Sealed>,
    pub mentions: Vec<Id>,
}

impl View<'_> {
    pub(super) fn plan_erasure(
        &self,
        sources: &[Source],
        options: EraseOptions,
    ) -> Result<ErasurePlan> {
        let graph = Graph::read(self)?;
        let targets = graph.select(self, sources)?;
        let mut named = HashSet::new();
        for source in sources.iter().filter(|source| source.is_single()) {
            named.extend(graph.places_of(self, source)?);
        }
        let selected = (0..targets.len()).filter(|place| is_marked(&targets, *place));
        let going = selected.map(|place| (place, Reason::Named)).collect();
        let mut planner = Planner {
            view: self,
            graph,
            targets,
            going,
            redacted: Default::default(),
            mentions: Default::default(),
        };
        planner.add_copies(&named)?;
        let mut descendants = planner.targets.clone();
        planner.graph.mark_descendants(&mut descendants);
        if options.derived {
            for place in (0..descendants.len()).filter(|place| is_marked(&descendants, *place)) {
                planner.going.entry(place).or_insert(Reason::Derived);
            }
            planner.targets.clone_from(&descendants);
        }
        let matcher = planner.matcher(sources, &named)?;
        planner.add_holders(&matcher)?;
        let left = planner.left(sources, &named, &descendants, options.dry_run)?;
        planner.finish(left, matcher, options)
    }

    /// A tidying proposes the words of the fact that it keeps. They are that fact's, and stay with it.
    pub(super) fn proposes_a_survivor(
        &self,
        record: &Record,
        block: &Sealed,
        goes: impl Fn(BlockRef) -> bool,
    ) -> bool {
        let has_the_words = |parent: &BlockRef| match *parent {
            BlockRef::Readable(id) => {
                self.readable(id).is_some_and(|it| it.datum.text == block.text)
            }
            BlockRef::Untrusted(_) => false,
        };
        matches!(record.entry(), Some(Entry::Untrusted { origin: Origin::Tidy, .. }))
            && record.provenance.parents.iter().any(|it| !goes(*it) && has_the_words(it))
    }
}

impl Planner<'_, '_> {
    /// A block equal to one that the owner named, or equal to the target that it was made from.
    fn add_copies(&mut self, named: &HashSet<usize>) -> Result<()> {
        let mut wanted = HashMap::<[u8; 32], bool>::new();
        for place in self.going.keys() {
            if let Some(block) = self.block_at(*place)? {
                *wanted.entry(sha256(block.text.as_bytes())).or_default() |= named.contains(place);
            }
        }
        for (place, record) in self.graph.records.iter().enumerate() {
            let descends = self.graph.has_parent(record, |at| is_marked(&self.targets, at));
            if !self.going.contains_key(&place)
                && (descends || !named.is_empty())
                && let Some(block) = self.block_at(place)?
                && wanted.get(&sha256(block.text.as_bytes())).is_some_and(|is| *is || descends)
            {
                mark(&mut self.targets, place, Role::Source);
                self.going.insert(place, Reason::Copy);
            }
        }
        Ok(())
    }

    fn matcher(&self, sources: &[Source], named: &HashSet<usize>) -> Result<ErasureMatcher> {
        let mut texts = MatcherBuilder::default();
        for source in sources {
            match source {
                Source::Text(words) => texts.add(words, true),
                Source::Part(words) => texts.add_part(words),
                _ => {}
            }
        }
        for (place, record) in self.going_records() {
            let is_plain = matches!(
                record.entry(),
                Some(Entry::Readable { json_type, .. } | Entry::Untrusted { json_type, .. })
                    if !matches!(json_type, JsonType::Boolean | JsonType::Null)
            );
            if let Some(block) = self.block_at(place)?.filter(|_| is_plain)
                && !self.view.proposes_a_survivor(record, &block, |parent| self.goes(parent))
            {
                texts.add(&block.text, named.contains(&place));
            }
        }
        texts.build()
    }

    fn add_holders(&mut self, matcher: &ErasureMatcher) -> Result<()> {
        // A value that the agent wrote out has no parent: only its pane ties it to its first call.
        let panes: HashSet<_> =
            self.going_records().filter_map(|(_, record)| Graph::pane_of(record)).collect();
        let mut receipts = HashSet::new();
        for (place, record) in self.graph.records.clone().iter().enumerate() {
            let content = self.view.sealed(record)?;
            let is_on_pane = !matches!(Id::of(record), Some(Id::Block(_)))
                && Graph::pane_of(record).is_some_and(|pane| panes.contains(&pane));
            let holds = match content {
                _ if is_on_pane || self.going.contains_key(&place) => true,
                Some(memo) if record.provenance.body == Body::Memo => {
                    memo.about.as_ref().is_some_and(|key| receipts.contains(key))
                        || matcher.redact(&memo.text, false).is_some_and(|text| {
                            self.redacted.insert(record.index(), Sealed { text, ..memo });
                            true
                        })
                }
                Some(content) => self.holds(record, content, matcher),
                // An evicted copy is put on record, so that no backup brings it back.
                None => {
                    matches!(record.entry(), Some(Entry::Preview | Entry::Opened { .. }))
                        && self.graph.has_parent(record, |at| is_marked(&self.targets, at))
                }
            };
            if holds {
                self.going.entry(place).or_insert(Reason::Quotes);
                if let Some(Id::Call(handle)) = Id::of(record) {
                    receipts.insert(crate::MemoKey::Handover(handle).to_string());
                    receipts.insert(crate::MemoKey::Repeat(handle).to_string());
                }
            }
        }
        Ok(())
    }

    /// A block that holds the text among words of its own is only noted.
    fn holds(&mut self, record: &Record, content: Sealed, matcher: &ErasureMatcher) -> bool {
        let Some(entry) = record.entry() else { return false };
        let shows_target = self.graph.has_parent(record, |at| is_marked(&self.targets, at));
        let is_asked_for = || content.about.as_ref().is_some_and(|it| matcher.is_quoted_in(it));
        let holds = match entry {
            // It keeps its call's arguments, under the same commitment as its text.
            Entry::Untrusted { origin: Origin::Tool(_), .. } => {
                self.graph.has_parent(record, |call| self.going.contains_key(&call))
                    || is_asked_for()
            }
            Entry::Untrusted { origin, .. } if origin.repeats_others() => {
                (*origin == Origin::Notes && shows_target)
                    || is_asked_for()
                    || matcher.is_quoted_in(&content.text)
            }
            Entry::Untrusted { .. } | Entry::Readable { .. } => false,
            Entry::Preview => return shows_target || matcher.is_quoted_in(&content.text),
            Entry::Policy => {
                let is_past = self.view.known.ledger.head.policy != Some(record.index());
                return matches!(content.open(entry), Some(Content::Policy(policy))
                    if is_past && policy.declared.values().any(|id| self.goes(BlockRef::Readable(*id))));
            }
            _ => {
                let is_call = matches!(entry, Entry::Started { .. });
                return shows_target
                    || matcher.redact(&content.text, is_call).is_some()
                    || self.describes_a_block_that_goes(entry, content);
            }
        };
        if !holds && matcher.matches_block(&without_marks(record, content)) {
            self.mentions.extend(Id::of(record));
        }
        holds
    }

    fn describes_a_block_that_goes(&self, entry: &Entry, content: Sealed) -> bool {
        let Some(Content::Pane(pane)) = content.open(entry) else { return false };
        pane.sources.iter().any(|source| {
            source.about.as_ref().is_some_and(|about| !about.is_empty())
                && self.goes(BlockRef::Untrusted(source.id))
        })
    }

    fn finish(
        self,
        left: Left,
        matcher: ErasureMatcher,
        options: EraseOptions,
    ) -> Result<ErasurePlan> {
        let ledger = &self.view.known.ledger;
        let state = self.view.state();
        let mut declared = self.view.policy().declared.values();
        if let Some(id) = declared.find(|id| self.goes(BlockRef::Readable(**id))) {
            return Err(Error::Declared(*id));
        }
        let mut records = Vec::new();
        let mut calls = Vec::new();
        let mut closed = BTreeSet::new();
        let mut awaiting_repeat = Vec::new();
        let mut report = Erasure::default();
        for (place, record) in self.graph.records.iter().enumerate() {
            let id = Id::of(record);
            let Some(reason) = self.going.get(&place).copied() else { continue };
            if ledger.sets.erased.contains(record.index()) {
                continue;
            }
            match (id, record.entry()) {
                (Some(id @ Id::Block(_)), _) => {
                    let shown =
                        options.dry_run.then(|| self.block_at(place)).transpose()?.flatten();
                    report.blocks.push(Erased {
                        id,
                        reason,
                        text: shown.map(|b| abridged(&b.text)),
                    });
                }
                (Some(Id::Call(handle)), _) => calls.push(handle),
                (Some(id @ Id::Pane(pane)), _) => {
                    report.panes += 1;
                    closed.extend(self.view.can_stop(pane).then_some(pane));
                    if let Some(grant) = self.view.grant_on(pane) {
                        report.ended_grants.push(Id::Grant(grant));
                        closed.extend(self.view.waiting_uses(grant));
                    }
                    match state.ran.get(&pane).map(|ran| ran.handle) {
                        Some(handle) if self.keeps_call(handle) => {
                            awaiting_repeat.push((pane, handle));
                        }
                        Some(_) => report.unrecognised_repeats.push(id),
                        None => {}
                    }
                }
                (_, Some(Entry::Preview)) => report.previews += 1,
                (_, Some(Entry::Policy)) => report.policies += 1,
                (_, Some(_)) => report.notices += 1,
                (_, None) => report.memos += 1,
            }
            records.push(record.clone());
        }
        let closed_panes = closed.into_iter().map(Id::Pane).collect();
        let report = Erasure { calls: calls.len(), closed_panes, left, ..report };
        let redacted = self.redacted;
        Ok(ErasurePlan { records, redacted, calls, awaiting_repeat, report, matcher })
    }

    /// Whether the arguments of this call outlast the erasure.
    fn keeps_call(&self, handle: Handle) -> bool {
        self.graph.place(Id::Call(handle)).is_some_and(|place| {
            let is_kept = |record: &Arc<Record>| self.view.known.ledger.keeps_content(record);
            !self.going.contains_key(&place) && self.graph.records.get(place).is_some_and(is_kept)
        })
    }

    fn goes(&self, block: BlockRef) -> bool {
        self.graph.place(Id::Block(block)).is_some_and(|place| self.going.contains_key(&place))
    }

    fn going_records(&self) -> impl Iterator<Item = (usize, &Arc<Record>)> {
        self.going.keys().filter_map(|place| Some((*place, self.graph.records.get(*place)?)))
    }

    pub fn block_at(&self, place: usize) -> Result<Option<Sealed>> {
        match self.graph.records.get(place) {
            Some(record) if matches!(Id::of(record), Some(Id::Block(_))) => {
                self.view.sealed(record)
            }
            _ => Ok(None),
        }
    }
}
