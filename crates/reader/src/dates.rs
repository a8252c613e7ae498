//! Dates as people and programs write them. What could be two days is neither.

use crate::ballot::Candidate;
use crate::extract::Span;
use jiff::civil::Date;
use regex::Regex;
use std::sync::LazyLock;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

static WRITTEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let month = "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?\
                 |sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
    let (day, year) = (r"\d\d?(?:st|nd|rd|th)?", r"(?:\.?,?[\s-]+\d{4})?");
    let forms = [
        r"\b\d{4}[-/.]\d\d?[-/.]\d\d?(?:T|\b)".to_owned(),
        r"\b\d{4}(?u:[年년]) ?\d\d?(?u:[月월]) ?\d\d?(?u:[日일])".to_owned(),
        r"\b\d\d?[-/.]\d\d?[-/.]\d{4}\b|\b\d\d?/\d\d?/\d\d\b".to_owned(),
        format!(r"\b{day}(?:\s+of|\.)?[\s-]+{month}{year}\b"),
        format!(r"\b{month}\.?\s+{day}{year}\b"),
    ];
    Regex::new(&format!("(?i-u){}", forms.join("|"))).ok()
});

pub(crate) fn spans(text: &str) -> impl Iterator<Item = Span> {
    let written = WRITTEN.iter().flat_map(|dates| dates.find_iter(text));
    written.map(|date| Span::new(date.range(), read(date.as_str())))
}

fn read(written: &str) -> Candidate {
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
    date.map(|date| date.to_string().into()).ok_or("the date is not in the calendar")
}
