//! Cuts JSON into its records: one a line, in a list, or in a list within an object.
//!
//! serde_json parses each record. It can neither go on after an error nor bound a value's size, so
//! this counts brackets to find where a record ends.

use super::{NOT_UTF8, Output, ReadResult, over_limit};
use crate::limits::{DEPTH, RECORD_BYTES, RECORD_VALUES};
use serde_json::Value;
use std::borrow::Cow;
use std::io::{self, BufRead};

/// The members of an outermost object whose elements are the records.
const LISTS: [&str; 4] = ["\"results\"", "\"memories\"", "\"entities\"", "\"relations\""];

/// A JSON value of the file.
pub(super) enum Found {
    Record(Value),
    /// What is left of an object once its lists of records are taken out.
    Wrapper(Value),
}

/// Takes each value, with the line on which it starts.
pub(super) type Each<'a> = &'a mut dyn FnMut(u64, Found, &mut Output<'_>) -> ReadResult;

pub(super) fn split(reader: impl BufRead, out: &mut Output<'_>, each: Each<'_>) -> ReadResult {
    let mut scanner = Scanner { reader, line: 1, at_line_start: true, each };
    let mut last_line = 0;
    while let Some(byte) = scanner.skip_gap()? {
        let line = scanner.line;
        if byte == b'[' {
            scanner.list(out)?;
            continue;
        }
        if !scanner.value(true, out)? {
            scanner.skip_line()?;
            continue;
        }
        if line == last_line {
            out.warn(line, "two records share this line; both were read")?;
        }
        last_line = scanner.line;
    }
    Ok(())
}

struct Scanner<'a, R> {
    reader: R,
    line: u64,
    at_line_start: bool,
    each: Each<'a>,
}

/// One value's text, as far as it has been read.
#[derive(Default)]
struct Extent {
    bytes: Vec<u8>,
    depth: usize,
    /// The commas and opening brackets, each of which announces a value.
    values: usize,
    in_string: bool,
    is_escaped: bool,
    is_wrapper: bool,
    error: Option<String>,
}

impl<R: BufRead> Scanner<'_, R> {
    fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.reader.fill_buf()?.first().copied())
    }

    fn pass(&mut self, byte: u8) -> io::Result<()> {
        self.reader.consume(1);
        self.at_line_start = byte == b'\n' || (byte == b'\r' && self.peek()? != Some(b'\n'));
        self.line += u64::from(self.at_line_start);
        Ok(())
    }

    /// Passes what may stand between two records, and says what follows.
    fn skip_gap(&mut self) -> io::Result<Option<u8>> {
        while let Some(byte) = self.peek()? {
            if !(byte.is_ascii_whitespace() || byte == b',') {
                return Ok(Some(byte));
            }
            self.pass(byte)?;
        }
        Ok(None)
    }

    fn skip_line(&mut self) -> io::Result<()> {
        while let Some(byte) = self.peek()?.filter(|_| !self.at_line_start) {
            self.pass(byte)?;
        }
        Ok(())
    }

    /// Says whether the list was closed.
    fn list(&mut self, out: &mut Output<'_>) -> ReadResult<bool> {
        let first_line = self.line;
        self.pass(b'[')?;
        while let Some(byte) = self.skip_gap()? {
            if byte == b']' {
                self.pass(byte)?;
                return Ok(true);
            }
            self.value(false, out)?;
        }
        out.bad(
            first_line,
            "the list that starts here never ends: the file is cut off, or a bracket is missing",
        )?;
        Ok(false)
    }

    /// Reads one value, and says whether it was JSON.
    fn value(&mut self, is_outermost: bool, out: &mut Output<'_>) -> ReadResult<bool> {
        let line = self.line;
        let mut last_filled_line = line;
        let mut extent = Extent::default();
        while let Some(byte) = self.peek()? {
            if !extent.bytes.is_empty() && self.ends_before(byte, &extent) {
                break;
            }
            if byte == b'[' && is_outermost && extent.names_a_list() {
                if !self.list(out)? {
                    return Ok(false);
                }
                b"[]".iter().for_each(|byte| extent.push(*byte));
                extent.is_wrapper = true;
                continue;
            }
            if !byte.is_ascii_whitespace() {
                last_filled_line = self.line;
            }
            self.pass(byte)?;
            extent.push(byte);
            if extent.depth == 0 && !extent.in_string && matches!(byte, b'}' | b']' | b'"') {
                break;
            }
        }
        let found = if extent.is_wrapper { Found::Wrapper } else { Found::Record };
        if let Cow::Owned(mended) = permit_kernel::json::whole_characters(&extent.bytes) {
            extent.bytes = mended;
            out.warn(line, "the record has half a character, which is kept as U+FFFD")?;
        }
        // The lists of a wrapper are not lost with it.
        let last_line = if extent.is_wrapper { line } else { last_filled_line };
        match extent.parse(line) {
            Ok(value) => (self.each)(line, found(value), out).map(|()| true),
            Err((at, error)) if line < last_line => {
                let message = format!("{error}, so lines {line} to {last_line} are left out");
                out.bad(at, message).map(|()| false)
            }
            Err((at, error)) => out.bad(at, error).map(|()| false),
        }
    }

    /// Whether `byte` cannot belong to the value.
    fn ends_before(&self, byte: u8, extent: &Extent) -> bool {
        if extent.depth == 0 {
            return matches!(byte, b'\n' | b'\r') || (!extent.in_string && b",]{".contains(&byte));
        }
        // A torn line must not swallow the next one.
        byte == b'{' && self.at_line_start && !extent.is_pretty_printed()
    }
}

impl Extent {
    fn push(&mut self, byte: u8) {
        match (self.in_string, std::mem::take(&mut self.is_escaped), byte) {
            (_, _, b'\n' | b'\r') => self.in_string = false,
            (true, true, _) => {}
            (true, false, b'\\') => self.is_escaped = true,
            (_, _, b'"') => self.in_string = !self.in_string,
            (true, ..) => {}
            (_, _, b'{' | b'[') => self.depth += 1,
            (_, _, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if self.error.is_some() {
            return;
        }
        self.values += usize::from(!self.in_string && matches!(byte, b',' | b'{' | b'['));
        if self.values > RECORD_VALUES {
            self.error =
                Some(format!("the record is over the limit of {RECORD_VALUES} JSON values"));
        } else if self.depth > DEPTH {
            self.error = Some(format!("the record is nested deeper than {DEPTH} levels"));
        } else if self.bytes.len() == RECORD_BYTES {
            self.error = Some(over_limit("the record", RECORD_BYTES));
        } else {
            self.bytes.push(byte);
        }
    }

    /// Whether its bracket has a line to itself, and more has followed.
    fn is_pretty_printed(&self) -> bool {
        matches!(self.bytes.trim_ascii_end(), [_, b'\n' | b'\r', ..])
    }

    /// Whether the name of a list of records has just been read.
    fn names_a_list(&self) -> bool {
        if self.in_string || self.depth != 1 || self.error.is_some() {
            return false;
        }
        let name = self.bytes.trim_ascii_end().strip_suffix(b":").map(<[u8]>::trim_ascii_end);
        name.is_some_and(|name| LISTS.iter().any(|list| name.ends_with(list.as_bytes())))
    }

    /// An error has the line of the error.
    fn parse(self, first_line: u64) -> Result<Value, (u64, String)> {
        if let Some(error) = self.error {
            return Err((first_line, error));
        }
        let text = &*permit_kernel::json::quote_inexact(self.bytes.trim_ascii_end(), |_| true);
        serde_json::from_slice(text).map_err(|error| {
            let within = if self.is_wrapper { 0 } else { error.line().saturating_sub(1) as u64 };
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            match (error.is_eof(), str::from_utf8(text)) {
                (true, _) => (first_line, "the record is torn: it stops before its end".into()),
                (_, Err(_)) => (first_line + within, format!("the record {NOT_UTF8}")),
                (_, Ok(_)) => (first_line + within, format!("the record is not JSON: {cause}")),
            }
        })
    }
}
