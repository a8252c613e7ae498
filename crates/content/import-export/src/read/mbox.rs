//! Cuts a mailbox into its mails. mail-parser's own reader bounds neither a line nor a mail, knows no
//! line numbers, and takes any sentence that starts with "From " for a new mail.

use super::lines::Line;
use super::{Format, Output, ReadResult, Severity, deleted, mail, over_limit};
use crate::limits::{HEADER_BYTES, MAIL_BYTES, RECORD_BYTES};
use std::io;

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const FIRST_HEADERS: [&str; 11] = [
    "content-type",
    "date",
    "delivered-to",
    "from",
    "message-id",
    "mime-version",
    "received",
    "reply-to",
    "return-path",
    "subject",
    "to",
];

pub(super) fn read(
    lines: impl Iterator<Item = io::Result<Line>>,
    format: Format,
    out: &mut Output<'_>,
) -> ReadResult {
    let mut lines = lines.peekable();
    let mut raw = RawMail::default();
    // Some programs save a single mail as a mailbox, whatever they name it.
    let mut is_mailbox = format == Format::Mbox;
    while let Some(line) = lines.next().transpose()? {
        let next = lines.peek().and_then(|next| next.as_ref().ok());
        let is_separator = (is_mailbox || raw.line.is_none())
            && separates(&line.bytes, next.map_or(&[], |next| &next.bytes));
        if is_separator {
            is_mailbox = true;
            std::mem::replace(&mut raw, RawMail { line: Some(line.number), ..RawMail::default() })
                .send(true, out)?;
        } else {
            raw.push(&line, is_mailbox);
        }
    }
    raw.send(is_mailbox, out)
}

/// Whether `line` starts a new mail: it has a sender and a date, or headers follow it.
pub(super) fn separates(line: &[u8], next: &[u8]) -> bool {
    is_dated_separator(line) || (line.starts_with(b"From ") && is_mail_header(next))
}

pub(super) fn is_dated_separator(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(b"From ") else { return false };
    let rest = String::from_utf8_lossy(rest);
    let mut words = rest.split_whitespace().skip(1);
    let is_time = |word: &str| word.contains(':') && word.starts_with(|c: char| c.is_ascii_digit());
    words.any(|word| WEEKDAYS.contains(&word.trim_end_matches(',')))
        && words.nth(2).is_some_and(|word| is_time(word) || words.next().is_some_and(is_time))
}

pub(super) fn is_mail_header(line: &[u8]) -> bool {
    let Some(colon) = line.iter().position(|byte| *byte == b':') else { return false };
    let name = String::from_utf8_lossy(line.get(..colon).unwrap_or_default()).to_ascii_lowercase();
    FIRST_HEADERS.contains(&&*name) || (name.starts_with("x-") && !name.contains(' '))
}

/// One mail's bytes, with LF for each line's end.
#[derive(Default)]
struct RawMail {
    line: Option<u64>,
    bytes: Vec<u8>,
    error: Option<String>,
}

impl RawMail {
    fn push(&mut self, line: &Line, is_mailbox: bool) {
        if self.error.is_some() || (self.bytes.is_empty() && line.is_blank()) {
            return;
        }
        self.line.get_or_insert(line.number);
        let quotes = line.bytes.iter().take_while(|byte| **byte == b'>').count();
        let is_quoted = line.bytes.get(quotes..).is_some_and(|rest| rest.starts_with(b"From "));
        let added_by_mailbox = usize::from(is_mailbox && quotes > 0 && is_quoted);
        if line.is_cut {
            self.error = Some(over_limit("a line of the mail", RECORD_BYTES));
        } else if self.bytes.len() + line.bytes.len() > MAIL_BYTES {
            self.error = Some(over_limit("the mail", MAIL_BYTES));
        } else {
            self.bytes.extend_from_slice(line.bytes.get(added_by_mailbox..).unwrap_or_default());
            self.bytes.push(b'\n');
        }
    }

    fn send(self, is_mailbox: bool, out: &mut Output<'_>) -> ReadResult {
        let Some(line) = self.line else { return Ok(()) };
        if is_mailbox && deleted::by_headers(self.bytes.get(..HEADER_BYTES).unwrap_or(&self.bytes))
        {
            return out.remark(Some(line), Severity::Skipped, deleted::DELETED);
        }
        match self.error.map_or_else(|| mail::parse(&self.bytes), Err) {
            Ok((record, warning)) => {
                warning.map_or(Ok(()), |warning| out.warn(line, warning))?;
                out.record(line, record)
            }
            Err(error) => out.bad(line, error),
        }
    }
}
