//! Handles and `$item` in what the agent writes, and their resolution.
//!
//! Each string is scanned once, as written. What a handle holds is never scanned.

use crate::limits::{BLOCK_BYTES, JSON_DEPTH, PARSED_BYTES};
use crate::{Arguments, Datum, Facts, Handle, Obstacle, UntrustedId, json};
use serde_json::Value;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// A regular expression that finds a match in every string that refers to a handle or to `$item`.
pub const HANDLE_PATTERN: &str = r"\$(h[0-9]|item)";

#[derive(Debug, PartialEq)]
enum Piece<'a> {
    Text(&'a str),
    /// A handle, and the fields after it, each with its dot.
    Handle(Handle, &'a str),
    /// The fields after `$item`, each with its dot.
    Item(&'a str),
}

/// Before a reference, `$$` is a plain dollar sign. `$item` is a reference only `in_map`.
fn pieces(mut text: &str, in_map: bool) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let (plain, rest) = span(text, |c| c != '$');
        let (dollars, rest) = span(rest, |c| c == '$');
        let found = reference(rest, in_map);
        let kept = if found.is_some() { dollars.len() / 2 } else { dollars.len() };
        let plain = text.get(..plain.len() + kept).filter(|plain| !plain.is_empty());
        pieces.extend(plain.map(Piece::Text));
        text = match found {
            Some((piece, after)) if dollars.len() % 2 == 1 => {
                pieces.push(piece);
                after
            }
            _ => rest,
        };
    }
    pieces
}

/// The reference that starts `text`, just after its dollar sign, and what follows it.
fn reference(text: &str, in_map: bool) -> Option<(Piece<'_>, &str)> {
    if let Some(rest) = text.strip_prefix('h') {
        let (digits, rest) = span(rest, |c| c.is_ascii_digit());
        // A number too great to count to is one that was never issued.
        let handle = Handle(digits.parse().unwrap_or(u64::MAX));
        let (fields, rest) = fields(rest);
        return (!digits.is_empty()).then_some((Piece::Handle(handle, fields), rest));
    }
    let rest = text.strip_prefix("item").filter(|rest| in_map && !rest.starts_with(is_name))?;
    let (fields, rest) = fields(rest);
    Some((Piece::Item(fields), rest))
}

fn is_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The fields that start `text`, and what follows them.
fn fields(text: &str) -> (&str, &str) {
    let mut rest = text;
    while let Some(field) = rest.strip_prefix('.').filter(|field| field.starts_with(is_name)) {
        rest = span(field, is_name).1;
    }
    text.split_at(text.len() - rest.len())
}

fn span(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

/// A part of a block that a string takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    /// `None` for `$item`.
    pub handle: Option<Handle>,
    /// The JSON Pointer that its fields spell.
    pub pointer: String,
}

/// The references in a string as the agent wrote it, so that a pane can say where a value was taken.
pub fn references(text: &str, in_map: bool) -> Vec<Reference> {
    let reference = |piece| {
        let (handle, fields) = match piece {
            Piece::Text(_) => return None,
            Piece::Handle(handle, fields) => (Some(handle), fields),
            Piece::Item(fields) => (None, fields),
        };
        Some(Reference { handle, pointer: fields.replace('.', "/") })
    };
    pieces(text, in_map).into_iter().filter_map(reference).collect()
}

/// Whether any string in these arguments refers to a handle.
pub(crate) fn has_handles(arguments: &Arguments) -> bool {
    fn within(value: &Value) -> bool {
        match value {
            Value::String(text) => pieces(text, false).iter().any(|p| !matches!(p, Piece::Text(_))),
            Value::Array(items) => items.iter().any(within),
            Value::Object(members) => has_handles(members),
            _ => false,
        }
    }
    arguments.values().any(within)
}

/// The JSON Pointer of a member or element of the value at `parent`.
pub(crate) fn pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// One element of a mapped list, and the block that holds the list.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub value: &'a Value,
    pub list: UntrustedId,
}

/// The bytes that one operation may still produce, so that a short template cannot fill memory.
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(BLOCK_BYTES)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Obstacle> {
        self.0 = self.0.checked_sub(bytes).ok_or(Obstacle::TooLarge)?;
        Ok(())
    }
}

/// A call's arguments with their references replaced.
pub(crate) struct Resolved {
    pub arguments: Arguments,
    /// By JSON Pointer, the places that came from blocks.
    pub from: BTreeMap<String, Vec<UntrustedId>>,
}

/// What a handle holds, for references that name its fields.
struct Parsed {
    block: UntrustedId,
    text: String,
    /// The object or array that the text is, if it is one.
    document: Option<Value>,
}

fn load(facts: &dyn Facts, handle: Handle) -> Result<(UntrustedId, Datum), Obstacle> {
    let held = facts.held(handle).and_then(|block| Some((block.id, block.payload?.datum)));
    held.ok_or_else(|| Obstacle::Empty(handle.to_string()))
}

pub(crate) struct Resolver<'a> {
    facts: &'a dyn Facts,
    loaded: BTreeMap<Handle, (UntrustedId, Datum)>,
    parsed: BTreeMap<Handle, Parsed>,
    parsed_bytes: usize,
    /// What each reference with fields stood for. A `map` repeats them in every row.
    parts: BTreeMap<String, (UntrustedId, Datum)>,
    budget: Budget,
}

impl<'a> Resolver<'a> {
    pub fn new(facts: &'a dyn Facts) -> Self {
        Self {
            facts,
            loaded: BTreeMap::new(),
            parsed: BTreeMap::new(),
            parsed_bytes: 0,
            parts: BTreeMap::new(),
            budget: Budget::new(),
        }
    }

    pub fn held(&mut self, handle: Handle) -> Result<(UntrustedId, Datum), Obstacle> {
        Ok(match self.loaded.entry(handle) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(load(self.facts, handle)?).clone(),
        })
    }

    /// A part of the object or array that a handle holds, as JSON or as its text. After any other
    /// value the fields are plain text, as in `$h3.pdf`.
    fn part(&mut self, handle: Handle, fields: &str) -> Result<(UntrustedId, Datum), Obstacle> {
        if fields.is_empty() {
            return self.held(handle);
        }
        let reference = format!("{handle}{fields}");
        if let Some(known) = self.parts.get(&reference) {
            return Ok(known.clone());
        }
        let Parsed { block, text, document } = self.parsed(handle)?;
        let datum = match document.as_ref().map(|it| it.pointer(&fields.replace('.', "/"))) {
            None => Datum::string(format!("{text}{fields}")),
            Some(None) => return Err(Obstacle::Empty(reference)),
            // It was stored as text, so nothing has checked its depth yet.
            Some(Some(part)) if json::nests_deeper_than(part, JSON_DEPTH) => {
                return Err(Obstacle::TooLarge);
            }
            Some(Some(part)) => Datum::of(part),
        };
        let part = (*block, datum);
        self.parts.insert(reference, part.clone());
        Ok(part)
    }

    /// A small part of a large document takes little from the budget, so only a few are held at once.
    fn parsed(&mut self, handle: Handle) -> Result<&Parsed, Obstacle> {
        if self.parsed_bytes > PARSED_BYTES && !self.parsed.contains_key(&handle) {
            self.parsed.clear();
            self.parsed_bytes = 0;
        }
        Ok(match self.parsed.entry(handle) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let (block, Datum { text, .. }) = load(self.facts, handle)?;
                let document = json::parse(&text).ok().filter(|it| it.is_object() || it.is_array());
                self.parsed_bytes += text.len();
                slot.insert(Parsed { block, text, document })
            }
        })
    }

    /// A string that is one reference stands for that value, of whatever type. Any other string is
    /// composed as text.
    pub fn string(
        &mut self,
        template: &str,
        item: Option<Item<'_>>,
    ) -> Result<(Datum, Vec<UntrustedId>), Obstacle> {
        let pieces = pieces(template, item.is_some());
        let mut composed = Datum::string("");
        let mut from = Vec::new();
        for piece in &pieces {
            let (block, datum) = match piece {
                Piece::Text(text) => (None, Datum::string(*text)),
                Piece::Handle(handle, fields) => {
                    self.part(*handle, fields).map(|(id, datum)| (Some(id), datum))?
                }
                Piece::Item(fields) => {
                    let part = item.and_then(|item| item.value.pointer(&fields.replace('.', "/")));
                    let part = part.ok_or_else(|| Obstacle::Empty(format!("$item{fields}")))?;
                    (item.map(|item| item.list), Datum::of(part))
                }
            };
            // Even an empty piece costs something, or a template could repeat it without end.
            self.budget.spend(datum.text.len().max(1))?;
            composed.text.push_str(&datum.text);
            if pieces.len() == 1 {
                composed.json_type = datum.json_type;
            }
            from.extend(block);
        }
        from.sort_unstable();
        from.dedup();
        Ok((composed, from))
    }

    /// Keys are never scanned.
    pub fn arguments(
        &mut self,
        template: &Arguments,
        item: Option<Item<'_>>,
    ) -> Result<Resolved, Obstacle> {
        let mut resolved = Resolved { arguments: template.clone(), from: BTreeMap::new() };
        for (key, value) in &mut resolved.arguments {
            self.replace(value, pointer("", key), item, &mut resolved.from)?;
        }
        Ok(resolved)
    }

    fn replace(
        &mut self,
        value: &mut Value,
        at: String,
        item: Option<Item<'_>>,
        from: &mut BTreeMap<String, Vec<UntrustedId>>,
    ) -> Result<(), Obstacle> {
        self.budget.spend(at.len())?;
        match value {
            Value::String(template) => {
                let (datum, blocks) = self.string(template, item)?;
                *value = datum.to_json();
                if !blocks.is_empty() {
                    from.insert(at, blocks);
                }
            }
            Value::Array(elements) => {
                for (index, element) in elements.iter_mut().enumerate() {
                    self.replace(element, format!("{at}/{index}"), item, from)?;
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    self.replace(member, pointer(&at, key), item, from)?;
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(text: &str, in_map: bool) -> String {
        let mark = |piece| match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Handle(handle, fields) => format!("<{}{fields}>", handle.0),
            Piece::Item(fields) => format!("<item{fields}>"),
        };
        pieces(text, in_map).into_iter().map(mark).collect()
    }

    #[test]
    fn handles_are_found_and_escapes_kept_literal() {
        assert_eq!(marked("Dear $h3, see $h41x", false), "Dear <3>, see <41>x");
        assert_eq!(marked("$h3.to.0. $$h3.to", false), "<3.to.0>. $h3.to");
        assert_eq!(marked("$$h3 $$$h3 $$$$h3", false), "$h3 $<3> $$h3");
        assert_eq!(
            marked("h3 costs $5, $$ or $home $h é$", false),
            "h3 costs $5, $$ or $home $h é$"
        );
        assert_eq!(marked("$h99999999999999999999", false), format!("<{}>", u64::MAX));
    }

    #[test]
    fn item_is_a_reference_only_in_a_map() {
        assert_eq!(marked("$item $$item", false), "$item $$item");
        assert_eq!(marked("Hi $item.to.0. $items $$item", true), "Hi <item.to.0>. $items $item");
        assert_eq!(marked("item $item", true), "item <item>");
    }
}
