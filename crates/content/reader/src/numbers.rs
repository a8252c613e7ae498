//! Numbers as people write them. Digits in a date, a time, an address or a code are not numbers.

use crate::dates;
use crate::extract::{Span, links};
use crate::ranking::Candidate;
use jiff::tz::TimeZone;
use linkify::LinkKind;
use permit_search::is_common;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

#[rustfmt::skip]
const CURRENCY_SIGNS: [char; 16] =
    ['$', '€', '£', '¥', '￥', '₹', '₩', '元', '円', '원', '₽', '₺', '₪', '₫', '฿', '₦'];
#[rustfmt::skip]
const CURRENCY_WORDS: &[&str] = &[
    "usd", "eur", "gbp", "chf", "jpy", "cny", "inr", "cad", "aud", "nzd", "sek", "nok", "dkk", "pln",
    "czk", "huf", "brl", "mxn", "idr", "krw", "sgd", "hkd", "zar", "aed", "kr", "rp", "rs", "rm",
    "zł", "kč", "dollars", "euro", "euros", "pounds", "yen", "rupees", "francs", "tl", "руб", "грн",
    "lei", "kroner", "kronor", "reais", "pesos", "dollar",
];
/// Many who pay in these write a decimal comma, so `1,799` may be less than two.
#[rustfmt::skip]
const DECIMAL_COMMA: &[&str] = &[
    "€", "eur", "euro", "euros", "kr", "kroner", "kronor", "sek", "nok", "dkk", "r$", "brl", "reais",
    "zł", "pln", "kč", "czk", "huf", "lei", "₽", "руб", "грн", "₺", "tl", "₫", "rp", "idr", "zar",
    "francs", "pesos",
];
/// These have three decimals, so `1,250` may be one and a quarter.
const THOUSANDTHS: &[&str] = &["kwd", "bhd", "omr", "jod", "tnd", "iqd", "lyd", "kd", "dt"];
#[rustfmt::skip]
const SCALES: &[&str] = &[
    "k", "m", "b", "mm", "mn", "bn", "tn", "mil", "mln", "mio", "mrd", "hundred", "thousand", "million",
    "millions", "billion", "trillion", "dozen", "lakh", "lakhs", "crore", "juta", "jt", "ribu", "rb",
    "тыс", "млн", "e", "cent", "cents", "p", "pence", "mill", "bil", "bill", "bln", "grand", "thousands", "billions", "lac", "lacs",
    "crores",
];
const UNSPACED_SCALES: [char; 7] = ['万', '萬', '亿', '億', '千', '만', '억'];
/// Digits before one of these are a rank or a time.
const NOT_NUMBERS: &[&str] = &["st", "nd", "rd", "th", "am", "pm"];
const DASHES: [char; 6] = ['-', '−', '–', '—', '‑', '－'];
const SPACES: [char; 3] = [' ', '\u{A0}', '\u{202F}'];
const GROUPING: [char; 6] = [' ', '\'', '’', '\u{A0}', '\u{2009}', '\u{202F}'];
/// A JSON reader keeps this many digits of a fraction exactly.
const EXACT_DIGITS: usize = 15;

static WRITTEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let spaced = r"[0-9]{1,3}(?:[ '’\u{A0}\u{2009}\u{202F}][0-9]{3})+(?:[.,][0-9]+)?(?-u:\b)";
    Regex::new(&format!(r"{spaced}|[0-9]+(?:[-.,:/][0-9]+)*")).ok()
});

/// Only where the dates are matters here.
static UTC: TimeZone = TimeZone::UTC;

pub(crate) fn spans(text: &str) -> impl Iterator<Item = Span> {
    let others: [Box<dyn Iterator<Item = Span>>; 3] = [
        Box::new(dates::spans(text, &UTC)),
        Box::new(links(text, LinkKind::Url)),
        Box::new(links(text, LinkKind::Email)),
    ];
    let mut others = others.map(Iterator::peekable);
    WRITTEN.iter().flat_map(|numbers| numbers.find_iter(text)).filter_map(move |found| {
        let is_in_other = others.iter_mut().any(|other| {
            while other.next_if(|span| span.range.end <= found.start()).is_some() {}
            other.peek().is_some_and(|span| span.range.start < found.end())
        });
        let before = text.get(..found.start())?;
        let after = text.get(found.end()..)?;
        if is_in_other || found.as_str().contains([':', '/']) {
            return None;
        }
        let (value, is_money) = in_context(before, found.as_str(), after)?;
        Some(Span { range: found.range(), value, is_money })
    })
}

pub(crate) fn is_currency(word: &str) -> bool {
    let word = word.to_lowercase();
    CURRENCY_WORDS.contains(&word.as_str()) || THOUSANDTHS.contains(&word.as_str())
}

pub(crate) fn starts_with_currency(text: &str) -> bool {
    past_currency(text).is_some()
}

/// The longest word that [`in_context`] needs to see.
const WORD_CHARS: usize = 12;

fn last_word(text: &str) -> &str {
    let letters = text.char_indices().rev().take(WORD_CHARS).take_while(|(_, c)| is_letter(*c));
    letters.last().and_then(|(at, _)| text.get(at..)).unwrap_or_default()
}

fn first_word(text: &str) -> &str {
    let letters = text.char_indices().take(WORD_CHARS).take_while(|(_, c)| is_letter(*c));
    letters.last().and_then(|(at, c)| text.get(..at + c.len_utf8())).unwrap_or_default()
}

/// Of a script that has spaces, and capitals.
fn is_letter(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

/// `before` without the currency that it ends in: `$`, `US$`, `EUR ` or `Rs. `.
fn without_currency(before: &str) -> Option<&str> {
    let lead = before.strip_suffix(SPACES).unwrap_or(before);
    if let Some(rest) = lead.strip_suffix(CURRENCY_SIGNS) {
        let country = last_word(rest);
        return rest.strip_suffix(country).filter(|_| country.len() <= 3).or(Some(rest));
    }
    let lead = lead.strip_suffix('.').unwrap_or(lead);
    lead.strip_suffix(last_word(lead)).filter(|_| is_currency(last_word(lead)))
}

/// `after` without the currency that it starts with.
fn past_currency(after: &str) -> Option<&str> {
    let trail = after.strip_prefix(SPACES).unwrap_or(after);
    let word = first_word(trail);
    trail.strip_prefix(CURRENCY_SIGNS).or(trail.strip_prefix(word).filter(|_| is_currency(word)))
}

/// The value, and whether it has a currency. `None` if the digits are part of a code.
fn in_context(before: &str, digits: &str, after: &str) -> Option<(Candidate, bool)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let unsigned = before.strip_suffix(['-', '−']).unwrap_or(before);
    let inside = unsigned.strip_suffix('(').unwrap_or(unsigned);
    let lead = without_currency(inside);
    let trail = past_currency(after);
    let is_money = lead.is_some() || trail.is_some();
    let spaced = after.strip_prefix(SPACES).unwrap_or(after);
    let word_after = first_word(spaced).to_lowercase();
    let is_joined = unsigned.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    if (is_joined && lead.is_none()) || NOT_NUMBERS.contains(&word_after.as_str()) {
        return None;
    }
    let currencies = [
        lead.and_then(|lead| inside.strip_prefix(lead)),
        trail.and_then(|trail| after.get(..after.len() - trail.len())),
    ];
    let has_decimal_comma = currencies.into_iter().flatten().any(|currency| {
        DECIMAL_COMMA.contains(&currency.trim().trim_end_matches('.').to_lowercase().as_str())
    });
    // In "2 Millionen Euro", the word before the currency can only be a scale.
    let past_word = spaced.strip_prefix(first_word(spaced)).unwrap_or(spaced);
    let past_word = past_currency(past_word.strip_prefix('.').unwrap_or(past_word));
    let has_scale = !is_money
        && word_after.len() > 1
        && !is_common(&word_after)
        && past_word.is_some_and(|rest| !rest.trim_start().starts_with(is_digit));
    // What stands outside the currency, on either side.
    let lead = lead.unwrap_or(before);
    let trail = trail.unwrap_or(after);
    let minus = |text: &str| {
        text.strip_suffix(['-', '−']).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
    };
    let is_negative =
        minus(lead) || (unsigned.len() < before.len() && !unsigned.ends_with(is_digit));
    let near_lead = lead.trim_end();
    let near_trail = trail.trim_start();
    let is_signed_otherwise = (near_lead.ends_with(DASHES) && !is_negative)
        || near_lead.ends_with(['△', '▲', '<', '>', '~', '±'])
        || last_word(near_lead).eq_ignore_ascii_case("minus")
        || trail.strip_prefix(DASHES).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        || ["CR", "DR", "Cr", "Dr", "credit"].contains(&first_word(near_trail));
    let is_bracketed = (near_lead.ends_with('(') || inside.len() < unsigned.len())
        && (near_trail.starts_with(')') || after.starts_with(')'));
    let is_range = [&["to", "or"][..], &["-", "–"]].into_iter().flatten().any(|word| {
        let rest = near_trail.strip_prefix(word).map(str::trim_start);
        rest.is_some_and(|rest| rest.trim_start_matches(CURRENCY_SIGNS).starts_with(is_digit))
    });
    let next = near_trail.trim_start_matches(['|', ';', '\t', ' ']);
    let is_in_row = next.trim_start_matches(CURRENCY_SIGNS).starts_with(char::is_numeric)
        || before.strip_suffix(',').is_some_and(|rest| rest.ends_with(|c: char| c != ' '))
        || spaced.strip_prefix(first_word(spaced)).is_some_and(|rest| {
            spaced.len() == after.len() && rest.len() < spaced.len() && rest.starts_with(is_digit)
        });
    // "23C" is a seat.
    let is_code = !is_money && spaced.len() == after.len() && word_after.len() == 1;
    let is_scaled = SCALES.contains(&word_after.as_str())
        && (is_money || spaced.len() == after.len() || !["m", "mm"].contains(&word_after.as_str()));
    let is_fraction = before.strip_suffix('.').is_some_and(|rest| {
        rest.is_empty() || rest.ends_with([' ', '-']) || rest.ends_with(CURRENCY_SIGNS)
    });
    // Who writes "1,799 €/l" has a decimal comma.
    let has_thousandths = has_decimal_comma
        || spaced.starts_with('/')
        || [word_after.as_str(), &last_word(before.trim_end()).to_lowercase()]
            .iter()
            .any(|word| THOUSANDTHS.contains(word));
    let value = match () {
        () if is_bracketed => Err("an amount in brackets may or may not be negative"),
        () if is_range => Err("the number is one end of a range"),
        () if is_signed_otherwise => Err("the number's sign can be read in more than one way"),
        () if is_scaled || has_scale || is_fraction || spaced.starts_with('¢') => {
            Err("the number is abbreviated")
        }
        () if spaced.starts_with(UNSPACED_SCALES) || before.ends_with(UNSPACED_SCALES) => {
            Err("the number is abbreviated")
        }
        () if is_in_row || is_code => Err("the digits are not one plain number"),
        () => read(digits, has_thousandths, is_negative),
    };
    Some((value, is_money))
}

fn read(written: &str, has_thousandths: bool, is_negative: bool) -> Candidate {
    const UNCLEAR: &str = "the number's separators can be read in more than one way";
    let point = written.rfind(['.', ',']).and_then(|at| written.split_at_checked(at));
    let (whole, fraction) =
        match point.and_then(|(whole, rest)| Some((whole, rest.split_at_checked(1)?))) {
            None => (written, ""),
            Some((whole, (mark, _))) if whole.contains(mark) => (written, ""),
            Some((whole, (mark, rest))) => {
                let may_group = rest.len() == 3 && whole.len() <= 3 && !whole.starts_with('0');
                match mark {
                    "," if may_group && !has_thousandths => (written, ""),
                    _ if may_group => return Err(UNCLEAR),
                    _ => (whole, rest),
                }
            }
        };
    let is_ip_address = written.matches('.').count() == 3 && !written.contains(',');
    // "2 100.00" may be a count and a price.
    if is_ip_address || written.contains('-') || (written.contains(' ') && !written.contains(',')) {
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
    let whole = groups.concat();
    let fraction = fraction.trim_end_matches('0');
    if whole.len() > 1 && whole.starts_with('0') {
        return Err("a number would lose the leading zero");
    }
    let sign = if is_negative { "-" } else { "" };
    let value = match fraction {
        "" => format!("{sign}{whole}").parse::<i64>().ok().map(Value::from),
        _ if whole.len() + fraction.len() > EXACT_DIGITS => None,
        _ => format!("{sign}{whole}.{fraction}").parse::<f64>().ok().map(Value::from),
    };
    value.ok_or("a number would lose some of the digits")
}
