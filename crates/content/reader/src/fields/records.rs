//! Which of the question's words each record accounts for.

use super::{Class, Field, Fields};
use crate::boolean::flag;
use crate::question::Words;
use crate::vocabulary::NEGATIONS;
use permit_search::terms;

/// A longer value with a negation in it is not simply a "no".
const STATUS_BYTES: usize = 32;

/// A paragraph, a mail or an object.
#[derive(Clone, Copy, Default)]
pub(crate) struct Group {
    pub parent: Option<usize>,
    /// Whether it is a part of its parent, and not one of many records in it.
    pub is_part: bool,
    /// Whether it holds a mail's headers.
    pub is_mail: bool,
    /// The words in it, in its parts, and in the groups that it is in.
    pub words: Words,
    /// Those of them that are in a title or a labelled value, and not just somewhere in prose.
    pub titles: Words,
    /// The nearest group, from it upwards, that is not a part.
    pub record: usize,
    /// How many records it is in.
    pub depth: usize,
}

impl Fields<'_> {
    /// The question's words that this field cannot account for: the name in "the mail from Ana"
    /// counts only where it is the sender's.
    pub fn barred(&self, field: &Field<'_>) -> Words {
        let unless = |class, words| if field.class == class { 0 } else { words };
        match self.has_senders {
            true => {
                unless(Class::Sender, self.question.senders)
                    | unless(Class::Recipient, self.question.recipients)
            }
            false => 0,
        }
    }

    /// Whether the record `inner` lies within `outer`, as a line of an invoice does.
    pub fn is_within(&self, inner: usize, outer: usize) -> bool {
        let parent = |group: &usize| self.group(*group).parent;
        std::iter::successors(parent(&inner), parent).any(|group| group == outer)
    }

    /// Gives each group the words of its fields, passes those of parts up, and all of them down.
    pub(super) fn spread(&mut self) {
        self.has_senders = self.all.iter().any(|field| field.class == Class::Sender);
        let written = self.all.iter().fold(0, |words, field| words | field.in_text.same);
        // "Appointment" means any event only if none is called one.
        let may_imply = self.question.records & (!written | self.question.mails);
        // A mail that mentions an invoice is one only if no other is called so.
        let titles = self.all.iter().filter(|field| !field.is_prose() || field.is_title);
        let untitled = titles.fold(self.question.records, |left, field| left & !field.in_text.same);
        let said: Vec<_> =
            self.all.iter().map(|field| self.said_by(field, may_imply, untitled)).collect();
        for (field, (words, titles)) in self.all.iter().zip(said) {
            self.present |=
                field.in_label.any() | field.in_heading.any() | field.in_text.same | words;
            if let Some(group) = self.groups.get_mut(field.group) {
                group.words |= words;
                group.titles |= titles;
                group.is_mail |= field.class == Class::Subject;
            }
        }
        for index in (0..self.groups.len()).rev() {
            let group = self.group(index);
            let parent = group.parent.filter(|_| group.is_part);
            if let Some(parent) = parent.and_then(|parent| self.groups.get_mut(parent)) {
                parent.words |= group.words;
                parent.titles |= group.titles;
            }
        }
        for index in 0..self.groups.len() {
            let parent = self.group(index).parent.map(|parent| self.group(parent));
            let Some(group) = self.groups.get_mut(index) else { continue };
            let parent = parent.unwrap_or_default();
            group.words |= parent.words;
            group.titles |= parent.titles;
            (group.record, group.depth) = match group.is_part {
                true => (parent.record, parent.depth),
                false => (index, parent.depth + 1),
            };
        }
    }

    /// What a field tells of its record: all words, and those that are titles.
    fn said_by(&self, field: &Field<'_>, may_imply: Words, untitled: Words) -> (Words, Words) {
        let question = self.question;
        let is_negated = || {
            field.text.len() <= STATUS_BYTES
                && terms(&field.text).iter().any(|term| NEGATIONS.contains(&term.as_str()))
        };
        // A mail with `"read": false` is not about reading, nor is "Status: not paid" about paying.
        let is_denied = !field.is_prose() && (flag(&field.text) == Some(false) || is_negated());
        if is_denied && field.class != Class::Subject {
            return (0, 0);
        }
        // An event that ends as a day begins is not on that day.
        let is_end = field.name.to_ascii_lowercase().contains("end");
        let barred = self.barred(field) | if is_end { question.dated } else { 0 };
        let in_text = field.in_text.same & !barred;
        // "With the subject Lunch" is about a field's value, and so are "read mails".
        let is_meant = in_text != 0 || flag(&field.text) == Some(true);
        let in_label = field.in_label.any() & if is_meant { !0 } else { question.records };
        let implied = if field.class == Class::Count { 0 } else { field.in_label.implied };
        let labels = (in_label & !question.label_only) | (implied & may_imply);
        let is_title = !field.is_prose() || field.is_title;
        (in_text | labels, labels | if is_title { in_text } else { in_text & untitled })
    }
}
