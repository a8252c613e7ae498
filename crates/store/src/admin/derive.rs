//! Writing one user's tables from a replayed log, and logging that this was done.

use super::replay::Replay;
use super::walk::{Derived, Walk, walk};
use super::{Finding, Progress, Repair, WRITER, despite_damage};
use crate::commit::{Author, put_row};
use crate::keys::Keyring;
use crate::log::{Act, Checkpoint};
use crate::row::Place;
use crate::sql::{Index, Snapshot, Tables};
use crate::view::Known;
use crate::{Result, Transaction, View, Violation, now_ms, tokens};
use permit_kernel::limits::BLOCK_BYTES;
use permit_kernel::{
    Basis, Change, Closing, Content, Counters, Datum, Day, Entry, Facts, Origin, Payload,
    ReadableId, UntrustedId, Withdrawer,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// The log is whole, and goes on.
    Repair,
    Salvage,
    Restore,
}

pub(super) struct Plan<'a> {
    pub user: String,
    pub replay: Replay<'a>,
    pub occasion: Occasion,
    /// Checkpoints that the new log must come after.
    pub earlier: Vec<Checkpoint>,
}

impl Plan<'_> {
    /// Returns the new checkpoint and its note.
    pub fn derive(
        self,
        target: &Snapshot<'_>,
        keys: &Keyring,
        today: &Day,
        report: &mut Repair,
        progress: Progress<'_>,
    ) -> Result<(Checkpoint, String)> {
        let number = target.add_user(&self.user)?;
        let (tables, ledger) = (target.tables(number), &self.replay.ledger);
        let mut declared = Vec::new();
        let mut copy = |derived: Derived| {
            progress(derived.record.index() + 1, ledger.tree.size());
            copy_record(tables, &derived, &mut declared)
        };
        let walked = self.replay.tables.map(|source| walk(source, ledger, &mut copy));
        let Walk { findings, lost, unvouched, .. } = walked.transpose()?.unwrap_or_default();
        tables.set_sets(&ledger.sets)?;

        let author = Author { keys, user: &self.user, writer: WRITER, time_ms: now_ms() };
        let view = View::new(tables, Known::new(number, ledger.clone()));
        let mut transaction = Transaction::new(view, author);
        if self.occasion != Occasion::Repair {
            transaction.act(self.new_generation(keys))?;
        }
        let lost_count = lost.len();
        if !lost.is_empty() {
            transaction.act(Act::Lost { records: lost })?;
        }
        // With the policy goes the list of declared values, which the next start declares anew.
        let lost_policy = ledger.head.policy != transaction.view.known.ledger.head.policy;
        let withdraw = |id| Entry::Withdrawn { id, by: Withdrawer::Owner };
        let void = |pane: &_| Entry::Closed { pane: *pane, closing: Closing::Stale };
        let entries = declared.into_iter().filter(|_| lost_policy).map(withdraw);
        let entries = entries.chain(ledger.head.state.live_panes.keys().map(void));
        let bare = |entry| Change { entry, parents: Vec::new(), content: Content::None };
        transaction.commit(entries.map(bare).collect())?;

        let mut salvaged = 0;
        for (source, place) in self.replay.tables.iter().cycle().zip(unvouched) {
            salvaged += u64::from(salvage(&mut transaction, *source, place, today)?);
        }
        transaction.notify(self.notice(lost_count, salvaged, lost_policy))?;
        let checkpoint = transaction.seal()?.ok_or(Violation::PartlyRefused)?;

        let doubt = self.replay.doubt.iter().map(|doubt| Finding::in_doubt(doubt));
        let findings = doubt.chain(self.replay.findings.iter().cloned()).chain(findings);
        report.findings.extend(findings.map(|finding| finding.about(&self.user)));
        report.lost += lost_count as u64;
        report.salvaged += salvaged;
        Ok((checkpoint, transaction.view.known.note))
    }

    /// It rewinds no counter, so that no handle or id comes to mean something else.
    fn new_generation(&self, keys: &Keyring) -> Act {
        let most = |pick: fn(&Checkpoint) -> u64| self.earlier.iter().map(pick).max().unwrap_or(0);
        let counters = Counters {
            handles: most(|checkpoint| checkpoint.counters.handles),
            readable: most(|checkpoint| checkpoint.counters.readable),
            untrusted: most(|checkpoint| checkpoint.counters.untrusted),
            panes: most(|checkpoint| checkpoint.counters.panes),
        };
        let latest =
            most(|checkpoint| checkpoint.generation).max(self.replay.ledger.head.generation);
        Act::Began { generation: latest + 1, key: keys.current(), counters }
    }

    fn notice(&self, lost: usize, salvaged: u64, lost_policy: bool) -> String {
        let records = self.replay.ledger.tree.size();
        let mut notice = match self.occasion {
            Occasion::Repair => "The tables were derived anew from the log.".to_owned(),
            Occasion::Salvage => {
                format!("The log was salvaged as far as its first {records} records.")
            }
            Occasion::Restore => format!("A backup of {records} records was restored."),
        };
        notice += " Any open panes are void.";
        if lost > 0 || salvaged > 0 {
            notice += &format!(
                " Records whose content is lost: {lost}. Texts kept as untrusted notes: {salvaged}."
            );
        }
        if lost_policy {
            notice += " The pinned tool definitions are lost, and will be pinned anew.";
        }
        notice
    }
}

fn copy_record(
    tables: Tables<'_>,
    derived: &Derived,
    declared: &mut Vec<ReadableId>,
) -> Result<()> {
    let Derived { record, log_row, row, content, is_live } = derived;
    tables.append_log_row(record.index(), log_row)?;
    row.iter().try_for_each(|row| put_row(tables, row, content))?;
    if let (Some(Entry::Readable { id, label, basis, .. }), Content::Readable(datum), true) =
        (record.entry(), content, is_live)
    {
        tables.index(Index::Readable, id.0, &tokens::of_readable(label, datum))?;
        declared.extend((*basis == Basis::Configuration).then_some(*id));
    }
    Ok(())
}

/// Text with no valid record can only come back as untrusted. Says whether there was any.
fn salvage(
    transaction: &mut Transaction<'_>,
    source: Tables<'_>,
    place: Place,
    today: &Day,
) -> Result<bool> {
    let found = despite_damage(source.row(place))?.and_then(|row| row.content);
    let Some(found) = found.filter(|found| (1..=BLOCK_BYTES).contains(&found.text.len())) else {
        return Ok(false);
    };
    let about = format!("found as {place}");
    let payload = Payload { datum: Datum::string(found.text), extra: None, about };
    let entry = Entry::Untrusted {
        id: UntrustedId(transaction.view().state().counters.untrusted + 1),
        handle: None,
        origin: Origin::Salvage,
        json_type: payload.datum.json_type,
        day: today.clone(),
        bytes: payload.bytes() as u64,
    };
    let content = Content::Untrusted(payload);
    transaction.commit(vec![Change { entry, parents: Vec::new(), content }])?;
    Ok(true)
}
