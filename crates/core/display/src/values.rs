//! What is said of each value of a pane, in the terminal and on the page alike.

use crate::names::{Places, count};
use crate::order::Order;
use crate::provenance::Provenance;
use crate::records::{Field, Record, is_id};
use crate::{Details, keeping};
use permit_kernel::{Pane, PaneValue, Scope, Standing, Subject, Written};
use std::collections::BTreeMap;

/// A pane's values, with what it takes to name, order and explain each.
pub(crate) struct Values<'a> {
    pub pane: &'a Pane,
    pub details: &'a Details,
    pub places: Places<'a>,
    pub order: Order,
    pub provenance: Provenance<'a>,
    /// For a value whose one record is shown under an earlier value of its call, that value's place.
    same_record: BTreeMap<usize, usize>,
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
        for place in order.places.iter().copied() {
            let found = details.found.get(&place).filter(|found| found.doubt.is_none());
            if let (Some([record]), Some(value)) =
                (found.map(|found| found.records.as_slice()), pane.values.get(place))
                && !record.title.is_empty()
            {
                let title = Vec::from_iter(record.title.iter().map(|it| (&it.name, &it.text)));
                let first = *first_with.entry((value.call, title)).or_insert(place);
                same_record.extend((first != place).then_some((place, first)));
            }
        }
        let (places, provenance) = (Places::of(pane), Provenance::of(pane));
        Self { pane, details, places, order, provenance, same_record }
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
            let caption = format!("From the same record as {}{end}", self.places.name(*first));
            (!is_batch || !fields.is_empty()).then_some(Shown { caption, fields })
        };
        let found = self.details.found.get(&place);
        found.into_iter().flat_map(|found| &found.records).filter_map(shown).collect()
    }

    /// Why a value's first record may not be the one, and whether that is cause for alarm.
    pub fn doubt(&self, place: usize) -> Option<(String, bool)> {
        let found = self.details.found.get(&place)?;
        let doubt = found.doubt?;
        let (first, rest) = doubt.clause().split_at_checked(1)?;
        let more = match found.more {
            0 => String::new(),
            more => format!("It is in {} too. ", count(more, "more place")),
        };
        Some((format!("{more}{}{rest}.", first.to_uppercase()), doubt.is_alarming()))
    }

    /// A call's values stand together in the pane.
    fn is_in_row(&self, place: usize, text: &str) -> bool {
        let values = &self.pane.values;
        let Some(call) = values.get(place).map(|value| value.call) else { return false };
        let start = values.partition_point(|value| value.call < call);
        let row = values.get(start..).unwrap_or_default().iter();
        row.take_while(|value| value.call == call).any(|value| value.datum.text == text)
    }
}
