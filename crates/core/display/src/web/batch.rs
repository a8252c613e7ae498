//! A batch as a table: a row for each call, and a column for each argument that varies.

use super::odd::oddities;
use crate::names::Places;
use permit_kernel::{Pane, PaneValue};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Cells name their values by place. Each value is in one cell, or equals one of `shared`.
pub(super) fn table(pane: &Pane, places: &Places<'_>, calls: usize) -> Value {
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
            shared.push(json!({"name": name, "value": place}));
            continue;
        }
        let values: Vec<_> = group.iter().map(|(_, value)| *value).collect();
        for ((place, value), odd) in group.iter().zip(oddities(&values, calls)) {
            if let Some(row) = rows.get_mut(value.call) {
                row.push(json!({"column": columns.len(), "value": place, "odd": odd}));
            }
        }
        columns.push(name);
    }
    json!({"shared": shared, "columns": columns, "rows": rows})
}
