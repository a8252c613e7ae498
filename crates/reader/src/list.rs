//! Answers with a list: values of one kind, an array, the values of one label, or lines.
//!
//! A list may be mapped over a tool, so a word of the question that cannot be honoured fails it.

use crate::ballot::absent;
use crate::fields::{Array, Field, Fields};
use crate::question::Words;
use crate::{Found, extract};
use permit_kernel::Kind;
use permit_search::rank;
use serde_json::Value;
use std::collections::BTreeSet;

type Elements = Vec<(usize, Value)>;

const KINDS: [(Kind, &[&str]); 4] = [
    (Kind::Email, &["address", "sender", "recipient", "cc"]),
    (Kind::Url, &["link", "url"]),
    (Kind::Date, &["date"]),
    (Kind::Number, &["number", "amount"]),
];

pub(crate) fn find(fields: &Fields<'_>) -> Result<Found, String> {
    let question = fields.question;
    if question.negated {
        return Err("the reader cannot leave things out by words; filter with a path".into());
    }
    let in_arrays = fields.arrays.iter().fold(0, |words, array| words | array.in_label.same);
    let in_labels = fields.all.iter().fold(0, |words, field| words | field.in_label.any());
    let of_kinds = KINDS.iter().fold(0, |words, (_, names)| words | question.words(names));
    // The first word that names something says what to list, and the others say which.
    let named = in_arrays | in_labels | of_kinds;
    let head = named & named.wrapping_neg();
    let kind = KINDS.iter().find(|(_, names)| question.words(names) & head != 0);
    let is_plural =
        |place: usize| question.terms.get(place).is_some_and(|term| term.ends_with('s'));
    let is_listed = is_plural(head.trailing_zeros() as usize) || question.terms.len() == 1;

    let mut elements = match kind {
        Some((kind, _)) => of_kind(fields, *kind, head)?,
        None => Vec::new(),
    };
    if elements.is_empty() && head & in_arrays != 0 {
        let arrays = fields.arrays.iter().filter(|array| array.in_label.same & head != 0);
        elements = from_arrays(fields, arrays, question.telling & !head);
    } else if elements.is_empty() && head & in_labels != 0 && is_listed {
        elements = labelled(fields, head);
    } else if kind.is_none() {
        // What the input is a list of need not be written in it.
        let unwritten = (0..question.terms.len()).filter(|place| is_plural(*place));
        let unwritten = unwritten.fold(0, |words, place| words | 1 << place) & !fields.present();
        elements = unnamed(fields, question.telling & !unwritten)?;
    }
    if elements.is_empty() {
        return Err(absent(fields, "list"));
    }
    Ok(Found::list(elements))
}

/// How many elements the array that the question names has.
pub(crate) fn count(fields: &Fields<'_>) -> Result<Found, String> {
    let is_named = |array: &&Array<'_>| array.in_label.same != 0;
    let any_named = fields.arrays.iter().any(|array| is_named(&array));
    let mut arrays = fields
        .arrays
        .iter()
        .filter(|array| if any_named { is_named(array) } else { array.is_outermost });
    match (arrays.next(), arrays.next()) {
        (Some(array), None) => {
            Ok(Found { value: array.elements.len().into(), used: vec![array.block] })
        }
        _ => Err("the reader can only count the elements of one JSON array".into()),
    }
}

/// Each value once, in the order written.
fn of_kind(fields: &Fields<'_>, kind: Kind, head: Words) -> Result<Elements, String> {
    let wanted = fields.question.telling & !head & !fields.question.binding(kind);
    let (mut elements, mut seen, mut unclear) = (Vec::new(), BTreeSet::new(), None);
    extract::each(fields, kind, |field, span, score| {
        if score.is_some() && wanted & !described_by(fields, field) == 0 {
            match span.value {
                Ok(value) if seen.insert(value.to_string()) => elements.push((field.block, value)),
                Ok(_) => {}
                Err(reason) => unclear = Some(reason),
            }
        }
    })?;
    unclear.map_or(Ok(elements), |reason| Err(format!("for one of the values, {reason}")))
}

fn labelled(fields: &Fields<'_>, head: Words) -> Elements {
    let wanted = fields.question.telling & !head;
    let fits = |field: &&Field<'_>| {
        field.in_label.any() & head != 0 && wanted & !described_by(fields, field) == 0
    };
    let mut found: Vec<_> = fields.all.iter().filter(fits).collect();
    // "ids" means `id`, and `thread_id` only if there is none.
    if found.iter().any(|field| !field.in_label.more) {
        found.retain(|field| !field.in_label.more);
    }
    found.dedup_by(|a, b| a.member.zip(b.member).is_some_and(|(a, b)| std::ptr::eq(a, b)));
    found.into_iter().map(|field| (field.block, field.value())).collect()
}

/// The words that select a field: those of its record, or of the line if it is a record itself.
fn described_by(fields: &Fields<'_>, field: &Field<'_>) -> Words {
    let close = field.in_label.any() | field.in_heading.any() | field.in_text.same;
    if field.has_label && !field.is_item { close | fields.group(field.group).around } else { close }
}

fn from_arrays<'a>(
    fields: &Fields<'_>,
    arrays: impl Iterator<Item = &'a Array<'a>>,
    wanted: Words,
) -> Elements {
    let mut elements = Vec::new();
    // An array comes after those within it, which are left to their element.
    let mut arrays: Vec<_> = arrays.filter(|array| !array.groups.is_empty()).collect();
    let mut start = usize::MAX;
    arrays.reverse();
    arrays.retain(|array| {
        let is_outer = array.groups.first().is_some_and(|first| *first < start);
        start = start.min(array.groups.first().copied().unwrap_or(start));
        is_outer
    });
    for array in arrays.into_iter().rev() {
        let within =
            array.groups.iter().fold(0, |words, group| words | fields.group(*group).within);
        for (element, group) in array.elements.iter().zip(&array.groups) {
            let group = fields.group(*group);
            if wanted & !(group.within | (group.around & !within)) == 0 {
                elements.push((array.block, element.clone()));
            }
        }
    }
    elements
}

/// The text of each mail in a text that holds several.
fn records(fields: &Fields<'_>, wanted: Words) -> Elements {
    let records = fields.all.chunk_by(|a, b| fields.record(a) == fields.record(b));
    let wanted = records.filter_map(|lines| {
        let first = lines.first()?;
        fields.record(first).filter(|record| wanted & !fields.group(*record).around == 0)?;
        let paragraphs = lines.chunk_by(|a, b| a.group == b.group);
        let join =
            |lines: &[Field<'_>]| lines.iter().map(Field::passage).collect::<Vec<_>>().join("\n");
        Some((first.block, paragraphs.map(join).collect::<Vec<_>>().join("\n\n").into()))
    });
    wanted.collect()
}

/// The question names no part of the input, so it means the input's one list.
fn unnamed(fields: &Fields<'_>, wanted: Words) -> Result<Elements, String> {
    let has_bullets = fields.all.iter().any(|field| field.is_item);
    if !fields.arrays.is_empty() && !has_bullets {
        let outermost = |array: &&Array<'_>| array.is_outermost;
        let arrays: Vec<_> = fields.arrays.iter().filter(outermost).collect();
        if arrays.windows(2).any(|pair| matches!(pair, [a, b] if a.block == b.block)) {
            return Err("there are several lists; name one, or give a path".into());
        }
        return Ok(from_arrays(fields, arrays.into_iter(), wanted));
    }
    if fields.question.words(&["mail", "email", "message"]) != 0 {
        if fields.all.iter().any(|field| fields.record(field).is_some()) {
            return Ok(records(fields, wanted));
        }
        if fields.question.words(&["email"]) != 0 {
            return of_kind(fields, Kind::Email, !wanted);
        }
    }
    let close = |field: &Field<'_>| {
        field.in_label.same
            | field.in_text.same
            | if field.is_item { field.in_heading.same } else { 0 }
    };
    let mut lines: Vec<_> = fields.all.iter().filter(|field| wanted & !close(field) == 0).collect();
    if lines.iter().any(|field| field.is_item) {
        lines.retain(|field| field.is_item);
    } else if wanted != 0 {
        let terms: Vec<_> = fields.question.terms.iter().map(|term| (term.clone(), 1.0)).collect();
        let texts: Vec<_> = lines.iter().map(|field| field.passage()).collect();
        let mut ranked: Vec<_> = rank(&terms, &texts).into_iter().zip(lines).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        lines = ranked.into_iter().map(|(_, field)| field).collect();
    } else if fields.question.query.from.is_empty() {
        lines.clear();
    }
    Ok(lines.into_iter().map(|field| (field.block, field.passage().into())).collect())
}
