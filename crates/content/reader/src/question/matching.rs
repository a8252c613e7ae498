//! Which of the question's words a text holds.

use super::grammar::is_unspaced;
use super::{Question, Words};
use crate::vocabulary::{NEUTRAL, RECORDS};
use crate::{dates, numbers};
use permit_search::{each_term, is_common};

/// The question's words that one text holds, by how closely it matches them.
#[derive(Default, Clone, Copy)]
pub(crate) struct Matches {
    pub same: Words,
    /// The words for which the text has another word.
    pub related: Words,
    /// The words for a record that a label like this shows it to be.
    pub implied: Words,
    /// Whether the text says anything that the question does not.
    pub more: bool,
}

impl Matches {
    pub fn any(self) -> Words {
        self.same | self.related
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            same: self.same | other.same,
            related: self.related | other.related,
            implied: self.implied | other.implied,
            more: self.more || other.more,
        }
    }
}

impl Question<'_> {
    pub fn matches(&self, text: &str) -> Matches {
        let mut found = self.matches_terms(text, is_common);
        found.same &= !self.label_only;
        // The parts of a code or a date, in another order, are another code or date.
        let coded = self.codes.iter().fold(0, |all, (_, words)| all | words);
        if found.same & coded != 0 {
            let text = text.to_ascii_lowercase();
            let whole = self.codes.iter().filter(|(code, _)| text.contains(code));
            found.same &= whole.fold(!coded, |all, (_, words)| all | words);
        }
        if !self.dates.is_empty() {
            found.same &= self.dates.iter().fold(!0, |all, (_, words)| all & !words);
            for written in dates::spans(text, self.zone).filter_map(|span| span.value.ok()) {
                let equal = self.dates.iter().filter(|(date, _)| *date == written);
                found.same = equal.fold(found.same, |all, (_, words)| all | words);
            }
        }
        found
    }

    /// Like [`Self::matches`], but `dueDate` is two words as well as one, and `more` is set only if
    /// the label makes it another field than the question's.
    pub fn matches_label(&self, label: &str) -> Matches {
        let parts = spaced(label).to_lowercase();
        let whole = label.to_lowercase();
        let in_parts = self.matches_words(&parts);
        if parts == whole {
            return in_parts;
        }
        let in_whole = self.matches_words(&whole);
        Matches { more: in_parts.more && in_whole.more, ..in_parts.and(in_whole) }
    }

    fn matches_words(&self, label: &str) -> Matches {
        // "Total incl. VAT" is a total, and no tax.
        let ends = [" incl", "(incl", "(inc.", "(inc ", " inc. ", " inc "];
        let end = ends.iter().filter_map(|end| label.find(end)).min();
        let words = end.and_then(|end| label.get(..end)).unwrap_or(label);
        self.matches_terms(words, |term| {
            let is_record = |(names, _): &(&[&str], _)| names.contains(&term.trim_end_matches('s'));
            is_common(term)
                || NEUTRAL.contains(&term)
                || RECORDS.iter().any(is_record)
                || numbers::is_currency(term)
                || term.len() == 1
                || is_unspaced(term)
                || term.bytes().all(|byte| byte.is_ascii_digit())
                // A "VAT number" is no amount, but a "phone number" is a phone.
                || match self.money {
                    0 => term == "number",
                    _ => ["amount", "price", "cost"].contains(&term),
                }
        })
    }

    fn matches_terms(&self, text: &str, is_neutral: impl Fn(&str) -> bool) -> Matches {
        let mut found = Matches::default();
        let mut after_reply = false;
        each_term(text, |term| {
            // "Reply-To" does not name a recipient.
            if std::mem::replace(&mut after_reply, term == "reply") && term == "to" {
                return;
            }
            let known = self.look_up(term).copied().unwrap_or_default();
            let more = found.more || (known.any() == 0 && !is_neutral(term));
            found = Matches { more, ..found.and(known) };
        });
        found
    }

    pub(crate) fn look_up(&self, term: &str) -> Option<&Matches> {
        if !term.is_ascii() {
            return self.stems.get(term).or_else(|| self.stems.get(&*self.stemmer.stem(term)));
        }
        // Stemming is slow, and a word starts with all but the last letter of its stem.
        let may_be = |stem: &String| {
            stem.as_bytes()
                .split_last()
                .is_some_and(|(_, start)| term.as_bytes().starts_with(start))
                && stem.as_bytes().first() == term.as_bytes().first()
        };
        self.stems.keys().any(may_be).then(|| self.stems.get(&*self.stemmer.stem(term)))?
    }
}

/// `dueDate` as `due Date`.
pub(crate) fn spaced(label: &str) -> String {
    let mut spaced = String::new();
    for c in label.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
}
