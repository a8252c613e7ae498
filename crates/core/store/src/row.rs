//! The row that each record stands for. Commits write it; reads and audits compare it.

use crate::log::{Body, Ledger, Record, Sealed};
use permit_kernel::{Entry, Origin, Scope};
use std::fmt;

/// A table whose rows stand for records. It is displayed as its name in SQL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Table {
    Readable,
    Untrusted,
    /// All other content, and whatever belongs to a pane or to the transcript.
    Events,
}

impl Table {
    pub const ALL: [Self; 3] = [Self::Readable, Self::Untrusted, Self::Events];

    pub fn at(self, id: u64) -> Place {
        Place { table: self, id }
    }
}

/// A row's address among one user's rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub table: Table,
    /// A block's id, or an event's index in the log.
    pub id: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.table {
            Table::Readable => write!(f, "block r{}", self.id),
            Table::Untrusted => write!(f, "block u{}", self.id),
            Table::Events => write!(f, "event {}", self.id),
        }
    }
}

/// The value of a column that describes a record.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cell {
    Null,
    Number(u64),
    Text(String),
    /// Something that we never write.
    Other,
}

/// A row of one of those tables, as it was read or as a record says it should be.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Row {
    pub place: Place,
    /// The index of the record that it claims.
    pub record: u64,
    /// The table's other describing columns, in order.
    pub cells: Vec<Cell>,
    pub content: Option<Sealed>,
}

impl Row {
    /// The row that `record` stands for now, without its content.
    pub fn describing(record: &Record, ledger: &Ledger) -> Option<Self> {
        let text = |text: &str| Cell::Text(text.into());
        let number = |number: Option<u64>| number.map_or(Cell::Null, Cell::Number);
        let flag = |flag: bool| Cell::Number(flag.into());
        if record.provenance.body == Body::Memo {
            let record = record.index();
            let cells = vec![Cell::Null, flag(false)];
            return Some(Self { place: Table::Events.at(record), record, cells, content: None });
        }
        let (place, cells) = match record.entry()? {
            Entry::Readable { id, label, json_type, day, .. } => {
                let scope = label.scope().map(scope_column).map_or(Cell::Null, text);
                let withdrawn = flag(ledger.sets.withdrawn.contains(id.0));
                let cells = vec![
                    text(label.name()),
                    scope,
                    text(json_type.name()),
                    text(&day.0),
                    withdrawn,
                ];
                (Table::Readable.at(id.0), cells)
            }
            Entry::Untrusted { id, handle, origin, day, .. } => {
                let handle = number(handle.map(|handle| handle.0));
                (Table::Untrusted.at(id.0), vec![handle, text(origin_name(origin)), text(&day.0)])
            }
            entry if entry.is_transcript() || record.has_content() => {
                let pane = match entry {
                    Entry::Opened { pane }
                    | Entry::Decided { pane, .. }
                    | Entry::Closed { pane, .. } => Some(pane.0),
                    _ => None,
                };
                (Table::Events.at(record.index()), vec![number(pane), flag(entry.is_transcript())])
            }
            _ => return None,
        };
        Some(Self { place, record: record.index(), cells, content: None })
    }

    pub fn is_imported(&self) -> bool {
        let origin = self.cells.get(1).filter(|_| self.place.table == Table::Untrusted);
        matches!(origin, Some(Cell::Text(name)) if name == origin_name(&Origin::Import))
    }

    /// Its content, if the row is all that `record` says.
    pub fn verified_content(
        self,
        record: &Record,
        ledger: &Ledger,
    ) -> crate::Result<Option<Sealed>> {
        match self.difference(record, ledger) {
            Some(difference) => crate::Error::tampered(format!("{} {difference}", self.place)),
            None => Ok(self.content),
        }
    }

    /// How this row differs from what `record` says, if it does.
    pub fn difference(&self, record: &Record, ledger: &Ledger) -> Option<&'static str> {
        let Some(expected) = Self::describing(record, ledger).filter(|row| row.place == self.place)
        else {
            return Some("has no record in the log");
        };
        match (&self.content, ledger.keeps_content(record)) {
            (Some(content), true) if content.commitment() != record.commitment => {
                Some("has other content than the log records")
            }
            (None, true) => Some("has lost its content"),
            (Some(_), false) => Some("has content that the log says is gone"),
            _ if (self.record, &self.cells) != (expected.record, &expected.cells) => {
                Some("has another label, scope or standing than the log records")
            }
            _ => None,
        }
    }
}

/// A tool may be named `read`, and must not pass for the scope of that name.
pub(crate) fn scope_column(scope: &Scope) -> &str {
    if scope.tool() == Some(Scope::Read.name()) { "tool:read" } else { scope.name() }
}

fn origin_name(origin: &Origin) -> &'static str {
    match origin {
        Origin::Tool(_) => "tool",
        Origin::Reader { .. } => "reader",
        Origin::Note => "note",
        Origin::Notes => "notes",
        Origin::Paste => "paste",
        Origin::Salvage => "salvage",
        Origin::Import => "import",
        Origin::Edit => "edit",
        Origin::Lesson => "lesson",
        Origin::Tidy => "tidy",
        Origin::Community => "community",
    }
}
