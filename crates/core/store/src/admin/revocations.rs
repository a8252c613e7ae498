//! Trust that the owner took back stays withdrawn when an older backup is restored.

use super::default_if_damaged;
use crate::log::{Act, Head, Record};
use crate::row::Table;
use crate::sql::Snapshot;
use crate::{Result, Transaction};
use permit_kernel::{Entry, Facts, GrantId, Label, Scope};
use std::collections::BTreeSet;

/// The records of the revoked blocks, of the withdrawn confirmations for tools, and of those of the
/// backup's `grants` that have ended. They are not verified, since the store may be why a backup is
/// needed, and they can only withdraw.
pub(super) fn read(
    store: &Snapshot<'_>,
    user: &str,
    grants: impl Iterator<Item = GrantId>,
) -> Result<Vec<Record>> {
    let Some(row) = default_if_damaged(store.user(user))? else { return Ok(Vec::new()) };
    let tables = store.tables(row.number);
    let sets = default_if_damaged(tables.sets())?.unwrap_or_default();
    let mut indexes = BTreeSet::from_iter(sets.revoked.numbers());
    for id in sets.withdrawn.numbers() {
        indexes.extend(default_if_damaged(tables.claimed_record(Table::Readable.at(id)))?);
    }
    let mut records = Vec::new();
    for index in indexes {
        let row = default_if_damaged(tables.log_row(index))?;
        records.extend(row.and_then(|row| Record::from_leaf(&row.leaf)).filter(|record| {
            let is_for_a_tool = matches!(record.entry(),
                Some(Entry::Readable { label: Label::Confirmed(scope), .. }) if *scope != Scope::Read);
            !sets.erased.contains(index) && (is_for_a_tool || sets.revoked.contains(index))
        }));
    }
    let head: Head = serde_json::from_str(&row.head).unwrap_or_default();
    for grant in grants.filter(|grant| !head.state.grants.contains_key(grant)) {
        for index in default_if_damaged(tables.pane_events(grant.pane().0))? {
            let row = default_if_damaged(tables.log_row(index))?;
            let record = row.and_then(|row| Record::from_leaf(&row.leaf));
            records.extend(record.filter(|record| record.grant_made() == Some(grant)));
        }
    }
    Ok(records)
}

/// Revokes those that the restored log has too, and has in use.
pub(super) fn revoke_again(restored: &mut Transaction<'_>, taken_back: &[Record]) -> Result<()> {
    let mut records = Vec::new();
    for wanted in taken_back {
        let view = &restored.view;
        let Some(record) = view.record(wanted.index())?.filter(|it| **it == *wanted) else {
            continue;
        };
        if let Some(grant) = record.grant_made().filter(|it| view.state().grants.contains_key(it)) {
            restored.end_grant(grant)?;
            restored.notify(format!("Grant {grant} had ended since the backup, and stays so."))?;
            continue;
        }
        let ledger = &view.known.ledger;
        let is_in_use = match record.entry() {
            Some(Entry::Untrusted { .. }) => {
                ledger.keeps_content(&record) && !ledger.sets.revoked.contains(record.index())
            }
            _ => view.is_live_block(&record),
        };
        if is_in_use {
            restored.take_out_of_use(&record)?;
            records.push(record.index());
        }
    }
    if records.is_empty() {
        return Ok(());
    }
    let count = records.len();
    let index = restored.view.size();
    restored.act(Act::Revoked { records, grants: Vec::new() })?;
    restored.notify(format!(
        "Blocks that were revoked since the backup, and are again: {count}. `permit revoke --undo \
         {index}` brings them back."
    ))
}
