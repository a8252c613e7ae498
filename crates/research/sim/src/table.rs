//! The result of a study, which becomes text, JSON, CSV, a page's table and its plots.

use crate::Estimate;
use permit_protocol::risk::format_chance;
use serde_json::Value;

/// The rows of one result, with a note that explains them.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// Also that of its CSV file.
    pub name: &'static str,
    /// What was done, and what the columns are.
    pub note: String,
    pub rows: Vec<Row>,
}

/// Named cells, in order. All the rows of a table have the same columns.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row(Vec<(String, Cell)>);

#[derive(Debug, Clone, PartialEq)]
enum Cell {
    Words(String),
    /// A setting or a count, shown as it is.
    Plain(f64),
    Amount(f64),
    Chance(f64),
    Mean(Estimate),
    /// With the exact chance that it estimates.
    Sampled(Estimate, f64),
}

impl Row {
    pub fn words(self, name: &str, words: impl Into<String>) -> Self {
        self.with(name, Cell::Words(words.into()))
    }

    pub fn plain(self, name: &str, value: impl Into<f64>) -> Self {
        self.with(name, Cell::Plain(value.into()))
    }

    pub fn amount(self, name: &str, value: f64) -> Self {
        self.with(name, Cell::Amount(value))
    }

    pub fn chance(self, name: &str, value: f64) -> Self {
        self.with(name, Cell::Chance(value))
    }

    pub(crate) fn mean(self, name: &str, mean: Estimate) -> Self {
        self.with(name, Cell::Mean(mean))
    }

    /// Two columns: the solver's chance, and the simulator's.
    pub(crate) fn both(self, names: [&str; 2], (exact, sampled): (f64, Estimate)) -> Self {
        self.chance(names[0], exact).with(names[1], Cell::Sampled(sampled, exact))
    }

    fn with(mut self, name: &str, cell: Cell) -> Self {
        self.0.push((name.into(), cell));
        self
    }

    fn cell(&self, name: &str) -> Option<&Cell> {
        self.0.iter().find(|(other, _)| other == name).map(|(_, cell)| cell)
    }

    /// Not a number, if there is no such column of numbers. Then every comparison with it fails.
    pub fn number(&self, name: &str) -> f64 {
        match self.cell(name) {
            Some(Cell::Plain(value) | Cell::Amount(value) | Cell::Chance(value)) => *value,
            Some(Cell::Mean(estimate) | Cell::Sampled(estimate, _)) => estimate.value,
            Some(Cell::Words(_)) | None => f64::NAN,
        }
    }

    pub fn estimate(&self, name: &str) -> Option<Estimate> {
        match self.cell(name)? {
            Cell::Mean(estimate) | Cell::Sampled(estimate, _) => Some(*estimate),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> String {
        self.cell(name).map(Cell::text).unwrap_or_default()
    }

    /// An estimate becomes three fields.
    fn fields(&self) -> impl Iterator<Item = (String, Value)> {
        self.0.iter().flat_map(|(name, cell)| match *cell {
            Cell::Words(ref words) => vec![(name.into(), words.as_str().into())],
            Cell::Plain(value) if value.fract() == 0.0 => {
                vec![(name.into(), (value as u64).into())]
            }
            Cell::Plain(value) | Cell::Amount(value) | Cell::Chance(value) => {
                vec![(name.into(), value.into())]
            }
            Cell::Mean(it) | Cell::Sampled(it, _) => {
                [("", it.value), ("_low", it.low), ("_high", it.high)]
                    .map(|(end, value)| (format!("{name}{end}"), value.into()))
                    .to_vec()
            }
        })
    }
}

impl Cell {
    fn text(&self) -> String {
        match *self {
            Self::Words(ref words) => words.clone(),
            Self::Plain(value) => value.to_string(),
            Self::Amount(value) => format!("{value:.2}"),
            Self::Chance(value) => format_chance(value),
            Self::Mean(mean) => format!("{:.2} ±{:.2}", mean.value, mean.high - mean.value),
            Self::Sampled(it, _) if it.value == 0.0 => format!("0 (<{:.0e})", it.high),
            Self::Sampled(it, _) => {
                format!("{} ±{:.1}%", format_chance(it.value), 100.0 * (it.high / it.value - 1.0))
            }
        }
    }
}

impl Table {
    /// Each simulated chance, with the solver's value for it.
    pub fn samples(&self) -> impl Iterator<Item = (Estimate, f64)> {
        self.rows.iter().flat_map(|row| &row.0).filter_map(|(_, cell)| match *cell {
            Cell::Sampled(estimate, exact) => Some((estimate, exact)),
            _ => None,
        })
    }

    /// The headings, and then the rows. Each cell comes with whether its column is of words.
    pub(crate) fn grid(&self) -> Vec<Vec<(String, bool)>> {
        let line = |row: &Row, text: fn(&str, &Cell) -> String| {
            Vec::from_iter(
                row.0.iter().map(|(name, cell)| (text(name, cell), matches!(cell, Cell::Words(_)))),
            )
        };
        let headings = self.rows.first().map(|row| line(row, |name, _| name.into()));
        headings
            .into_iter()
            .chain(self.rows.iter().map(|row| line(row, |_, cell| cell.text())))
            .collect()
    }

    pub fn text(&self) -> String {
        let grid = self.grid();
        let width = |column: usize| {
            let cells = grid.iter().filter_map(|line| line.get(column));
            cells.map(|(text, _)| text.chars().count()).max().unwrap_or_default()
        };
        let widths = Vec::from_iter((0..grid.first().map_or(0, Vec::len)).map(width));
        let line = |cells: &Vec<(String, bool)>| {
            let padded = cells.iter().zip(&widths).map(|((text, is_words), width)| {
                if *is_words { format!("{text:<width$}") } else { format!("{text:>width$}") }
            });
            format!("{}\n", Vec::from_iter(padded).join("  ").trim_end())
        };
        grid.iter().map(line).collect()
    }

    pub fn json(&self) -> Value {
        self.rows.iter().map(|row| row.fields().collect::<Value>()).collect()
    }

    pub fn csv(&self) -> String {
        let field = |(_, value): (String, Value)| match value {
            Value::String(words) => format!("\"{}\"", words.replace('"', "\"\"")),
            number => number.to_string(),
        };
        let names = self.rows.first().map(|row| Vec::from_iter(row.fields().map(|(name, _)| name)));
        let rows = self.rows.iter().map(|row| Vec::from_iter(row.fields().map(field)));
        names.into_iter().chain(rows).map(|line| line.join(",") + "\n").collect()
    }
}
