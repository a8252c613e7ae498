//! Looking through both tiers.

use super::{Listing, Named, Nothing, parse};
use crate::error::{Error, Result};
use permit_display::web::{Zone, unusual_name, zone};
use permit_kernel::limits::{QUESTION_BYTES, REVIEW_BLOCKS};
use permit_kernel::{BlockRef, Day, Label, Readable, Recalled, Scope, Untrusted, UntrustedId};
use permit_member::protocol::ItemId;
use permit_owner::{
    AutoApprovals, BlockGroup, ImportSummary, Owner, Paged, what_a_tool_takes,
    what_every_tool_takes,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const PAGE: usize = 30;
const ROW_BYTES: usize = 400;
/// What one block may show, or put in an editor.
const WHOLE_BYTES: usize = 256 << 10;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
enum Group {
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
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub(super) struct BlockQuery {
    group: Group,
    before: Option<u64>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub(super) struct ImportQuery {
    id: String,
    after: Option<u64>,
}

/// A block of either tier, or a community's item, as a row of a list.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Block {
    id: String,
    label: &'static str,
    origin: String,
    day: String,
    text: Zone,
    about: Option<Zone>,
    forgotten: bool,
    pinned: bool,
}

/// The best `limit` matches in each tier.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Found {
    readable: Vec<Block>,
    untrusted: Vec<Block>,
    limit: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Import {
    id: String,
    name: Zone,
    day: String,
    records: u64,
    settled: bool,
}

/// A block's whole text, and the same for an editor unless it is too large.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct WholeText {
    text: Zone,
    raw: Option<String>,
}

/// What the tools take without asking.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Tools {
    every_tool: &'static str,
    declared: Vec<Zone>,
    tools: Vec<Tool>,
}

/// `key` names it in later requests, and is never drawn.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Tool {
    key: String,
    name: String,
    unusual_name: Option<Zone>,
    takes: Vec<&'static str>,
    has_confirmed_values: bool,
}

pub(super) fn list(owner: &Owner, query: BlockQuery) -> Result<Listing<Block>> {
    let before = query.before.unwrap_or(u64::MAX);
    let limit = query.limit.unwrap_or(PAGE).clamp(1, PAGE);
    let pinned = owner.pinned()?;
    let readable = |group| {
        let blocks = owner.blocks_in(&group, before, limit)?;
        Ok(Listing::of(blocks, |block| Some(readable_row(block, &pinned))))
    };
    match query.group {
        Group::Readable => readable(BlockGroup::Live),
        Group::Forgotten => readable(BlockGroup::Forgotten),
        Group::Granted(tool) => readable(BlockGroup::Granted(tool)),
        Group::Pinned => Ok(Listing { items: recalled_rows(owner, &pinned)?, next: None }),
        Group::Promoted => {
            let before = u32::try_from(before).ok().map(ItemId);
            let Paged { items, next } = owner.recallable_items(before, PAGE as u32)?;
            Ok(Listing { items: recalled_rows(owner, &items)?, next })
        }
        Group::Notes => Ok(Listing::of(owner.notes_before(before, REVIEW_BLOCKS)?, untrusted_row)),
        Group::Untrusted => Ok(Listing::of(owner.untrusted_before(before, limit)?, untrusted_row)),
    }
}

pub(super) fn search(owner: &Owner, query: String) -> Result<Found> {
    if query.len() > QUESTION_BYTES {
        return Err(Error::bad_request(format!("the search is over {QUESTION_BYTES} bytes")));
    }
    Ok(Found {
        readable: recalled_rows(owner, &owner.recall(&query, PAGE)?)?,
        untrusted: owner.search_untrusted(&query, PAGE)?.iter().filter_map(untrusted_row).collect(),
        limit: PAGE,
    })
}

pub(super) fn imports(owner: &Owner, _: Nothing) -> Result<Vec<Import>> {
    let row = |ImportSummary { id, name, day, records }| {
        let first = owner.import_page(id, None, 1)?;
        let settled = first.records.is_empty() && first.next.is_none();
        Ok(Import {
            id: id.to_string(),
            name: zone(&name, ROW_BYTES),
            day: day.0,
            records,
            settled,
        })
    };
    owner.imports()?.into_iter().map(row).collect()
}

/// The next records of an import that wait for the owner, as many as one pane takes.
pub(super) fn import_batch(owner: &Owner, query: ImportQuery) -> Result<Listing<String>> {
    let page = owner.import_page(parse(&query.id)?, query.after.map(UntrustedId), REVIEW_BLOCKS)?;
    let items = page.records.iter().map(|record| record.id.to_string()).collect();
    Ok(Listing { items, next: page.next.map(|id| id.0) })
}

pub(super) fn whole(owner: &Owner, Named { id }: Named) -> Result<WholeText> {
    let block = block_ref(&id)?;
    let datum = match block {
        BlockRef::Readable(id) => owner.readable_block(id)?.map(|block| block.datum),
        BlockRef::Untrusted(id) => {
            owner.untrusted_block(id)?.and_then(|block| Some(block.payload?.datum))
        }
    };
    let text = datum.ok_or_else(|| Error::missing(format_args!("block {block}")))?.text;
    Ok(WholeText {
        text: zone(&text, WHOLE_BYTES),
        raw: (text.len() <= WHOLE_BYTES).then_some(text),
    })
}

pub(super) fn tools(owner: &Owner, _: Nothing) -> Result<Tools> {
    let AutoApprovals {
        of_confirmed_values,
        of_any_literal,
        of_round_trips,
        typed_values_pass,
        declared,
    } = owner.auto_approvals()?;
    let row = |tool: &String| Tool {
        key: tool.clone(),
        name: permit_display::tool(tool).into(),
        unusual_name: unusual_name(tool),
        takes: what_a_tool_takes(of_any_literal.contains(tool), of_round_trips.contains(tool)),
        has_confirmed_values: of_confirmed_values.contains(tool),
    };
    let all = of_confirmed_values.iter().chain(&of_any_literal).chain(&of_round_trips);
    Ok(Tools {
        every_tool: what_every_tool_takes(typed_values_pass),
        declared: declared.iter().map(|text| zone(text, WHOLE_BYTES)).collect(),
        tools: BTreeSet::from_iter(all).into_iter().map(row).collect(),
    })
}

pub(super) fn block_ref(id: &str) -> Result<BlockRef> {
    match id.starts_with('u') {
        true => parse(id).map(BlockRef::Untrusted),
        false => parse(id).map(BlockRef::Readable),
    }
}

impl Block {
    fn new(id: impl ToString, label: &'static str, origin: String, day: &Day, text: Zone) -> Self {
        let (id, day) = (id.to_string(), day.to_string());
        Self { id, label, origin, day, text, about: None, forgotten: false, pinned: false }
    }
}

fn readable_row(block: &Readable, pinned: &[Recalled]) -> Block {
    let origin = match &block.label {
        Label::Typed => "typed by you".into(),
        Label::Confirmed(scope) => format!("confirmed for {}", permit_display::scope(scope)),
    };
    let text = zone(&block.datum.text, ROW_BYTES);
    let row = Block::new(block.id, block.label.name(), origin, &block.day, text);
    Block { forgotten: block.withdrawn, pinned: pinned.iter().any(|it| it.id == row.id), ..row }
}

/// A community's item is no block of this store.
fn recalled_rows(owner: &Owner, all: &[Recalled]) -> Result<Vec<Block>> {
    let pinned = owner.pinned()?;
    let mut rows = Vec::new();
    for item in all {
        if let Ok(id) = item.id.parse() {
            rows.extend(owner.readable_block(id)?.map(|block| readable_row(&block, &pinned)));
            continue;
        }
        let tool = item.scope.as_deref().filter(|tool| *tool != Scope::Read.name());
        let tool = tool.map_or("reading", permit_display::tool);
        let origin = format!("promoted by your community for {tool}");
        let text = zone(&item.text, permit_member::TEXT_BYTES);
        rows.push(Block::new(&item.id, item.label, origin, &item.day, text));
    }
    Ok(rows)
}

fn untrusted_row(block: &Untrusted) -> Option<Block> {
    let payload = block.payload.as_ref()?;
    let about = Some(&payload.about).filter(|about| !matches!(about.as_str(), "" | "{}"));
    let origin = permit_display::origin(&block.origin);
    let text = zone(&payload.datum.text, ROW_BYTES);
    let row = Block::new(block.id, "untrusted", origin, &block.day, text);
    Some(Block { about: about.map(|about| zone(about, ROW_BYTES / 2)), ..row })
}
