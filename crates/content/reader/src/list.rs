//! Answers with a list: values of one kind, an array, the values of one label, or lines.
//!
//! A list may be mapped over a tool, so a word of the question that cannot be honoured fails it.

use crate::fields::{Array, Class, Field, Fields};
use crate::question::Words;
use crate::ranking::{AS_TEXT, Near, OTHER_READERS, absent};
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
    (Kind::Number, &["number", "amount", "total"]),
];

pub(crate) fn find(fields: &Fields<'_>) -> Result<Found, String> {
    let question = fields.question;
    let head = fields.question.head;
    // An event may span a day without naming it.
    if question.dated != 0 || question.has(&["and"]) {
        return Err(format!(
            "the built-in reader does not list by date, or with \"and\"; {OTHER_READERS}"
        ));
    }
    let kind = KINDS.iter().find(|(_, names)| question.asks_for(names));
    let is_named = |array: &&Array<'_>| array.in_label.any() & head != 0 && !array.in_label.more;
    let wanted = question.needed & !head;

    let mut elements = match kind {
        Some((kind, _)) => of_kind(fields, *kind, wanted)?,
        None => Vec::new(),
    };
    // One contact may have `emails`, and another an `email`.
    let is_all = |array: &Array<'_>| {
        fields.all.iter().all(|field| field.name == array.name || !is_listed(fields, field))
    };
    if elements.is_empty() && fields.arrays.iter().find(is_named).is_some_and(is_all) {
        elements = from_arrays(fields, fields.arrays.iter().filter(is_named), wanted);
    } else if elements.is_empty() && fields.all.iter().any(|field| is_listed(fields, field)) {
        elements = labelled(fields, wanted)?;
    } else if kind.is_none() {
        elements = unnamed(fields)?;
    }
    if elements.is_empty() {
        return Err(absent(fields, "list"));
    }
    Ok(Found::list(elements))
}

/// In the order written. An address or a URL is given once, but two equal amounts are two.
fn of_kind(fields: &Fields<'_>, kind: Kind, wanted: Words) -> Result<Elements, String> {
    let question = fields.question;
    let is_any = question.head & (question.telling | question.money) == 0;
    let mut elements = Vec::new();
    let mut seen = BTreeSet::new();
    let mut unclear = None;
    extract::each(fields, kind, |found| {
        let field = found.field;
        let is_asked = (is_any && field.class != Class::Count)
            || found.is_labelled(question, kind)
            || found.is_described(fields, kind)
            || (found.span.is_money && question.head & question.telling == 0);
        let own = found.near.attached.same | found.near.clause | found.near.titled();
        let words = match field.is_prose() || field.is_item {
            true => own | found.near.sentence | fields.group(field.group).titles,
            // A name picks its owner's address, and not all those of a mail that mentions her.
            false if is_any && kind == Kind::Email && field.class != Class::Other => own,
            false => own | fields.group(field.group).words,
        };
        let words = words | (fields.group(field.group).titles & question.senders);
        if is_asked && wanted & !words == 0 {
            match found.span.value {
                Ok(value) if kind == Kind::Number || seen.insert(value.to_string()) => {
                    elements.push((field.block, value));
                }
                Ok(_) => {}
                Err(reason) => unclear = Some(reason),
            }
        }
    })?;
    unclear.map_or(Ok(elements), |cause| Err(format!("for one of the values, {cause}; {AS_TEXT}")))
}

/// Whether the field's label is what the question lists. An `invoice_id` is no invoice.
fn is_listed(fields: &Fields<'_>, field: &Field<'_>) -> bool {
    let question = fields.question;
    let label = fields.label(field);
    match question.head & question.records {
        0 => label.any() & question.head != 0,
        _ => {
            let is_bare = field.name.chars().all(|c| c.is_lowercase() || c == 'E');
            label.same & question.head != 0 && is_bare && !field.is_prose() && !fields.has_senders
        }
    }
}

fn labelled(fields: &Fields<'_>, wanted: Words) -> Result<Elements, String> {
    let mut found: Vec<_> = fields.all.iter().filter(|field| is_listed(fields, field)).collect();
    // "ids" means `id`, and `email_id` only if there is none.
    let fit = |field: &Field<'_>| {
        let words = permit_search::terms(field.name).len();
        (field.in_label.same.count_ones(), std::cmp::Reverse(words))
    };
    let bare = |field: &Field<'_>| field.name.trim_end_matches('s').len() == field.name.len();
    let is_mixed = found.iter().any(|field| bare(field)) && found.iter().any(|field| !bare(field));
    let best = found.iter().map(|field| fit(field)).max();
    found.retain(|field| Some(fit(field)) == best);
    if is_mixed
        || found
            .windows(2)
            .any(|pair| matches!(pair, [a, b] if !a.name.eq_ignore_ascii_case(b.name)))
    {
        return Err("more than one field fits; name it as it is written, or give a path".into());
    }
    found.retain(|field| {
        let near = Near::whole(fields, field);
        let close = (near.label.any() | near.heading.any() | near.sentence) & !fields.barred(field);
        let record = if field.is_item { 0 } else { fields.group(field.group).words };
        wanted & !(close | record) == 0
    });
    found.dedup_by(|a, b| a.member.zip(b.member).is_some_and(|(a, b)| std::ptr::eq(a, b)));
    Ok(found.into_iter().map(|field| (field.block, field.value())).collect())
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
        // A string shares its words with the record that its array is in, and so with the others.
        let own =
            |element: &Value| element.as_str().map_or(0, |it| fields.question.matches(it).same);
        let in_strings = array.elements.iter().fold(0, |words, element| words | own(element));
        for (element, group) in array.elements.iter().zip(&array.groups) {
            let around = (fields.group(*group).words & !in_strings) | array.in_label.any();
            if wanted & !(own(element) | around) == 0 {
                elements.push((array.block, element.clone()));
            }
        }
    }
    elements
}

/// The text of each mail in a text that holds several.
fn records(fields: &Fields<'_>, wanted: Words) -> Elements {
    let records = fields.all.chunk_by(|a, b| fields.text_record(a) == fields.text_record(b));
    let wanted = records.filter_map(|lines| {
        let first = lines.first()?;
        fields.text_record(first).filter(|record| wanted & !fields.group(*record).words == 0)?;
        let paragraphs = lines.chunk_by(|a, b| a.group == b.group);
        let join =
            |lines: &[Field<'_>]| lines.iter().map(Field::passage).collect::<Vec<_>>().join("\n");
        Some((first.block, paragraphs.map(join).collect::<Vec<_>>().join("\n\n").into()))
    });
    wanted.collect()
}

/// The arrays that are in no other. An empty one counts only if it is the whole input.
pub(crate) fn outermost<'a>(fields: &'a Fields<'a>) -> Vec<&'a Array<'a>> {
    let counts = |array: &Array<'_>| !array.elements.is_empty() || fields.all.is_empty();
    fields.arrays.iter().filter(|array| array.is_outermost && counts(array)).collect()
}

/// Whether an array that `noun` does not name may be a list of those. Events are no attachments.
pub(crate) fn is_of(fields: &Fields<'_>, array: &Array<'_>, noun: Words) -> bool {
    let is_shown = |group: &usize| noun & !fields.group(*group).titles == 0;
    let is_record = noun & fields.question.records != 0 && array.groups.iter().all(is_shown);
    let is_bare = fields.group(array.group).parent.is_none() && !array.in_label.more;
    noun == 0 || is_record || (is_bare && !array.elements.iter().any(Value::is_object))
}

/// The question names no part of the input, so it means the input's one list.
fn unnamed(fields: &Fields<'_>) -> Result<Elements, String> {
    let question = fields.question;
    let head = fields.question.head;
    let has_bullets = fields.all.iter().any(|field| field.is_item);
    let arrays = outermost(fields);
    if !arrays.is_empty() && !has_bullets {
        if arrays.windows(2).any(|pair| matches!(pair, [a, b] if a.block == b.block)) {
            return Err("there are several lists; name one, or give a path".into());
        }
        // If the elements are not what the head says, it is a word to find in them.
        let is_all = arrays.iter().all(|array| is_of(fields, array, head));
        let wanted = if is_all { question.needed & !head } else { question.needed | head };
        return Ok(from_arrays(fields, arrays.into_iter(), wanted));
    }
    if head & question.mails != 0 {
        if fields.all.iter().any(|field| fields.text_record(field).is_some()) {
            return Ok(records(fields, question.needed));
        }
        return match question.has(&["email", "emails"]) && !fields.has_senders {
            true => of_kind(fields, Kind::Email, question.needed),
            false => Ok(Vec::new()),
        };
    }
    Ok(lines(fields))
}

/// The bullets under a heading, or the lines that hold the question's words, best first.
fn lines(fields: &Fields<'_>) -> Elements {
    let question = fields.question;
    let close = |field: &Field<'_>| {
        field.in_label.same
            | field.in_text.same
            | if field.is_item { field.in_heading.same } else { 0 }
    };
    let fits = |field: &&Field<'_>| {
        let words = close(field) & !question.label_only;
        question.needed & !words == 0 && (question.telling == 0 || question.telling & words != 0)
    };
    let mut lines: Vec<_> = fields.all.iter().filter(fits).collect();
    // A column's name is not one of its values.
    let is_column = question.telling != 0 && lines.iter().any(|field| field.is_table_head);
    if question.head & !question.telling != 0 || is_column {
        lines.clear();
    } else if lines.iter().any(|field| field.is_item) {
        lines.retain(|field| field.is_item);
    } else if question.telling != 0 {
        let terms: Vec<_> = question.terms.iter().map(|term| (term.clone(), 1.0)).collect();
        let texts: Vec<_> = lines.iter().map(|field| field.passage()).collect();
        let mut ranked: Vec<_> = rank(&terms, &texts).into_iter().zip(lines).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        lines = ranked.into_iter().map(|(_, field)| field).collect();
        lines.retain(|field| field.in_text.more && !field.passage().ends_with(':'));
    } else if question.query.from.is_empty() {
        lines.clear();
    }
    lines.into_iter().map(|field| (field.block, field.passage().into())).collect()
}
