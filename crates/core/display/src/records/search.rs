//! Finds a value in the text that it came from.

use super::locate::{Block, is_container};
use super::{singular_words, title};
use permit_kernel::Source;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ptr;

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

/// A source, with what it takes to tell its records and their ids.
#[derive(Clone, Copy)]
pub(super) struct Listing<'a> {
    pub source: &'a Source,
    /// Whether its ids are those that the argument takes.
    pub has_ids: bool,
    /// The `title` setting of the tool that gave it.
    pub title: &'a [String],
}

/// One place that holds a value.
pub(super) struct Hit<'a> {
    pub listing: Listing<'a>,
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

    /// Notes the member at the end of this trail, if the value is its record's own id.
    pub fn as_id(&mut self, listing: Listing<'a>, trail: &Trail<'a>) {
        if let Some(hit) = self.at(listing, trail).filter(|hit| hit.fit == Fit::Id) {
            self.note(hit);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.hits.is_empty()
    }

    pub fn within(&mut self, listing: Listing<'a>, block: &'a Block) {
        if block.text == self.needle || matches!(self.needle, "true" | "false" | "null") {
            return;
        }
        // A later document repeats the first in another form.
        for document in &block.documents {
            let mut is_found = false;
            each_leaf(&mut vec![(None, document)], &mut |trail, leaf| {
                // Structured content often only wraps the plain text.
                if leaf != block.text.as_str()
                    && let Some(hit) = self.at(listing, trail)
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
                self.note(Hit { listing, trail, text, offset, fit, is_beside_its_id: false });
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

    /// The hit at the end of a trail.
    pub fn at(&self, listing: Listing<'a>, trail: &Trail<'a>) -> Option<Hit<'a>> {
        let (key, leaf) = *trail.last()?;
        let text = text_of(leaf);
        let (fit, offset) = matches(&text, self.needle).min()?;
        let ids = |node: &'a Value| if listing.has_ids { self.ids_of(node) } else { Vec::new() };
        let is_it = |id: &Value| fit == Fit::Exact && ptr::eq(id, leaf);
        let parent = trail.iter().rev().nth(1).map(|(_, parent)| *parent);
        let siblings = parent.map(ids).unwrap_or_default();
        let fits = siblings.iter().any(|id| is_it(id))
            && parent.map(ptr::from_ref) == title::record(trail, listing.title).map(ptr::from_ref);
        // Beside `id`, a `thread_id` fits the argument of that name, but is another record's.
        let is_plain = |key| singular_words(key).len() == 1;
        let is_id = fits && (siblings.len() == 1 || key.is_some_and(is_plain));
        let is_beside_its_id =
            !fits && trail.iter().flat_map(|(_, node)| ids(node)).any(|id| !is_it(id));
        let fit = if is_id { Fit::Id } else { fit };
        Some(Hit { listing, trail: trail.clone(), text, offset, fit, is_beside_its_id })
    }

    /// The members of an object that the argument may take. For `email_ids`, those are `email_id`
    /// and `id`, and not `message_id`. A longer name, such as `parent_email_id`, tends to point at
    /// another record, so it counts only if there is nothing better.
    fn ids_of(&self, node: &'a Value) -> Vec<&'a Value> {
        let (Some(argument), Some(object)) = (&self.id_words, node.as_object()) else {
            return Vec::new();
        };
        let scalars = object.iter().filter(|(_, it)| !it.is_null() && !is_container(it));
        let members = Vec::from_iter(scalars.map(|(key, it)| (singular_words(key), it)));
        let is_like = |key: &[String]| !key.is_empty() && argument.ends_with(key);
        let has_better = members.iter().any(|(key, _)| is_like(key) || *key == ["id"]);
        let fits = |key: &[String]| if has_better { is_like(key) } else { key.ends_with(argument) };
        members.into_iter().filter(|(key, _)| fits(key)).map(|(_, member)| member).collect()
    }
}

/// The key of the member that is the trail's last node, or a list of it.
pub(super) fn key_of<'a>(trail: &Trail<'a>) -> Option<&'a str> {
    trail.iter().rev().find_map(|(key, _)| *key)
}

pub(super) fn text_of(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}

pub(super) fn each_leaf<'a>(trail: &mut Trail<'a>, visit: &mut impl FnMut(&Trail<'a>, &'a Value)) {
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
