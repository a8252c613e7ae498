//! Every block that is held, found through the log, so that a deleted row cannot go unnoticed.

use super::View;
use crate::log::Ruling;
use crate::row::Table;
use crate::{Error, Logged, Result};
use permit_kernel::{BlockRef, Content, Decider, Entry, Facts};
use serde_json::Value;
use std::ops::Range;

const PAGE_RECORDS: usize = 256;
const PAGE_BYTES: usize = 4 << 20;

/// A block, with all that its record says of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Holding {
    pub logged: Logged,
    /// Its source class, as the log names it.
    pub source: Value,
    /// Who accepted it.
    pub decider: Option<Decider>,
    /// Forgotten, revoked, or past its lease.
    pub is_withdrawn: bool,
}

impl View<'_> {
    /// The blocks of the first of these `records`, which are taken off the range, and how many of
    /// those were refused.
    pub fn holdings(&self, records: &mut Range<u64>) -> (Vec<Holding>, u64) {
        let mut holdings = Vec::new();
        let mut refused = 0;
        let mut bytes = 0;
        for index in records.take(PAGE_RECORDS) {
            let holding = self.holding(index);
            refused += u64::from(holding.is_err());
            let Some(holding) = self.noting(holding) else { continue };
            bytes += match &holding.logged.change.content {
                Content::Readable(datum) => datum.text.len(),
                Content::Untrusted(payload) => payload.bytes(),
                _ => 0,
            };
            holdings.push(holding);
            if bytes > PAGE_BYTES {
                break;
            }
        }
        (holdings, refused)
    }

    /// The blocks that this one was made from.
    pub fn parents(&self, block: BlockRef) -> Vec<BlockRef> {
        self.fetch_block(block).map(|it| it.record.provenance.parents.clone()).unwrap_or_default()
    }

    fn holding(&self, index: u64) -> Result<Option<Holding>> {
        let record = self.required_record(index)?;
        let place = match record.entry().filter(|_| self.known.ledger.keeps_content(&record)) {
            Some(Entry::Readable { id, .. }) => Table::Readable.at(id.0),
            Some(Entry::Untrusted { id, .. }) => Table::Untrusted.at(id.0),
            _ => return Ok(None),
        };
        let Some(logged) = self.fetch(place)?.and_then(|_| self.logged(index)) else {
            return Error::tampered(format!("{place} is missing"));
        };
        let is_withdrawn = match logged.change.entry {
            Entry::Untrusted { id, .. } => self.untrusted(id).is_none_or(|it| it.payload.is_none()),
            _ => self.live(place.id).is_none(),
        };
        let decider = match &record.provenance.decision {
            Some(Ruling::Allow { decider, .. }) => Some(decider.clone()),
            Some(Ruling::Quarantine) | None => None,
        };
        let source = serde_json::to_value(record.provenance.source)?;
        Ok(Some(Holding { logged, source, decider, is_withdrawn }))
    }
}
