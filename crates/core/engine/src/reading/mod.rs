//! Gives the reader its blocks, and notes which ones those were.

mod meaning;
mod model;
mod verbatim;

use crate::memory::Memory;
use permit_kernel::{BlockRef, Facts, Finding, Kind, Payload, Query, Untrusted, UntrustedId};
use permit_store::View;
use std::collections::{BTreeMap, BTreeSet};
use verbatim::occurs_in;

/// What one query may read.
const READ_BYTES: usize = 64 << 20;
/// From each tier, when a query names no handle.
const CANDIDATES: usize = 30;
/// The latest blocks are what a vague question most likely means.
const LATEST: usize = 5;

/// A function that answers in the reader's place, in an evaluation.
pub(crate) type Reader = std::sync::Arc<dyn Fn(&Query) -> Option<serde_json::Value> + Send + Sync>;
type Block = (BlockRef, Payload);

/// Answers a query, with the reader that the settings name. The error is for the user.
pub(crate) fn find(
    memory: &Memory,
    other: Option<Reader>,
    query: &Query,
) -> Result<Finding, String> {
    if let Some(value) = other.and_then(|reader| reader(query)) {
        let blocks =
            memory.read(|view| named(view, query)).map_err(|error| error.to_string())??;
        let verbatim =
            occurs_in(&value, &Vec::from_iter(blocks.iter().map(|(_, payload)| payload)));
        return Ok(Finding {
            value,
            read: blocks.into_iter().map(|(block, _)| block).collect(),
            verbatim,
        });
    }
    let Some(model) = &memory.config().models.reader else { return built_in(memory, query) };
    // A path is exact, and needs no model. Nor do fields that name keys, if no question picks records.
    if query.fields.is_empty() && query.path.is_some() {
        return built_in(memory, query);
    }
    if !query.fields.is_empty()
        && query.question.trim().is_empty()
        && let Ok(finding) = built_in(memory, query)
    {
        return Ok(finding);
    }
    if query.path.is_none() {
        return model::find(memory, model, query);
    }
    let by_path = Query { kind: Some(Kind::List), fields: BTreeMap::new(), ..query.clone() };
    model::find_within(memory, model, query, built_in(memory, &by_path)?)
}

/// What a search of the whole store looks for.
fn words_of(query: &Query) -> String {
    let words = [&query.question].into_iter().chain(&query.path).chain(&query.choices);
    Vec::from_iter(words.chain(query.fields.values()).map(String::as_str)).join(" ")
}

fn built_in(memory: &Memory, query: &Query) -> Result<Finding, String> {
    let words = words_of(query);
    let search = |view: &View<'_>| {
        let has_more = || view.search_untrusted(&words, CANDIDATES + 1).count() > CANDIDATES;
        if query.wanted() == Some(Kind::List) && has_more() {
            return Err(format!(
                "more than {CANDIDATES} blocks match, so the list would be only a part; name the \
                 handles to look in"
            ));
        }
        Ok(candidates(view, &words, CANDIDATES, usize::MAX))
    };
    let blocks = match query.from.is_empty() {
        true => memory.index_untrusted().and_then(|()| memory.searching(&words, search)),
        false => memory.read(|view| named(view, query)),
    };
    let mut blocks = blocks.map_err(|error| error.to_string())??;
    if query.from.is_empty() {
        blocks.extend(memory.shared_blocks(&words).map_err(|error| error.to_string())?);
    }
    let all: Vec<&Block> = blocks.iter().collect();
    let (finding, used) = match read(memory, query, &all) {
        Ok(found) => found,
        Err(reason) if !permit_reader::lacked_words(&reason) => return Err(reason),
        Err(miss) => {
            let closest = meaning::closest(memory, query, &blocks);
            return closest.map_err(|error| error.to_string())?.ok_or(miss);
        }
    };
    if !query.from.is_empty() {
        return Ok(finding);
    }
    // Which blocks it used is only the reader's claim, so it must answer again from those alone.
    let claimed: Vec<&Block> = used.iter().filter_map(|index| blocks.get(*index)).collect();
    let again =
        read(memory, query, &claimed).ok().filter(|(again, _)| again.value == finding.value);
    Ok(again.map_or(finding, |(again, _)| again))
}

/// Every block counts as read. Those that the reader says it used come first.
fn read(
    memory: &Memory,
    query: &Query,
    blocks: &[&Block],
) -> Result<(Finding, Vec<usize>), String> {
    let payloads: Vec<&Payload> = blocks.iter().map(|(_, payload)| payload).collect();
    let found = permit_reader::read(query, &payloads, &memory.time_zone())?;
    let mut read: Vec<_> = blocks.iter().map(|(block, _)| *block).enumerate().collect();
    read.sort_by_key(|(index, _)| !found.used.contains(index));
    let read = read.into_iter().map(|(_, block)| block).collect();
    let verbatim = occurs_in(&found.value, &payloads);
    Ok((Finding { value: found.value, read, verbatim }, found.used))
}

fn named(view: &View<'_>, query: &Query) -> Result<Vec<Block>, String> {
    let mut seen = BTreeSet::new();
    let mut room = READ_BYTES;
    let mut blocks = Vec::new();
    let mut empty = None;
    for handle in query.from.iter().filter(|handle| seen.insert(**handle)) {
        let Some(block) = view.held(*handle).and_then(with_payload) else {
            empty = Some(handle);
            continue;
        };
        let too_much = || format!("the handles hold more than {READ_BYTES} bytes together");
        room = room.checked_sub(block.1.bytes()).ok_or_else(too_much)?;
        blocks.push(block);
    }
    if blocks.is_empty() {
        return Err("the handles that it was to look in hold nothing".into());
    }
    if let Some(handle) = empty.filter(|_| query.wanted() == Some(Kind::List)) {
        return Err(format!(
            "{handle} holds nothing, so the list would be only a part; call its tool again, or \
             leave it out"
        ));
    }
    Ok(blocks)
}

/// The best matches of both tiers, as many as fit: untrusted blocks newest first, then readable ones.
/// The search for untrusted ones ends at `count` of them, or once it has `enough` bytes.
fn candidates(view: &View<'_>, words: &str, count: usize, enough: usize) -> Vec<Block> {
    let state = view.state();
    let latest = (state.evicted_through + 1..=state.counters.untrusted).rev().take(4 * LATEST);
    let latest = latest.filter_map(|id| view.untrusted(UntrustedId(id)));
    let latest = latest.filter(|block| !block.origin.repeats_others()).take(LATEST);
    let mut loaded = 0;
    let best = view.search_untrusted(words, count).take_while(|block| {
        let before = loaded;
        loaded += block.payload.as_ref().map_or(0, Payload::bytes);
        before < enough
    });
    let untrusted = best.chain(latest).filter_map(with_payload);
    let readable = view.search(words, CANDIDATES).into_iter().map(|block| {
        let payload = Payload { datum: block.datum, extra: None, about: String::new() };
        (BlockRef::Readable(block.id), payload)
    });

    let (mut seen, mut room) = (BTreeSet::new(), READ_BYTES);
    let fitting = readable.chain(untrusted).filter(|(block, payload)| {
        seen.insert(*block) && room.checked_sub(payload.bytes()).map(|left| room = left).is_some()
    });
    let mut blocks: Vec<Block> = fitting.collect();
    blocks.sort_by_key(|(block, _)| std::cmp::Reverse(*block));
    blocks
}

/// An import's name, and what its records claim of themselves, answer no question.
fn with_payload(block: Untrusted) -> Option<Block> {
    let is_head = permit_store::is_import_head(&block);
    let mut payload = block.payload.filter(|_| !is_head)?;
    payload.extra.take_if(|_| block.origin == permit_kernel::Origin::Import);
    Some((BlockRef::Untrusted(block.id), payload))
}
