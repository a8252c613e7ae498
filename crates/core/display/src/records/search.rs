//! Finds a value in the text that it came from.

use super::locate::Block;
use super::singular_words;
use permit_kernel::Source;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// How many hits of one fit are kept. The rest are counted.
const HITS: usize = 32;
/// Matches in plain text that lie closer are one passage.
const PASSAGE_BYTES: usize = 280;
/// A shorter text is in other texts by chance.
const TOKEN_BYTES: usize = 3;
const PARTIAL_BYTES: usize = 6;
/// Signs that join the parts of one address, path or number.
const JOINERS: [char; 7] = ['.', ',', '-', '_', '+', '@', '/'];
/// More of them in a row join nothing.
const JOINER_RUN: usize = 3;

/// How a text holds a value, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// As a record's own id, which its server gave it and no outsider chose.
    Id,
    Exact,
    Token,
    /// As `example.co` is in `example.com`. It would lend the value another record's sender.
    Partial,
}

/// The nodes from a document's root down to one, each with its key if it is a member.
pub(super) type Trail<'a> = Vec<(Option<&'a str>, &'a Value)>;

/// One place that holds a value.
pub(super) struct Hit<'a> {
    pub source: &'a Source,
    /// Empty in plain text.
    pub trail: Trail<'a>,
    pub text: Cow<'a, str>,
    pub offset: usize,
    pub fit: Fit,
    /// Whether the value is used as an id, and the record here has another.
    pub is_beside_its_id: bool,
}

pub(super) struct Search<'a, 'b> {
    needle: &'b str,
    /// The words of the argument's name, if it takes an id.
    id_words: Option<Vec<String>>,
    /// The first hits of each fit, and how many more there are.
    hits: BTreeMap<Fit, (Vec<Hit<'a>>, usize)>,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(needle: &'b str, id_words: Option<Vec<String>>) -> Self {
        Self { needle, id_words, hits: BTreeMap::new() }
    }

    /// The hit at a node that is known to hold the value. `has_ids` is whether the source's ids are
    /// those that the argument takes.
    pub fn at(
        &self,
        source: &'a Source,
        has_ids: bool,
        document: &'a Value,
        node: &Value,
    ) -> Option<Hit<'a>> {
        let mut found = None;
        each_leaf(&mut vec![(None, document)], &mut |trail, leaf| {
            if std::ptr::eq(leaf, node) {
                found = self.hit(source, has_ids, trail, leaf);
            }
        });
        found
    }

    pub fn within(&mut self, source: &'a Source, has_ids: bool, block: &'a Block) {
        if block.text == self.needle || matches!(self.needle, "true" | "false" | "null") {
            return;
        }
        // A later document repeats the first in another form.
        for document in &block.documents {
            let mut is_found = false;
            each_leaf(&mut vec![(None, document)], &mut |trail, leaf| {
                // Structured content often only wraps the plain text.
                if leaf != block.text.as_str()
                    && let Some(hit) = self.hit(source, has_ids, trail, leaf)
                {
                    is_found = true;
                    self.note(hit);
                }
            });
            if is_found {
                return;
            }
        }
        let mut shown_until = BTreeMap::new();
        for (fit, offset) in matches(&block.text, self.needle) {
            if shown_until.get(&fit).is_none_or(|end| offset >= *end) {
                shown_until.insert(fit, offset + PASSAGE_BYTES);
                let (trail, text) = (Vec::new(), block.text.as_str().into());
                self.note(Hit { source, trail, text, offset, fit, is_beside_its_id: false });
            }
        }
    }

    /// The hits that are worth showing, best first, and how many more there are.
    pub fn best(mut self) -> (Vec<Hit<'a>>, usize) {
        let best = self.hits.keys().next().copied();
        self.hits.retain(|fit, _| match best {
            Some(Fit::Exact | Fit::Token) => *fit != Fit::Partial,
            _ => Some(*fit) == best,
        });
        let more = self.hits.values().map(|(_, more)| more).sum();
        (self.hits.into_values().flat_map(|(hits, _)| hits).collect(), more)
    }

    fn note(&mut self, hit: Hit<'a>) {
        let least = match hit.fit {
            Fit::Id | Fit::Exact => 1,
            Fit::Token => TOKEN_BYTES,
            Fit::Partial => PARTIAL_BYTES,
        };
        if self.needle.len() >= least {
            let (hits, more) = self.hits.entry(hit.fit).or_default();
            if hits.len() < HITS { hits.push(hit) } else { *more += 1 }
        }
    }

    fn hit(
        &self,
        source: &'a Source,
        has_ids: bool,
        trail: &Trail<'a>,
        leaf: &'a Value,
    ) -> Option<Hit<'a>> {
        let text = text_of(leaf);
        let (fit, offset) = matches(&text, self.needle).min()?;
        let names_id = |key: &str| has_ids && self.names_id(key);
        let is_id = fit == Fit::Exact && key_of(trail).is_some_and(names_id);
        let mut records = trail.iter().filter_map(|(_, node)| node.as_object());
        let is_beside_its_id = !is_id && records.any(|it| it.keys().any(|key| names_id(key)));
        let fit = if is_id { Fit::Id } else { fit };
        Some(Hit { source, trail: trail.clone(), text, offset, fit, is_beside_its_id })
    }

    /// For the argument `email_ids`, the keys `email_id` and `id` do, and `message_id` does not.
    fn names_id(&self, key: &str) -> bool {
        self.id_words.as_ref().is_some_and(|argument| {
            let key = singular_words(key);
            !key.is_empty() && (argument.ends_with(&key) || key.ends_with(argument))
        })
    }
}

/// The key of the member that is the trail's last node, or a list of it.
pub(super) fn key_of<'a>(trail: &Trail<'a>) -> Option<&'a str> {
    trail.iter().rev().find_map(|(key, _)| *key)
}

pub(super) fn text_of(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}

fn each_leaf<'a>(trail: &mut Trail<'a>, visit: &mut impl FnMut(&Trail<'a>, &'a Value)) {
    let Some((_, node)) = trail.last().copied() else { return };
    if !node.is_array() && !node.is_object() {
        return visit(trail, node);
    }
    let elements = node.as_array().into_iter().flatten().map(|element| (None, element));
    let members = node.as_object().into_iter().flatten().map(|(key, it)| (Some(key.as_str()), it));
    for step in elements.chain(members) {
        trail.push(step);
        each_leaf(trail, visit);
        trail.pop();
    }
}

fn matches(text: &str, needle: &str) -> impl Iterator<Item = (Fit, usize)> {
    // Setting a search up reads the whole needle, which may be far longer than the text.
    let found = (1..=text.len()).contains(&needle.len()).then(|| text.match_indices(needle));
    found.into_iter().flatten().map(move |(at, _)| {
        let before = text.get(..at).unwrap_or_default();
        let after = text.get(at + needle.len()..).unwrap_or_default();
        if before.is_empty() && after.is_empty() {
            (Fit::Exact, at)
        } else if goes_on(before.chars().rev()) || goes_on(after.chars()) {
            (Fit::Partial, at)
        } else {
            (Fit::Token, at)
        }
    })
}

/// Whether a token goes on into the text beside it. A sentence's full stop leads nowhere.
fn goes_on(beside: impl Iterator<Item = char>) -> bool {
    beside.take(JOINER_RUN + 1).find(|c| !JOINERS.contains(c)).is_some_and(char::is_alphanumeric)
}
