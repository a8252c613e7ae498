//! Answers yes or no, but only where the input says which. Silence is not a no.

use crate::Found;
use crate::ballot::{Ballot, Near};
use crate::fields::{Field, Fields};
use crate::question::Words;

use permit_search::terms;

/// A longer text is not a flag or a status.
const FLAG_BYTES: usize = 32;

pub(crate) fn find(fields: &Fields<'_>) -> Result<Found, String> {
    let question = fields.question;
    let is_named =
        question.query.path.is_some() || (fields.all.len() == 1 && !question.query.from.is_empty());
    if question.negated && question.query.path.is_none() {
        return Err("the reader cannot follow a negation; ask the other way round".into());
    }
    if question.asks_presence && question.telling != 0 {
        return Ok(occurs(fields));
    }
    let mut ballot = Ballot::default();
    for field in fields.all.iter().filter(|field| field.text.len() <= FLAG_BYTES) {
        let near = Near::whole(field);
        // The last word is what is asked: "paid", in "Is the invoice paid?".
        let asked = question.telling.checked_ilog2().map_or(0, |place| 1 << place);
        let is_asked = (field.in_label.same | field.in_heading.same) & asked != 0;
        let truth = match flag(&field.text) {
            Some(truth) if is_named && !field.has_label => Some((truth, Some(0))),
            Some(truth) if is_asked => Some((truth, near.score(fields, field))),
            Some(_) => None,
            None => status(fields, field, asked).map(|truth| (truth, near.score(fields, field))),
        };
        if let Some((truth, Some(score))) = truth {
            ballot.cast(score, field.block, Ok(truth.into()));
        }
    }
    ballot.winner(fields, "yes or no")
}

pub(crate) fn flag(text: &str) -> Option<bool> {
    match text.trim().trim_end_matches('.').to_ascii_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    }
}

/// "Status: paid", "Status: not paid" and "Status: unpaid".
fn status(fields: &Fields<'_>, field: &Field<'_>, asked: Words) -> Option<bool> {
    let is_asked = |word: &str| fields.question.matches(word).same & asked != 0;
    let words = terms(&field.text);
    match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        _ if !field.has_label && fields.question.query.path.is_none() => None,
        [word] if is_asked(word) => Some(true),
        [word] if word.strip_prefix("un").is_some_and(is_asked) => Some(false),
        ["not", word] | ["not", "yet", word] if is_asked(word) => Some(false),
        _ => None,
    }
}

/// Whether one record holds all of the words. A no rests on every block.
fn occurs(fields: &Fields<'_>) -> Found {
    let holds_all =
        |field: &&Field<'_>| fields.question.telling & !fields.group(field.group).above == 0;
    match fields.all.iter().find(holds_all) {
        Some(field) => Found { value: true.into(), used: vec![field.block] },
        None => {
            let (used, _) = crate::split(fields.all.iter().map(|field| (field.block, ())));
            Found { value: false.into(), used }
        }
    }
}
