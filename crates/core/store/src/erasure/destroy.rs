//! The act of erasure, within a transaction.

use super::matcher::MatcherBuilder;
use crate::lineage::Id;
use crate::log::{Act, Body, Record, Sealed};
use crate::row::Row;
use crate::{Result, Transaction, tokens};
use permit_kernel::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// It keeps each leaf small.
const RECORDS_PER_ACT: usize = 1000;

impl Transaction<'_> {
    /// A memo that is still current is followed by its `redacted` form: a conversation with a hole
    /// in it would end there, or have the hole filled with what the client sends.
    pub(super) fn destroy(
        &mut self,
        records: &[Arc<Record>],
        mut redacted: HashMap<u64, Sealed>,
    ) -> Result<()> {
        let tables = self.view.tables;
        for records in records.chunks(RECORDS_PER_ACT) {
            let mut freed = 0;
            for record in records {
                if let Some(Id::Pane(pane)) = Id::of(record)
                    && let Some(grant) = self.view.grant_on(pane)
                {
                    self.end_grant(grant)?;
                }
                self.take_out_of_use(record)?;
                if let Some(Id::Block(block)) = Id::of(record) {
                    self.drop_from_search(block)?;
                }
                if let Some(Sealed { text, about: Some(key), .. }) =
                    redacted.remove(&record.index())
                    && tables.latest_event_for(&tokens::of_memo(&key))? == Some(record.index())
                {
                    self.keep_as(&key, &text)?;
                }
                if let Some(Entry::Untrusted { bytes, .. }) = record.entry()
                    && !self.view.known.ledger.is_evicted(record)
                {
                    freed += bytes;
                }
            }
            self.act(Act::Erased { records: records.iter().map(|r| r.index()).collect(), freed })?;
            let rows = records.iter().filter_map(|r| Row::describing(r, &self.view.known.ledger));
            rows.into_iter().try_for_each(|row| tables.clear_content(row.place))?;
        }
        tables.purge_indexes()
    }

    /// Erases what a backup or a rolled-back database has brought back.
    pub(crate) fn erase_again(&mut self, mut records: Vec<Arc<Record>>) -> Result<()> {
        records.retain(|record| self.view.known.ledger.head.policy != Some(record.index()));
        if records.is_empty() {
            return Ok(());
        }
        let mut texts = MatcherBuilder::default();
        let going: HashSet<_> = records.iter().filter_map(|record| Id::of(record)).collect();
        let goes = |block| going.contains(&Id::Block(block));
        for record in records.iter().filter(|record| matches!(Id::of(record), Some(Id::Block(_)))) {
            if let Some(block) = self.view.sealed(record)?
                && !self.view.proposes_a_survivor(record, &block, goes)
            {
                texts.add(&block.text, true);
            }
        }
        let matcher = texts.build()?;
        let mut redacted = HashMap::new();
        for record in records.iter().filter(|record| record.provenance.body == Body::Memo) {
            if let Some(memo) = self.view.sealed(record)?
                && let Some(text) = matcher.redact(&memo.text, false)
            {
                redacted.insert(record.index(), Sealed { text, ..memo });
            }
        }
        self.destroy(&records, redacted)?;
        self.notify(format!("Records that had been erased, and are again: {}.", records.len()))
    }
}
