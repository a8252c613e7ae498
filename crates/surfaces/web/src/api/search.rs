//! Searching a tier: by its index, which ranks whole words and meanings, and inside words.

use super::rows::{Block, Rows};
use crate::error::{Error, Result};
use permit_kernel::limits::QUESTION_BYTES;
use permit_kernel::{Recalled, Untrusted};
use permit_owner::{Fragments, Owner};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const PAGE: usize = 30;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub(super) struct Search {
    words: String,
    tier: Tier,
    before: Option<u64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
enum Tier {
    Readable,
    Untrusted,
}

/// One page of matches. A later page may repeat a block of the first.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Found {
    items: Vec<Block>,
    next: Option<u64>,
    /// Whether no other block matches.
    is_all: bool,
}

/// Blocks that hold all that was typed come first. Only the first page has the index's matches.
pub(super) fn search(owner: &Owner, Search { words, tier, before }: Search) -> Result<Found> {
    if words.len() > QUESTION_BYTES {
        let cause = format!("the search is over {QUESTION_BYTES} bytes");
        return Err(Error::bad_request(cause).with_hint("Search for a few words of it."));
    }
    let sought = Fragments::of(&words);
    let rows = Rows::new(owner, Some(&sought))?;
    let (is_first, before) = (before.is_none(), before.unwrap_or(u64::MAX));
    let (best, holding, others, next) = match tier {
        Tier::Readable => {
            let ranked = if is_first { owner.recall(&words, PAGE)? } else { Vec::new() };
            let (best, others): (Vec<Recalled>, _) =
                ranked.into_iter().partition(|it| sought.are_in(&it.text));
            let page = owner.readable_holding(&sought, before, PAGE)?;
            let holding = page.items.iter().map(|block| rows.readable(block)).collect();
            (rows.recalled(&best)?, holding, rows.recalled(&others)?, page.next)
        }
        Tier::Untrusted => {
            let ranked = if is_first { owner.search_untrusted(&words, PAGE)? } else { Vec::new() };
            let (best, others): (Vec<Untrusted>, _) = ranked.into_iter().partition(|block| {
                block.payload.as_ref().is_some_and(|it| sought.are_in(&it.datum.text))
            });
            let page = owner.untrusted_holding(&sought, before, PAGE)?;
            let holding = rows.untrusted(&page.items)?;
            (rows.untrusted(&best)?, holding, rows.untrusted(&others)?, page.next)
        }
    };
    let is_all = next.is_none() && best.len() + others.len() < PAGE;
    let mut seen = BTreeSet::new();
    let items = [best, holding, others].into_iter().flatten();
    Ok(Found { items: items.filter(|row| seen.insert(row.id.clone())).collect(), next, is_all })
}
