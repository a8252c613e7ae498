//! The days that a query names.

use crate::terms;
use jiff::ToSpan;
use jiff::civil::Date;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
];

/// Days as `YYYY-MM-DD`, which sort as text.
#[derive(Debug, Clone, PartialEq)]
pub struct Period {
    pub first: String,
    /// The day after the last.
    pub end: String,
}

impl Period {
    /// The first period that `query` names.
    pub fn named_in(query: &str, today: &str) -> Option<Self> {
        let today = today.parse().ok()?;
        let terms = terms(query);
        let words = Vec::from_iter(terms.iter().map(String::as_str));
        let (first, end) = (0..words.len()).find_map(|at| starting(words.get(at..)?, today))?;
        Some(Self { first: first.to_string(), end: end.to_string() })
    }
}

/// Whether `term` says when something happens.
#[rustfmt::skip]
pub(crate) fn tells_time(term: &str) -> bool {
    matches!(
        term,
        "yesterday" | "today" | "tonight" | "tomorrow" | "ago" | "last" | "next" | "recently"
            | "week" | "weeks" | "weekend" | "month" | "months" | "year" | "years" | "monday"
            | "tuesday" | "wednesday" | "thursday" | "friday" | "saturday" | "sunday"
    ) || (term != "may" && MONTHS.contains(&term)) || year(term).is_some()
}

fn starting(words: &[&str], today: Date) -> Option<(Date, Date)> {
    match words {
        ["today", ..] => day(today),
        ["yesterday", ..] => day(today.yesterday().ok()?),
        ["this", unit, ..] => around(today, unit),
        ["last", unit, ..] => around(around(today, unit)?.0.yesterday().ok()?, unit),
        ["in" | "during", name, ..]
            if words.get(2).is_none_or(|next| next.parse::<u16>().is_err()) =>
        {
            match year(name) {
                Some(year) => around(Date::new(year, 1, 1).ok()?, "year"),
                None => around(latest(month(name)?, 1, None, today)?, "month"),
            }
        }
        _ => written_date(words, today),
    }
}

/// "2031-04-09", "9 April", "April 9th, 2031" or "April 2031".
fn written_date(words: &[&str], today: Date) -> Option<(Date, Date)> {
    let [first, second, rest @ ..] = words else { return None };
    if let Some(year) = year(first) {
        return day(Date::new(year, second.parse().ok()?, rest.first()?.parse().ok()?).ok()?);
    }
    if let Some((month, year)) = month(first).zip(year(second)) {
        return around(Date::new(year, month, 1).ok()?, "month");
    }
    let (month, nth) = month(first).zip(nth(second)).or(month(second).zip(nth(first)))?;
    day(latest(month, nth, rest.first().and_then(|word| year(word)), today)?)
}

/// With no year, the last such date that is not in the future.
fn latest(month: i8, day: i8, year: Option<i16>, today: Date) -> Option<Date> {
    let is_ahead = (month, day) > (today.month(), today.day());
    Date::new(year.unwrap_or(today.year() - i16::from(is_ahead)), month, day).ok()
}

fn day(date: Date) -> Option<(Date, Date)> {
    Some((date, date.tomorrow().ok()?))
}

/// The week, month or year that holds `date`. A week starts on Monday.
fn around(date: Date, unit: &str) -> Option<(Date, Date)> {
    let (first, length) = match unit {
        "week" => {
            let since_monday = i64::from(date.weekday().to_monday_zero_offset());
            (date.checked_sub(since_monday.days()).ok()?, 7.days())
        }
        "month" => (date.first_of_month(), 1.month()),
        "year" => (date.first_of_year(), 1.year()),
        _ => return None,
    };
    Some((first, first.checked_add(length).ok()?))
}

fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1970..2200).contains(year))
}

fn month(word: &str) -> Option<i8> {
    let names = |name: &str| name == word || name.get(..3) == Some(word);
    (1..).zip(MONTHS).find_map(|(number, name)| names(name).then_some(number))
}

fn nth(word: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    digits.unwrap_or(word).parse().ok()
}
