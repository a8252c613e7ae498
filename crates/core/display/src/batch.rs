//! A batch as a table: a row for each call, and a column for each argument that varies.

use crate::outliers::{domains, outliers, unlike_most};
use crate::records::is_id;
use crate::values::Values;
use permit_kernel::{Pane, PaneValue, Subject};
use std::collections::BTreeMap;

/// The places of a batch's values, by where they stand in their calls.
pub(crate) struct Columns {
    /// For each argument that is the same in every call, its place in the first.
    shared: Vec<usize>,
    varying: Vec<Vec<usize>>,
}

impl Columns {
    pub fn of(pane: &Pane) -> Self {
        let mut by_pointer = BTreeMap::<_, Vec<(usize, &PaneValue)>>::new();
        for (place, value) in pane.values.iter().enumerate() {
            by_pointer.entry((&value.at, value.is_key)).or_default().push((place, value));
        }
        let (mut shared, mut varying) = (Vec::new(), Vec::new());
        for column in by_pointer.into_values() {
            let Some((place, first)) = column.first() else { continue };
            let is_same = |(_, other): &(usize, &PaneValue)| {
                (&other.datum, other.standing) == (&first.datum, first.standing)
            };
            // In a batch of one, what is not taken from a block is as good as shared.
            let can_be_shared = pane.rows() > 1 || first.from.is_empty();
            if can_be_shared && column.len() == pane.rows() && column.iter().all(is_same) {
                shared.push(*place);
            } else {
                varying.push(column.into_iter().map(|(place, _)| place).collect());
            }
        }
        Self { shared, varying }
    }

    /// Each value, but a shared one only once.
    pub fn distinct_places(self) -> impl Iterator<Item = usize> {
        self.shared.into_iter().chain(self.varying.into_iter().flatten())
    }
}

/// Each value of the pane is in one cell, or equals one of `shared`.
pub(crate) struct Table {
    /// The places of the values that are the same in every call, in the order of showing.
    pub shared: Vec<usize>,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

/// One call.
#[derive(Clone, Default)]
pub(crate) struct Row {
    pub cells: Vec<Cell>,
    /// Why it stands out, a clause for each reason.
    pub flags: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Cell {
    pub column: usize,
    pub place: usize,
}

impl Table {
    pub fn of(values: &Values<'_>) -> Option<Self> {
        let pane = values.pane;
        let Subject::Call { batch: true, calls, .. } = &pane.subject else { return None };
        let Columns { mut shared, mut varying } = Columns::of(pane);
        let order = values.order.places.iter().enumerate();
        let turns = BTreeMap::from_iter(order.map(|(turn, place)| (*place, turn)));
        shared.sort_by_key(|place| turns.get(place));
        varying.sort_by_key(|column| column.first().and_then(|place| turns.get(place)));

        let mut table =
            Self { shared, columns: Vec::new(), rows: vec![Row::default(); calls.len()] };
        varying.iter().for_each(|column| table.add_column(values, column));
        let mut first_rows = BTreeMap::new();
        for (nth, (row, call)) in table.rows.iter_mut().zip(calls).enumerate() {
            let first = *first_rows.entry(serde_json::json!(call).to_string()).or_insert(nth);
            row.flags.extend((first < nth).then(|| format!("the same as row {}", first + 1)));
        }
        Some(table)
    }

    fn add_column(&mut self, values: &Values<'_>, places: &[usize]) {
        let column = Vec::from_iter(places.iter().filter_map(|it| values.pane.values.get(*it)));
        let Some(first) = column.first() else { return };
        let name = match (values.places.path(first), first.is_key) {
            (Some(path), true) => format!("the key {path}"),
            (Some(path), false) => path,
            (None, true) => "an oddly named key".into(),
            (None, false) => "an oddly named place".into(),
        };
        let odd_values = outliers(&column, self.rows.len());
        let odd_records = odd_records(values, places, is_id(first));
        for (((place, value), odd_value), odd_record) in
            places.iter().zip(&column).zip(odd_values).zip(odd_records)
        {
            if let Some(row) = self.rows.get_mut(value.call) {
                row.cells.push(Cell { column: self.columns.len(), place: *place });
                let reasons = odd_value.into_iter().chain(odd_record);
                row.flags.extend(reasons.map(|why| format!("{name}: {why}")));
            }
        }
        self.columns.push(name);
    }
}

/// An id says nothing, so its record is compared in its place.
fn odd_records(values: &Values<'_>, places: &[usize], are_ids: bool) -> Vec<Option<&'static str>> {
    let found = Vec::from_iter(places.iter().map(|place| values.details.found.get(place)));
    let unnamed = unlike_most(found.iter().map(|it| it.map(|_| String::new())).collect());
    let sender = |nth: usize| {
        let title = &found.get(nth)?.as_ref()?.records.first()?.title;
        title.iter().map(|field| domains(&field.text)).find(|domains| !domains.is_empty())
    };
    let strangers = unlike_most((0..places.len()).map(sender).collect());
    let reason = |(nth, found): (usize, &Option<&crate::records::Found>)| {
        let doubt = found.and_then(|found| found.doubt).filter(|doubt| doubt.is_alarming());
        let has_suspect_title = found.iter().flat_map(|found| &found.records).any(|record| {
            record
                .title
                .iter()
                .any(|field| crate::lookalike::suspects(&field.text).next().is_some())
        });
        match doubt {
            Some(doubt) => Some(doubt.clause()),
            None if !are_ids => None,
            None if unnamed.contains(&nth) => Some("no record was found for it"),
            None if has_suspect_title => Some("its record has look-alike characters"),
            None => {
                strangers.contains(&nth).then_some("its record has another domain than the rest")
            }
        }
    };
    found.iter().enumerate().map(reason).collect()
}
