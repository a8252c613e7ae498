//! Turns files into records, and into remarks on whatever does not become one.

mod alternatives;
mod date;
mod deleted;
mod flowed;
mod format;
mod front_matter;
mod html;
mod input;
mod json;
mod lines;
mod mail;
mod mbox;
mod memories;
mod text;

pub use format::Format;
pub use input::Input;

use serde_json::{Map, Value};
use std::cell::Cell;
use std::ops::ControlFlow;
use std::{fmt, io};

/// Takes each item, with its place and with how many of the input's bytes have been read.
pub type Sink<'a> = &'a mut dyn FnMut(Place<'_>, Item, u64) -> ControlFlow<()>;

/// Where an item is in the input.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place<'a> {
    pub file: &'a str,
    /// `None` for the file as a whole.
    pub line: Option<u64>,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}", self.file),
            None => f.write_str(self.file),
        }
    }
}

/// What reading gives: a record, or a remark about one.
#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    Record(Record),
    Remark(Remark),
}

/// One text to remember. Nothing in it is to be believed.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// What it is, in a few words.
    pub kind: String,
    pub text: String,
    /// What tells it from another record with the same text, such as whose memory it is.
    pub key: String,
    /// What else its source says of it.
    pub claims: Map<String, Value>,
}

impl Record {
    fn new(kind: impl Into<String>, text: String, claims: Map<String, Value>) -> Self {
        Self { kind: kind.into(), text, key: String::new(), claims }
    }
}

/// What the owner should know of a record or a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Remark {
    pub severity: Severity,
    pub message: String,
}

/// What a remark means for the import.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// A record, or a file that may hold some, is not imported.
    Bad,
    /// It is imported, but may not be what the owner expects.
    Warning,
    /// A file of a folder is not among those that are read, or a mail is marked as deleted.
    Skipped,
}

/// Why the reading of a file ends early.
enum Stop {
    Halted,
    Unreadable(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

type ReadResult<T = ()> = Result<T, Stop>;

/// Where the items of the file that is being read go.
struct Output<'a> {
    file: String,
    bytes_read: &'a Cell<u64>,
    sink: Sink<'a>,
}

impl Output<'_> {
    fn record(&mut self, line: u64, record: Record) -> ReadResult {
        self.send(Some(line), Item::Record(record))
    }

    fn bad(&mut self, line: u64, message: impl Into<String>) -> ReadResult {
        self.remark(Some(line), Severity::Bad, message)
    }

    fn warn(&mut self, line: u64, message: impl Into<String>) -> ReadResult {
        self.remark(Some(line), Severity::Warning, message)
    }

    fn remark(
        &mut self,
        line: Option<u64>,
        severity: Severity,
        say: impl Into<String>,
    ) -> ReadResult {
        self.send(line, Item::Remark(Remark { severity, message: say.into() }))
    }

    fn send(&mut self, line: Option<u64>, item: Item) -> ReadResult {
        match (self.sink)(Place { file: &self.file, line }, item, self.bytes_read.get()) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Stop::Halted),
        }
    }
}

const NOT_UTF8: &str = "is not UTF-8 text (save the file as UTF-8)";

fn over_limit(what: &str, bytes: usize) -> String {
    let (size, unit) = if bytes < 1 << 20 { (bytes >> 10, "KiB") } else { (bytes >> 20, "MiB") };
    format!("{what} is over the limit of {size} {unit}")
}
