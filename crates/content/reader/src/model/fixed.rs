//! Our own programs, for a model whose programs lead nowhere and for questions that need none.

use super::blocks::BlockText;
use super::direct::{self, BETWEEN_TEXTS, PROMPT_BYTES};
use super::error::Result;
use super::passages::Passage;
use super::rows;
use super::session::Session;
use permit_kernel::{Kind, Query};
use serde_json::Value;
use std::collections::BTreeSet;
use std::rc::Rc;

/// How many prompts' worth of blocks an overview of the whole store reads.
const OVERVIEW_PROMPTS: usize = 4;

/// Every block, if one call can read them all.
pub(super) fn small_input(
    session: &Session<'_>,
    query: &Query,
) -> Result<Option<Vec<Rc<BlockText>>>> {
    let all = session.blocks.all_within(prompt_bytes(session))?;
    Ok(all.filter(|all| direct::fits(session, query, &joined(all))))
}

pub(super) fn read_whole(
    session: &mut Session<'_>,
    query: &Query,
    documents: &[Rc<BlockText>],
) -> Result<Option<Value>> {
    documents.iter().try_for_each(|document| session.blocks.record(document))?;
    direct::ask(session, query, &joined(documents))
}

/// Whether the query wants rows from named blocks, and the allowance covers reading all of those.
pub(super) fn can_read_all_rows(session: &Session<'_>, query: &Query) -> bool {
    let named = session.blocks.named();
    rows::are_wanted(query)
        && !named.is_empty()
        && direct::between_records(session, query, &joined(named)).is_ok()
}

/// Of the named blocks, or of the newest that the question may mean.
pub(super) fn overview(session: &mut Session<'_>, query: &Query) -> Result<Option<Value>> {
    let mut documents = session.blocks.candidates(&query.question)?;
    if session.blocks.named().is_empty() {
        let room = OVERVIEW_PROMPTS * prompt_bytes(session);
        let mut before = 0;
        documents.retain(|document| {
            let is_kept = before == 0 || before + document.text.len() <= room;
            before += if is_kept { document.text.len() } else { 0 };
            is_kept
        });
    }
    read_whole(session, query, &documents)
}

/// The best passages, then one call. Named blocks are read whole for a list, which must be
/// complete, or if no word of the question is in them.
pub(super) fn search_and_ask(session: &mut Session<'_>, query: &Query) -> Result<Option<Value>> {
    let mut passages = best_passages(session, query)?;
    let named = session.blocks.named().to_vec();
    if !named.is_empty() && (passages.is_empty() || query.wanted() == Some(Kind::List)) {
        return read_whole(session, query, &named);
    }
    let text = |all: &[Passage]| Vec::from_iter(all.iter().map(Passage::text)).join(BETWEEN_TEXTS);
    while passages.len() > 1 && !direct::fits(session, query, &text(&passages)) {
        passages.pop();
    }
    passages.iter().try_for_each(|passage| session.blocks.record(&passage.document))?;
    direct::ask(session, query, &text(&passages))
}

/// Fields may lie far apart, so each has a search of its own, and the best for each come first.
fn best_passages(session: &Session<'_>, query: &Query) -> Result<Vec<Passage>> {
    let limit = passages_per_prompt(session);
    let words = format!("{} {}", query.question, query.choices.join(" "));
    let mut ranked = Vec::new();
    for words in [words.as_str()].into_iter().chain(rows::descriptions(query)) {
        ranked.extend(session.blocks.search(words, limit)?.into_iter().enumerate());
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut seen = BTreeSet::new();
    let passages = ranked.into_iter().map(|(_, passage)| passage);
    let fresh = passages.filter(|it| seen.insert((it.document.id, it.range.start)));
    Ok(fresh.take(limit.max(1 + query.fields.len())).collect())
}

/// A model with a small context is also more easily distracted.
pub(super) fn passages_per_prompt(session: &Session<'_>) -> usize {
    (session.model.context_tokens() / 1200).clamp(3, 24)
}

/// At most: a byte is counted as a token.
fn prompt_bytes(session: &Session<'_>) -> usize {
    session.model.context_tokens().min(PROMPT_BYTES)
}

fn joined(documents: &[Rc<BlockText>]) -> String {
    Vec::from_iter(documents.iter().map(|document| document.text.as_str())).join(BETWEEN_TEXTS)
}
