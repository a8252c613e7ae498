//! The importers. Each input is read as what it seems to be, and as each format.

use crate::Result;
use permit_import_export::limits::RECORD_BYTES;
use permit_import_export::{Format, Input, Item};
use std::ops::ControlFlow;

const FORMATS: [Format; 4] = [Format::Json, Format::Okf, Format::Eml, Format::Mbox];

pub fn check(input: &[u8]) -> Result<bool> {
    let file = tempfile::NamedTempFile::new()?;
    let mut records = 0;
    std::fs::write(&file, input)?;
    let lines = 1 + input.iter().filter(|byte| b"\r\n".contains(byte)).count() as u64;
    for format in FORMATS.map(Some).into_iter().chain([None]) {
        Input::open(file.path(), format)?.read(&mut |place, item, bytes_read| {
            assert!(bytes_read <= input.len() as u64);
            assert!(place.line.is_none_or(|line| (1..=lines).contains(&line)), "{place} {item:?}");
            match item {
                Item::Record(record) => {
                    assert!((1..=RECORD_BYTES).contains(&record.text.len()), "{record:?}");
                    records += 1;
                }
                Item::Remark(remark) => assert!(!remark.message.is_empty()),
            }
            ControlFlow::Continue(())
        });
    }
    Ok(records > 0)
}
