//! A batch's table, by the places of the card's values.

use crate::batch::Table;
use crate::values::Values;
use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Batch {
    columns: Vec<String>,
    rows: Vec<BatchRow>,
}

/// One call.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct BatchRow {
    /// The column and the place of each value that varies.
    cells: Vec<(usize, usize)>,
    /// Why it stands out.
    flags: Vec<String>,
    left_out: bool,
}

pub(super) fn batch(table: Table, values: &Values<'_>) -> Batch {
    let rows = table.rows.into_iter().enumerate().map(|(nth, row)| BatchRow {
        cells: row.cells.iter().map(|cell| (cell.column, cell.place)).collect(),
        flags: row.flags,
        left_out: values.details.left_out.contains(&nth),
    });
    Batch { rows: rows.collect(), columns: table.columns }
}
