//! Finds mail addresses, URLs, numbers and dates, and picks the one that the question describes.

use crate::ballot::{Ballot, Candidate, Near, may_stand_alone};
use crate::fields::{Field, Fields};
use crate::lines::sentences;
use crate::question::{Matches, Question, Words};
use crate::vocabulary::PRICE_PARTS;
use crate::{Found, dates, numbers};
use linkify::{LinkFinder, LinkKind};
use permit_kernel::Kind;
use permit_search::each_term;
use serde_json::Value;
use std::ops::Range;

/// How many words before and after a value describe it.
const WORDS_BEFORE: usize = 4;
const WORDS_AFTER: usize = 2;
/// For an amount with a currency, if the question asks for money.
const IS_MONEY: u32 = 4;
/// Values of one kind in one query's input.
const SPANS: usize = 1_000_000;

/// A value and where it is written.
pub(crate) struct Span {
    pub range: Range<usize>,
    pub value: Candidate,
    pub is_money: bool,
}

impl Span {
    pub fn new(range: Range<usize>, value: Candidate) -> Self {
        Self { range, value, is_money: false }
    }
}

pub(crate) fn find(fields: &Fields<'_>, kind: Kind) -> Result<Found, String> {
    let noun = match kind {
        Kind::Email => "mail address",
        Kind::Url => "URL",
        Kind::Date => "date",
        _ => "number",
    };
    let (mut fitting, mut all) = (Ballot::default(), Ballot::default());
    let mut is_bare = false;
    each(fields, kind, |field, span, score| {
        is_bare = fields.all.len() == 1 && !field.has_label && span.range.len() == field.text.len();
        all.cast(0, field.block, span.value.clone());
        if let Some(score) = score.filter(|score| *score > 0 || may_stand_alone(fields, field)) {
            fitting.cast(score, field.block, span.value);
        }
    })?;
    // A path or a handle that holds just one such value has said which is meant.
    let query = fields.question.query;
    let is_named = query.path.is_some() || (is_bare && !query.from.is_empty());
    if is_named && !all.is_tied() { all } else { fitting }.winner(fields, noun)
}

/// Visits each value of `kind` with its score, which is `None` if the question rules it out.
pub(crate) fn each(
    fields: &Fields<'_>,
    kind: Kind,
    mut visit: impl FnMut(&Field<'_>, Span, Option<u32>),
) -> Result<(), String> {
    let question = fields.question;
    let (binding, mut room) = (question.binding(kind), SPANS);
    let asks_for_part = question.words(PRICE_PARTS) != 0;
    for field in &fields.all {
        let (mut label, mut is_first) = (field.in_label, true);
        for sentence in sentences(&field.text) {
            let mut spans = spans(field, sentence, kind).peekable();
            let (mut from, mut in_sentence) = (0, None);
            while let Some(span) = spans.next() {
                room = room.checked_sub(1).ok_or("the input holds too many values; use a path")?;
                let to = spans.peek().map_or(sentence.len(), |next| next.range.start);
                let lead = sentence.get(from..span.range.start).unwrap_or_default();
                let trail = sentence.get(span.range.end..to).unwrap_or_default();
                // In "Net: 40 Tax: 5" and "Total: 45 (with 5 tax)", the label is the first one's.
                let says_more = kind != Kind::Email && lead.contains(char::is_alphabetic);
                let is_money_asked = span.is_money && question.money != 0;
                if !is_first && (lead.contains(':') || (says_more && !is_money_asked)) {
                    label = Matches::default();
                }
                let own = sentence.get(span.range.clone()).unwrap_or_default();
                let near = Near {
                    label,
                    heading: field.in_heading,
                    before: before(question, lead, own),
                    after: after(question, trail),
                    sentence: *in_sentence.get_or_insert_with(|| question.matches(sentence).same),
                };
                // "Please send $50" names the total, with no word for it.
                let is_price = || {
                    is_money_asked
                        && !asks_for_part
                        && may_stand_alone(fields, field)
                        && ![lead, trail].into_iter().any(names_price_part)
                };
                let fits = binding == 0 || binding & near.close() != 0 || is_price();
                let score = near.score(fields, field).filter(|_| fits);
                let bonus = |score| score + IS_MONEY * u32::from(is_money_asked && score > 0);
                (from, is_first) = (span.range.end, false);
                visit(field, span, score.map(bonus));
            }
        }
    }
    Ok(())
}

fn names_price_part(text: &str) -> bool {
    let mut found = false;
    each_term(text, |term| found |= PRICE_PARTS.contains(&term));
    found
}

fn before(question: &Question<'_>, lead: &str, own: &str) -> Matches {
    let start = lead.trim_end().rmatch_indices(char::is_whitespace).nth(WORDS_BEFORE - 1);
    let words = question.matches(start.and_then(|(at, _)| lead.get(at..)).unwrap_or(lead));
    Matches { same: words.same | question.matches(own).same, ..words }
}

fn after(question: &Question<'_>, trail: &str) -> Words {
    let clause = trail.split([',', ';', '(', '，']).next().unwrap_or_default();
    let words = clause.split_whitespace().take(WORDS_AFTER);
    words.fold(0, |found, word| found | question.matches(word).same)
}

fn spans<'a>(field: &Field<'_>, text: &'a str, kind: Kind) -> Box<dyn Iterator<Item = Span> + 'a> {
    match (kind, field.member) {
        (Kind::Email, _) => Box::new(links(text, LinkKind::Email)),
        (Kind::Url, _) => Box::new(links(text, LinkKind::Url)),
        (Kind::Date, _) => Box::new(dates::spans(text)),
        (_, Some(number @ Value::Number(_))) => {
            Box::new(std::iter::once(Span::new(0..text.len(), Ok(number.clone()))))
        }
        _ => Box::new(numbers::spans(text)),
    }
}

pub(crate) fn links(text: &str, kind: LinkKind) -> impl Iterator<Item = Span> {
    // Both kinds are looked for, so that the user name in a URL is not taken for an address.
    let links = LinkFinder::new().links(text).filter(move |link| *link.kind() == kind);
    links.map(|link| {
        // Quotes may be part of an address, but nearly always enclose it.
        let bare = link.as_str().trim_start_matches(['\'', '`', '*']);
        Span::new(link.end() - bare.len()..link.end(), Ok(bare.into()))
    })
}
