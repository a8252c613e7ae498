//! Lends the store to the reader model, one short transaction at a time.

use super::verbatim::occurs_in;
use super::{candidates, named, with_payload};
use crate::memory::Memory;
use permit_kernel::{BlockRef, Facts, Finding, Payload, Query, ReadableId};
use permit_models::ModelConfig;
use permit_reader::model::{Block, Found, Scope, Store};
use permit_store::View;

/// The index knows only which words a block holds, and long blocks hold most. So many are taken,
/// for the reader to rank their passages.
const CANDIDATES: usize = 500;
const CANDIDATE_BYTES: usize = 16 << 20;

pub(super) fn find(memory: &Memory, model: &ModelConfig, query: &Query) -> Result<Finding, String> {
    let mut corpus = Corpus { memory, shared: Vec::new() };
    let scope = if query.from.is_empty() {
        memory.index_untrusted().map_err(|error| error.to_string())?;
        corpus.shared = memory.shared_blocks(&query.question).map_err(|error| error.to_string())?;
        Scope::Store(&corpus)
    } else {
        Scope::Blocks(corpus.read(|view| named(view, query))??)
    };
    let mut query = query.clone();
    if permit_reader::depends_on_today(&query.question) {
        query.question += &memory.today().strftime(" (Today is %A, %F.)").to_string();
    }
    let Found { value, mut read } = permit_reader::model::read(model, &query, scope)?;
    read.sort_by_cached_key(|(_, payload)| !occurs_in(&value, &[payload]));
    let verbatim = occurs_in(&value, &Vec::from_iter(read.iter().map(|(_, payload)| payload)));
    Ok(Finding { value, read: read.into_iter().map(|(id, _)| id).collect(), verbatim })
}

/// The store, and the community's items that match the question.
struct Corpus<'a> {
    memory: &'a Memory,
    shared: Vec<Block>,
}

impl Corpus<'_> {
    fn read<T>(&self, work: impl FnOnce(&View<'_>) -> T) -> Result<T, String> {
        self.memory.read(work).map_err(|error| error.to_string())
    }
}

impl Store for Corpus<'_> {
    fn candidates(&self, words: &str) -> Result<Vec<Block>, String> {
        let found = self
            .memory
            .searching(words, |view| candidates(view, words, CANDIDATES, CANDIDATE_BYTES));
        found.map(|found| [found, self.shared.clone()].concat()).map_err(|error| error.to_string())
    }

    /// The untrusted tier, then the readable one.
    fn next(&self, after: Option<BlockRef>) -> Result<Option<Block>, String> {
        let (mut untrusted, readable) = match after {
            None => (u64::MAX, u64::MAX),
            Some(BlockRef::Untrusted(id)) => (id.0, u64::MAX),
            Some(BlockRef::Readable(id)) => (0, id.0),
        };
        while let Some(id) = self.read(|view| view.held_before(untrusted))? {
            if let Some(block) = self.get(BlockRef::Untrusted(id))? {
                return Ok(Some(block));
            }
            untrusted = id.0;
        }
        let end = readable.min(self.read(|view| view.state().counters.readable)? + 1);
        let readable = (1..end).rev().map(ReadableId).map(BlockRef::Readable);
        readable.filter_map(|id| self.get(id).transpose()).next().transpose()
    }

    /// As in a search, nothing that was withdrawn and no earlier answer.
    fn get(&self, id: BlockRef) -> Result<Option<Block>, String> {
        if let Some(shared) = self.shared.iter().find(|(other, _)| *other == id) {
            return Ok(Some(shared.clone()));
        }
        self.read(|view| match id {
            BlockRef::Untrusted(id) => {
                with_payload(view.untrusted(id).filter(|block| !block.origin.repeats_others())?)
            }
            BlockRef::Readable(readable) => {
                let block = view.readable(readable).filter(|block| view.state().is_live(block))?;
                Some((id, Payload { datum: block.datum, extra: None, about: String::new() }))
            }
        })
    }
}
