//! Writing one user's tables from a replayed log, and logging that this was done.

use super::replay::Replay;
use super::walk::{Derived, Walk, walk};
use super::{Finding, Progress, Repair, WRITER, default_if_damaged};
use crate::commit::Author;
use crate::erasure::files::ErasedCommitments;
use crate::keys::Keyring;
use crate::log::{Act, Checkpoint, signed_bytes};
use crate::row::Place;
use crate::sql::{Index, Snapshot, Tables};
use crate::view::VerifiedState;
use crate::{Result, Transaction, View, Violation, tokens};
use ed25519_dalek::Signer;
use permit_base::now_ms;
use permit_kernel::limits::BLOCK_BYTES;
use permit_kernel::{
    Basis, Change, Closing, Content, Counters, Datum, Day, Entry, Facts, Origin, PaneId, Payload,
    ReadableId, UntrustedId, Withdrawer,
};
use std::collections::BTreeSet;

/// Why the tables are being written anew.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RebuildReason {
    /// The log is whole, and goes on.
    Repair,
    /// Likewise, in another database.
    Move,
    Salvage,
    Restore,
}

/// One user's replayed log, with all that writing its tables anew needs.
pub(super) struct RebuildPlan<'a> {
    pub user: String,
    pub replay: Replay<'a>,
    pub reason: RebuildReason,
    /// Checkpoints that the new log must come after.
    pub earlier: Vec<Checkpoint>,
    /// What must not come back, though this log may be from before its erasure.
    pub erased: &'a ErasedCommitments,
}

/// What the caller adds to a repair or restore, within its transaction.
pub struct RebuildHooks<'a> {
    pub today: Day,
    /// Brings the policy up to date, before any running process can act on an old one. It is told
    /// whether the pinned definitions were lost.
    pub configure: &'a dyn Fn(&mut Transaction<'_>, bool) -> Result<()>,
}

/// What a rebuild may have to take out of use.
#[derive(Default)]
struct WithdrawalCandidates {
    declared: Vec<ReadableId>,
    confirmed_for_tools: Vec<ReadableId>,
    /// Their grants have lost their exact values.
    lost_panes: BTreeSet<PaneId>,
}

impl RebuildPlan<'_> {
    /// Returns the new checkpoint and its note.
    pub fn derive(
        self,
        target: &Snapshot<'_>,
        keys: &Keyring,
        hooks: &RebuildHooks<'_>,
        report: &mut Repair,
        progress: Progress<'_>,
    ) -> Result<(Checkpoint, String)> {
        let number = target.add_user(&self.user)?;
        let tables = target.tables(number);
        let ledger = &self.replay.ledger;
        let mut candidates = WithdrawalCandidates::default();
        let mut revived = Vec::new();
        let mut copy = |derived: Derived| {
            progress(derived.record.index() + 1, ledger.tree.size());
            candidates.note(&derived);
            let record = &derived.record;
            if self.erased.contains(&record.commitment)
                && !ledger.sets.erased.contains(record.index())
            {
                revived.push(record.clone().into());
            }
            self.copy_record(tables, keys, derived)
        };
        let walked = self.replay.tables.map(|source| walk(source, ledger, &mut copy));
        let Walk { findings, lost, unvouched, .. } = walked.transpose()?.unwrap_or_default();
        tables.set_sets(&ledger.sets)?;

        let author = Author { keys, user: &self.user, writer: WRITER, time_ms: now_ms() };
        let view = View::new(tables, VerifiedState::new(number, ledger.clone()));
        let mut transaction = Transaction::new(view, author);
        if matches!(self.reason, RebuildReason::Salvage | RebuildReason::Restore) {
            transaction.act(self.new_generation(keys))?;
        }
        let lost_count = lost.len();
        if !lost.is_empty() {
            transaction.act(Act::Lost { records: lost })?;
        }
        transaction.view.known.policy = transaction.view.stored_policy()?;
        let lost_policy = ledger.head.policy != transaction.view.known.ledger.head.policy;
        transaction.commit(self.voided(candidates, lost_policy))?;
        let lost_pins = lost_policy || self.reason == RebuildReason::Salvage;
        (hooks.configure)(&mut transaction, lost_pins)?;
        transaction.erase_again(revived)?;

        let mut salvaged = 0;
        for (source, place) in self.replay.tables.iter().cycle().zip(unvouched) {
            salvaged += u64::from(salvage(&mut transaction, *source, place, &hooks.today)?);
        }
        transaction.notify(self.notice(lost_count, salvaged))?;
        let checkpoint = transaction.sign_head()?.ok_or(Violation::PartlyRefused)?;

        let doubt = self.replay.doubt.iter().map(|doubt| Finding::in_doubt(doubt));
        let findings = doubt.chain(self.replay.findings.iter().cloned()).chain(findings);
        report.findings.extend(findings.map(|finding| finding.about(&self.user)));
        report.lost += lost_count as u64;
        report.salvaged += salvaged;
        Ok((checkpoint, transaction.view.known.note))
    }

    fn copy_record(&self, tables: Tables<'_>, keys: &Keyring, derived: Derived) -> Result<()> {
        let Derived { record, mut log_row, row, content, indexed, root_before } = derived;
        if self.replay.unsigned.contains(&record.index()) {
            let signed = signed_bytes(&self.user, root_before, &log_row.leaf);
            log_row.signature = keys.signer(keys.current())?.sign(&signed).to_vec();
        }
        tables.append_log_row(record.index(), &log_row)?;
        if let Some(row) = row {
            tables.insert(&row, tokens::of_event(&row, &content).as_deref())?;
        }
        indexed.map_or(Ok(()), |(id, tokens)| tables.index(Index::Readable, id, &tokens))
    }

    /// Panes go, unless their calls have run: the agent's repeat must still find those. Declared
    /// values go with the policy that lists them. Confirmations and grants go when the records that
    /// may have ended them are lost.
    fn voided(&self, candidates: WithdrawalCandidates, lost_policy: bool) -> Vec<Change> {
        let declared = candidates.declared.into_iter().filter(|_| lost_policy);
        let confirmed = candidates.confirmed_for_tools.into_iter();
        let blocks = declared.chain(confirmed.filter(|_| self.reason == RebuildReason::Salvage));
        let withdrawn = blocks.map(|id| Entry::Withdrawn { id, by: Withdrawer::Owner });
        let state = &self.replay.ledger.head.state;
        let grants = state.grants.keys().filter(|grant| {
            self.reason == RebuildReason::Salvage || candidates.lost_panes.contains(&grant.pane())
        });
        let ended = grants.map(|grant| Entry::GrantEnded { grant: *grant });
        let panes = state.live_panes.keys().filter(|pane| !state.ran.contains_key(pane));
        let closed = panes.map(|pane| Entry::Closed { pane: *pane, closing: Closing::Stale });
        let bare = |entry| Change { entry, parents: Vec::new(), content: Content::None };
        withdrawn.chain(ended).chain(closed).map(bare).collect()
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

    fn notice(&self, lost: usize, salvaged: u64) -> String {
        let records = self.replay.ledger.tree.size();
        let mut notice = match self.reason {
            RebuildReason::Repair => "The tables were derived anew from the log.".to_owned(),
            RebuildReason::Move => "The memory was moved to PostgreSQL.".to_owned(),
            RebuildReason::Salvage => {
                format!(
                    "The log was salvaged as far as its first {records} records, and its confirmations for \
                     tools were withdrawn. Any grants have ended."
                )
            }
            RebuildReason::Restore => format!("A backup of {records} records was restored."),
        };
        notice += " Any open panes are void.";
        if lost > 0 || salvaged > 0 {
            notice += &format!(
                " Records whose content is lost: {lost}. Texts kept as untrusted notes: {salvaged}."
            );
        }
        notice
    }
}

impl Derived {
    /// Whether it stored a confirmation that still lets a value pass.
    pub fn is_live_for_a_tool(&self) -> bool {
        let Some(Entry::Readable { label, .. }) = self.record.entry() else { return false };
        self.indexed.is_some() && label.tool().is_some()
    }
}

impl WithdrawalCandidates {
    fn note(&mut self, derived: &Derived) {
        if let (Some(Entry::Opened { pane }), Content::None) =
            (derived.record.entry(), &derived.content)
        {
            self.lost_panes.insert(*pane);
        }
        match derived.record.entry().filter(|_| derived.indexed.is_some()) {
            Some(Entry::Readable { id, basis: Basis::Configuration, .. }) => {
                self.declared.push(*id)
            }
            Some(Entry::Readable { id, .. }) if derived.is_live_for_a_tool() => {
                self.confirmed_for_tools.push(*id);
            }
            _ => {}
        }
    }
}

/// The text at this place, if a block can hold it.
pub(super) fn salvageable(source: Tables<'_>, place: Place) -> Result<Option<String>> {
    let found = default_if_damaged(source.row(place))?.and_then(|row| row.content);
    Ok(found.map(|found| found.text).filter(|text| (1..=BLOCK_BYTES).contains(&text.len())))
}

/// Text with no valid record can only come back as untrusted. Says whether there was any.
fn salvage(
    transaction: &mut Transaction<'_>,
    source: Tables<'_>,
    place: Place,
    today: &Day,
) -> Result<bool> {
    let Some(text) = salvageable(source, place)? else { return Ok(false) };
    let about = format!("found as {place}");
    let payload = Payload { datum: Datum::string(text), extra: None, about };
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
