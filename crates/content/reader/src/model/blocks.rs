//! The blocks that one query may read, and the record of those that it did.

use super::error::{Error, Result};
use super::passages::{self, Passage};
use crate::input::{each_repeats, only_repeats};
use permit_kernel::json::quote_for_javascript;
use permit_kernel::{BlockRef, Payload};
use regex::{Captures, Regex};
use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

/// What one allowance may read. Each block becomes a parent of the answer.
const READ_BLOCKS: usize = 1000;
const READ_BYTES: usize = 64 << 20;

/// A block with its id.
pub type Block = (BlockRef, Payload);

/// The blocks of a store, which may be larger than memory. No method keeps a lock. Errors are for
/// the user.
pub trait Store {
    /// A bounded number of blocks, newest first: those that match best, and the latest.
    fn candidates(&self, words: &str) -> std::result::Result<Vec<Block>, String>;
    /// The next older block, or the newest.
    fn next(&self, after: Option<BlockRef>) -> std::result::Result<Option<Block>, String>;
    fn get(&self, id: BlockRef) -> std::result::Result<Option<Block>, String>;
}

/// What a query may read: the blocks that it names, or else the whole store.
pub enum Scope<'a> {
    Blocks(Vec<Block>),
    Store(&'a dyn Store),
}

/// A block, with the text that the model is given for it.
pub(super) struct BlockText {
    pub id: BlockRef,
    pub payload: Payload,
    /// What programs and prompts are given.
    pub text: String,
}

/// One query's access to its scope. It records each block that is read, and bounds how many are.
pub(super) struct Blocks<'a> {
    /// `None` if the query names its blocks.
    store: Option<&'a dyn Store>,
    named: Vec<Rc<BlockText>>,
    /// Each with its turn.
    read: BTreeMap<BlockRef, (usize, Rc<BlockText>)>,
    blocks_left: usize,
    bytes_left: usize,
}

impl<'a> Blocks<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        let (store, named) = match scope {
            Scope::Blocks(blocks) => (None, blocks.into_iter().map(document).collect()),
            Scope::Store(store) => (Some(store), Vec::new()),
        };
        let read = BTreeMap::new();
        Self { store, named, read, blocks_left: READ_BLOCKS, bytes_left: READ_BYTES }
    }

    pub fn renew_allowance(&mut self) {
        (self.blocks_left, self.bytes_left) = (READ_BLOCKS, READ_BYTES);
    }

    pub fn named(&self) -> &[Rc<BlockText>] {
        &self.named
    }

    pub fn candidates(&self, words: &str) -> Result<Vec<Rc<BlockText>>> {
        let Some(store) = self.store else { return Ok(self.named.clone()) };
        Ok(store.candidates(words).map_err(Error::Fatal)?.into_iter().map(document).collect())
    }

    pub fn search(&self, words: &str, limit: usize) -> Result<Vec<Passage>> {
        Ok(passages::best(&self.candidates(words)?, words, limit))
    }

    pub fn next(&self, after: Option<BlockRef>) -> Result<Option<Rc<BlockText>>> {
        let Some(store) = self.store else {
            let mut rest = self.named.iter();
            if let Some(after) = after {
                rest.find(|document| document.id == after);
            }
            return Ok(rest.next().cloned());
        };
        Ok(store.next(after).map_err(Error::Fatal)?.map(document))
    }

    pub fn get(&self, id: BlockRef) -> Result<Option<Rc<BlockText>>> {
        match (self.read.get(&id), self.store) {
            (Some((_, document)), _) => Ok(Some(document.clone())),
            (None, Some(store)) => Ok(store.get(id).map_err(Error::Fatal)?.map(document)),
            (None, None) => Ok(self.named.iter().find(|document| document.id == id).cloned()),
        }
    }

    /// Every block, unless they hold more than `bytes` together.
    pub fn all_within(&self, mut bytes: usize) -> Result<Option<Vec<Rc<BlockText>>>> {
        let mut all: Vec<Rc<BlockText>> = Vec::new();
        while let Some(document) = self.next(all.last().map(|last| last.id))? {
            match bytes.checked_sub(document.text.len()) {
                Some(left) if all.len() < READ_BLOCKS => bytes = left,
                _ => return Ok(None),
            }
            all.push(document);
        }
        Ok(Some(all))
    }

    /// It must succeed before any byte of the block goes to a program or into a prompt.
    pub fn record(&mut self, document: &Rc<BlockText>) -> Result<()> {
        if self.read.contains_key(&document.id) {
            return Ok(());
        }
        let blocks = self.blocks_left.checked_sub(1);
        let left = blocks.zip(self.bytes_left.checked_sub(document.payload.bytes()));
        (self.blocks_left, self.bytes_left) = left.ok_or_else(|| {
            Error::limit(format!("{READ_BLOCKS} blocks or {} MiB read", READ_BYTES >> 20))
        })?;
        self.read.insert(document.id, (self.read.len(), document.clone()));
        Ok(())
    }

    pub fn has_read(&self) -> bool {
        !self.read.is_empty()
    }

    /// In the order of first reading.
    pub fn into_read(self) -> Vec<Block> {
        let in_order: BTreeMap<_, _> = self.read.into_values().collect();
        in_order.into_values().map(|document| (document.id, document.payload.clone())).collect()
    }
}

/// A block's text, then its structured content if that says something else.
fn document((id, payload): Block) -> Rc<BlockText> {
    let mut text = permit_base::text::without_mark(&payload.datum.text).to_owned();
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
    let repeats = |value: &Value| {
        *value == text || permit_kernel::json::parse(&text).is_ok_and(|parsed| parsed == *value)
    };
    let extra = payload.extra.as_ref().and_then(|extra| serde_json::from_str::<Value>(extra).ok());
    let structured = extra.as_ref().and_then(|extra| extra.get("structured"));
    let repeats_a_batch = |value: &Value| {
        value.is_array()
            && permit_kernel::json::parse(&text).is_ok_and(|outputs| each_repeats(value, &outputs))
    };
    let structured =
        structured.filter(|value| !only_repeats(value, repeats) && !repeats_a_batch(value));
    // A program's `JSON.parse` would round the long numbers.
    if is_json {
        text = quote_for_javascript(&unescape_letters(&text));
    }
    if let Some(structured) = structured {
        text = format!("{text}\n{}", quote_for_javascript(&structured.to_string()));
    }
    Rc::new(BlockText { id, payload, text })
}

/// The same JSON with `\u00e9` as `é`, which a search can match and a model can copy.
fn unescape_letters(json: &str) -> String {
    static ESCAPES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\\\\|(?:\\u[0-9a-fA-F]{4})+").ok());
    let rewrite = |found: &Captures<'_>| {
        let escaped = found.get_match().as_str();
        let plain = serde_json::from_str::<Value>(&format!("\"{escaped}\""));
        let quoted = plain.map(|plain| plain.to_string()).unwrap_or_default();
        let inner = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inner.unwrap_or(escaped).to_owned()
    };
    ESCAPES.as_ref().map_or(json.into(), |escapes| escapes.replace_all(json, rewrite)).into_owned()
}
