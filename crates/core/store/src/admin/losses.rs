//! What a repair would cost, which an audit works out beforehand.

use super::derive::salvageable;
use super::replay::Replay;
use super::walk::{Derived, Walk};
use crate::log::Ledger;
use crate::{OWNER, Result};
use permit_kernel::{Entry, GrantId, Label};

/// How many lost records the sentences name.
const NAMED: usize = 20;

/// What a repair would take away, so that the owner can be told first.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
pub struct Losses {
    /// The records whose content is missing or changed, each in a few words.
    pub contents: Vec<String>,
    /// Texts with no valid record, which come back as unconfirmed notes.
    pub notes: u64,
    /// Open, or decided and not yet acted on.
    pub panes: u64,
    /// Whether a log is in doubt, so that only a salvage goes on.
    pub needs_salvage: bool,
    /// The records that a checkpoint signs and that do not verify.
    pub records: u64,
    /// The confirmations for tools that a salvage withdraws.
    pub confirmations: u64,
    /// The grants that end, by a salvage or with a pane whose content is lost.
    pub grants: u64,
}

impl Losses {
    /// Whether a repair takes nothing away.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// One for each kind of loss.
    pub fn sentences(&self) -> Vec<String> {
        let Self { contents, notes, panes, needs_salvage, records, confirmations, grants } = self;
        let mut named = Vec::from_iter(contents.iter().take(NAMED).cloned());
        named.extend((contents.len() > NAMED).then(|| format!("{} more", contents.len() - NAMED)));
        let salvage = "The log is in doubt, so only `permit audit repair --salvage` goes on. What was \
                       forgotten after the part that verifies comes back.";
        let all = [
            (*needs_salvage, salvage.to_owned()),
            (*records > 0, format!("Records dropped from the log: {records}.")),
            (*confirmations > 0, format!("Confirmations for tools withdrawn: {confirmations}.")),
            (*grants > 0, format!("Grants ended: {grants}.")),
            (
                !named.is_empty(),
                format!("Content lost, unless a backup has it: {}.", named.join("; ")),
            ),
            (
                *notes > 0,
                format!("Texts with no valid record that become unconfirmed notes: {notes}."),
            ),
            (*panes > 0, format!("Panes made void, whose calls will not run: {panes}.")),
        ];
        all.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence)).collect()
    }

    /// `signed` is the size of the log by its checkpoint outside the database.
    pub(super) fn add_log(&mut self, replay: &Replay<'_>, signed: Option<u64>) {
        let state = &replay.ledger.head.state;
        self.panes += state.live_panes.len().saturating_sub(state.ran.len()) as u64;
        if replay.doubt.is_some() {
            self.grants += state.grants.len() as u64;
            let signed = signed.max(replay.checkpoint.as_ref().map(|checkpoint| checkpoint.size));
            self.records += signed.unwrap_or(0).saturating_sub(replay.ledger.tree.size());
            self.needs_salvage = true;
        }
    }

    pub(super) fn add_record(&mut self, derived: &Derived, replay: &Replay<'_>, user: &str) {
        if replay.doubt.is_some() && derived.is_live_for_a_tool() {
            self.confirmations += 1;
        }
        if let Some(what) = lost_content(derived, &replay.ledger) {
            if let (Some(Entry::Opened { pane }), None) = (derived.record.entry(), &replay.doubt) {
                let grants = &replay.ledger.head.state.grants;
                self.grants += u64::from(grants.contains_key(&GrantId(pane.0)));
            }
            self.contents.push(if user == OWNER { what } else { format!("{what} of user {user}") });
        }
    }

    pub(super) fn add_unvouched(&mut self, replay: &Replay<'_>, walk: &Walk) -> Result<()> {
        for (tables, place) in replay.tables.iter().cycle().zip(&walk.unvouched) {
            self.notes += u64::from(salvageable(*tables, *place)?.is_some());
        }
        Ok(())
    }
}

fn lost_content(Derived { record, row, .. }: &Derived, end: &Ledger) -> Option<String> {
    let place =
        row.as_ref().filter(|row| row.content.is_none() && end.keeps_content(record))?.place;
    Some(match record.entry() {
        Some(Entry::Readable { label: Label::Typed, .. }) => format!("{place}, typed by you"),
        Some(Entry::Readable { .. }) => format!("{place}, a confirmation"),
        Some(Entry::Opened { pane }) => format!("what pane {pane} showed"),
        Some(Entry::Started { handle, .. }) => format!("the values of the call {handle}"),
        Some(Entry::Policy) => format!("the settings and pinned tools of {place}"),
        _ => place.to_string(),
    })
}
