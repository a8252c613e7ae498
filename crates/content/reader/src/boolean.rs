//! Answers yes or no, but only where the input says which. Silence is not a no.

use crate::Found;
use crate::fields::{Class, Field, Fields};
use crate::lines::sentences;
use crate::question::Words;
use crate::ranking::{Fit, Near, OTHER_READERS, Ranking, Reach};
use crate::vocabulary::{CHANGES, OUTDATED};
use crate::{language, prose};
use permit_search::terms;

/// A longer text is not a flag or a status.
const FLAG_BYTES: usize = 32;

pub(crate) fn find(fields: &Fields<'_>) -> Result<Found, String> {
    let question = fields.question;
    let is_named =
        question.query.path.is_some() || (fields.all.len() == 1 && !question.query.from.is_empty());
    // The last word is what is asked: "paid", in "Is the invoice from Ana paid?".
    let words = question.telling & !question.names;
    let asked = words.checked_ilog2().map_or(0, |place| 1 << place);
    let mut ranking = Ranking::default();
    let is_short = |field: &&Field<'_>| field.text.len() <= FLAG_BYTES && !question.asks_mention;
    for field in fields.all.iter().filter(is_short) {
        let mut near = Near::whole(fields, field);
        let is_asked = (near.label.same | near.heading.same) & near.titled() & asked != 0;
        let truth = match flag(&field.text) {
            Some(truth) if is_named && !field.has_label() => {
                ranking.add(Fit { reach: Reach::Close, score: 0 }, fields, field, Ok(truth.into()));
                continue;
            }
            Some(truth) => is_asked.then_some(truth),
            None if question.asks_presence => None,
            None => status(fields, field, asked),
        };
        near.sentence |= asked;
        if let (Some(truth), Some(fit)) = (truth, near.fit(fields, field)) {
            ranking.add(fit, fields, field, Ok(truth.into()));
        }
    }
    match ranking.is_empty() && question.asks_presence && question.telling != 0 {
        true => occurs(fields),
        false => ranking.winner(fields, "yes or no"),
    }
}

pub(crate) fn flag(text: &str) -> Option<bool> {
    let word = text.trim().trim_end_matches('.');
    let is = |words: [&str; 2]| words.iter().any(|it| it.eq_ignore_ascii_case(word));
    is(["true", "yes"]).then_some(true).or(is(["false", "no"]).then_some(false))
}

/// "Status: paid", "Status: not paid" and "Status: unpaid".
fn status(fields: &Fields<'_>, field: &Field<'_>, asked: Words) -> Option<bool> {
    let is_asked = |word: &str| fields.question.words(&[word]) & asked != 0;
    let is_status = match field.has_label() {
        true => field.class == Class::Other,
        false => fields.question.query.path.is_some(),
    };
    let words = terms(&field.text);
    match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        _ if !is_status => None,
        [word] if is_asked(word) => Some(true),
        [word] if word.strip_prefix("un").is_some_and(is_asked) => Some(false),
        ["not", word] | ["not", "yet", word] if is_asked(word) => Some(false),
        _ => None,
    }
}

/// Yes, if one sentence and its record's titles hold all of the words. The same thing can be said
/// in other words, so there is never a no.
fn occurs(fields: &Fields<'_>) -> Result<Found, String> {
    let question = fields.question;
    let is_doubtful =
        |text: &str| !prose::is_statement(text) || prose::denies(text) || prose::has(text, CHANGES);
    let is_called_off = |field: &&Field<'_>| prose::has(&field.text, OUTDATED);
    let called_off = fields.all.iter().filter(is_called_off);
    let called_off: std::collections::BTreeSet<_> =
        called_off.map(|field| fields.group(field.group).record).collect();
    let holds_all = |field: &&Field<'_>| {
        let is_live = !called_off.contains(&fields.group(field.group).record);
        field.in_text.same & question.telling != 0
            && sentences(&field.text).any(|sentence| {
                let near = Near { sentence: question.matches(sentence).same, ..Near::default() };
                let is_read =
                    || !field.is_prose() || language::is_understood(question, sentence, &[]);
                near.sentence & question.telling != 0
                    && near.fit(fields, field).is_some_and(|fit| fit.reach >= Reach::Titles)
                    && (question.asks_mention || (is_live && !is_doubtful(sentence) && is_read()))
            })
    };
    let found = fields.all.iter().find(holds_all).ok_or_else(|| {
        format!(
            "nothing says so in these words, which is not a no; show the handle, {OTHER_READERS}"
        )
    })?;
    Ok(Found { value: true.into(), used: vec![found.block] })
}
