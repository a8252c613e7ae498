//! The records that a pane's values came from, such as one mail of many.
//!
//! A value that was taken by fields and paths is followed to its exact place. Any other is searched
//! for. An outsider's mail can hold another mail's id or text, so an id is credited to the record
//! whose own id it is, and whatever stays in doubt is said to be.

mod index;
mod locate;
mod search;
mod title;

pub(crate) use locate::taken_by;
pub(crate) use title::{Field, rank as title_rank, start_of};

use crate::Lookup;
use crate::names::{count, words};
use crate::provenance::{Provenance, origin};
use index::Index;
use locate::{Blocks, Locator, Part};
use permit_kernel::{Origin, Pane, PaneValue, Source, Standing, UntrustedId};
use search::{Fit, Hit, Listing, Search};
use std::collections::{BTreeMap, BTreeSet};

/// How many of the records that hold one value are shown. The rest are counted.
const RECORDS: usize = 3;
/// How many of a pane's values are looked up.
const VALUES: usize = 4000;
/// How much text is passed over for one pane, counting each search anew.
const SEARCHED_BYTES: usize = 256 << 20;
/// What looking at one member that may be an id counts as.
const ID_BYTES: usize = 1 << 10;
/// The last words of the arguments that name a record.
const ID_WORDS: [&str; 5] = ["id", "uid", "uuid", "guid", "number"];

/// Where one value was found.
#[derive(Default)]
pub(crate) struct Found {
    pub records: Vec<Record>,
    /// How many more records hold it.
    pub more: usize,
    pub doubt: Option<Doubt>,
    /// Whether some part of the value is in no record.
    pub lacks_a_part: bool,
    /// How many parts of a composed value were not followed.
    pub skipped_parts: usize,
}

/// A record that holds a value or, in plain text, the passage around the value.
pub(crate) struct Record {
    pub key: Key,
    pub link: Link,
    /// Whether it holds only a part of a composed value.
    pub is_of_a_part: bool,
    /// Whether it is plain text around an id, which a mail's body can imitate.
    pub may_be_forged: bool,
    /// The domains of its sender.
    pub domains: Option<String>,
    /// The tool's output or other text that it is in, if the value has several.
    pub origin: Option<String>,
    pub title: Vec<Field>,
    /// The member that holds the value, unless that is its id or is in the title.
    pub holder: Option<Field>,
}

/// What tells a record from all others, also from one with the same title: its block, and its place
/// there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// By its address among the documents that were loaded for the pane.
    Node(UntrustedId, usize),
    /// By its offset.
    Passage(UntrustedId, usize),
}

/// How a value and a record belong together.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Link {
    Taken,
    Id,
    Found,
    Inside,
}

/// Why the first record may not be the one that the value stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    SeveralHoldIt,
    RowsDiffer,
    /// With how many of the pane's values were not.
    NotLookedUp(usize),
    SeveralHaveThisId,
    NotItsId,
    ComposedId,
}

impl Doubt {
    pub fn is_alarming(self) -> bool {
        self > Self::RowsDiffer
    }

    pub fn clause(self) -> String {
        match self {
            Self::SeveralHoldIt => "it may have come from any of them".into(),
            Self::RowsDiffer => "the rows do not take it from one record".into(),
            Self::NotLookedUp(values) => format!(
                "the pane is too large to look up {}, including this one",
                count(values, "value")
            ),
            Self::SeveralHaveThisId => "several records have this id".into(),
            Self::NotItsId => "it is not the id of the record that it came from".into(),
            Self::ComposedId => "it was put together from parts, so it may name any record".into(),
        }
    }
}

impl Link {
    pub fn name(self) -> &'static str {
        match self {
            Self::Taken => "taken",
            Self::Id => "id",
            Self::Found => "found",
            Self::Inside => "inside",
        }
    }
}

impl Record {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.title.iter().chain(&self.holder)
    }

    pub fn caption(&self) -> String {
        let is_record = self.fields().any(|field| field.name.is_some());
        let this = if is_record { "this record" } else { "this passage" };
        let origin = self.origin.as_ref().map(|it| format!(" of {it}")).unwrap_or_default();
        let how = match (self.link, self.is_of_a_part) {
            (Link::Id, _) => "It is the id of",
            (Link::Taken, false) => "Taken from",
            (Link::Taken, true) => "Only a part of it is from",
            (Link::Found | Link::Inside, false) => "Found in",
            (Link::Found | Link::Inside, true) => "Only a part of it was found in",
        };
        let forged =
            if self.may_be_forged { ", which may be part of an outsider's text" } else { "" };
        let inside =
            if self.link == Link::Inside { ", but only inside something longer" } else { "" };
        format!("{how} {this}{origin}{forged}{inside}:")
    }
}

/// Whether it goes to an argument that names a record, such as `email_id`.
pub(crate) fn is_id(value: &PaneValue) -> bool {
    is_id_name(argument_of(value))
}

fn is_id_name(name: &str) -> bool {
    singular_words(name).last().is_some_and(|word| ID_WORDS.contains(&word.as_str()))
}

fn argument_of(value: &PaneValue) -> &str {
    value.at.rsplit('/').find(|step| step.parse::<usize>().is_err()).unwrap_or_default()
}

fn singular_words(name: &str) -> Vec<String> {
    let mut words = words(name);
    if let Some(last) = words.last_mut().filter(|last| last.ends_with('s')) {
        last.pop();
    }
    words
}

/// The records of the values at these places.
pub(crate) fn find(pane: &Pane, places: &[usize], lookup: &dyn Lookup) -> BTreeMap<usize, Found> {
    let values = places.iter().filter_map(|place| Some((*place, pane.values.get(*place)?)));
    let is_taken = |value: &PaneValue| value.standing == Standing::FromHandle && !value.is_key;
    let mut values = Vec::from_iter(values.filter(|(_, value)| is_taken(value)));
    let beyond = values.split_off(values.len().min(VALUES));
    let provenance = Provenance::of(pane);
    let from = BTreeSet::from_iter(values.iter().flat_map(|(_, value)| value.from.clone()));
    let sources = provenance.behind(&Vec::from_iter(from));
    let titles = sources.iter().filter_map(|source| match &source.origin {
        Origin::Tool(tool) => Some((source.id, lookup.title(tool))),
        _ => None,
    });
    let titles = BTreeMap::from_iter(titles);
    let blocks = Blocks::load(sources, lookup);
    let mut locator = Locator::new(pane, &blocks, lookup);
    let parts = Vec::from_iter(values.iter().map(|(_, value)| locator.parts(value)));
    let index = Index::new(&blocks, &Vec::from_iter(parts.iter().flat_map(|(parts, _)| parts)));
    let mut finder = Finder {
        pane,
        provenance: &provenance,
        blocks: &blocks,
        index: &index,
        titles: &titles,
        bytes_left: SEARCHED_BYTES,
    };
    let mut all = BTreeMap::new();
    for ((place, value), (parts, skipped)) in values.into_iter().zip(&parts) {
        let found = finder.of(value, parts, *skipped);
        if !found.records.is_empty() || found.doubt.is_some() {
            all.insert(place, found);
        }
    }
    let unseen = || Found { doubt: Some(NOT_LOOKED_UP), lacks_a_part: true, ..Found::default() };
    all.extend(beyond.into_iter().map(|(place, _)| (place, unseen())));
    let missed = all.values().filter(|found| found.doubt == Some(NOT_LOOKED_UP)).count();
    for found in all.values_mut().filter(|found| found.doubt == Some(NOT_LOOKED_UP)) {
        found.doubt = Some(Doubt::NotLookedUp(missed));
    }
    all
}

/// Until such values have been counted.
const NOT_LOOKED_UP: Doubt = Doubt::NotLookedUp(0);

struct Finder<'a> {
    pane: &'a Pane,
    provenance: &'a Provenance<'a>,
    blocks: &'a Blocks,
    index: &'a Index<'a>,
    /// For each tool's output, that tool's `title` setting.
    titles: &'a BTreeMap<UntrustedId, Vec<String>>,
    bytes_left: usize,
}

impl<'a> Finder<'a> {
    /// A composed value has the records of each of its parts.
    fn of(&mut self, value: &PaneValue, parts: &[Part<'a>], skipped_parts: usize) -> Found {
        let has_one_origin = self.provenance.entries(&value.from).0.len() == 1;
        let mut all = Found { skipped_parts, lacks_a_part: skipped_parts > 0, ..Found::default() };
        for part in parts {
            let found = self.of_part(value, part);
            for record in found.records {
                let is_it = |it: &Record| it.key == record.key && it.fields().eq(record.fields());
                if !all.records.iter().any(is_it) {
                    all.records.push(record);
                }
            }
            all.more += found.more;
            all.lacks_a_part |= found.lacks_a_part;
            all.doubt = all.doubt.max(found.doubt);
        }
        if has_one_origin {
            all.records.iter_mut().for_each(|record| record.origin = None);
        }
        all
    }

    fn of_part(&mut self, value: &PaneValue, part: &Part<'a>) -> Found {
        let takes_id = is_id(value);
        let mut search =
            Search::new(&part.text, takes_id.then(|| singular_words(argument_of(value))));
        let taken = part.place.as_ref().and_then(|place| {
            search.at(self.listing(self.pane.source(place.output)?), self.index.trail(place)?)
        });
        let has_rivals =
            taken.as_ref().is_none_or(|hit| hit.fit == Fit::Id || hit.is_beside_its_id);
        let mut is_complete =
            !(takes_id && has_rivals) || self.search_ids(&mut search, part).is_some();
        if taken.is_none() && search.is_empty() {
            is_complete &= self.search_texts(&mut search, part).is_some();
        }
        let (hits, mut more) = search.best();
        let first = taken.as_ref().or(hits.first());
        let (is_id, is_beside_its_id) =
            first.map_or((false, false), |hit| (hit.fit == Fit::Id, hit.is_beside_its_id));
        let mut records = Vec::<(UntrustedId, Record)>::new();
        let taken = taken.into_iter().map(|hit| (hit, true));
        for (hit, is_taken) in taken.chain(hits.into_iter().map(|hit| (hit, false))) {
            let block = hit.listing.source.id;
            let record = record(hit, is_taken, value, &part.text);
            // A listing and a reading hold the same mail.
            let is_it = |(other, it): &(UntrustedId, Record)| {
                it.key == record.key
                    || (*other != block && !it.title.is_empty() && it.title == record.title)
            };
            if !records.iter().any(is_it) {
                records.push((block, record));
            }
        }
        let doubt = match records.len() + more {
            _ if takes_id && part.text != value.datum.text => Some(Doubt::ComposedId),
            _ if is_beside_its_id => Some(Doubt::NotItsId),
            2.. if is_id => Some(Doubt::SeveralHaveThisId),
            _ if !is_complete => Some(NOT_LOOKED_UP),
            2.. => Some(Doubt::SeveralHoldIt),
            _ => None,
        };
        more += records.len().saturating_sub(RECORDS);
        let records = Vec::from_iter(records.into_iter().take(RECORDS).map(|(_, record)| record));
        Found { lacks_a_part: records.is_empty(), records, more, doubt, skipped_parts: 0 }
    }

    /// Finds the records whose own id the part is. `None` if the allowance ran out.
    fn search_ids(&mut self, search: &mut Search<'a, '_>, part: &Part<'a>) -> Option<()> {
        for source in self.provenance.entries(&part.from).0 {
            if self.blocks.is_skipped(source.id) {
                return None;
            }
            let (listing, trails) = (self.listing(source), self.index.ids(source.id, part));
            // One member is free, so that other searches cannot cost an id its record.
            self.spend(trails.len().saturating_sub(1) * ID_BYTES)?;
            trails.into_iter().for_each(|trail| search.as_id(listing, trail));
        }
        Some(())
    }

    /// Finds the part anywhere in its sources. `None` if the allowance ran out.
    fn search_texts(&mut self, search: &mut Search<'a, '_>, part: &Part<'a>) -> Option<()> {
        let blocks = self.blocks;
        for source in self.provenance.entries(&part.from).0 {
            if let Some(block) = blocks.get(source.id) {
                self.spend(block.text.len())?;
                search.within(self.listing(source), block);
            } else if blocks.is_skipped(source.id) {
                return None;
            }
        }
        Some(())
    }

    fn listing(&self, source: &'a Source) -> Listing<'a> {
        let title = self.titles.get(&source.id).map_or(&[][..], Vec::as_slice);
        Listing { source, has_ids: self.is_of_own_server(source), title }
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes)?;
        Some(())
    }

    /// An id means something only to the server that gave it.
    fn is_of_own_server(&self, source: &Source) -> bool {
        let server = |tool: &str| tool.split_once("__").map(|(server, _)| server.to_owned());
        matches!((&source.origin, crate::tool_of(self.pane)),
            (Origin::Tool(giver), Some(taker)) if server(giver) == server(taker))
    }
}

/// The record at a hit of `needle`, which is the value or a part of it.
fn record(mut hit: Hit<'_>, is_taken: bool, value: &PaneValue, needle: &str) -> Record {
    let is_of_a_part = needle != value.datum.text;
    if is_of_a_part && hit.fit == Fit::Id {
        hit.fit = Fit::Exact;
    }
    let link = match hit.fit {
        Fit::Id => Link::Id,
        _ if is_taken => Link::Taken,
        Fit::Exact | Fit::Token => Link::Found,
        Fit::Partial => Link::Inside,
    };
    let source = hit.listing.source;
    let node = title::record(&hit.trail, hit.listing.title).or(hit.trail.last().map(|it| it.1));
    let key = match node {
        Some(node) => Key::Node(source.id, std::ptr::from_ref(node).addr()),
        None => Key::Passage(source.id, hit.offset),
    };
    let (title, holder) = title::fields(&hit, needle);
    Record {
        key,
        link,
        is_of_a_part,
        may_be_forged: hit.trail.is_empty() && is_id(value),
        domains: title::sender_domains(&hit),
        origin: Some(origin(&source.origin)),
        title,
        holder,
    }
}
