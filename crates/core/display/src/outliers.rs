//! Which cells of a column are unlike the rest. It guides the eye, and vouches for no other cell.

use crate::Details;
use crate::escape::is_suspect;
use crate::lookalike::suspects;
use crate::records::is_id;
use permit_kernel::{JsonType, PaneValue};
use std::collections::{BTreeMap, BTreeSet};

/// How many times the median an amount or a length must be.
const FAR: f64 = 10.0;
/// The most characters of a currency's sign or name, with a minus.
const CURRENCY_CHARS: usize = 5;

type Trait = fn(&PaneValue) -> Option<String>;

const TRAITS: [(Trait, &str); 5] = [
    (|value| Some(value.datum.json_type.name().into()), "another type than the rest"),
    (|value| Some(domains(&value.datum.text)), "another domain than the rest"),
    (|value| Some(amount(value)?.1), "another currency or sign than the rest"),
    (|value| Some(value.datum.text.clone()), "unlike the rest"),
    (|value| value.confirmed_before.then(String::new), "the rest were confirmed before"),
];

/// For each value of a column, the reasons why it stands out.
pub(crate) fn outliers(column: &[&PaneValue], calls: usize) -> Vec<Vec<&'static str>> {
    let unlike =
        TRAITS.map(|(of, why)| (unlike_most(column.iter().map(|it| of(it)).collect()), why));
    let usual_size = median(column.iter().map(|value| size(value)).collect());
    let reason = |(nth, value): (usize, &&PaneValue)| {
        if is_suspect(&value.datum.text) {
            return vec!["look-alike or hidden characters"];
        }
        if calls >= 3 && is_most(calls - column.len().min(calls), calls) {
            return vec!["most calls do not have this"];
        }
        let is_far = column.len() >= 3 && usual_size > 0.0 && size(value) >= FAR * usual_size;
        let unlike = unlike.iter().find(|(odd, _)| odd.contains(&nth));
        let far = is_far.then_some("far larger than the rest");
        unlike.map(|(_, why)| *why).into_iter().chain(far).collect()
    };
    column.iter().enumerate().map(reason).collect()
}

/// Among ids, the places of those that stand out, and why. An id says nothing, so its record is
/// compared in its place.
pub(crate) fn odd_records(details: &Details, places: &[usize]) -> BTreeMap<usize, &'static str> {
    let records = |place| details.found.get(place).map_or(&[][..], |found| &found.records);
    let firsts = || places.iter().map(|place| records(place).first());
    let unnamed = unlike_most(firsts().map(|it| it.map(|_| String::new())).collect());
    let strangers = unlike_most(firsts().map(|it| it?.domains.clone()).collect());
    let mut odd = BTreeMap::new();
    for (nth, place) in places.iter().enumerate() {
        let mut titles = records(place).iter().flat_map(|record| &record.title);
        if unnamed.contains(&nth) {
            odd.insert(*place, "no record was found for it");
        } else if titles.any(|field| suspects(&field.text).next().is_some()) {
            odd.insert(*place, "its record has look-alike characters");
        } else if strangers.contains(&nth) {
            odd.insert(*place, "its record has another domain than the rest");
        }
    }
    odd
}

/// The places of those that lack what most share.
fn unlike_most(all: Vec<Option<String>>) -> BTreeSet<usize> {
    let mut counts = BTreeMap::<_, usize>::new();
    all.iter().flatten().for_each(|each| *counts.entry(each).or_default() += 1);
    let Some((usual, _)) = counts.into_iter().find(|(_, count)| is_most(*count, all.len())) else {
        return BTreeSet::new();
    };
    all.iter().enumerate().filter(|(_, it)| it.as_ref() != Some(usual)).map(|(at, _)| at).collect()
}

fn is_most(count: usize, all: usize) -> bool {
    3 * count >= 2 * all
}

/// The host of a URL, or the domain of each address on a line. All count, so that an address in the
/// name of `Name <address>` cannot stand in for the real one.
pub(crate) fn domains(text: &str) -> String {
    let text = if text.trim().contains('\n') { String::new() } else { text.to_lowercase() };
    if let Some((_, rest)) = text.split_once("://").filter(|_| !text.contains(' ')) {
        return rest.split(['/', '?', '#']).next().unwrap_or_default().into();
    }
    let ends_it = |c: char| c.is_whitespace() || "<>\"(),;".contains(c);
    let domains = text.split('@').skip(1).filter_map(|rest| rest.split(ends_it).next());
    Vec::from_iter(BTreeSet::from_iter(domains)).join(" ")
}

/// An amount's magnitude, or a text's length. A greater id is no greater thing.
fn size(value: &PaneValue) -> f64 {
    amount(value).map_or(value.datum.text.len() as f64, |(magnitude, _)| magnitude)
}

/// Of `-120`, `$9,800.50` or `9.800,50 €`, the magnitude and what stands around the digits.
fn amount(value: &PaneValue) -> Option<(f64, String)> {
    let text = value.datum.text.trim();
    if is_id(value) || !matches!(value.datum.json_type, JsonType::Number | JsonType::String) {
        return None;
    }
    if let Some(number) = text.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return Some((number.abs(), if number < 0.0 { "-".into() } else { String::new() }));
    }
    let digits = text.trim_matches(|c: char| !c.is_ascii_digit());
    let (before, after) = text.split_once(digits).filter(|_| !digits.is_empty())?;
    let currency = format!("{}{}", before.trim(), after.trim());
    let is_part = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'’".contains(c);
    // A word of three letters or fewer may be a currency. One such as "Item" is none.
    let letters = currency.chars().filter(|c| c.is_alphabetic()).count();
    if !digits.chars().all(is_part) || letters > 3 || currency.chars().count() > CURRENCY_CHARS {
        return None;
    }
    // Three digits after the last separator are thousands.
    let decimal = digits.rsplit_once(['.', ',']).filter(|(_, fraction)| fraction.len() != 3);
    let (whole, fraction) = decimal.unwrap_or((digits, "0"));
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    Some((format!("{whole}.{fraction}").parse().ok()?, currency))
}

/// The lower of the two middle ones, so that two odd amounts among four still stand out.
fn median(mut sizes: Vec<f64>) -> f64 {
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or_default()
}
