//! Answers with text: the value that the question names, or else the one passage with its words.

use crate::amount_due::AmountsDue;
use crate::fields::{Class, Field, Fields};
use crate::input::Document;
use crate::lines::sentences;
use crate::question::{Question, Words};
use crate::ranking::{Near, Ranking, Reach, absent};
use crate::vocabulary::WEEKDAYS;
use crate::{Found, dates, extract, prose};
use permit_kernel::Kind;
use permit_search::terms;
use serde_json::Value;
use std::collections::BTreeSet;

/// A longer line is searched sentence by sentence.
const LINE_BYTES: usize = 400;
/// What a text says about something is all its passages on that, up to this many.
const PASSAGES: usize = 10;
const BODY: &[&str] = &["body", "content", "text", "say", "said", "write"];

pub(crate) fn find(fields: &Fields<'_>, documents: &[Document<'_>]) -> Result<Found, String> {
    let question = fields.question;
    let named = named_value(fields);
    match form(question) {
        _ if !named.is_empty() && question.has(&["and"]) => {
            Err("the built-in reader finds one value at a time; ask for each".into())
        }
        _ if !named.is_empty() => named.winner(fields, "value"),
        Some(kind) => extract::find(fields, kind),
        None if question.telling == 0 => whole(fields, documents),
        // "Subject: Invoice 4471" has the invoice number.
        None if question.asks_for(&["number"]) => passages(fields).or_else(|reason| {
            let found = extract::find(fields, Kind::Number).or(Err(reason))?;
            Ok(Found { value: found.value.to_string().into(), ..found })
        }),
        None => passages(fields),
    }
}

/// The kind of value that a question for text asks for by its words.
fn form(question: &Question<'_>) -> Option<Kind> {
    match () {
        () if question.asks_for(&["address"]) => Some(Kind::Email),
        () if question.asks_for(&["link", "url"]) => Some(Kind::Url),
        () => None,
    }
}

/// The values whose labels the question names.
fn named_value(fields: &Fields<'_>) -> Ranking {
    let question = fields.question;
    let role = question.head & question.telling;
    let amounts_due = AmountsDue::of(fields);
    let mut ranking = Ranking::default();
    let mut last_member = None;
    for field in &fields.all {
        // The lines of one string are one value.
        let member = field.member.map(std::ptr::from_ref);
        if member.is_some() && std::mem::replace(&mut last_member, member) == member {
            continue;
        }
        let near = Near::whole(fields, field);
        let titled = if field.has_label() { near.titled() } else { 0 };
        let is_named = match role {
            // An `email_id` is no email.
            0 if question.head & question.mails != 0 => {
                near.label.same & question.head != 0 && field.class != Class::Identifier
            }
            0 if titled & question.head != 0 => true,
            // "Lunch: 12:30" says when lunch is.
            0 => {
                near.label.any() & question.telling & !question.records != 0
                    && (question.head == 0 || question.head & !forms_with_signs(question) == 0)
            }
            _ if role & question.records != 0 => role & !near.label.same == 0,
            _ => role & !titled == 0,
        };
        let is_close = role != 0 || question.asks_for(BODY);
        let least = if is_close { Reach::Record } else { Reach::Titles };
        let value = || field.member.and_then(Value::as_str).unwrap_or(&field.text);
        if is_named
            && has_form(question, value())
            && let Some(fit) = near.fit(fields, field).filter(|fit| fit.reach >= least)
        {
            let is_cut = field.member.is_none()
                && field.runs_on
                && (field.is_prose() || question.asks_for(&["address"]));
            let value = if is_cut {
                Err("the value may go on in the next line")
            } else {
                Ok(field.value())
            };
            let (fit, value) = amounts_due.weigh(fields, field, "", (fit, value));
            ranking.add(fit, fields, field, value);
        }
    }
    ranking
}

/// The words for the forms that [`has_form`] can recognise.
fn forms_with_signs(question: &Question<'_>) -> Words {
    question.roles(Kind::Date) | question.money | question.words(&["number"])
}

/// Whether `text` has a day, a time or an amount, if that is what is asked for.
fn has_form(question: &Question<'_>, text: &str) -> bool {
    let has_day = || {
        dates::spans(text, question.zone).next().is_some()
            || prose::has(text, WEEKDAYS)
            || prose::has(text, &["today", "tomorrow", "tonight"])
    };
    let asks_when = question.head & question.roles(Kind::Date) != 0;
    match () {
        () if asks_when && question.has(&["time"]) => dates::has_time(text),
        () if asks_when && question.has(&["date", "day"]) => has_day(),
        () if asks_when => has_day() || dates::has_time(text),
        () if question.head & question.money != 0 || question.asks_for(&["number"]) => {
            text.contains(|c: char| c.is_ascii_digit())
        }
        () => true,
    }
}

/// "What does it say?" of one block of plain text. A mail's body comes without its headers.
fn whole(fields: &Fields<'_>, documents: &[Document<'_>]) -> Result<Found, String> {
    let question = fields.question;
    let asks_all = question.asks_for(BODY)
        || question.has(&["everything", "whole", "entire", "full"])
        || question.query.question.trim().is_empty();
    let (Some(first), Some(last), true) = (documents.first(), documents.last(), asks_all) else {
        return Err(absent(fields, "value"));
    };
    let is_one = !question.query.from.is_empty() && first.block() == last.block();
    let has_several = fields.all.iter().any(|field| fields.text_record(field).is_some());
    let value = match first {
        Document::Text(_, text) if is_one && fields.has_senders && question.has(&["body"]) => {
            let parts = text.split_once("\r\n\r\n").or(text.split_once("\n\n"));
            parts.filter(|_| !has_several).map(|(_, body)| Value::from(body))
        }
        Document::Text(_, text) if is_one => Some(Value::from(*text)),
        Document::Json(_, value)
            if is_one && !question.asks_for(BODY) && !question.has(&["tell"]) =>
        {
            Some(value.clone())
        }
        _ => None,
    };
    let cause = "the question names no one part of the input; name a field, or show the handle";
    Ok(Found { value: value.ok_or(cause)?, used: vec![first.block()] })
}

/// The one line or sentence that has the question's words, and says more.
fn passages(fields: &Fields<'_>) -> Result<Found, String> {
    let question = fields.question;
    let takes_all = question.has(&["about"]) && question.has(&["say", "said"]);
    // "What does Ana want?" is not answered by any line that names her.
    if question.telling & !question.names == 0 && question.has(&["does", "did", "do"]) && !takes_all
    {
        return Err(absent(fields, "passage"));
    }
    let mut top = None;
    let mut best = Vec::new();
    let mut seen = BTreeSet::new();
    let blocks = fields.all.chunk_by(|a, b| a.block == b.block);
    let all = blocks.flat_map(|block| block.iter().map(|field| (field, block.len() == 1)));
    let is_text = |class| !matches!(class, Class::Identifier | Class::Sender | Class::Recipient);
    for (field, is_alone) in all.filter(|(field, _)| is_text(field.class)) {
        if (field.in_text.same | field.in_heading.same) & question.telling == 0 {
            continue;
        }
        let line = field.passage();
        let parts: Vec<_> =
            if line.len() > LINE_BYTES { sentences(line).collect() } else { vec![line] };
        for passage in parts {
            let Some(rank) =
                rank(fields, field, passage, is_alone).filter(|rank| Some(*rank) >= top)
            else {
                continue;
            };
            if Some(rank) > top {
                (top, best, seen) = (Some(rank), Vec::new(), BTreeSet::new());
            }
            if best.len() <= PASSAGES && seen.insert(passage) {
                best.push((field.block, passage));
            }
        }
    }
    match best.len() {
        0 => Err(absent(fields, "passage")),
        count if count == 1 || (takes_all && count <= PASSAGES) => {
            Ok(Found::lines(best.into_iter().map(|(at, text)| (at, text.into()))))
        }
        _ => Err("more than one passage fits; add words, or ask for a list".into()),
    }
}

/// `None` if the passage is no answer. Prose comes before a subject or a title.
fn rank(
    fields: &Fields<'_>,
    field: &Field<'_>,
    passage: &str,
    is_alone: bool,
) -> Option<(Reach, bool, u32)> {
    let question = fields.question;
    let found = question.matches(passage);
    let heading = field.in_heading;
    // The line under "Password:", if it is the only one.
    let is_headed = !heading.more && !field.has_label() && !field.runs_on;
    let words = found.same | if is_headed { heading.same } else { 0 };
    let is_heading =
        field.is_table_head || passage.starts_with('#') || passage.ends_with([':', '：']);
    // A passage that only repeats the question answers a search for a block's very words.
    let is_echo = !found.more && !is_alone;
    let signed = forms_with_signs(question) & !question.telling;
    let has_head = match question.head & !signed {
        _ if question.asks_for(&["where"]) => names_a_place(passage),
        head if head & !question.telling != 0 => false,
        head => head & !words == 0 && (field.is_prose() || question.telling & !words == 0),
    };
    let asks_who = question.has(&["who", "whom"]) && !field.is_prose();
    let is_other_field = question.asks_for(&["number"]) && !field.is_prose();
    if is_heading
        || is_other_field
        || is_echo
        || asks_who
        || !has_head
        || !has_form(question, passage)
    {
        return None;
    }
    let place = question.words(&["where"]);
    let near = Near { sentence: words | place, ..Near::default() };
    let fit = near.fit(fields, field).filter(|fit| fit.reach >= Reach::Titles)?;
    let unspaced = (words & question.telling & !question.needed).count_ones();
    (words & question.telling & !place != 0).then_some((fit.reach, field.is_prose(), unspaced))
}

/// "In the noodle bar" does, and "at 12:30" and "in May" do not.
fn names_a_place(passage: &str) -> bool {
    terms(passage).windows(2).any(|pair| match pair {
        [word, next] => {
            ["in", "at", "near", "room"].contains(&word.as_str())
                && (word == "room" || !next.starts_with(|c: char| c.is_ascii_digit()))
                && !dates::is_month(next)
                && !["noon", "midnight", "night"].contains(&next.as_str())
        }
        _ => false,
    })
}
