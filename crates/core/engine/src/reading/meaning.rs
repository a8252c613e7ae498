//! Answers with the sentence closest in meaning, where the question's words found none.

use super::verbatim::occurs_in;
use super::{Block, with_payload};
use crate::Result;
use crate::memory::{Memory, vector_of};
use permit_kernel::{BlockRef, Facts, Finding, Kind, Payload, Query};
use permit_search::{SIMILAR, passages};
use permit_store::prose_of;
use serde_json::Value;

/// Each costs a run of the model.
const SENTENCES: usize = 64;
/// From each tier, when a query names no handle.
const BLOCKS: usize = 3;

/// `None` with no model, and for a kind other than text: a value is never guessed.
pub(super) fn closest(memory: &Memory, query: &Query, named: &[Block]) -> Result<Option<Finding>> {
    let is_exact = query.path.is_some() || !query.fields.is_empty();
    if is_exact || !matches!(query.wanted(), None | Some(Kind::Text)) {
        return Ok(None);
    }
    let Some(model) = memory.model()? else { return Ok(None) };
    let Some(question) = vector_of(model, &query.question) else { return Ok(None) };
    let found = if query.from.is_empty() { best_blocks(memory, &query.question)? } else { vec![] };
    let blocks = if query.from.is_empty() { &found } else { named };

    let share = (SENTENCES / blocks.len().max(1)).max(1);
    let (mut top, mut best) = (SIMILAR, None);
    for (block, payload) in blocks.iter().take(SENTENCES) {
        for sentence in sentences(&prose_of(payload)).take(share) {
            let cosine = vector_of(model, sentence).map_or(0.0, |it| it.similarity(&question));
            if cosine > top {
                (top, best) = (cosine, Some((*block, payload, Value::from(sentence))));
            }
        }
    }
    Ok(best.map(|(source, payload, value)| {
        let mut read = Vec::from_iter(blocks.iter().map(|(block, _)| *block));
        read.sort_by_key(|block| *block != source);
        Finding { verbatim: occurs_in(&value, &[payload]), value, read }
    }))
}

fn best_blocks(memory: &Memory, question: &str) -> Result<Vec<Block>> {
    memory.searching(question, |view| {
        let readable = view.search(question, BLOCKS).into_iter().map(|block| {
            let payload = Payload { datum: block.datum, extra: None, about: String::new() };
            (BlockRef::Readable(block.id), payload)
        });
        view.search_untrusted(question, BLOCKS).filter_map(with_payload).chain(readable).collect()
    })
}

fn sentences(prose: &str) -> impl Iterator<Item = &str> {
    let sentences = prose.lines().flat_map(|line| line.split_inclusive(". "));
    sentences.flat_map(passages).map(str::trim_end)
}
