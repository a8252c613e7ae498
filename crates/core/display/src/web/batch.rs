//! A batch as a table: a row for each call, and a column for each argument that varies.

use super::outliers::outliers;
use crate::names::Places;
use permit_kernel::{Pane, PaneValue};
use serde::Serialize;
use std::collections::BTreeMap;

/// The table. Each value of the pane is in one cell, or equals one of `shared`.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Batch {
    /// The arguments that are the same in every call, each with the place of its value.
    shared: Vec<(String, usize)>,
    columns: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

/// One value, by its place in the pane, and why it stands out if it does.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Cell {
    column: usize,
    value: usize,
    outlier: Option<&'static str>,
}

pub(super) fn table(pane: &Pane, places: &Places<'_>, calls: usize) -> Batch {
    let mut by_place = BTreeMap::<_, Vec<(usize, &PaneValue)>>::new();
    for (place, value) in pane.values.iter().enumerate() {
        by_place.entry((&value.at, value.is_key)).or_default().push((place, value));
    }
    let mut groups: Vec<_> = by_place.into_values().collect();
    groups.sort_by_key(|group| {
        (
            !group.iter().any(|(_, value)| value.standing.is_gated()),
            group.first().map(|(place, _)| *place),
        )
    });

    let (mut shared, mut columns, mut rows) = (Vec::new(), Vec::new(), vec![Vec::new(); calls]);
    for group in groups {
        let Some((place, first)) = group.first() else { continue };
        let name = match (places.path(first), first.is_key) {
            (Some(path), true) => format!("the key {path}"),
            (Some(path), false) => path,
            (None, true) => "an oddly named key".into(),
            (None, false) => "an oddly named place".into(),
        };
        let is_same = |(_, other): &(usize, &PaneValue)| {
            (&other.datum, other.standing) == (&first.datum, first.standing)
        };
        if calls > 1 && group.len() == calls && group.iter().all(is_same) {
            shared.push((name, *place));
            continue;
        }
        let values: Vec<_> = group.iter().map(|(_, value)| *value).collect();
        for ((place, value), outlier) in group.iter().zip(outliers(&values, calls)) {
            if let Some(row) = rows.get_mut(value.call) {
                row.push(Cell { column: columns.len(), value: *place, outlier });
            }
        }
        columns.push(name);
    }
    Batch { shared, columns, rows }
}
