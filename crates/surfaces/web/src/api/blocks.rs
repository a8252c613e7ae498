//! Looking through both tiers.

use super::rows::{Block, Rows};
use super::{Listing, Named, Nothing, parse};
use crate::error::{Error, Result};
use permit_display::web::{Zone, unusual_name, zone};
use permit_kernel::BlockRef;
use permit_kernel::limits::REVIEW_BLOCKS;
use permit_member::protocol::ItemId;
use permit_owner::{
    AutoApprovals, BlockGroup, Owner, Paged, what_a_tool_takes, what_every_tool_takes,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const PAGE: usize = 30;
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
    let rows = Rows::new(owner, None)?;
    let readable = |group| {
        let blocks = owner.blocks_in(&group, before, limit)?;
        Ok(Listing::of(blocks, |block| Some(rows.readable(block))))
    };
    let untrusted = |Paged { items, next }| Ok(Listing { items: rows.untrusted(&items)?, next });
    match query.group {
        Group::Readable => readable(BlockGroup::Live),
        Group::Forgotten => readable(BlockGroup::Forgotten),
        Group::Granted(tool) => readable(BlockGroup::Granted(tool)),
        Group::Pinned => Ok(Listing { items: rows.recalled(&rows.pinned)?, next: None }),
        Group::Promoted => {
            let before = u32::try_from(before).ok().map(ItemId);
            let Paged { items, next } = owner.recallable_items(before, PAGE as u32)?;
            Ok(Listing { items: rows.recalled(&items)?, next })
        }
        Group::Notes => untrusted(owner.notes_before(before, REVIEW_BLOCKS)?),
        Group::Untrusted => untrusted(owner.untrusted_before(before, limit)?),
    }
}

pub(super) fn whole(owner: &Owner, Named { id }: Named) -> Result<WholeText> {
    let block = block_ref(&id)?;
    let text =
        text_of(owner, block)?.ok_or_else(|| Error::missing(format_args!("block {block}")))?;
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

pub(super) fn text_of(owner: &Owner, block: BlockRef) -> Result<Option<String>> {
    let datum = match block {
        BlockRef::Readable(id) => owner.readable_block(id)?.map(|block| block.datum),
        BlockRef::Untrusted(id) => {
            owner.untrusted_block(id)?.and_then(|block| Some(block.payload?.datum))
        }
    };
    Ok(datum.map(|datum| datum.text))
}

pub(super) fn block_ref(id: &str) -> Result<BlockRef> {
    match id.starts_with('u') {
        true => parse(id).map(BlockRef::Untrusted),
        false => parse(id).map(BlockRef::Readable),
    }
}
