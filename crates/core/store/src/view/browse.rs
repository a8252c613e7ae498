//! Listings for the owner.

use super::View;
use crate::Result;
use crate::log::{Act, Body};
use crate::row::{Row, Table};
use permit_base::crypto::sha256;
use permit_kernel::{
    Answer, Change, Content, Decision, Entry, Facts, Notice, Operation, Origin, PaneId, Request,
    Scope, Untrusted, UntrustedId,
};
use std::collections::BTreeSet;

const PAGE: usize = 256;

/// One record of the log, with its content, as the owner's history shows it. Content that was
/// evicted, erased or lost is [`Content::None`]. An act on the log itself, such as a key rotation,
/// reads as a notice.
#[derive(Debug, Clone, PartialEq)]
pub struct Logged {
    pub index: u64,
    pub time_ms: u64,
    pub writer: String,
    pub change: Change,
    /// Whether the owner destroyed its content.
    pub erased: bool,
}

/// How many blocks there are of each kind. The counts are not verified: the audit does that.
#[derive(Debug, Clone, PartialEq)]
pub struct BlockCounts {
    pub typed: u64,
    pub confirmed: u64,
    /// Forgotten, or past their lease.
    pub withdrawn: u64,
    pub untrusted: u64,
}

/// What the owner has made of an untrusted block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewState {
    Waiting,
    /// The agent can recall its text.
    Confirmed,
    /// It was rejected, or an edit of it was accepted. It can still be confirmed.
    Rejected,
}

impl View<'_> {
    /// Oldest first. Unless `all`, only what was put before the user.
    pub fn history(&self, from: u64, limit: usize, all: bool) -> Vec<Logged> {
        if all {
            return (from..self.size())
                .filter_map(|index| self.logged(index))
                .take(limit)
                .collect();
        }
        self.transcript(self.tables.transcript_from(from, limit))
    }

    /// The decisions among these records. They are found through the log, so none can be hidden.
    pub fn decisions(&self, records: std::ops::Range<u64>) -> Result<Vec<(PaneId, Decision)>> {
        let mut found = Vec::new();
        for index in records {
            let record = self.required_record(index)?;
            if let Some(Entry::Decided { pane, decision }) = record.entry() {
                found.push((*pane, decision.clone()));
            }
        }
        Ok(found)
    }

    /// The end of the history, oldest first.
    pub fn recent(&self, limit: usize, all: bool) -> Vec<Logged> {
        let mut newest_first = match all {
            true => (0..self.size()).rev().filter_map(|at| self.logged(at)).take(limit).collect(),
            false => self.transcript(self.tables.transcript_before(u64::MAX, limit)),
        };
        newest_first.reverse();
        newest_first
    }

    /// The notes that await the owner, newest first, each text once.
    pub fn notes(&self, limit: usize) -> Vec<Untrusted> {
        let mut notes = Vec::new();
        let mut seen = BTreeSet::new();
        let mut before = u64::MAX;
        while notes.len() < limit {
            let page = self.tables.notes_between(self.state().evicted_through, before, PAGE);
            let page = self.noting_all(page);
            let Some(last) = page.last() else { break };
            before = *last;
            let blocks = page.iter().filter_map(|id| self.untrusted(UntrustedId(*id)));
            let waiting = blocks.filter(|note| self.is_new_waiting_note(note, &mut seen));
            let room = limit - notes.len();
            notes.extend(waiting.take(room));
        }
        notes
    }

    pub fn block_counts(&self) -> Result<BlockCounts> {
        let [typed, confirmed, withdrawn] =
            self.tables.count_readable(self.state().lapsed_through)?;
        Ok(BlockCounts { typed, confirmed, withdrawn, untrusted: self.tables.count_untrusted()? })
    }

    /// Whether the owner has neither confirmed nor rejected it.
    pub fn is_waiting(&self, block: &Untrusted) -> bool {
        self.review_state(block) == Some(ReviewState::Waiting)
    }

    /// `None` if its text is gone.
    pub fn review_state(&self, block: &Untrusted) -> Option<ReviewState> {
        let datum = &block.payload.as_ref()?.datum;
        Some(if self.find_confirmed(&Scope::Read, datum).is_some() {
            ReviewState::Confirmed
        } else if self.memo(&crate::MemoKey::Declined(block.id)).is_some() {
            ReviewState::Rejected
        } else {
            ReviewState::Waiting
        })
    }

    /// Whether it is a note that awaits the owner, with a text that is not among those `seen`.
    pub(super) fn is_new_waiting_note(
        &self,
        note: &Untrusted,
        seen: &mut BTreeSet<[u8; 32]>,
    ) -> bool {
        matches!(note.origin, Origin::Note | Origin::Salvage)
            && note.payload.as_ref().is_some_and(|payload| {
                seen.insert(sha256(payload.datum.text.as_bytes()))
                    && self.is_waiting(note)
                    && !self.was_rejected(&payload.datum.text)
            })
    }

    /// Whether the text was rejected on the pane that `remember` opened at once.
    fn was_rejected(&self, text: &str) -> bool {
        let remember = Request::Agent(Operation::Remember { text: text.into(), confirm: true });
        let status = self.latest_pane_for(&remember).and_then(|id| self.pane(id));
        let answer = status.and_then(|status| status.decision).map(|made| made.answer);
        answer.is_some_and(|answer| answer != Answer::Dismiss && !answer.accepts_all())
    }

    fn transcript(&self, indexes: Result<Vec<u64>>) -> Vec<Logged> {
        let verified = self.noting_all(indexes).into_iter().filter_map(|index| {
            self.noting(self.fetch(Table::Events.at(index)))?;
            self.logged(index)
        });
        verified.collect()
    }

    /// `None` if the record does not verify.
    pub fn logged(&self, index: u64) -> Option<Logged> {
        let record = self.noting(self.required_record(index).map(Some))?;
        let place = Row::describing(&record, &self.known.ledger).map(|row| row.place);
        let fetched = place.and_then(|place| self.noting(self.fetch(place)));
        let (entry, content) = match &record.provenance.body {
            Body::Entry(Entry::Preview) if self.known.ledger.sets.gone.contains(index) => {
                as_notice("A preview was shown here. Its text is no longer kept.".into())
            }
            Body::Entry(entry) => (entry.clone(), fetched.map_or(Content::None, |row| row.content)),
            Body::Act(act) => as_notice(describe(act)),
            Body::Memo => as_notice("A memo was kept, such as a turn of a conversation.".into()),
        };
        let mut change = Change { entry, parents: record.provenance.parents.clone(), content };
        self.date_change(&mut change, &record);
        let time_ms = record.provenance.time_ms;
        let writer = record.provenance.writer.clone();
        let erased = self.known.ledger.sets.erased.contains(index);
        Some(Logged { index, time_ms, writer, change, erased })
    }
}

fn as_notice(message: String) -> (Entry, Content) {
    (Entry::Notice, Content::Notice(Notice { message, quote: None }))
}

fn describe(act: &Act) -> String {
    match act {
        Act::Began { generation, .. } => format!("Generation {generation} of the log began."),
        Act::Rotated { .. } => "The log moved to a new key.".into(),
        Act::Lost { records } => format!("The content of these records is lost: {records:?}."),
        Act::Erased { records, .. } => {
            format!("Records whose content is erased: {}.", records.len())
        }
        Act::Revoked { records, .. } => {
            format!("Blocks put under a revocation: {}.", records.len())
        }
        Act::Measured(_) => "The untrusted tier was measured against its quota.".into(),
        Act::Swept { records, .. } => {
            format!("Large previews and unanswered panes evicted: {}.", records.len())
        }
        Act::Reinstated { records } => {
            format!("Blocks freed from a revocation: {}.", records.len())
        }
    }
}
