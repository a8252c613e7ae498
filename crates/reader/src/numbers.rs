//! Numbers as people write them. Digits in a date, a time, an address or a code are not numbers.

use crate::ballot::Candidate;
use crate::dates;
use crate::extract::{Span, links};
use linkify::LinkKind;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

const CURRENCY_SIGNS: [char; 9] = ['$', '€', '£', '¥', '￥', '₹', '₩', '元', '円'];
const CURRENCY_WORDS: [&str; 14] = [
    "usd", "eur", "gbp", "chf", "jpy", "cny", "inr", "cad", "aud", "sek", "dollars", "euro",
    "euros", "pounds",
];
const SCALES: [&str; 9] = ["k", "m", "bn", "thousand", "million", "billion", "lakh", "crore", "e"];
const GROUPING: [char; 6] = [' ', '\'', '’', '\u{A0}', '\u{2009}', '\u{202F}'];
/// A JSON reader keeps this many digits of a fraction exactly.
const EXACT_DIGITS: usize = 15;

static WRITTEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let spaced = r"[0-9]{1,3}(?:[ '’\u{A0}\u{2009}\u{202F}][0-9]{3})+(?:[.,][0-9]+)?(?-u:\b)";
    Regex::new(&format!(r"{spaced}|[0-9]+(?:[-.,:/][0-9]+)*")).ok()
});

pub(crate) fn spans(text: &str) -> impl Iterator<Item = Span> {
    let others: [Box<dyn Iterator<Item = Span>>; 3] = [
        Box::new(dates::spans(text)),
        Box::new(links(text, LinkKind::Url)),
        Box::new(links(text, LinkKind::Email)),
    ];
    let mut others = others.map(Iterator::peekable);
    WRITTEN.iter().flat_map(|numbers| numbers.find_iter(text)).filter_map(move |found| {
        let is_in_other = others.iter_mut().any(|other| {
            while other.next_if(|span| span.range.end <= found.start()).is_some() {}
            other.peek().is_some_and(|span| span.range.start < found.end())
        });
        let (before, after) = (text.get(..found.start())?, text.get(found.end()..)?);
        if is_in_other || found.as_str().contains([':', '/']) {
            return None;
        }
        let (value, is_money) = in_context(before, found.as_str(), after)?;
        Some(Span { range: found.range(), value, is_money })
    })
}

/// The value, and whether it has a currency. `None` if the digits are part of a code.
fn in_context(before: &str, digits: &str, after: &str) -> Option<(Candidate, bool)> {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let is_currency =
        |word: &str| CURRENCY_WORDS.iter().any(|name| word.eq_ignore_ascii_case(name));
    let unsigned = before.strip_suffix(['-', '−']).unwrap_or(before);
    let lead = unsigned.strip_suffix([' ', '\u{A0}']).unwrap_or(unsigned);
    let trail = after.strip_prefix([' ', '\u{A0}']).unwrap_or(after);
    let word_before = lead.rsplit(|c| !is_letter(c)).next().unwrap_or_default();
    let word_after = trail.split(|c| !is_letter(c)).next().unwrap_or_default();
    let is_joined = unsigned.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    if is_joined && !is_currency(word_before) {
        return None;
    }
    let is_money = lead.ends_with(CURRENCY_SIGNS)
        || trail.starts_with(CURRENCY_SIGNS)
        || is_currency(word_before)
        || is_currency(word_after);
    let before_sign = before.strip_suffix(CURRENCY_SIGNS).unwrap_or(before);
    let minus = before_sign.strip_suffix(['-', '−']);
    let is_negative = minus.is_some_and(|rest| !rest.ends_with(|c: char| c.is_ascii_digit()));
    let is_scaled = SCALES.iter().any(|scale| word_after.eq_ignore_ascii_case(scale))
        && (is_money || word_after != "m");
    let is_fraction = before.strip_suffix('.').is_some_and(|rest| {
        rest.is_empty() || rest.ends_with([' ', '-']) || rest.ends_with(CURRENCY_SIGNS)
    });
    let value = if is_scaled || is_fraction || trail.starts_with(['万', '亿', '億', '千']) {
        Err("the number is abbreviated")
    } else {
        read(digits, is_money, is_negative)
    };
    Some((value, is_money))
}

fn read(written: &str, is_money: bool, is_negative: bool) -> Candidate {
    const UNCLEAR: &str = "the number's separators can be read in more than one way";
    let point = written.rfind(['.', ',']).and_then(|at| written.split_at_checked(at));
    let (whole, fraction) =
        match point.and_then(|(whole, rest)| Some((whole, rest.split_at_checked(1)?))) {
            None => (written, ""),
            Some((whole, (mark, _))) if whole.contains(mark) => (written, ""),
            Some((whole, (mark, rest))) => {
                let may_group = rest.len() == 3 && whole.len() <= 3 && !whole.starts_with('0');
                match mark {
                    "," if may_group => (written, ""),
                    "." if may_group && is_money => return Err(UNCLEAR),
                    _ => (whole, rest),
                }
            }
        };
    // "2 100.00" may be a count and a price.
    if written.contains('-') || (written.contains(' ') && !written.contains(',')) {
        return Err("the digits are not one plain number");
    }
    let groups: Vec<_> = whole.split(|c| GROUPING.contains(&c) || c == '.' || c == ',').collect();
    if let [first, middle @ .., last] = groups.as_slice() {
        // India groups by two, but for the last three digits.
        let is_grouped =
            |group: &&str| group.len() == 3 || (group.len() == 2 && !whole.contains('.'));
        if first.len() > 3 || last.len() != 3 || !middle.iter().all(is_grouped) {
            return Err(UNCLEAR);
        }
    }
    let (whole, fraction) = (groups.concat(), fraction.trim_end_matches('0'));
    if whole.len() > 1 && whole.starts_with('0') {
        return Err("a number would lose the leading zero; ask for text");
    }
    let sign = if is_negative { "-" } else { "" };
    let value = match fraction {
        "" => format!("{sign}{whole}").parse::<i64>().ok().map(Value::from),
        _ if whole.len() + fraction.len() > EXACT_DIGITS => None,
        _ => format!("{sign}{whole}.{fraction}").parse::<f64>().ok().map(Value::from),
    };
    value.ok_or("a number would lose some of the digits; ask for text")
}
