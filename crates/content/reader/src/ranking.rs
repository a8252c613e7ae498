//! Weighs candidates by where the question's words stand, and picks one only if it has no rival.

use crate::Found;
use crate::fields::{Class, Field, Fields};
use crate::question::{Matches, Words};
use serde_json::Value;

pub(crate) const OTHER_READERS: &str = "give a path, or set up [models.reader]";

/// What a word is worth in each place. Another word for it is worth [`RELATED_COST`] less.
const IN_LABEL: u32 = 12;
const ATTACHED: u32 = 9;
const IN_HEADING: u32 = 8;
const IN_CLAUSE: u32 = 5;
const IN_SENTENCE: u32 = 3;
const RELATED_COST: u32 = 3;

/// The question's words near one candidate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Near {
    pub label: Matches,
    pub heading: Matches,
    /// Within it, or with only small words between.
    pub attached: Matches,
    pub clause: Words,
    pub sentence: Words,
}

/// How far from a candidate the furthest of the question's words is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Record,
    /// In a title or a labelled value of its record.
    Titles,
    Close,
}

/// How well a candidate fits the question.
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    pub reach: Reach,
    pub score: u32,
}

impl Near {
    pub fn whole(fields: &Fields<'_>, field: &Field<'_>) -> Self {
        let label = fields.label(field);
        let sentence = field.in_text.same;
        Self { label, heading: field.in_heading, sentence, ..Self::default() }
    }

    /// The words that its label says it is, or its heading if the label adds nothing.
    pub fn titled(self) -> Words {
        self.label.any() | if self.label.more || self.heading.more { 0 } else { self.heading.any() }
    }

    /// `None` unless every word of the question is accounted for, here or in the field's record.
    pub fn fit(self, fields: &Fields<'_>, field: &Field<'_>) -> Option<Fit> {
        let question = fields.question;
        let group = fields.group(field.group);
        let close = self.label.any()
            | self.heading.any()
            | self.attached.any()
            | self.clause
            | self.sentence;
        let close = close & !fields.barred(field) & (self.label.same | !question.label_only);
        let far = question.needed & !close;
        let reach = match far & !group.titles {
            // A word for the record, or its owner's name, sets no part of it above another.
            0 if far & !(question.records | question.names) == 0 => Reach::Close,
            0 => Reach::Titles,
            left if left & (question.modifiers | !group.words) == 0 => Reach::Record,
            _ => return None,
        };
        // In a script without spaces there is no telling which terms are words.
        if question.pairs != 0 && question.pairs & close == 0 {
            return None;
        }
        let places = [
            (self.label.same, IN_LABEL),
            (self.label.related, IN_LABEL - RELATED_COST),
            (self.attached.same & question.telling, ATTACHED - 1),
            (self.heading.same, IN_HEADING),
            (self.attached.related & question.telling, ATTACHED - RELATED_COST),
            (self.heading.related, IN_HEADING - RELATED_COST),
            (self.clause & question.telling, IN_CLAUSE),
            (self.sentence & question.telling, IN_SENTENCE),
        ];
        let mut left = !0;
        let mut score = 1;
        for (words, worth) in places {
            score += (words & left).count_ones() * worth;
            left &= !words;
        }
        // A mail's own header answers better than one that its body quotes.
        let is_header = matches!(field.class, Class::Subject | Class::Sender | Class::Recipient);
        score += 2 * u32::from(is_header && field.member.is_some());
        // The `id` of a record answers better than that of its `user`.
        Some(Fit { reach, score: score - u32::from(self.heading.more && field.member.is_some()) })
    }
}

/// A value, or why what is written cannot be read as one.
pub(crate) type Candidate = Result<Value, &'static str>;

struct Scored {
    score: u32,
    block: usize,
    record: usize,
    candidate: Candidate,
}

/// The candidates that are nearest to the question's words.
#[derive(Default)]
pub(crate) struct Ranking {
    reach: Option<Reach>,
    entries: Vec<Scored>,
}

impl Ranking {
    pub fn add(&mut self, fit: Fit, fields: &Fields<'_>, field: &Field<'_>, candidate: Candidate) {
        if Some(fit.reach) > self.reach {
            *self = Self { reach: Some(fit.reach), entries: Vec::new() };
        }
        if Some(fit.reach) == self.reach {
            let record = fields.group(field.group).record;
            self.entries.push(Scored { score: fit.score, block: field.block, record, candidate });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Scores decide within a record. Between records they say nothing of which one is meant.
    pub fn winner(self, fields: &Fields<'_>, noun: &str) -> Result<Found, String> {
        let rank =
            |entry: &&Scored| (std::cmp::Reverse(entry.score), fields.group(entry.record).depth);
        let best = self.entries.iter().min_by_key(rank).ok_or_else(|| absent(fields, noun))?;
        let mut agreeing = std::collections::BTreeMap::new();
        for entry in self.entries.iter().filter(|entry| entry.candidate == best.candidate) {
            let score = agreeing.entry(entry.record).or_insert(0);
            *score = entry.score.max(*score);
        }
        let is_rival = |entry: &Scored| {
            let is_outscored =
                agreeing.get(&entry.record).is_some_and(|score| *score > entry.score);
            // Four invoices of 100 each do not make a total of 100.
            let is_addend = fields.question.has(&["total", "owe"])
                && best.candidate.as_ref().is_ok_and(Value::is_number)
                && entry.record != best.record
                && entry.block == best.block;
            ((entry.candidate != best.candidate && !is_outscored) || is_addend)
                && !fields.is_within(entry.record, best.record)
        };
        if self.entries.iter().any(is_rival) {
            return Err(format!(
                "more than one {noun} fits; say which, ask for a list, or give a path"
            ));
        }
        let value = best.candidate.clone().map_err(|cause| format!("{cause}; {AS_TEXT}"))?;
        Ok(Found { value, used: vec![best.block] })
    }
}

pub(crate) const AS_TEXT: &str = "ask for it as text, or show the handle";
pub(crate) const NOT_FOUND: &str = "not found:";

/// Why there is no candidate.
pub(crate) fn absent(fields: &Fields<'_>, noun: &str) -> String {
    let question = fields.question;
    let cause = match question.needed & !fields.present {
        _ if question.label_only != 0 => {
            let words = question.spell(question.label_only);
            return format!(
                "the built-in reader does not sort, compare or calculate, as {words} asks; \
                 {OTHER_READERS}"
            );
        }
        0 => format!("no {noun} fits the question"),
        missing => format!("no {noun} fits the question; {NOT_FOUND} {}", question.spell(missing)),
    };
    format!("{cause}; ask in the words that stand beside the value, {OTHER_READERS}")
}
