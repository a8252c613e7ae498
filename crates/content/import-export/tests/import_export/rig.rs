//! Reads files as an import would.

use permit_import_export::{Format, Input, Item, Record, Severity};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

pub struct Folder(tempfile::TempDir);

#[derive(Debug, Default, PartialEq)]
pub struct Read {
    pub records: Vec<Record>,
    pub lines: Vec<u64>,
    /// Such as "bad: a.json, line 2: ...".
    pub remarks: Vec<String>,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Read {
        self.read_as(name, None)
    }

    pub fn read_as(&self, name: &str, format: Option<Format>) -> Read {
        let mut read = Read::default();
        Input::open(&self.path(name), format).unwrap().read(&mut |place, item, _| {
            match item {
                Item::Record(record) => {
                    read.records.push(record);
                    read.lines.push(place.line.unwrap());
                }
                Item::Remark(remark) => {
                    let word = match remark.severity {
                        Severity::Bad => "bad",
                        Severity::Warning => "warning",
                        Severity::Skipped => "skipped",
                    };
                    let place = place.to_string();
                    let place = Path::new(&place).strip_prefix(self.0.path()).unwrap().display();
                    read.remarks.push(format!("{word}: {place}: {}", remark.message));
                }
            }
            ControlFlow::Continue(())
        });
        read
    }
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Read {
    Folder::new().write(name, bytes).read(name)
}

impl Read {
    pub fn texts(&self) -> Vec<&str> {
        self.records.iter().map(|record| record.text.as_str()).collect()
    }

    /// It has these records, and remarks that start like these.
    #[track_caller]
    pub fn is(&self, texts: &[&str], remarks: &[&str]) {
        assert_eq!(self.texts(), texts, "{:#?}", self.remarks);
        self.says(remarks);
    }

    #[track_caller]
    pub fn says(&self, remarks: &[&str]) {
        let agree = self.remarks.iter().zip(remarks).all(|(made, start)| made.starts_with(start));
        assert!(agree && self.remarks.len() == remarks.len(), "{:#?}", self.remarks);
    }
}
