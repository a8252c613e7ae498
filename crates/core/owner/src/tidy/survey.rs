//! Finds the texts that belong together, with a bounded amount of work for each.

use super::words;
use permit_kernel::{Label, Readable, ReadableId};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A text is compared with those that share one of its rarest terms, so many on either side.
const RAREST_TERMS: usize = 2;
const NEIGHBOURS: usize = 16;
/// More values than this for one slot are a record over time, not a fact that changed.
const SLOT_VALUES: usize = 5;
/// Shorter texts are answers such as "yes", not facts.
const LEAST_TERMS: usize = 3;

/// One text, and all the live blocks that hold it.
pub(super) struct Fact {
    pub text: String,
    /// Oldest first.
    pub blocks: Vec<ReadableId>,
    pub is_typed: bool,
    terms: Vec<usize>,
    is_negated: bool,
}

/// How two facts stand to each other, the most certain first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    Repeats,
    Contradicts,
    Updates,
    /// They have much in common, and only a model can say more.
    Resembles,
}

/// By their places among the facts. If the two resemble each other, `kept` is the newer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    pub relation: Relation,
    pub kept: Reverse<usize>,
    pub dropped: usize,
}

#[derive(Default)]
pub(super) struct Survey {
    texts: BTreeMap<String, (Vec<ReadableId>, bool)>,
}

impl Survey {
    /// Blocks must come oldest first.
    pub fn add(&mut self, block: Readable) {
        let (blocks, is_typed) = self.texts.entry(block.datum.text).or_default();
        blocks.push(block.id);
        *is_typed |= block.label == Label::Typed;
    }

    /// The facts, in the order in which they were last stated, and the pairs among them.
    pub fn finish(self) -> (Vec<Fact>, BTreeSet<Pair>) {
        let mut numbers = HashMap::new();
        let mut facts = Vec::new();
        for (text, (blocks, is_typed)) in self.texts {
            let (terms, is_negated) = words::terms(&text);
            let number = |term| {
                let next = numbers.len();
                *numbers.entry(term).or_insert(next)
            };
            let terms: Vec<usize> = terms.into_iter().map(number).collect();
            if terms.len() >= LEAST_TERMS && !text.trim_end().ends_with(['?', '？']) {
                facts.push(Fact { text, blocks, is_typed, terms, is_negated });
            }
        }
        facts.sort_by_key(|fact| fact.blocks.last().copied());
        let pairs = similar(&facts).into_iter().chain(updated(&facts)).collect();
        (facts, pairs)
    }
}

fn similar(facts: &[Fact]) -> BTreeSet<Pair> {
    let mut holders: HashMap<usize, Vec<usize>> = HashMap::new();
    for (place, fact) in facts.iter().enumerate() {
        for term in BTreeSet::from_iter(&fact.terms) {
            holders.entry(*term).or_default().push(place);
        }
    }
    let (mut pairs, mut latest) = (BTreeSet::new(), HashMap::new());
    for (place, fact) in facts.iter().enumerate() {
        let lists = BTreeSet::from_iter(&fact.terms).into_iter().filter_map(|it| holders.get(it));
        let mut lists: Vec<_> = lists.filter(|list| list.len() > 1).collect();
        lists.sort_by_key(|list| list.len());
        let near = lists.into_iter().take(RAREST_TERMS).flat_map(|list| {
            let at = list.partition_point(|other| *other < place);
            list.iter().skip(at.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS + 1).copied()
        });
        // The very same terms are found however common each of them is.
        let others: BTreeSet<_> = near.chain(latest.insert(&fact.terms, place)).collect();
        let others = others.into_iter().filter(|other| *other != place);
        let found = others.filter_map(|other| compare(facts, place.min(other), place.max(other)));
        let (vague, plain): (Vec<_>, Vec<_>) =
            found.partition(|pair| pair.relation == Relation::Resembles);
        pairs.extend(plain.into_iter().chain(vague.into_iter().min()));
    }
    pairs
}

fn compare(facts: &[Fact], older: usize, newer: usize) -> Option<Pair> {
    let (old, new) = (facts.get(older)?, facts.get(newer)?);
    let pair = |relation, kept, dropped| Some(Pair { relation, kept: Reverse(kept), dropped });
    let shared = new.terms.iter().filter(|term| old.terms.contains(term)).count();
    if 2 * shared < old.terms.len().max(new.terms.len()) {
        return None;
    }
    match (holds(&new.terms, &old.terms), holds(&old.terms, &new.terms)) {
        (true, true) if old.is_negated != new.is_negated => {
            pair(Relation::Contradicts, newer, older)
        }
        _ if old.is_negated != new.is_negated => pair(Relation::Resembles, newer, older),
        // What was typed lets values through the gate, so it is not given up for equal words.
        (true, true) if old.is_typed && !new.is_typed => pair(Relation::Repeats, older, newer),
        (true, _) => pair(Relation::Repeats, newer, older),
        (false, true) => pair(Relation::Repeats, older, newer),
        (false, false) => pair(Relation::Resembles, newer, older),
    }
}

/// Whether `long` has all of `short` in order and little else, or only starts at another clause.
fn holds(long: &[usize], short: &[usize]) -> bool {
    let mut rest = long.iter();
    let is_within = short.iter().all(|term| rest.any(|other| other == term));
    let starts_at = |at| long.iter().cycle().skip(at).take(long.len()).eq(short);
    (is_within && 3 * long.len() <= 5 * short.len()) || (2..long.len() - 1).any(starts_at)
}

fn updated(facts: &[Fact]) -> Vec<Pair> {
    let mut slots: HashMap<String, Vec<usize>> = HashMap::new();
    for (place, fact) in facts.iter().enumerate() {
        words::slot(&fact.text).into_iter().for_each(|it| slots.entry(it).or_default().push(place));
    }
    let groups = slots.values().filter(|places| places.len() <= SLOT_VALUES);
    let pairs = groups.filter_map(|places| places.split_last()).flat_map(|(newest, older)| {
        let (relation, kept) = (Relation::Updates, Reverse(*newest));
        older.iter().map(move |dropped| Pair { relation, kept, dropped: *dropped })
    });
    pairs.collect()
}
