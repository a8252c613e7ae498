//! A batch as a table: a row for each call, and a column for each argument that varies.

use crate::outliers::{odd_records, outliers};
use crate::records::{Doubt, is_id, taken_by};
use crate::values::Values;
use permit_kernel::{Pane, PaneValue, Subject};
use std::collections::BTreeMap;

/// The places of a batch's values, by where they stand in their calls.
pub(crate) struct Columns {
    /// For each argument that is the same in every call, its place in the first, and its places in
    /// the calls that take it from elsewhere, as each does from its own item.
    pub shared: BTreeMap<usize, Vec<usize>>,
    varying: Vec<Vec<usize>>,
}

impl Columns {
    pub fn of(pane: &Pane) -> Self {
        let mut by_pointer = BTreeMap::<_, Vec<(usize, &PaneValue)>>::new();
        for (place, value) in pane.values.iter().enumerate() {
            by_pointer.entry((&value.at, value.is_key)).or_default().push((place, value));
        }
        let (mut shared, mut varying) = (BTreeMap::new(), Vec::new());
        for column in by_pointer.into_values() {
            let Some((place, first)) = column.first() else { continue };
            let is_same = |(_, other): &(usize, &PaneValue)| {
                (&other.datum, other.standing) == (&first.datum, first.standing)
            };
            // In a batch of one, what is not taken from a block is as good as shared.
            let can_be_shared = pane.rows() > 1 || first.from.is_empty();
            if can_be_shared && column.len() == pane.rows() && column.iter().all(is_same) {
                let taken = taken_by(&pane.request, first);
                let others = column.iter().filter(|(_, it)| taken_by(&pane.request, it) != taken);
                shared.insert(*place, others.map(|(place, _)| *place).collect());
            } else {
                varying.push(column.into_iter().map(|(place, _)| place).collect());
            }
        }
        Self { shared, varying }
    }

    /// Each value, but a shared one only once for each place that it was taken from.
    pub fn distinct_places(&self) -> Vec<usize> {
        let shown = self.shared.keys().chain(self.varying.iter().flatten());
        shown.chain(self.shared.values().flatten()).copied().collect()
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
        let Columns { shared, mut varying } = Columns::of(pane);
        let mut shared = Vec::from_iter(shared.into_keys());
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
        let odd_records = record_flags(values, places, is_id(first));
        for (((place, value), odd_value), odd_record) in
            places.iter().zip(&column).zip(odd_values).zip(odd_records)
        {
            if let Some(row) = self.rows.get_mut(value.call) {
                row.cells.push(Cell { column: self.columns.len(), place: *place });
                let reasons = odd_value.into_iter().chain(odd_record.as_deref());
                row.flags.extend(reasons.map(|why| format!("{name}: {why}")));
            }
        }
        self.columns.push(name);
    }
}

/// For each value of a column, what is wrong with its record or odd about it.
fn record_flags(values: &Values<'_>, places: &[usize], are_ids: bool) -> Vec<Option<String>> {
    let odd = if are_ids { odd_records(values.details, places) } else { BTreeMap::new() };
    let mut has_counted = false;
    let flag = |place: &usize| {
        let doubt = values.details.found.get(place).and_then(|found| found.doubt);
        match doubt.filter(|doubt| doubt.is_alarming()) {
            // Other values speak for themselves, so one count is enough.
            Some(doubt @ Doubt::NotLookedUp(_)) if !are_ids => {
                (!std::mem::replace(&mut has_counted, true)).then(|| doubt.clause())
            }
            Some(doubt) => Some(doubt.clause()),
            None => odd.get(place).or(values.odd_ids.get(place)).map(|why| (*why).to_owned()),
        }
    };
    places.iter().map(flag).collect()
}
