//! The kernel's questions.

use super::{Fetched, View};
use crate::row::Table;
use crate::sql::Index;
use crate::{Error, Result, tokens};
use permit_kernel::{
    Content, Datum, Digest, Entry, Facts, Handle, Label, PaneId, PaneStatus, Policy, Readable,
    ReadableId, Request, Scope, State, Untrusted, UntrustedId, words,
};
use std::collections::BTreeSet;

/// The first match nearly always serves.
const FIRST_PAGE: usize = 1;
const PAGE: usize = 256;

impl Facts for View<'_> {
    fn state(&self) -> &State {
        &self.known.ledger.head.state
    }

    fn policy(&self) -> &Policy {
        &self.known.policy
    }

    fn readable(&self, id: ReadableId) -> Option<Readable> {
        let Fetched { record, content } = self.noting(self.fetch(Table::Readable.at(id.0)))?;
        let (Some(Entry::Readable { label, basis, .. }), Content::Readable(datum)) =
            (record.entry(), content)
        else {
            return None;
        };
        let withdrawn = self.known.ledger.sets.withdrawn.contains(id.0);
        let label = label.clone();
        let day = self.day_of(&record);
        Some(Readable { id, label, basis: *basis, datum, day, withdrawn })
    }

    fn untrusted(&self, id: UntrustedId) -> Option<Untrusted> {
        let Fetched { record, content } = self.noting(self.fetch(Table::Untrusted.at(id.0)))?;
        let Entry::Untrusted { handle, origin, .. } = record.entry()?.clone() else {
            return None;
        };
        let is_revoked = self.known.ledger.sets.revoked.contains(record.index());
        let payload = match content {
            Content::Untrusted(payload) if !is_revoked => Some(payload),
            _ => None,
        };
        let parents = record.provenance.parents.clone();
        Some(Untrusted { id, handle, origin, day: self.day_of(&record), parents, payload })
    }

    fn held(&self, handle: Handle) -> Option<Untrusted> {
        let id = self.noting(self.tables.holder(handle.0))?;
        self.untrusted(UntrustedId(id)).filter(|block| block.handle == Some(handle))
    }

    fn pane(&self, id: PaneId) -> Option<PaneStatus> {
        self.noting(self.pane_status(id))
    }

    fn search(&self, query: &str, limit: usize) -> Vec<Readable> {
        self.noting_all(self.best_readable(query, limit))
    }

    fn search_kept(&self, query: &str, limit: usize) -> Vec<Readable> {
        self.noting_all(self.best_kept(query, limit))
    }

    fn find_typed(&self, text: &str) -> Option<Readable> {
        let holds = |typed: &str| words::is_typed_value(typed, text);
        self.live_with(&tokens::of_typed_value(text), &holds).find(|it| it.label == Label::Typed)
    }

    fn find_confirmed(&self, scope: &Scope, datum: &Datum) -> Option<Readable> {
        self.find_equal(&Label::Confirmed(scope.clone()), datum)
    }

    fn find_pane(&self, request: &Request) -> Option<PaneStatus> {
        let live = &self.state().live_panes;
        let id = (!live.is_empty()).then(|| self.latest_pane_for(request))??;
        self.pane(live.contains_key(&id).then_some(id)?)
    }
}

impl View<'_> {
    pub(super) fn latest_pane_for(&self, request: &Request) -> Option<PaneId> {
        self.noting(self.tables.latest_pane_for(&tokens::of_request(request))).map(PaneId)
    }

    pub(super) fn live(&self, id: u64) -> Option<Readable> {
        self.readable(ReadableId(id)).filter(|block| self.state().is_live(block))
    }

    /// The newest live block with this label and these bytes.
    pub fn find_equal(&self, label: &Label, datum: &Datum) -> Option<Readable> {
        let phrase = tokens::of_exact(label, datum);
        let has_the_text = |text: &str| text == datum.text;
        let newest = self.live_with(&phrase, &has_the_text).find(|it| it.label == *label);
        newest.filter(|it| it.datum == *datum)
    }

    /// This block and the live ones with its label and bytes, oldest first.
    pub fn equal_blocks(&self, block: &Readable) -> Vec<ReadableId> {
        let phrase = tokens::of_exact(&block.label, &block.datum);
        let has_its_text = |text: &str| text == block.datum.text;
        let live = self.live_with(&phrase, &has_its_text);
        let equal = live.filter(|it| it.label == block.label && it.datum == block.datum);
        BTreeSet::from_iter(equal.map(|it| it.id).chain([block.id])).into_iter().collect()
    }

    /// The live blocks that hold the phrase and have a wanted text, newest first. Near misses are
    /// passed over unverified, since a proof costs far more than a look.
    fn live_with(
        &self,
        phrase: &str,
        is_wanted: &impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Readable> {
        let mut next = Some((u64::MAX, FIRST_PAGE));
        let pages = std::iter::from_fn(move || {
            let (before, size) = next?;
            let page =
                self.noting_all(self.tables.matching(Index::Readable, &[phrase], 1..before, size));
            next = page.last().filter(|_| page.len() == size).map(|last| (*last, PAGE));
            Some(page)
        });
        let looks_right = |id: &u64| {
            self.noting(self.tables.readable_text(*id)).is_some_and(|text| is_wanted(&text))
        };
        let blocks = pages.flatten().filter(looks_right).filter_map(|id| self.live(id));
        blocks.filter(|block| is_wanted(&block.datum.text))
    }

    fn pane_status(&self, id: PaneId) -> Result<Option<PaneStatus>> {
        let mut opened = None;
        let mut decision = None;
        let mut closing = None;
        let mut is_gone = false;
        for index in self.tables.pane_events(id.0)? {
            let Some(Fetched { record, content }) = self.fetch(Table::Events.at(index))? else {
                continue;
            };
            match (record.entry(), content) {
                (Some(Entry::Opened { pane }), Content::Pane(mut shown)) if *pane == id => {
                    self.date_pane(&mut shown, &record);
                    opened = Some((*shown, Digest(record.commitment)));
                }
                (Some(Entry::Opened { pane }), _) if *pane == id => {
                    is_gone = !self.known.ledger.keeps_content(&record);
                }
                (Some(Entry::Decided { pane, decision: made }), _) if *pane == id => {
                    decision = Some(made.clone());
                }
                (Some(Entry::Closed { pane, closing: how }), _) if *pane == id => {
                    closing = Some(*how);
                }
                _ => {}
            }
        }
        // A proof cannot show that no later event exists, so the signed state has the last word.
        let standing = closing.is_none().then_some(decision.is_some());
        let signed = self.state().live_panes.get(&id).copied();
        match opened {
            None if signed.is_none() => Ok(None),
            // Only a pane whose call has run stays live without its content.
            None if is_gone && self.state().ran.contains_key(&id) => Ok(None),
            Some((pane, digest)) if signed == standing => {
                Ok(Some(PaneStatus { pane, digest, decision, closing }))
            }
            _ => Error::tampered(format!("pane {id} has lost some of its events")),
        }
    }
}
