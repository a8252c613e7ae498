//! The records that a pane's values came from, such as one mail of many.
//!
//! A value that was taken by fields and paths is followed to its exact place. Any other is searched
//! for. An outsider's mail can hold another mail's id or text, so an id is credited to the record
//! whose own id it is, and whatever stays in doubt is said to be.

mod locate;
mod search;
mod title;

pub(crate) use title::{Field, rank as title_rank, start_of};

use crate::Lookup;
use crate::names::words;
use crate::provenance::{Provenance, origin};
use locate::{Blocks, Locator, Part};
use permit_kernel::{Origin, Pane, PaneValue, Source, Standing};
use search::{Fit, Hit, Search};
use std::collections::{BTreeMap, BTreeSet};

/// How many of the records that hold one value are shown. The rest are counted.
const RECORDS: usize = 3;
/// How many of a pane's values are looked up.
const VALUES: usize = 4000;
/// How much text is passed over for one pane, counting each search anew.
const SEARCHED_BYTES: usize = 256 << 20;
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
}

/// A record that holds a value or, in plain text, the passage around the value.
pub(crate) struct Record {
    pub link: Link,
    /// The tool's output or other text that it is in, if the value has several.
    pub origin: Option<String>,
    pub title: Vec<Field>,
    /// The member that holds the value, unless that is its id or is in the title.
    pub holder: Option<Field>,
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
    SeveralHaveThisId,
    NotItsId,
}

impl Doubt {
    pub fn is_alarming(self) -> bool {
        self != Self::SeveralHoldIt
    }

    pub fn clause(self) -> &'static str {
        match self {
            Self::SeveralHoldIt => "it may have come from any of them",
            Self::SeveralHaveThisId => "several records have this id",
            Self::NotItsId => "it is not the id of the record that it came from",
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
        match self.link {
            Link::Taken => format!("Taken from {this}{origin}:"),
            Link::Id => format!("It is the id of {this}{origin}:"),
            Link::Found => format!("Found in {this}{origin}:"),
            Link::Inside => format!("Found in {this}{origin}, but only inside something longer:"),
        }
    }
}

/// Whether it goes to an argument that names a record, such as `email_id`.
pub(crate) fn is_id(value: &PaneValue) -> bool {
    singular_words(argument_of(value)).last().is_some_and(|word| ID_WORDS.contains(&word.as_str()))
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
    let values = Vec::from_iter(values.filter(|(_, value)| is_taken(value)).take(VALUES));
    let provenance = Provenance::of(pane);
    let from = BTreeSet::from_iter(values.iter().flat_map(|(_, value)| value.from.clone()));
    let blocks = Blocks::load(provenance.behind(&Vec::from_iter(from)), lookup);
    let mut finder = Finder {
        pane,
        provenance: &provenance,
        blocks: &blocks,
        lookup,
        locator: Locator::new(pane, &blocks, lookup),
        titles: BTreeMap::new(),
        bytes_left: SEARCHED_BYTES,
    };
    let found = values.into_iter().map(|(place, value)| (place, finder.of(value)));
    found.filter(|(_, found)| !found.records.is_empty()).collect()
}

struct Finder<'a> {
    pane: &'a Pane,
    provenance: &'a Provenance<'a>,
    blocks: &'a Blocks,
    lookup: &'a dyn Lookup,
    locator: Locator<'a>,
    /// The `title` settings that were looked up, by tool.
    titles: BTreeMap<String, Vec<String>>,
    bytes_left: usize,
}

impl<'a> Finder<'a> {
    /// A composed value has the records of each of its parts.
    fn of(&mut self, value: &PaneValue) -> Found {
        let has_one_origin = self.provenance.entries(&value.from).0.len() == 1;
        let mut all = Found::default();
        for part in self.locator.parts(value) {
            let Found { records, more, doubt, lacks_a_part } = self.of_part(value, &part);
            for record in records {
                if !all.records.iter().any(|known| known.fields().eq(record.fields())) {
                    all.records.push(record);
                }
            }
            all.more += more;
            all.lacks_a_part |= lacks_a_part;
            all.doubt = all.doubt.max(doubt);
        }
        if has_one_origin {
            all.records.iter_mut().for_each(|record| record.origin = None);
        }
        all
    }

    fn of_part(&mut self, value: &PaneValue, part: &Part<'a>) -> Found {
        let id_words = is_id(value).then(|| singular_words(argument_of(value)));
        let mut search = Search::new(&part.text, id_words);
        let (pane, blocks) = (self.pane, self.blocks);
        let taken = part.place.as_ref().and_then(|place| {
            let source = pane.source(place.output)?;
            // Following a node down is cheaper than searching each text.
            self.spend(blocks.get(source.id)?.text.len() / 8)?;
            search.at(source, self.is_of_own_server(source), place.document, place.node)
        });
        if taken.as_ref().is_none_or(|hit| hit.is_beside_its_id) {
            for source in self.provenance.entries(&part.from).0 {
                if let Some(block) = blocks.get(source.id)
                    && self.spend(block.text.len()).is_some()
                {
                    search.within(source, self.is_of_own_server(source), block);
                }
            }
        }
        let (mut hits, mut more) = search.best();
        if taken.is_some() && hits.first().is_none_or(|hit| hit.fit != Fit::Id) {
            (hits, more) = (Vec::new(), 0);
        }
        let first = taken.as_ref().or(hits.first());
        let (is_id, is_beside_its_id) =
            first.map_or((false, false), |hit| (hit.fit == Fit::Id, hit.is_beside_its_id));
        let mut records = Vec::<Record>::new();
        for (hit, is_taken) in
            taken.iter().map(|it| (it, true)).chain(hits.iter().map(|it| (it, false)))
        {
            let record = self.record(hit, is_taken, &part.text);
            // A listing and a reading hold the same mail.
            if record.title.is_empty() || !records.iter().any(|it| it.title == record.title) {
                records.push(record);
            }
        }
        let doubt = match records.len() + more {
            _ if is_beside_its_id => Some(Doubt::NotItsId),
            0 | 1 => None,
            _ if is_id => Some(Doubt::SeveralHaveThisId),
            _ => Some(Doubt::SeveralHoldIt),
        };
        more += records.len().saturating_sub(RECORDS);
        records.truncate(RECORDS);
        Found { lacks_a_part: records.is_empty(), records, more, doubt }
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

    fn record(&mut self, hit: &Hit<'_>, is_taken: bool, needle: &str) -> Record {
        let setting = match &hit.source.origin {
            Origin::Tool(tool) => self
                .titles
                .entry(tool.clone())
                .or_insert_with(|| self.lookup.title(tool))
                .as_slice(),
            _ => &[],
        };
        let (title, holder) = title::fields(hit, setting, needle);
        let link = match hit.fit {
            Fit::Id => Link::Id,
            _ if is_taken => Link::Taken,
            Fit::Exact | Fit::Token => Link::Found,
            Fit::Partial => Link::Inside,
        };
        Record { link, origin: Some(origin(&hit.source.origin)), title, holder }
    }
}
