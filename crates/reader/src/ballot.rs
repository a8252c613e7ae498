//! Scores candidates by where the question's words stand, and picks one only if it wins outright.

use crate::Found;
use crate::fields::{Field, Fields};
use crate::question::{Matches, Words};
use permit_kernel::Kind;
use serde_json::Value;

/// What a word is worth in each place. Another word for it is worth [`RELATED_COST`] less.
const IN_LABEL: u32 = 10;
const BEFORE: u32 = 7;
const IN_HEADING: u32 = 6;
const AFTER: u32 = 4;
const IN_SENTENCE: u32 = 3;
const IN_GROUP: u32 = 2;
const AROUND: u32 = 1;
const RELATED_COST: u32 = 2;
/// For a general word in a label, as "email" is.
const GENERAL: u32 = 2;
/// A longer field is prose, of which its label says little.
const VALUE_BYTES: usize = 40;

/// The question's words near one candidate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Near {
    pub label: Matches,
    pub heading: Matches,
    /// Just before it, or within it.
    pub before: Matches,
    pub after: Words,
    pub sentence: Words,
}

impl Near {
    pub fn whole(field: &Field<'_>) -> Self {
        let sentence = field.in_text.same;
        Self { label: field.in_label, heading: field.in_heading, sentence, ..Self::default() }
    }

    /// The words that describe the candidate itself.
    pub fn close(self) -> Words {
        self.label.any() | self.heading.any() | self.before.any() | self.after | self.sentence
    }

    /// `None` if a name in the question is nowhere around it.
    pub fn score(self, fields: &Fields<'_>, field: &Field<'_>) -> Option<u32> {
        let (question, group) = (fields.question, fields.group(field.group));
        if question.required & !(group.around | self.close()) != 0 {
            return None;
        }
        // A mail's own date is not the date of what it is about, unless nothing else could be.
        let favours_head = question.query.wanted() != Some(Kind::Date) || question.telling == 0;
        let places = [
            (self.label.same, IN_LABEL),
            (self.label.related, IN_LABEL - RELATED_COST),
            (self.before.same, BEFORE),
            (self.heading.same, IN_HEADING),
            (self.before.related, BEFORE - RELATED_COST),
            (self.heading.related, IN_HEADING - RELATED_COST),
            (self.after, AFTER),
            (self.sentence, IN_SENTENCE),
            (if favours_head { group.own } else { 0 }, IN_GROUP),
            (group.around, AROUND),
        ];
        let (mut left, mut score) = (question.telling, 0);
        for (words, worth) in places {
            score += (words & left).count_ones() * worth;
            left &= !words;
        }
        let in_label = self.label.any() & question.telling != 0;
        if favours_head || in_label {
            score += (self.label.same & !question.telling).count_ones() * GENERAL;
        }
        // "Total" answers better than "Total tax".
        Some(score - u32::from(self.label.more && self.label.any() != 0 && score > 0))
    }
}

/// A value, or why what is written cannot be read as one.
pub(crate) type Candidate = Result<Value, &'static str>;

#[derive(Default)]
pub(crate) struct Ballot {
    best: Option<(u32, usize, Candidate)>,
    tied: bool,
}

impl Ballot {
    pub fn cast(&mut self, score: u32, block: usize, candidate: Candidate) {
        match &self.best {
            Some((best, ..)) if score < *best => {}
            Some((best, _, leader)) if score == *best => self.tied |= *leader != candidate,
            _ => *self = Self { best: Some((score, block, candidate)), tied: false },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.best.is_none()
    }

    pub fn is_tied(&self) -> bool {
        self.tied
    }

    pub fn winner(self, fields: &Fields<'_>, noun: &str) -> Result<Found, String> {
        match self.best {
            None => Err(absent(fields, noun)),
            Some(_) if self.tied => {
                Err(format!("more than one {noun} fits equally well; say which, or give a path"))
            }
            Some((_, block, candidate)) => Ok(Found { value: candidate?, used: vec![block] }),
        }
    }
}

pub(crate) fn absent(fields: &Fields<'_>, noun: &str) -> String {
    match fields.question.telling & !fields.present() {
        0 => format!("no {noun} fits the question"),
        missing => {
            format!("no {noun} fits the question; not found: {}", fields.question.spell(missing))
        }
    }
}

/// Whether a candidate that none of the question's words describe may still be the answer: it must
/// be in a block that the agent named, and not be labelled as something else.
pub(crate) fn may_stand_alone(fields: &Fields<'_>, field: &Field<'_>) -> bool {
    let is_prose = !field.has_label || field.text.len() > VALUE_BYTES;
    !fields.question.query.from.is_empty() && (is_prose || fields.question.telling == 0)
}
