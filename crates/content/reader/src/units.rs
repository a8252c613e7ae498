//! The words that may stand beside a number and leave it what its digits say.

use crate::numbers::{is_currency, starts_with_currency};
use crate::question::Question;
use permit_search::{is_common, terms};

#[rustfmt::skip]
const UNITS: &[&str] = &[
    "mg", "g", "kg", "lb", "lbs", "oz", "ml", "l", "mm", "cm", "m", "km", "ft", "mi", "miles", "mph",
    "ms", "sec", "seconds", "min", "mins", "minute", "minutes", "h", "hr", "hrs", "hour", "hours", "day",
    "days", "night", "nights", "week", "weeks", "month", "months", "year", "years", "bytes", "kb", "mb",
    "gb", "tb", "kwh", "hpa", "degrees", "celsius", "fahrenheit", "percent", "items", "pcs", "pieces",
    "units", "people", "points",
];
#[rustfmt::skip]
const REMARKS: &[&str] = &[
    "per", "each", "only", "due", "total", "net", "gross", "incl", "including", "today", "now",
];
const OPERATORS: &[&str] = &["x", "times", "plus"];

/// Whether a word that is not known follows the digits. It may be "million" in any language.
pub(crate) fn has_unknown_unit(question: &Question<'_>, trail: &str) -> bool {
    let trail = trail.trim_start();
    let word = trail.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    // In "Net: 40 Tax: 5", it is the next label.
    let is_label = trail.strip_prefix(word).is_some_and(|rest| rest.starts_with(':'));
    let word = word.to_lowercase();
    !(word.is_empty()
        || is_label
        || starts_with_currency(trail)
        || is_common(&word)
        || [UNITS, REMARKS].iter().any(|known| known.contains(&word.as_str()))
        || question.matches(&word).same != 0)
}

/// Whether what stands between two numbers makes one quantity of them, as in "1 h 30 min" and
/// "2 x $40". `after` follows the second.
pub(crate) fn joins(between: &str, after: &str) -> bool {
    let unit = after.trim_start().split(|c: char| !c.is_alphabetic()).next();
    let has_cents = unit.is_some_and(|unit| ["cent", "cents", "pence"].contains(&unit));
    let is_joint = |word: &String| {
        is_currency(word)
            || [UNITS, OPERATORS].iter().any(|known| known.contains(&word.as_str()))
            || (has_cents && word == "and")
    };
    !between.contains([',', ';', ':', '(', '、', '，']) && terms(between).iter().all(is_joint)
}
