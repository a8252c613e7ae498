//! What is said of each value of a pane, in the terminal and on the page alike.

use crate::names::{Places, count};
use crate::order::Order;
use crate::outliers::odd_records;
use crate::provenance::Provenance;
use crate::records::{Doubt, Field, Record, is_id};
use crate::{Details, keeping};
use permit_kernel::{Pane, PaneValue, Scope, Standing, Subject, Written};
use std::collections::{BTreeMap, BTreeSet};

/// A pane's values, with what it takes to name, order and explain each.
pub(crate) struct Values<'a> {
    pub pane: &'a Pane,
    pub details: &'a Details,
    pub places: Places<'a>,
    pub order: Order,
    pub provenance: Provenance<'a>,
    /// For a value whose one record is shown under an earlier value of its call, that value's place.
    same_record: BTreeMap<usize, usize>,
    /// The shared values of a batch that no one record holds for, and what is said in its place.
    mixed: BTreeMap<usize, Doubt>,
    /// Why an id stands out in its list.
    pub odd_ids: BTreeMap<usize, &'static str>,
}

/// A record as it is shown under a value.
pub(crate) struct Shown<'a> {
    pub caption: String,
    pub fields: Vec<&'a Field>,
}

impl<'a> Values<'a> {
    pub fn of(pane: &'a Pane, details: &'a Details) -> Self {
        let order = Order::of(pane, details);
        let (mut first_with, mut same_record) = (BTreeMap::new(), BTreeMap::new());
        let mixed = mixed(details);
        let repeats = BTreeSet::from_iter(details.shared.values().flatten());
        let is_shown = |place: &usize| !repeats.contains(place) && !mixed.contains_key(place);
        for place in order.places.iter().copied().filter(is_shown) {
            let found = details.found.get(&place).filter(|found| found.doubt.is_none());
            if let (Some([record]), Some(value)) =
                (found.map(|found| found.records.as_slice()), pane.values.get(place))
                && !record.title.is_empty()
            {
                // What the rows share is shown apart from them all.
                let row = (!details.shared.contains_key(&place)).then_some(value.call);
                let first = *first_with.entry((row, record.key)).or_insert(place);
                same_record.extend((first != place).then_some((place, first)));
            }
        }
        let (places, provenance) = (Places::of(pane), Provenance::of(pane));
        let odd_ids = odd_ids(pane, details);
        Self { pane, details, places, order, provenance, same_record, mixed, odd_ids }
    }

    /// Why it needs a decision, as sentences, or why it does not, as a clause.
    pub fn reason(&self, place: usize, value: &PaneValue) -> String {
        let is_content = value.target.as_ref().is_some_and(|target| target.is_content);
        match value.standing {
            Standing::FromHandle => {
                let is_found = self.details.found.get(&place).is_some_and(|it| !it.lacks_a_part);
                self.provenance.summary(&value.from, is_found)
            }
            Standing::Unknown => match &value.written {
                Some(Written { day, .. }) => format!(
                    "Written by the agent. You wrote it on {day}, but not just now in this \
                     conversation."
                ),
                None if is_content => "Written by the agent.".into(),
                None => "Written by the agent. It matches nothing that you typed.".into(),
            },
            Standing::FirstUse(_) => {
                "You typed or declared it, but `first_use` asks until it is kept.".into()
            }
            Standing::Typed(_) => "you typed or declared it".into(),
            Standing::Confirmed(_) => "confirmed before for this use".into(),
            Standing::Community => "the community confirmed it for this tool".into(),
            Standing::Fixed => "fixed by your settings".into(),
            Standing::DataLiteral => "the agent's own words, to a data tool".into(),
        }
    }

    /// If a gated value was confirmed before, or would be kept now, the sentences that say so.
    pub fn history(&self, value: &PaneValue) -> Vec<String> {
        let before = match self.pane.scope() {
            Some(Scope::Read) => "Confirmed before for reading.",
            _ => "Confirmed before for this use.",
        };
        let before = value.confirmed_before.then(|| before.to_owned());
        before.into_iter().chain(keeping::fate(self.pane, value)).collect()
    }

    /// The records of a value. What an earlier value or its own row shows already is left out.
    pub fn records(&self, place: usize) -> Vec<Shown<'a>> {
        let is_batch = matches!(self.pane.subject, Subject::Call { batch: true, .. });
        // An id's record is all that names it, so that is shown whole.
        let is_whole = !is_batch || self.pane.values.get(place).is_some_and(is_id);
        let is_new = |field: &&Field| is_whole || !self.is_in_row(place, &field.text);
        // As `account: home` does under the argument `account`.
        let says_nothing = |record: &Record, holder: &Field| {
            !record.title.is_empty()
                && !record.is_of_a_part
                && holder.highlight == Some(0..holder.text.len())
                && holder.name == Some(self.places.name(place))
        };
        let shown = |record: &'a Record| {
            let Some(first) = self.same_record.get(&place) else {
                let holder = record.holder.iter().filter(|holder| !says_nothing(record, holder));
                let fields = Vec::from_iter(record.title.iter().chain(holder).filter(is_new));
                return (!fields.is_empty()).then(|| Shown { caption: record.caption(), fields });
            };
            let is_passage = |it: &&Field| it.highlight != Some(0..it.text.len());
            let fields = Vec::from_iter(record.holder.iter().filter(is_passage));
            let end = if fields.is_empty() { '.' } else { ':' };
            let from = if record.is_of_a_part { "A part of it is from" } else { "From" };
            let caption = format!("{from} the same record as {}{end}", self.places.name(*first));
            (!is_batch || !fields.is_empty()).then_some(Shown { caption, fields })
        };
        let found = self.details.found.get(&place).filter(|_| !self.mixed.contains_key(&place));
        found.into_iter().flat_map(|found| &found.records).filter_map(shown).collect()
    }

    /// Why a value's first record may not be the one, and whether that is cause for alarm.
    pub fn doubt(&self, place: usize) -> Option<(String, bool)> {
        if let Some(doubt) = self.mixed.get(&place) {
            return Some((sentence(&doubt.clause()), doubt.is_alarming()));
        }
        let found = self.details.found.get(&place);
        let (doubt, odd) = (found.and_then(|found| found.doubt), self.odd_ids.get(&place));
        let is_alarming = doubt.is_some_and(Doubt::is_alarming);
        let mut sentences = Vec::new();
        if let Some(more @ 1..) = found.map(|found| found.more) {
            sentences.push(format!("It is in {} too.", count(more, "more place")));
        }
        sentences.extend(doubt.map(|doubt| sentence(&doubt.clause())));
        sentences.extend(odd.filter(|_| !is_alarming).map(|why| sentence(why)));
        if let Some(parts @ 1..) = found.map(|found| found.skipped_parts) {
            sentences.push(format!("Not looked up: {} of it.", count(parts, "more part")));
        }
        (!sentences.is_empty()).then(|| (sentences.join(" "), is_alarming || odd.is_some()))
    }

    /// A call's values stand together in the pane. Those that all rows share are a row of their own.
    fn is_in_row(&self, place: usize, text: &str) -> bool {
        let (values, shared) = (&self.pane.values, &self.details.shared);
        if shared.contains_key(&place) {
            return shared.keys().filter_map(|it| values.get(*it)).any(|it| it.datum.text == text);
        }
        let Some(call) = values.get(place).map(|value| value.call) else { return false };
        let start = values.partition_point(|value| value.call < call);
        let row = values.get(start..).unwrap_or_default().iter();
        row.take_while(|value| value.call == call).any(|value| value.datum.text == text)
    }
}

fn sentence(clause: &str) -> String {
    let mut sentence = format!("{clause}.");
    sentence.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    sentence
}

/// The shared values whose rows have different records, each with the gravest doubt of any row.
fn mixed(details: &Details) -> BTreeMap<usize, Doubt> {
    let keys = |place: &usize| {
        let records = details.found.get(place).into_iter().flat_map(|found| &found.records);
        Vec::from_iter(records.map(|record| record.key))
    };
    let doubt = |place: &usize| details.found.get(place)?.doubt;
    let mut mixed = BTreeMap::new();
    for (first, others) in &details.shared {
        if others.iter().any(|other| keys(other) != keys(first) || doubt(other) != doubt(first)) {
            let doubts = others.iter().chain([first]).filter_map(doubt);
            mixed.insert(*first, doubts.fold(Doubt::RowsDiffer, Doubt::max));
        }
    }
    mixed
}

/// The ids of one list are compared as those of a batch's column are.
fn odd_ids(pane: &Pane, details: &Details) -> BTreeMap<usize, &'static str> {
    let mut lists = BTreeMap::<_, Vec<usize>>::new();
    for (place, value) in pane.values.iter().enumerate().filter(|(_, it)| !it.is_key && is_id(it)) {
        let keys = value.at.split('/').filter(|step| step.parse::<usize>().is_err());
        lists.entry((value.call, Vec::from_iter(keys))).or_default().push(place);
    }
    let lists = lists.values().filter(|places| places.len() > 1);
    lists.flat_map(|places| odd_records(details, places)).collect()
}
