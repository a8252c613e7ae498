//! Lines of bounded length, whether they end in LF, CR LF or CR.

use crate::limits::RECORD_BYTES;
use std::io::{self, BufRead};

/// One line of a file, with its number.
pub(super) struct Line {
    pub number: u64,
    /// Without the line's end.
    pub bytes: Vec<u8>,
    /// Whether it was over the limit, and has lost its tail.
    pub is_cut: bool,
}

impl Line {
    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }
}

/// An iterator over the lines of a file.
pub(super) struct Lines<R> {
    reader: R,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, number: 0 }
    }

    fn read(&mut self) -> io::Result<Option<Line>> {
        self.number += 1;
        let mut line = Line { number: self.number, bytes: Vec::new(), is_cut: false };
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                return Ok((!line.bytes.is_empty()).then_some(line));
            }
            let length = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = length.unwrap_or(buffer.len());
            let room = RECORD_BYTES - line.bytes.len();
            line.bytes.extend_from_slice(buffer.get(..length.min(room)).unwrap_or_default());
            line.is_cut |= length > room;
            let end = buffer.get(length).copied();
            self.reader.consume(length + usize::from(end.is_some()));
            if end == Some(b'\r') && self.reader.fill_buf()?.first() == Some(&b'\n') {
                self.reader.consume(1);
            }
            if end.is_some() {
                return Ok(Some(line));
            }
        }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
