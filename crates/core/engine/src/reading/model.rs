//! Lends the store to the reader model, one short transaction at a time.

use super::verbatim::occurs_in;
use super::{candidates, named, with_payload, words_of};
use crate::memory::Memory;
use permit_kernel::{BlockRef, Datum, Facts, Finding, Payload, Query, ReadableId};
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
        corpus.shared =
            memory.shared_blocks(&words_of(query)).map_err(|error| error.to_string())?;
        Scope::Store(&corpus)
    } else {
        Scope::Blocks(corpus.read(|view| named(view, query))??)
    };
    let Found { value, mut read } = ask(memory, model, query, scope)?;
    read.sort_by_cached_key(|(_, payload)| !occurs_in(&value, &[payload]));
    let verbatim = occurs_in(&value, &Vec::from_iter(read.iter().map(|(_, payload)| payload)));
    Ok(Finding { value, read: read.into_iter().map(|(id, _)| id).collect(), verbatim })
}

/// Has the model read only what the query's path has selected.
pub(super) fn find_within(
    memory: &Memory,
    model: &ModelConfig,
    query: &Query,
    selection: Finding,
) -> Result<Finding, String> {
    let first = *selection.read.first().ok_or("there is nothing to read")?;
    let payload = Payload { datum: Datum::of(&selection.value), extra: None, about: String::new() };
    let value = ask(memory, model, query, Scope::Blocks(vec![(first, payload.clone())]))?.value;
    let verbatim = selection.verbatim && occurs_in(&value, &[&payload]);
    Ok(Finding { value, read: selection.read, verbatim })
}

fn ask(
    memory: &Memory,
    model: &ModelConfig,
    query: &Query,
    scope: Scope<'_>,
) -> Result<Found, String> {
    let now = jiff::Timestamp::now().to_zoned_datetime(memory.time_zone());
    permit_reader::model::read(model, query, scope, &now)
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
