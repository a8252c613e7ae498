//! Finds mail addresses, URLs, numbers and dates, and picks the one that the question describes.

use crate::amount_due::AmountsDue;
use crate::corrections::Corrections;
use crate::fields::{Class, Field, Fields};
use crate::lines::sentences;
use crate::prose::{self, has};
use crate::question::{Matches, Question, Words};
use crate::ranking::{Candidate, Fit, Near, Ranking, Reach};
use crate::vocabulary::{LIMITS, PAYING, PRICE_PARTS};
use crate::{Found, dates, language, numbers, units};
use linkify::{LinkFinder, LinkKind};
use permit_kernel::Kind;
use serde_json::Value;
use std::ops::Range;

/// How many words before an address may name its owner.
const OWNER_WORDS: usize = 5;
/// For an amount with a currency, if the question asks for money.
const IS_MONEY: u32 = 2;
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

    /// An earlier cause stands.
    fn refuse(&mut self, cause: &'static str) {
        if self.value.is_ok() {
            self.value = Err(cause);
        }
    }
}

/// A value in its field, with the words around it.
pub(crate) struct Occurrence<'a> {
    pub field: &'a Field<'a>,
    pub span: Span,
    pub near: Near,
    /// Its sentence from the value before it, and up to the next.
    pub lead: &'a str,
    trail: &'a str,
    own: &'a str,
    /// Whether its sentence gives it only for some case, or of somebody else.
    is_aside: bool,
}

pub(crate) fn find(fields: &Fields<'_>, kind: Kind) -> Result<Found, String> {
    let noun = match kind {
        Kind::Email => "mail address",
        Kind::Url => "URL",
        Kind::Date => "date",
        _ => "number",
    };
    let question = fields.question;
    let query = fields.question.query;
    let mut fitting = Ranking::default();
    let mut all = Ranking::default();
    let mut other = None;
    let mut is_labelled = false;
    let mut corrections = Corrections::default();
    let mut votes = Vec::new();
    let amounts_due = AmountsDue::of(fields);
    each(fields, kind, |mut found| {
        let turn = corrections.note(fields, &found);
        if found.is_aside {
            found.span.value = Err("the sentence gives the value for another case or person");
        }
        let Occurrence { field, span, .. } = &found;
        // A path, or a handle that holds nothing but the value, has said which is meant.
        let is_bare = fields.all.len() == 1 && span.range.len() == field.text.len();
        let is_named = match query.path {
            Some(_) => field.is_prose() || question.telling == 0,
            None => is_bare && !field.has_label() && !query.from.is_empty(),
        };
        if is_named {
            all.add(Fit { reach: Reach::Close, score: 0 }, fields, field, span.value.clone());
        }
        if let Some(fit) = found.fit(fields, kind) {
            is_labelled |= !field.is_prose();
            let vote = (fit, span.value.clone());
            votes.push((*field, turn, amounts_due.weigh(fields, field, found.lead, vote)));
        } else if field.class == Class::Other && field.member.is_none() {
            other = Some(*field);
        }
    })?;
    for (field, turn, (fit, value)) in votes {
        fitting.add(fit, fields, field, corrections.about(field, turn).map_or(value, Err));
    }
    // "The date" is not the one in prose just because the text's other dates have labels.
    if let Some(field) = other.filter(|_| question.telling == 0 && !is_labelled) {
        let cause = "the value is labelled as something else";
        fitting.add(Fit { reach: Reach::Close, score: u32::MAX }, fields, field, Err(cause));
    }
    // If the very field that is asked for holds no such value, no other one stands in for it.
    for field in fields.all.iter().filter(|field| !field.is_prose()) {
        let near = Near::whole(fields, field);
        if near.label.same & question.head != 0
            && (kind != Kind::Email || question.head & question.telling != 0)
            && field.class != Class::Identifier
            && spans(question, field, &field.text, kind).next().is_none()
            && let Some(fit) = near.fit(fields, field)
        {
            let cause = "the field that is asked for holds no value of that kind";
            fitting.add(fit, fields, field, Err(cause));
        }
    }
    match all.is_empty() {
        true => fitting.winner(fields, noun),
        false if fitting.is_empty() => all.winner(fields, noun),
        false => all.winner(fields, noun).or_else(|_| fitting.winner(fields, noun)),
    }
}

/// What holds for all the values in a sentence.
#[derive(Clone, Copy)]
struct Sentence {
    words: Words,
    tells_of_change: bool,
    is_understood: bool,
    is_aside: bool,
}

impl Sentence {
    fn of(question: &Question<'_>, text: &str, kind: Kind) -> Self {
        // "If you have questions, write to …" does give the address.
        let may_vary = matches!(kind, Kind::Number | Kind::Date);
        Self {
            words: question.matches(text).same,
            tells_of_change: prose::tells_of_change(text),
            is_understood: language::is_understood(question, text, &[]),
            is_aside: may_vary
                && (prose::is_conditional(question, text) || question.has_other_subject(text)),
        }
    }
}

/// Visits each value of `kind`.
pub(crate) fn each<'a>(
    fields: &'a Fields<'a>,
    kind: Kind,
    mut visit: impl FnMut(Occurrence<'a>),
) -> Result<(), String> {
    let question = fields.question;
    let mut room = SPANS;
    let is_key = |field: &Field<'_>| {
        field.class == Class::Identifier && fields.label(field).any() & question.telling == 0
    };
    for field in fields.all.iter().filter(|field| !is_key(field)) {
        let mut label = fields.label(field);
        let mut is_first = true;
        for sentence in sentences(&field.text) {
            let mut spans = spans(question, field, sentence, kind).peekable();
            let mut from = 0;
            let mut about = None;
            let mut is_joined = false;
            while let Some(mut span) = spans.next() {
                room = room.checked_sub(1).ok_or("the input holds too many values; use a path")?;
                let to = spans.peek().map(|next| next.range.start);
                let lead = sentence.get(from..span.range.start).unwrap_or_default();
                let trail = sentence.get(span.range.end..to.unwrap_or(sentence.len()));
                let trail = trail.unwrap_or_default();
                let own = sentence.get(span.range.clone()).unwrap_or_default();
                // In "Net: 40 Tax: 5" and "Total: 45 (with 5 tax)", the label is the first one's.
                let says_more = kind != Kind::Email && lead.contains(char::is_alphabetic);
                let is_price = span.is_money && question.money != 0 && !lead.contains('(');
                if !is_first && (lead.contains(':') || (says_more && !is_price)) {
                    label = Matches { more: true, ..Matches::default() };
                }
                let about = *about.get_or_insert_with(|| Sentence::of(question, sentence, kind));
                if kind == Kind::Number {
                    let is_value = field.class == Class::Other && label.any() != 0;
                    let joins = spans.peek().is_some_and(|next| {
                        // A labelled value is one number, but for a remark: "$120 for 3 chairs".
                        let is_remark =
                            span.is_money && !next.is_money && has(trail, &["for", "due"]);
                        (is_value && !is_remark && !trail.contains([':', '(']))
                            || units::joins(
                                trail,
                                sentence.get(next.range.end..).unwrap_or_default(),
                            )
                    });
                    if std::mem::replace(&mut is_joined, joins) || joins {
                        span.refuse("the value has more than one number");
                    } else if (is_value || !about.is_understood)
                        && units::has_unknown_unit(question, trail)
                    {
                        span.refuse("the word after the number may change it");
                    } else if prose::is_bound(lead, trail) {
                        span.refuse("the number is only a limit");
                    }
                }
                if kind == Kind::Date && prose::is_offset(lead) {
                    span.value = Err("the day must be worked out from another");
                }
                let is_change = about.tells_of_change && (to.is_some() || from > 0);
                if is_change || prose::is_denied(question, lead, trail) {
                    span.value = Err("the words around the value deny it or replace it");
                }
                let in_own = Matches { related: 0, ..question.matches(own) };
                let mut attached = prose::attached_before(question, lead).and(in_own);
                if kind == Kind::Number {
                    attached = attached.and(prose::attached_after(question, trail));
                }
                let after = if to.is_some() { "" } else { prose::clause(trail) };
                let clause = question.matches(lead).same | question.matches(after).same;
                let heading = field.in_heading;
                let near = Near { label, heading, attached, clause, sentence: about.words };
                (from, is_first) = (span.range.end, false);
                visit(Occurrence { field, span, near, lead, trail, own, is_aside: about.is_aside });
            }
        }
    }
    Ok(())
}

impl Occurrence<'_> {
    /// `None` unless it is what the question asks for, in the record that it asks about.
    fn fit(&self, fields: &Fields<'_>, kind: Kind) -> Option<Fit> {
        let question = fields.question;
        let is_role = question.head & question.telling != 0;
        let by_label = self.is_labelled(question, kind);
        if !by_label && !self.is_described(fields, kind) {
            return None;
        }
        let mut near = self.near;
        if !by_label && self.is_price(question) {
            near.clause |= question.money;
        }
        // Words that are just somewhere in a record pick it only for a field that is asked by name.
        let least = if by_label && is_role { Reach::Record } else { Reach::Titles };
        let fit = near.fit(fields, self.field).filter(|fit| fit.reach >= least)?;
        let score = match (kind, by_label) {
            // Of two dates in prose about one thing, the nearer is no likelier.
            (Kind::Date, false) if !is_role => 1,
            _ => fit.score + IS_MONEY * u32::from(self.span.is_money && question.money != 0),
        };
        Some(Fit { score, ..fit })
    }

    /// Whether its label says that it is what is asked for.
    pub fn is_labelled(&self, question: &Question<'_>, kind: Kind) -> bool {
        let titled = self.near.titled();
        let role = question.head & question.telling;
        let is_party = matches!(self.field.class, Class::Sender | Class::Recipient);
        if question.money != 0 && self.is_count() {
            return false;
        }
        match role {
            // "Guests: 4", or a quantity in the chairs' own record.
            _ if question.asks_count => {
                let is_quantity = has(self.field.name, &["quantity", "qty"]);
                !self.span.is_money && (titled & question.head != 0 || is_quantity)
            }
            0 if titled & question.head != 0 => true,
            // "Dentist: dr@example.org" has an address, but "Chairs: 3" has no price.
            0 if titled & question.telling & !question.records != 0 => {
                question.money == 0 || self.span.is_money
            }
            0 => question.telling == 0 && kind == Kind::Email && is_party,
            _ => role & !titled == 0,
        }
    }

    /// Whether its sentence says so.
    pub fn is_described(&self, fields: &Fields<'_>, kind: Kind) -> bool {
        let question = fields.question;
        let near = self.near;
        let role = question.head & question.telling;
        let in_clause = (near.attached.same | near.clause) & question.telling;
        let in_prose = self.field.is_prose() && !question.query.from.is_empty();
        match kind {
            Kind::Number => {
                self.is_described_number(question) || (in_prose && self.is_price(question))
            }
            // In a mail, only the headers say whom it is from and to.
            Kind::Email if fields.has_senders && question.asks_for(&["sender", "recipient"]) => {
                false
            }
            _ if role != 0 => role & !(near.attached.any() | question.matches(self.lead).same) == 0,
            _ if question.telling == 0 => {
                in_prose && !(kind == Kind::Date && self.is_limit(question))
            }
            // "Ana asked me to write to bo@example.org" does not give Ana's address.
            Kind::Email if question.telling & !question.names == 0 => {
                let owner = question.matches(prose::last_words(self.lead, OWNER_WORDS));
                let is_beside = !self.field.is_prose() || owner.same & !near.attached.same == 0;
                (owner.same | near.attached.same) & question.names != 0 && is_beside
            }
            Kind::Email => in_clause != 0,
            _ => {
                // "Subject: Dentist" and "See you on 3 May 2031".
                let is_titled = in_prose && near.sentence & question.telling == 0;
                !self.is_limit(question) && (in_clause != 0 || is_titled)
            }
        }
    }

    /// Whether it follows a word such as "before", which the question does not have.
    fn is_limit(&self, question: &Question<'_>) -> bool {
        let lead = prose::last_words(self.lead, 3);
        LIMITS.iter().any(|word| has(lead, &[word]) && !question.has(&[word]))
    }

    fn is_described_number(&self, question: &Question<'_>) -> bool {
        let attached = self.near.attached;
        let role = question.head & question.telling;
        let is_year = !self.span.is_money
            && self.own.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
        match role {
            _ if question.asks_count => {
                prose::attached_after(question, self.trail).same & question.head != 0
            }
            _ if question.money != 0 && self.is_count() => false,
            0 if question.money != 0 => {
                let named = attached.same & (question.head | question.telling);
                // "The total is $5" gives the amount, and "the shipping cost is $5" does not.
                let is_whole = attached.related & question.head != 0
                    && self.span.is_money
                    && ![self.lead, prose::clause(self.trail)]
                        .iter()
                        .any(|it| has(it, PRICE_PARTS));
                is_whole
                    || named & question.head != 0
                    || (self.span.is_money && named & !question.records != 0)
            }
            0 if question.telling == 0 => self.field.is_prose() && !question.query.from.is_empty(),
            0 => attached.same & question.telling != 0 && !self.span.is_money,
            _ => {
                let words = if self.span.is_money { attached.any() } else { attached.same };
                role & !words == 0 && (!is_year || question.asks_for(&["year"]))
            }
        }
    }

    /// "Please send $50" names the total, with no word for it.
    fn is_price(&self, question: &Question<'_>) -> bool {
        let beside = [self.lead, self.trail];
        self.span.is_money
            && question.head & question.money != 0
            && question.words(PRICE_PARTS) == 0
            && has(prose::last_words(self.lead, 4), PAYING)
            && !beside.into_iter().any(|words| has(words, PRICE_PARTS))
    }

    /// "3 items" is no amount of money.
    fn is_count(&self) -> bool {
        let word = self.trail.trim_start().split(|c: char| !c.is_alphabetic()).next();
        !self.span.is_money && word.is_some_and(|word| word.ends_with('s'))
    }
}

fn spans<'a>(
    question: &'a Question<'a>,
    field: &Field<'_>,
    text: &'a str,
    kind: Kind,
) -> Box<dyn Iterator<Item = Span> + 'a> {
    match (kind, field.member) {
        (Kind::Email, _) => Box::new(links(text, LinkKind::Email)),
        (Kind::Url, _) => Box::new(links(text, LinkKind::Url)),
        (Kind::Date, _) => Box::new(dates::spans(text, question.zone)),
        (_, Some(number @ Value::Number(_))) => {
            Box::new(std::iter::once(Span::new(0..text.len(), Ok(number.clone()))))
        }
        _ => {
            // "VAT 19%" is no amount of tax.
            let takes_rate =
                question.money == 0 || question.has(&["rate", "percent", "percentage"]);
            let is_rate = move |span: &Span| {
                text.get(span.range.end..).is_some_and(|rest| rest.trim_start().starts_with('%'))
            };
            Box::new(numbers::spans(text).filter(move |span| takes_rate || !is_rate(span)))
        }
    }
}

pub(crate) fn links(text: &str, kind: LinkKind) -> impl Iterator<Item = Span> {
    // Both kinds are looked for, so that the user name in a URL is not taken for an address.
    let links = LinkFinder::new().links(text).filter(move |link| *link.kind() == kind);
    links.map(|link| {
        // Quotes may be part of an address, but nearly always enclose it.
        let bare = link.as_str().trim_start_matches(['\'', '`', '*']);
        // In HTML it stands for `&`, and elsewhere for itself.
        let value = match bare.contains("&amp;") {
            true => Err("the URL is written with HTML's escapes"),
            false => Ok(bare.into()),
        };
        Span::new(link.end() - bare.len()..link.end(), value)
    })
}
