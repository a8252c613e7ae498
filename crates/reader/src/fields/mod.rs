//! Cuts text and JSON alike into labelled fields, in groups such as a paragraph, a mail or an object.

mod text;

use crate::input::Document;
use crate::question::{Matches, Question, Words};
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
    pub has_label: bool,
    pub in_label: Matches,
    /// In the key above its own, or in the heading before it.
    pub in_heading: Matches,
    pub in_text: Matches,
}

pub(crate) struct Array<'a> {
    pub block: usize,
    pub in_label: Matches,
    pub is_outermost: bool,
    pub elements: &'a [Value],
    /// The group of each element.
    pub groups: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Group {
    parent: Option<usize>,
    /// Whether it is a part of its parent, and not one of many records in it.
    is_part: bool,
    /// The words in it and in its parts.
    pub own: Words,
    /// Those, and the words of its records.
    pub within: Words,
    /// Its `own` words, and those of the groups that it is in.
    pub above: Words,
    /// The words `within` and `above` it.
    pub around: Words,
}

pub(crate) struct Fields<'a> {
    pub question: &'a Question<'a>,
    pub all: Vec<Field<'a>>,
    pub arrays: Vec<Array<'a>>,
    groups: Vec<Group>,
    text_records: BTreeSet<usize>,
}

/// Where the next field goes.
#[derive(Clone, Copy, Default)]
struct Place {
    block: usize,
    group: usize,
    label: Option<Matches>,
    heading: Matches,
    in_array: bool,
}

impl<'a> Fields<'a> {
    pub fn of(documents: &'a [Document<'a>], question: &'a Question<'a>) -> Result<Self, String> {
        let mut fields = Self {
            question,
            all: Vec::new(),
            arrays: Vec::new(),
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

    pub fn group(&self, group: usize) -> &Group {
        const NONE: Group =
            Group { parent: None, is_part: false, own: 0, within: 0, above: 0, around: 0 };
        self.groups.get(group).unwrap_or(&NONE)
    }

    /// The record that a line is in, if its text has several.
    pub fn record(&self, field: &Field<'_>) -> Option<usize> {
        self.group(field.group).parent.filter(|record| self.text_records.contains(record))
    }

    /// The question's words that are anywhere in the input.
    pub fn present(&self) -> Words {
        self.groups.iter().fold(0, |words, group| words | group.own)
    }

    fn json(&mut self, value: &'a Value, place: Place) -> Result<(), String> {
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
                    self.json(element, Place { group, in_array: true, ..place })?;
                }
                let in_label = place.label.unwrap_or_default();
                self.arrays.push(Array {
                    block: place.block,
                    in_label,
                    is_outermost: !place.in_array,
                    elements,
                    groups,
                });
                Ok(())
            }
            Value::Object(members) => match named_value(value) {
                Some((name, value)) => self.member(name, value, place),
                None => members.iter().try_for_each(|(key, value)| self.member(key, value, place)),
            },
        }
    }

    fn member(&mut self, key: &str, value: &'a Value, mut place: Place) -> Result<(), String> {
        place.heading = place.label.unwrap_or_default();
        place.label = Some(self.question.matches_label(key));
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
        place: Place,
    ) -> Result<(), String> {
        self.check_room()?;
        let (in_label, in_text) = (place.label.unwrap_or_default(), self.question.matches(&text));
        // A mail with `"read": false` is not about reading.
        if let Some(group) = self.groups.get_mut(place.group).filter(|_| text != "false") {
            group.own |= in_label.any() | in_text.same;
        }
        self.all.push(Field {
            block: place.block,
            group: place.group,
            line,
            text,
            member,
            is_item,
            has_label: place.label.is_some(),
            in_label,
            in_heading: place.heading,
            in_text,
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

    /// Passes each group's words up to its parent, and then down to its children.
    fn spread(&mut self) {
        for index in (0..self.groups.len()).rev() {
            let Some((earlier, [group, ..])) = self.groups.split_at_mut_checked(index) else {
                continue;
            };
            group.within |= group.own;
            if let Some(parent) = group.parent.and_then(|parent| earlier.get_mut(parent)) {
                parent.within |= group.within;
                parent.own |= if group.is_part { group.own } else { 0 };
            }
        }
        let mut above = Vec::<Words>::with_capacity(self.groups.len());
        for group in &mut self.groups {
            let inherited = group.parent.and_then(|parent| above.get(parent)).copied().unwrap_or(0);
            group.around = inherited | group.within;
            group.above = inherited | group.own;
            above.push(group.above);
        }
    }
}

impl Field<'_> {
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
