//! Which cells of a column are unlike the rest. It guides the eye, and vouches for no other cell.

use super::zones::is_suspect;
use permit_kernel::{JsonType, PaneValue};
use std::collections::BTreeMap;

/// How many times the median a number or a length must be.
const FAR: f64 = 10.0;

type Trait = fn(&PaneValue) -> Option<&str>;

const TRAITS: [(Trait, &str); 4] = [
    (|value| Some(value.datum.json_type.name()), "another type than the rest"),
    (|value| Some(domain(&value.datum.text).unwrap_or_default()), "another domain than the rest"),
    (|value| Some(&value.datum.text), "unlike the rest"),
    (|value| value.confirmed_before.then_some("known"), "the rest were confirmed before"),
];

/// For each value of a column, why it stands out, if it does.
pub(super) fn outliers(column: &[&PaneValue], calls: usize) -> Vec<Option<&'static str>> {
    let usual =
        TRAITS.map(|(of, _)| most_common(column.iter().filter_map(|v| of(v)), column.len()));
    let usual_size = median(column.iter().map(|value| size(value)).collect());
    let reason = |value: &&PaneValue| {
        if is_suspect(&value.datum.text) {
            return Some("look-alike or hidden characters");
        }
        if calls >= 3 && is_most(calls - column.len().min(calls), calls) {
            return Some("most calls do not have this");
        }
        let mut traits = TRAITS.iter().zip(usual);
        let unlike = traits.find(|((of, _), usual)| usual.is_some() && of(value) != *usual);
        let is_far = column.len() >= 3 && usual_size > 0.0 && size(value) >= FAR * usual_size;
        unlike.map(|((_, why), _)| *why).or(is_far.then_some("far larger than the rest"))
    };
    column.iter().map(reason).collect()
}

fn most_common<'a>(seen: impl Iterator<Item = &'a str>, all: usize) -> Option<&'a str> {
    let mut counts = BTreeMap::<_, usize>::new();
    seen.for_each(|each| *counts.entry(each).or_default() += 1);
    counts.into_iter().find(|(_, count)| is_most(*count, all)).map(|(each, _)| each)
}

fn is_most(count: usize, all: usize) -> bool {
    3 * count >= 2 * all
}

/// Of a mail address or a URL.
fn domain(text: &str) -> Option<&str> {
    if text.contains(char::is_whitespace) {
        return None;
    }
    match text.split_once("://") {
        Some((_, rest)) => rest.split(['/', '?', '#']).next(),
        // From the first sign on, so that a second address counts.
        None => text.split_once('@').map(|(_, domain)| domain),
    }
}

/// An amount's magnitude, or a text's length.
fn size(value: &PaneValue) -> f64 {
    let text = &value.datum.text;
    let is_scalar = matches!(value.datum.json_type, JsonType::Number | JsonType::String);
    let amount = text.parse::<f64>().ok().filter(|amount| is_scalar && amount.is_finite());
    amount.map_or(text.len() as f64, f64::abs)
}

fn median(mut sizes: Vec<f64>) -> f64 {
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or_default()
}
