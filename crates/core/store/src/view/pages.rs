//! Listings for the owner that take no longer in a larger store.

use super::View;
use crate::row::scope_column;
use permit_kernel::{Facts, Readable, ReadableId, Scope, Untrusted, UntrustedId};
use std::collections::BTreeSet;
use std::ops::Range;

/// How many rows one page passes over, where no index finds them.
const WINDOW: u64 = 20_000;
/// How many settled notes one page passes over.
const NOTES: usize = 400;
const TOOLS: usize = 2000;

/// One page of a listing, newest first. It can be short, or even empty, and still have a next one.
#[derive(Debug, Clone, PartialEq)]
pub struct Paged<T> {
    pub items: Vec<T>,
    /// The `before` of the next page.
    pub next: Option<u64>,
}

/// A part of the readable tier.
#[derive(Debug, Clone, PartialEq)]
pub enum BlockGroup {
    Live,
    Forgotten,
    /// The live values that are confirmed for this tool.
    Granted(String),
}

impl View<'_> {
    pub fn blocks_in(&self, group: &BlockGroup, before: u64, limit: usize) -> Paged<Readable> {
        let state = self.state();
        let end = before.min(state.counters.readable + 1);
        let lapsed = state.lapsed_through;
        let (ids, unseen) = match group {
            BlockGroup::Live => {
                let (window, unseen) = window(1..end);
                (self.tables.live_in(window, lapsed, limit + 1), unseen)
            }
            BlockGroup::Forgotten => (self.tables.withdrawn_before(end, limit + 1), None),
            BlockGroup::Granted(tool) => {
                let scope = Scope::Tool(tool.clone());
                (self.tables.granted_in(scope_column(&scope), lapsed + 1..end, limit + 1), None)
            }
        };
        let belongs = |block: &Readable| match group {
            BlockGroup::Live => state.is_live(block),
            BlockGroup::Forgotten => block.withdrawn,
            BlockGroup::Granted(tool) => state.is_live(block) && block.label.tool() == Some(tool),
        };
        let read = |id| self.readable(ReadableId(id)).filter(belongs);
        paged(self.noting_all(ids), limit, unseen, read)
    }

    pub fn untrusted_before(&self, before: u64, limit: usize) -> Paged<Untrusted> {
        let state = self.state();
        let (window, unseen) =
            window(state.evicted_through + 1..before.min(state.counters.untrusted + 1));
        let read = |id| self.untrusted(UntrustedId(id)).filter(|block| block.payload.is_some());
        paged(self.noting_all(self.tables.untrusted_in(window, limit + 1)), limit, unseen, read)
    }

    /// The newest untrusted block before this one that still has its content. It is a hint.
    pub fn held_before(&self, before: u64) -> Option<UntrustedId> {
        let ids = self.state().evicted_through + 1..before.min(self.state().counters.untrusted + 1);
        self.noting_all(self.tables.untrusted_in(ids, 1)).pop().map(UntrustedId)
    }

    /// The notes that await the owner, each text once.
    pub fn notes_before(&self, before: u64, limit: usize) -> Paged<Untrusted> {
        let ids = self.tables.notes_between(self.state().evicted_through, before, NOTES + 1);
        let mut seen = BTreeSet::new();
        let mut notes = Vec::new();
        for (looked_at, id) in self.noting_all(ids).into_iter().enumerate() {
            if notes.len() == limit || looked_at == NOTES {
                return Paged { items: notes, next: Some(id + 1) };
            }
            let note = self.untrusted(UntrustedId(id));
            notes.extend(note.filter(|note| self.is_new_waiting_note(note, &mut seen)));
        }
        Paged { items: notes, next: None }
    }

    /// The tools that have a live confirmed value.
    pub fn granted_tools(&self) -> Vec<String> {
        let next = |after: &String| self.noting(self.tables.next_granted_scope(after));
        let unlapsed = self.state().lapsed_through + 1..u64::MAX;
        let tool_of = |scope: String| {
            let newest = self.noting_all(self.tables.granted_in(&scope, unlapsed.clone(), 8));
            newest.into_iter().find_map(|id| self.live(id)?.label.tool().map(String::from))
        };
        std::iter::successors(next(&String::new()), next).take(TOOLS).filter_map(tool_of).collect()
    }

    /// It grows whenever the transcript does. It is a hint, and not verified.
    pub fn transcript_mark(&self) -> u64 {
        self.noting_all(self.tables.transcript_before(u64::MAX, 1)).pop().unwrap_or_default()
    }
}

/// The newest part of a range, and where that starts if it is not all.
fn window(ids: Range<u64>) -> (Range<u64>, Option<u64>) {
    let start = ids.end.saturating_sub(WINDOW).max(ids.start);
    (start..ids.end, (start > ids.start).then_some(start))
}

/// `ids` holds one more than `limit` if the page is full.
fn paged<T>(
    mut ids: Vec<u64>,
    limit: usize,
    unseen: Option<u64>,
    read: impl FnMut(u64) -> Option<T>,
) -> Paged<T> {
    let next = ids.get(limit).map(|first_left| first_left + 1).or(unseen);
    ids.truncate(limit);
    Paged { items: ids.into_iter().filter_map(read).collect(), next }
}
