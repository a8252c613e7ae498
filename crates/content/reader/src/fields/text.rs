//! Finds the records in plain text. A separator or a repeated label starts a record, and a blank
//! line starts a paragraph.

use super::{Fields, Label, Place};
use crate::lines::{
    bullet, is_heading, is_separator, is_short, is_table_head, labelled, unwrapped,
};
use serde_json::Value;
use std::collections::BTreeMap;

/// How far one text has been read.
struct Cursor<'a> {
    parent: usize,
    record: usize,
    paragraph: usize,
    /// The labels that open this record, each with its paragraph. A mail's body adds none.
    heads: BTreeMap<&'a str, usize>,
    in_head: bool,
    /// The paragraphs that start with a title.
    titled: Vec<usize>,
    /// Whether such a paragraph has started a record, as in an address book.
    has_cards: bool,
}

impl<'a> Fields<'a> {
    pub(super) fn text(
        &mut self,
        text: &'a str,
        member: Option<&'a Value>,
        place: Place<'a>,
    ) -> Result<(), String> {
        if !text.contains('\n') && place.label.is_some() {
            return self.push(text, text.into(), member, false, place);
        }
        let record = self.open(Some(place.group), true)?;
        let mut at = Cursor {
            parent: place.group,
            record,
            paragraph: self.open(Some(record), true)?,
            heads: BTreeMap::new(),
            in_head: true,
            titled: Vec::new(),
            has_cards: false,
        };
        let mut heading = place.heading;
        let mut last_is_first = false;
        let mut last_opens = false;
        for line in unwrapped(text) {
            if line.is_empty() || is_separator(line) {
                self.end_paragraph(&mut at, is_separator(line))?;
                heading = place.heading;
                continue;
            }
            let (is_item, line) = bullet(line).map_or((false, line), |item| (true, item));
            let pair = labelled(line).filter(|(_, value)| !value.is_empty());
            let leads = !is_item && pair.is_none() && is_heading(line);
            if let Some(last) = self.all.last_mut().filter(|last| last.group == at.paragraph) {
                last.runs_on = pair.is_none() && !line.ends_with(':');
                last.is_title = last_is_first && pair.is_some();
                last.is_table_head = last_opens && is_table_head(last.line, line);
            }
            let is_first = !self.has_lines(at.paragraph);
            last_opens = is_first && !is_item;
            last_is_first = is_first && pair.is_none() && is_short(line);
            if let Some((label, _)) = pair {
                self.meet_label(&mut at, label)?;
            } else if leads && is_first {
                at.titled.push(at.paragraph);
            }
            let label = pair.map(|(label, _)| Label::of(label, self.question)).or(place.label);
            let (text, member) = pair.map_or((line, member), |(_, value)| (value, None));
            let here = Place { group: at.paragraph, label, heading, ..place };
            self.push(line, text.into(), member, is_item, here)?;
            if !is_item {
                let last = self.all.last().filter(|_| leads);
                heading = last.map_or(place.heading, |last| last.in_text);
            }
        }
        if at.has_cards {
            at.titled.into_iter().for_each(|card| self.set_apart(card));
        }
        Ok(())
    }

    fn end_paragraph(&mut self, at: &mut Cursor<'a>, ends_record: bool) -> Result<(), String> {
        if ends_record {
            self.next_record(at)?;
        }
        if ends_record || self.has_lines(at.paragraph) {
            at.paragraph = self.open(Some(at.record), true)?;
        }
        at.in_head = at.heads.len() < 2;
        Ok(())
    }

    fn meet_label(&mut self, at: &mut Cursor<'a>, label: &'a str) -> Result<(), String> {
        if let Some(&earlier) = at.heads.get(label) {
            self.next_record(at)?;
            if earlier == at.paragraph {
                at.paragraph = self.open(Some(at.record), true)?;
            } else {
                at.has_cards |= at.titled.last() == Some(&at.paragraph);
                self.move_paragraph(at)?;
            }
        }
        if at.in_head {
            at.heads.insert(label, at.paragraph);
        }
        Ok(())
    }

    fn next_record(&mut self, at: &mut Cursor<'a>) -> Result<(), String> {
        self.set_apart(at.record);
        let next = self.open(Some(at.parent), false)?;
        self.text_records.extend([at.record, next]);
        (at.record, at.in_head) = (next, true);
        at.heads.clear();
        Ok(())
    }

    /// The lines before the repeated label belong to the record that it starts.
    fn move_paragraph(&mut self, at: &mut Cursor<'a>) -> Result<(), String> {
        let old = at.paragraph;
        let new = self.open(Some(at.record), true)?;
        let moved = self.all.iter_mut().rev().take_while(|field| field.group == old);
        moved.for_each(|field| field.group = new);
        at.paragraph = new;
        Ok(())
    }

    /// The group's words no longer describe its neighbours.
    fn set_apart(&mut self, group: usize) {
        if let Some(group) = self.groups.get_mut(group) {
            group.is_part = false;
        }
    }

    fn has_lines(&self, paragraph: usize) -> bool {
        self.all.last().is_some_and(|last| last.group == paragraph)
    }
}
