//! Dates as people and programs write them. What could be two days is neither.

use crate::extract::Span;
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use regex::Regex;
use std::sync::LazyLock;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

static WRITTEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let month = "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?\
                 |sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
    let day = r"\d\d?(?:st|nd|rd|th)?";
    let year = r"(?:\.?,?[\s-]+\d{4})?";
    let forms = [
        r"\b\d{4}[-/.]\d\d?[-/.]\d\d?(?:T|\b)".to_owned(),
        r"\b\d{4}(?u:[年년]) ?\d\d?(?u:[月월]) ?\d\d?(?u:[日일])".to_owned(),
        r"\b\d\d?[-/.]\d\d?[-/.]\d{4}\b|\b\d\d?/\d\d?/\d\d\b".to_owned(),
        format!(r"\b{day}(?:\s+of|\.)?[\s-]+{month}{year}\b"),
        format!(r"\b{month}\.?\s+{day}{year}\b"),
    ];
    Regex::new(&format!("(?i-u){}", forms.join("|"))).ok()
});

/// A time in UTC, as it follows its date in RFC 3339 and in a mail's header.
static IN_UTC: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?-u)^[ ,]*(\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(?:Z|UTC|GMT|[+-]00:?00)\b").ok()
});

/// The first day of a range, just before the date that ends it: "3-" in "3-5 March 2031".
static RANGE_START: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:^|\s)\d\d?(?:st|nd|rd|th|\.)? ?(?:[-–/&]|to|and|or) ?$").ok());
const RANGE_START_BYTES: usize = 12;

static CLOCK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\d:\d\d|\d ?[ap]\.?m\b|\d\dh\d\d|o'clock|\b(?:noon|midnight)\b").ok()
});

/// Each date in `text`. That of a time in UTC is its day in `zone`.
pub(crate) fn spans<'a>(text: &'a str, zone: &'a TimeZone) -> impl Iterator<Item = Span> {
    let written = WRITTEN.iter().flat_map(|dates| dates.find_iter(text));
    written.map(|found| {
        let start = text.ceil_char_boundary(found.start().saturating_sub(RANGE_START_BYTES));
        let before = text.get(start..found.start()).unwrap_or_default();
        let after = text.get(found.end()..).unwrap_or_default();
        let date = match RANGE_START.iter().any(|range| range.is_match(before)) {
            true => Err("the date is one of several days"),
            false => read(found.as_str()).and_then(|date| in_zone(date, after, zone)),
        };
        Span::new(found.range(), date.map(|date| date.to_string().into()))
    })
}

pub(crate) fn has_time(text: &str) -> bool {
    CLOCK.iter().any(|clock| clock.is_match(text))
}

pub(crate) fn is_month(term: &str) -> bool {
    spans(&format!("1 {term}"), &TimeZone::UTC).next().is_some()
}

/// Programs give times in UTC wherever the user is. Any other offset is that of the place meant.
fn in_zone(date: Date, after: &str, zone: &TimeZone) -> Result<Date, &'static str> {
    let time = IN_UTC.as_ref().and_then(|utc| utc.captures(after)?.get(1)?.as_str().parse().ok());
    let instant = |time: Time| Offset::UTC.to_timestamp(date.to_datetime(time)).ok();
    let Some((time, instant)): Option<(Time, Timestamp)> =
        time.and_then(|it| Some((it, instant(it)?)))
    else {
        return Ok(date);
    };
    let local = zone.to_datetime(instant).date();
    // Programs also write a whole day as its first or last minute in UTC.
    match (time.hour(), time.minute()) {
        (0, 0) | (23, 59) if local != date => Err("the time may stand for either of two days"),
        _ => Ok(local),
    }
}

fn read(written: &str) -> Result<Date, &'static str> {
    let runs = written.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<i16> = runs.filter_map(|digits| digits.parse().ok()).collect();
    let lower = written.to_ascii_lowercase();
    let named = (1..).zip(MONTHS).find(|(_, name)| lower.contains(name)).map(|(month, _)| month);
    let (year, month, day) = match (named, numbers.as_slice()) {
        (Some(month), &[day, year]) | (None, &[year @ 1000..=9999, month, day]) => {
            (year, month, day)
        }
        (None, &[day, month, year @ 1000..=9999])
            if day > 12 || day == month || written.contains('.') =>
        {
            (year, month, day)
        }
        (None, &[month, day @ 13..=31, year @ 1000..=9999]) => (year, month, day),
        (None, &[_, _, 1000..=9999]) => {
            return Err("the date's day and month could be either way round");
        }
        _ => return Err("the date is written without its full year"),
    };
    let date = i8::try_from(month).ok().zip(i8::try_from(day).ok());
    let date = date.and_then(|(month, day)| Date::new(year, month, day).ok()).filter(|_| year > 0);
    date.ok_or("the date is not in the calendar")
}
