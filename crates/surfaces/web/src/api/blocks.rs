//! Looking through both tiers.

use super::{Nothing, parse};
use crate::problem::{Problem, Result};
use permit_display::web;
use permit_kernel::limits::{QUESTION_BYTES, REVIEW_BLOCKS};
use permit_kernel::{BlockRef, Label, Readable, Recalled, Scope, Untrusted, UntrustedId};
use permit_member::protocol::ItemId;
use permit_owner::{BlockGroup, ImportSummary, Owner, Paged};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const PAGE: usize = 30;
const ROW_BYTES: usize = 400;
/// What one block may show, or put in an editor.
const WHOLE_BYTES: usize = 256 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Wanted {
    Readable,
    /// What the community adds to `recall`.
    Promoted,
    Forgotten,
    Untrusted,
    Pinned,
    Notes,
    Granted(String),
}

#[derive(Deserialize)]
pub(super) struct Listing {
    shelf: Wanted,
    before: Option<u64>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Search {
    query: String,
}

#[derive(Deserialize)]
pub(super) struct Named {
    id: String,
}

#[derive(Deserialize)]
pub(super) struct Resumed {
    id: String,
    after: Option<UntrustedId>,
}

pub(super) fn shelf(owner: &Owner, Listing { shelf, before, limit }: Listing) -> Result {
    let (before, limit) = (before.unwrap_or(u64::MAX), limit.unwrap_or(PAGE).clamp(1, PAGE));
    let shelf = match shelf {
        Wanted::Readable => BlockGroup::Live,
        Wanted::Forgotten => BlockGroup::Forgotten,
        Wanted::Granted(tool) => BlockGroup::Granted(tool),
        Wanted::Pinned => {
            let ids = owner.pinned()?.into_iter().map(|block| block.id);
            return Ok(json!({"items": readable_rows(owner, &fetch(owner, ids)?)?}));
        }
        Wanted::Promoted => {
            let before = u32::try_from(before).ok().map(ItemId);
            let Paged { items, next } = owner.recallable_items(before, PAGE as u32)?;
            return Ok(
                json!({"items": items.iter().map(shared_row).collect::<Value>(), "next": next}),
            );
        }
        Wanted::Notes => {
            let Paged { items, next } = owner.notes_before(before, REVIEW_BLOCKS)?;
            return Ok(json!({"items": untrusted_rows(&items), "next": next}));
        }
        Wanted::Untrusted => {
            let Paged { items, next } = owner.untrusted_before(before, limit)?;
            return Ok(json!({"items": untrusted_rows(&items), "next": next}));
        }
    };
    let Paged { items, next } = owner.blocks_in(&shelf, before, limit)?;
    Ok(json!({"items": readable_rows(owner, &items)?, "next": next}))
}

pub(super) fn search(owner: &Owner, Search { query }: Search) -> Result {
    if query.len() > QUESTION_BYTES {
        return Err(Problem::bad_request(format!("the search is over {QUESTION_BYTES} bytes")));
    }
    let mut found = Vec::new();
    for block in owner.recall(&query, PAGE)? {
        match block.label {
            "community" => found.push(shared_row(&block)),
            _ => found.extend(readable_rows(owner, &fetch(owner, [block.id].into_iter())?)?),
        }
    }
    Ok(json!({
        "readable": found,
        "untrusted": untrusted_rows(&owner.search_untrusted(&query, PAGE)?),
        "limit": PAGE,
    }))
}

pub(super) fn imports(owner: &Owner, _: Nothing) -> Result {
    let describe = |import: &ImportSummary| {
        let first = owner.import_page(import.id, None, 1)?;
        Ok(json!({
            "id": import.id.to_string(),
            "name": web::zone(&import.name, ROW_BYTES),
            "day": import.day.0,
            "records": import.records,
            "settled": first.records.is_empty() && first.next.is_none(),
        }))
    };
    owner.imports()?.iter().map(describe).collect()
}

/// The next records of an import that wait for the owner, as many as one pane takes.
pub(super) fn import_batch(owner: &Owner, Resumed { id, after }: Resumed) -> Result {
    let page = owner.import_page(parse(&id)?, after, REVIEW_BLOCKS)?;
    let ids: Value = page.records.iter().map(|record| record.id.to_string()).collect();
    Ok(json!({"ids": ids, "next": page.next}))
}

pub(super) fn whole(owner: &Owner, Named { id }: Named) -> Result {
    let block = block_ref(&id)?;
    let datum = match block {
        BlockRef::Readable(id) => owner.readable_block(id)?.map(|block| block.datum),
        BlockRef::Untrusted(id) => {
            owner.untrusted_block(id)?.and_then(|block| Some(block.payload?.datum))
        }
    };
    let text = datum.ok_or_else(|| Problem::missing(format_args!("block {block}")))?.text;
    let raw = Some(&text).filter(|text| text.len() <= WHOLE_BYTES);
    Ok(json!({"text": web::zone(&text, WHOLE_BYTES), "raw": raw}))
}

/// `key` names a tool in later requests, and is never drawn.
pub(super) fn tools(owner: &Owner, _: Nothing) -> Result {
    let takers = owner.auto_approvals()?;
    let all = [&takers.of_confirmed_values, &takers.of_any_literal, &takers.of_round_trips];
    let describe = |tool: &String| {
        let name = web::tool_name(tool);
        json!({
            "key": tool,
            "name": name,
            "odd_name": (name != tool).then(|| web::zone(tool, ROW_BYTES)),
            "confirmed_values": takers.of_confirmed_values.contains(tool),
            "any_literal": takers.of_any_literal.contains(tool),
            "round_trip": takers.of_round_trips.contains(tool),
        })
    };
    let tools: BTreeSet<_> = all.into_iter().flatten().collect();
    let tools: Value = tools.into_iter().map(describe).collect();
    Ok(json!({"tools": tools, "typed_values_pass": takers.typed_values_pass}))
}

pub(super) fn block_ref(id: &str) -> Result<BlockRef> {
    match id.starts_with('u') {
        true => parse(id).map(BlockRef::Untrusted),
        false => parse(id).map(BlockRef::Readable),
    }
}

fn fetch(owner: &Owner, ids: impl Iterator<Item = String>) -> Result<Vec<Readable>> {
    let blocks = ids.filter_map(|id| owner.readable_block(id.parse().ok()?).transpose());
    Ok(blocks.collect::<permit_owner::Result<_>>()?)
}

fn readable_rows(owner: &Owner, blocks: &[Readable]) -> Result<Vec<Value>> {
    let pinned: BTreeSet<_> = owner.pinned()?.into_iter().map(|block| block.id).collect();
    let row = |block: &Readable| {
        let origin = match &block.label {
            Label::Typed => "typed by you".into(),
            Label::Confirmed(scope) => format!("confirmed for {}", permit_display::scope(scope)),
        };
        json!({
            "id": block.id.to_string(),
            "label": block.label.name(),
            "origin": origin,
            "day": block.day.0,
            "text": web::zone(&block.datum.text, ROW_BYTES),
            "forgotten": block.withdrawn,
            "pinned": pinned.contains(&block.id.to_string()),
        })
    };
    Ok(blocks.iter().map(row).collect())
}

/// A community's item is no block of this store.
fn shared_row(item: &Recalled) -> Value {
    let tool = item.scope.as_deref().filter(|tool| *tool != Scope::Read.name());
    json!({
        "id": item.id,
        "label": item.label,
        "origin": format!("promoted by your community for {}", tool.map_or("reading", web::tool_name)),
        "day": item.day.0,
        "text": web::zone(&item.text, permit_member::TEXT_BYTES),
    })
}

fn untrusted_rows(blocks: &[Untrusted]) -> Value {
    let row = |block: &Untrusted| {
        let payload = block.payload.as_ref()?;
        let about = Some(&payload.about).filter(|about| !matches!(about.as_str(), "" | "{}"));
        Some(json!({
            "id": block.id.to_string(),
            "label": "untrusted",
            "origin": web::origin(&block.origin),
            "day": block.day.0,
            "text": web::zone(&payload.datum.text, ROW_BYTES),
            "about": about.map(|about| web::zone(about, ROW_BYTES / 2)),
        }))
    };
    blocks.iter().filter_map(row).collect()
}
