//! Follows a value back through fields and JSONPath queries, which leave no doubt of its place.

use super::search::text_of;
use crate::Lookup;
use permit_kernel::{
    Arguments, BlockRef, Handle, Operation, Origin, Pane, PaneValue, Repeated, Request, Source,
    UntrustedId, references,
};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// How much of the blocks behind one pane is read.
const LOADED_BYTES: usize = 32 << 20;
/// How many parts of a composed value are followed.
const PARTS: usize = 4;

/// A block's text, and the JSON objects or arrays that it holds.
pub(super) struct Block {
    pub text: String,
    pub documents: Vec<Value>,
}

/// The blocks behind a pane, each read once.
#[derive(Default)]
pub(super) struct Blocks {
    loaded: BTreeMap<UntrustedId, Block>,
    /// Those for which there was no room.
    skipped: BTreeSet<UntrustedId>,
}

impl Blocks {
    pub fn load<'a>(sources: impl IntoIterator<Item = &'a Source>, lookup: &dyn Lookup) -> Self {
        let (mut blocks, mut bytes) = (Self::default(), 0);
        for source in sources {
            if bytes >= LOADED_BYTES {
                blocks.skipped.insert(source.id);
            } else if let Some(payload) = lookup.payload(source.id) {
                bytes += payload.bytes();
                let documents = payload.documents().filter(is_container).collect();
                blocks.loaded.insert(source.id, Block { text: payload.datum.text, documents });
            }
        }
        blocks
    }

    pub fn get(&self, id: UntrustedId) -> Option<&Block> {
        self.loaded.get(&id)
    }

    pub fn is_skipped(&self, id: UntrustedId) -> bool {
        self.skipped.contains(&id)
    }

    pub fn documents(&self) -> impl Iterator<Item = (UntrustedId, &Value)> {
        self.loaded.iter().flat_map(|(id, block)| block.documents.iter().map(|it| (*id, it)))
    }
}

/// What one reference put into a value.
pub(super) struct Part<'a> {
    pub text: String,
    pub from: Vec<UntrustedId>,
    /// `None` if the reader picked it in words, so that it must be searched for.
    pub place: Option<Place<'a>>,
}

/// A node in a document that came from outside.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub output: UntrustedId,
    pub document: &'a Value,
    pub node: &'a Value,
}

/// The nodes that a block is a copy of.
#[derive(Clone)]
enum Selection<'a> {
    One(Place<'a>),
    /// One for each element of the block.
    Many(Vec<Place<'a>>),
}

pub(super) struct Locator<'a> {
    pane: &'a Pane,
    blocks: &'a Blocks,
    lookup: &'a dyn Lookup,
    held: BTreeMap<Handle, Option<UntrustedId>>,
    selections: BTreeMap<UntrustedId, Option<Selection<'a>>>,
}

impl<'a> Locator<'a> {
    pub fn new(pane: &'a Pane, blocks: &'a Blocks, lookup: &'a dyn Lookup) -> Self {
        Self { pane, blocks, lookup, held: BTreeMap::new(), selections: BTreeMap::new() }
    }

    /// A value's parts, and how many more it has that were not followed. If the blocks that it was
    /// resolved from are gone, the whole value is its one part.
    pub fn parts(&mut self, value: &PaneValue) -> (Vec<Part<'a>>, usize) {
        let taken = taken_by(&self.pane.request, value);
        let parts = taken.iter().take(PARTS).filter_map(|(handle, at)| self.part(*handle, at));
        let parts = Vec::from_iter(parts.filter(|part| value.datum.text.contains(&part.text)));
        if parts.is_empty() {
            let (text, from) = (value.datum.text.clone(), value.from.clone());
            return (vec![Part { text, from, place: None }], 0);
        }
        let skipped = taken.len() - parts.len();
        (parts, skipped)
    }

    fn part(&mut self, handle: Handle, pointer: &str) -> Option<Part<'a>> {
        let id = (*self.held.entry(handle).or_insert_with(|| self.lookup.block(handle)))?;
        let block = self.blocks.get(id)?;
        // After a value that is no object or array, the fields are plain text.
        let (text, pointer) = match block.documents.first() {
            Some(document) if !pointer.is_empty() => {
                (text_of(document.pointer(pointer)?).into_owned(), pointer)
            }
            _ => (block.text.clone(), ""),
        };
        self.select(id);
        let place = self.selections.get(&id)?.as_ref().and_then(|it| it.at(pointer));
        let holds_it = |it: &Place<'_>| !is_container(it.node) && text_of(it.node).contains(&text);
        let place = place.filter(holds_it);
        Some(Part { text, from: vec![id], place })
    }

    fn select(&mut self, id: UntrustedId) {
        if !self.selections.contains_key(&id) {
            let selection = self.selection_of(id);
            self.selections.insert(id, selection);
        }
    }

    fn selection_of(&mut self, id: UntrustedId) -> Option<Selection<'a>> {
        let (source, block) = (self.pane.source(id)?, self.blocks.get(id)?);
        let path = match source.origin {
            Origin::Tool(_) => return self.whole(id).first().copied().map(Selection::One),
            Origin::Reader { by_path: true, .. } => source.about.as_deref()?,
            _ => return None,
        };
        let parents = source.parents.iter().filter_map(|parent| match parent {
            BlockRef::Untrusted(parent) if *parent < id => Some(*parent),
            _ => None,
        });
        let starts: Vec<_> = parents.flat_map(|parent| self.starts(parent)).collect();
        starts.into_iter().find_map(|start| {
            let nodes = self.lookup.select(path, start.node);
            let place = |node| Place { node, ..start };
            match (block.documents.first(), nodes.as_slice()) {
                (Some(answer), [node]) if answer == *node => Some(Selection::One(place(node))),
                (Some(Value::Array(elements)), nodes)
                    if elements.iter().eq(nodes.iter().copied()) =>
                {
                    Some(Selection::Many(nodes.iter().copied().map(place).collect()))
                }
                (None, [node]) => Some(Selection::One(place(node))),
                _ => None,
            }
        })
    }

    /// Where a path that was asked of this block began.
    fn starts(&mut self, id: UntrustedId) -> Vec<Place<'a>> {
        if self.pane.source(id).is_some_and(|it| matches!(it.origin, Origin::Tool(_))) {
            return self.whole(id);
        }
        self.select(id);
        Vec::from_iter(self.selections.get(&id).and_then(|it| it.as_ref()?.at("")))
    }

    fn whole(&self, output: UntrustedId) -> Vec<Place<'a>> {
        let documents = self.blocks.get(output).into_iter().flat_map(|block| &block.documents);
        documents.map(|document| Place { output, document, node: document }).collect()
    }
}

impl<'a> Selection<'a> {
    /// The node that the block has a copy of at this pointer.
    fn at(&self, pointer: &str) -> Option<Place<'a>> {
        let (start, rest) = match self {
            Self::One(place) => (place, pointer),
            Self::Many(places) => {
                let (index, rest) = first_step(pointer)?;
                (places.get(index.parse::<usize>().ok()?)?, rest)
            }
        };
        Some(Place { node: start.node.pointer(rest)?, ..*start })
    }
}

/// The handles that the agent wrote at a value's place, each with a pointer into what it holds.
pub(crate) fn taken_by(request: &Request, value: &PaneValue) -> Vec<(Handle, String)> {
    let (written, list) = match request {
        Request::Agent(Operation::Call { arguments, .. }) => {
            (string_at(arguments, &value.at), None)
        }
        Request::Agent(Operation::Map { list, each: Repeated::Call { arguments, .. } }) => {
            (string_at(arguments, &value.at), Some(*list))
        }
        Request::Agent(Operation::Remember { text, .. }) => (Some((text.as_str(), "")), None),
        Request::Agent(Operation::Confirm { handle, .. }) => {
            return vec![(*handle, value.at.clone())];
        }
        _ => (None, None),
    };
    let (text, rest) = written.unwrap_or_default();
    let taken = references(text, list.is_some()).into_iter().filter_map(|it| match it.handle {
        Some(handle) => Some((handle, format!("{}{rest}", it.pointer))),
        None => Some((list?, format!("/{}{}{rest}", value.call, it.pointer))),
    });
    taken.collect()
}

/// The string on the way to `pointer`, and what is left of the pointer there.
fn string_at<'a>(arguments: &'a Arguments, pointer: &'a str) -> Option<(&'a str, &'a str)> {
    let (name, mut rest) = first_step(pointer)?;
    let mut node = arguments.get(&name.replace("~1", "/").replace("~0", "~"))?;
    while !node.is_string() {
        let (step, after) = first_step(rest)?;
        (node, rest) = (node.pointer(&format!("/{step}"))?, after);
    }
    Some((node.as_str()?, rest))
}

fn first_step(pointer: &str) -> Option<(&str, &str)> {
    let steps = pointer.strip_prefix('/')?;
    steps.split_at_checked(steps.find('/').unwrap_or(steps.len()))
}

pub(super) fn is_container(value: &Value) -> bool {
    value.is_object() || value.is_array()
}
