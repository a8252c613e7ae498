//! Cuts text and JSON alike into labelled fields, in groups such as a paragraph, a mail or an object.

mod label;
mod paging;
mod records;
mod text;

use crate::input::Document;
use crate::question::{Matches, Question, Words};
pub(crate) use label::Class;
use label::Label;
use paging::{Paging, is_listing, is_total};
use permit_kernel::Kind;
use records::Group;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeSet;

const FIELDS: usize = 1_000_000;

/// A line of text, or a scalar in JSON.
pub(crate) struct Field<'a> {
    pub block: usize,
    pub group: usize,
    /// All of it but a bullet.
    pub line: &'a str,
    /// What follows its label.
    pub text: Cow<'a, str>,
    /// The JSON value that its label names, of which it may be one line.
    pub member: Option<&'a Value>,
    pub is_item: bool,
    /// Whether it is a short line that opens a paragraph of labelled ones.
    pub is_title: bool,
    /// Whether it names the columns of a table.
    pub is_table_head: bool,
    /// Whether the next line has no label of its own, and so may be more of this one.
    pub runs_on: bool,
    /// Its label, if it has one.
    pub name: &'a str,
    pub class: Class,
    pub in_label: Matches,
    /// In the keys above its own, or in the heading before it.
    pub in_heading: Matches,
    pub in_text: Matches,
}

/// A JSON array, which may answer a count or a list.
pub(crate) struct Array<'a> {
    pub block: usize,
    /// The group that it is in.
    pub group: usize,
    pub name: &'a str,
    pub in_label: Matches,
    pub is_outermost: bool,
    /// Whether it is one page of a longer listing.
    pub is_partial: bool,
    pub elements: &'a [Value],
    /// The group of each element.
    pub groups: Vec<usize>,
}

/// All the fields of the input, matched against one question.
pub(crate) struct Fields<'a> {
    pub question: &'a Question<'a>,
    pub all: Vec<Field<'a>>,
    pub arrays: Vec<Array<'a>>,
    /// The question's words that are anywhere in the input.
    pub present: Words,
    /// Whether the input has mails' headers.
    pub has_senders: bool,
    groups: Vec<Group>,
    text_records: BTreeSet<usize>,
}

/// Where the next field goes.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    block: usize,
    group: usize,
    label: Option<Label<'a>>,
    heading: Matches,
    in_array: bool,
    /// What the objects around it say, up to the nearest array.
    paging: Option<Paging>,
}

impl<'a> Fields<'a> {
    pub fn of(documents: &'a [Document<'a>], question: &'a Question<'a>) -> Result<Self, String> {
        let mut fields = Self {
            question,
            all: Vec::new(),
            arrays: Vec::new(),
            present: 0,
            has_senders: false,
            groups: Vec::new(),
            text_records: BTreeSet::new(),
        };
        for document in documents {
            let group = fields.open(None, false)?;
            let place = Place { block: document.block(), group, ..Place::default() };
            match document {
                Document::Text(_, text) => fields.text(text, None, place)?,
                Document::Json(_, value) => fields.json(value, place)?,
            }
        }
        fields.spread();
        Ok(fields)
    }

    pub fn group(&self, group: usize) -> Group {
        self.groups.get(group).copied().unwrap_or_default()
    }

    /// The record that a line is in, if its text has several.
    pub fn text_record(&self, field: &Field<'_>) -> Option<usize> {
        self.group(field.group).parent.filter(|record| self.text_records.contains(record))
    }

    /// The words of a field's label, unless it only looks like the field that is asked for.
    pub fn label(&self, field: &Field<'_>) -> Matches {
        let is_mail_date = field.class == Class::Date && self.group(field.group).is_mail;
        let is_other = field.in_label.more
            || field.class == Class::Count
            || (is_mail_date && !self.question.takes_mail_date);
        if is_other { Matches { more: true, ..Matches::default() } } else { field.in_label }
    }

    fn json(&mut self, value: &'a Value, place: Place<'a>) -> Result<(), String> {
        match value {
            Value::Null => Ok(()),
            Value::String(text) => self.text(text, Some(value), place),
            Value::Bool(_) | Value::Number(_) => {
                self.push("", value.to_string().into(), Some(value), false, place)
            }
            Value::Array(elements) => {
                let mut groups = Vec::new();
                for element in elements {
                    let is_part = !element.is_object() || named_value(element).is_some();
                    let group = self.open(Some(place.group), is_part)?;
                    groups.push(group);
                    self.json(element, Place { group, in_array: true, paging: None, ..place })?;
                }
                self.arrays.push(Array {
                    block: place.block,
                    group: place.group,
                    name: place.label.map_or("", |label| label.name),
                    in_label: place.label.map(|label| label.words).unwrap_or_default(),
                    is_outermost: !place.in_array,
                    is_partial: place.paging.is_some_and(|paging| paging.exceeds(elements.len())),
                    elements,
                    groups,
                });
                Ok(())
            }
            Value::Object(members) => match named_value(value) {
                Some((name, value)) => self.member(name, value, false, place),
                None => {
                    let is_listing = is_listing(members);
                    let paging = place.paging.or_else(|| Some(Paging::of(members)));
                    let place = Place { paging, ..place };
                    let mut members = members.iter();
                    members.try_for_each(|(key, value)| self.member(key, value, is_listing, place))
                }
            },
        }
    }

    fn member(
        &mut self,
        key: &'a str,
        value: &'a Value,
        in_listing: bool,
        mut place: Place<'a>,
    ) -> Result<(), String> {
        let mut label = Label::of(key, self.question);
        if let Some(outer) = place.label {
            // What is in the array `emails` is not for that an address.
            let kept = self.question.telling | self.question.roles(Kind::Date);
            let Matches { same, related, .. } = place.heading.and(outer.words);
            place.heading = Matches { same: same & kept, related: related & kept, ..outer.words };
            if matches!(outer.class, Class::Sender | Class::Recipient) {
                label.class = outer.class;
            }
        }
        if in_listing && is_total(key) && value.is_u64() {
            label.class = Class::Count;
        }
        place.label = Some(label);
        if value.is_object() {
            place.group = self.open(Some(place.group), true)?;
        }
        self.json(value, place)
    }

    fn push(
        &mut self,
        line: &'a str,
        text: Cow<'a, str>,
        member: Option<&'a Value>,
        is_item: bool,
        place: Place<'a>,
    ) -> Result<(), String> {
        self.check_room()?;
        self.all.push(Field {
            block: place.block,
            group: place.group,
            line,
            in_text: self.question.matches(&text),
            text,
            member,
            is_item,
            is_title: false,
            is_table_head: false,
            runs_on: false,
            name: place.label.map_or("", |label| label.name),
            class: place.label.map(|label| label.class).unwrap_or_default(),
            in_label: place.label.map(|label| label.words).unwrap_or_default(),
            in_heading: place.heading,
        });
        Ok(())
    }

    fn open(&mut self, parent: Option<usize>, is_part: bool) -> Result<usize, String> {
        self.check_room()?;
        self.groups.push(Group { parent, is_part, ..Group::default() });
        Ok(self.groups.len() - 1)
    }

    fn check_room(&self) -> Result<(), String> {
        if self.all.len().max(self.groups.len()) >= FIELDS {
            return Err(format!(
                "the input has over {FIELDS} lines or values; use a path, or less"
            ));
        }
        Ok(())
    }
}

impl Field<'_> {
    pub fn has_label(&self) -> bool {
        !self.name.is_empty()
    }

    /// Whether no label says what it is, beyond that it is text.
    pub fn is_prose(&self) -> bool {
        self.class == Class::Prose
    }

    /// The field with its label, if it is a line of text.
    pub fn passage(&self) -> &str {
        if self.line.is_empty() { &self.text } else { self.line }
    }

    /// What its label names.
    pub fn value(&self) -> Value {
        self.member.cloned().unwrap_or_else(|| self.text.as_ref().into())
    }
}

/// Mail headers and the like come as `{"name": …, "value": …}`.
fn named_value(value: &Value) -> Option<(&str, &Value)> {
    let members = value.as_object().filter(|members| members.len() == 2)?;
    Some((members.get("name").or(members.get("key"))?.as_str()?, members.get("value")?))
}
