//! Answers with text: the value that the question names, or else the best passage.

use crate::Found;
use crate::ballot::{Ballot, Near, absent};
use crate::fields::{Field, Fields};
use crate::input::Document;
use crate::lines::sentences;
use crate::question::Words;
use permit_kernel::{Datum, Kind};
use permit_search::idf;
use serde_json::Value;
use std::collections::BTreeSet;

/// A longer line is searched sentence by sentence.
const LINE_BYTES: usize = 400;
/// What a word counts for in the line before.
const HEADING_SHARE: f64 = 0.5;
/// Passages that tie are all given, up to this many.
const TIED_PASSAGES: usize = 10;

pub(crate) fn find(fields: &Fields<'_>, documents: &[Document<'_>]) -> Result<Found, String> {
    let question = fields.question;
    let named = named_value(fields);
    let mut found = match (named.is_empty(), documents.first(), documents.last()) {
        (false, ..) => named.winner(fields, "value")?,
        (_, Some(first), Some(last)) if question.telling == 0 => {
            if question.query.from.is_empty() || first.block() != last.block() {
                return Err("the question has no words to search for".into());
            }
            let value = match first {
                Document::Text(_, text) => Value::from(*text),
                Document::Json(_, value) => value.clone(),
            };
            Found { value, used: vec![first.block()] }
        }
        _ => best_passages(fields)?,
    };
    if question.query.wanted() == Some(Kind::Text) {
        found.value = Datum::of(&found.value).text.into();
    }
    Ok(found)
}

/// The values whose labels the question names, unless a passage has more of its words.
fn named_value(fields: &Fields<'_>) -> Ballot {
    let telling = fields.question.telling;
    let in_passage =
        fields.all.iter().map(|field| (field.in_text.same & telling).count_ones()).max();
    let mut ballot = Ballot::default();
    let mut last_member = None;
    for field in &fields.all {
        // The lines of one string are one value.
        let member = field.member.map(std::ptr::from_ref);
        if member.is_some() && std::mem::replace(&mut last_member, member) == member {
            continue;
        }
        let near = Near::whole(field);
        let around = (fields.group(field.group).around | near.close()) & telling;
        let is_named = field.in_label.any() & telling != 0
            || (field.in_label.same != 0 && (!field.in_label.more || telling == 0));
        if is_named
            && (field.in_label.any() & telling != 0 || asks_first_for(fields, field))
            && Some(around.count_ones()) >= in_passage
            && let Some(score) = near.score(fields, field)
        {
            ballot.cast(score, field.block, Ok(field.value()));
        }
    }
    ballot
}

/// A general word names a label only at an end of the question, as in "address of Ana".
fn asks_first_for(fields: &Fields<'_>, field: &Field<'_>) -> bool {
    let last = fields.question.terms.len().saturating_sub(1);
    let ends: Words = 1 | 1 << last;
    let is_source = fields.question.words(&["mail", "message", "document", "page"]);
    field.in_label.same & ends & !is_source != 0
        && fields.question.telling & !fields.group(field.group).around == 0
}

/// Rare words count for more, and the words around a passage only break ties.
fn best_passages(fields: &Fields<'_>) -> Result<Found, String> {
    let question = fields.question;
    let weights: Vec<_> = (0..question.terms.len())
        .map(|place| {
            let holding = fields.all.iter().filter(|field| field.in_text.same >> place & 1 == 1);
            idf(holding.count() as u64, fields.all.len() as u64)
        })
        .collect();
    let weigh = |words: Words| -> f64 {
        let held = |(place, _): &(usize, &f64)| (words & question.telling) >> place & 1 == 1;
        weights.iter().enumerate().filter(held).map(|(_, weight)| weight).sum()
    };
    let (mut top, mut best, mut seen) = ((false, 0.0, 0.0), Vec::new(), BTreeSet::new());
    for field in &fields.all {
        let around = fields.group(field.group).around;
        let words = field.in_text.same | field.in_heading.same;
        if words & question.telling == 0 || question.required & !around != 0 {
            continue;
        }
        let line = field.passage();
        let parts: Vec<_> =
            if line.len() > LINE_BYTES { sentences(line).collect() } else { vec![line] };
        for passage in parts {
            let found = question.matches(passage);
            let in_heading = weigh(field.in_heading.same & !found.same) * HEADING_SHARE;
            // A passage that only repeats the question is the last resort.
            let score = (found.more, weigh(found.same) + in_heading, weigh(around));
            if score < top || score.1 == 0.0 {
                continue;
            }
            if score > top {
                (top, best, seen) = (score, Vec::new(), BTreeSet::new());
            }
            if best.len() <= TIED_PASSAGES && seen.insert(passage) {
                best.push((field.block, passage));
            }
        }
    }
    match best.len() {
        0 => Err(absent(fields, "passage")),
        1..=TIED_PASSAGES => Ok(Found::lines(best.into_iter().map(|(at, text)| (at, text.into())))),
        _ => Err("too many passages fit equally well; add words, or ask for a list".into()),
    }
}
