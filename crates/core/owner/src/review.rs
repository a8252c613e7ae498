//! Panes: listing them, deciding them, and opening one on untrusted blocks.

use crate::pins::move_pins;
use crate::{Owner, Result};
use permit_engine::for_owner::Stepper;
use permit_kernel::{
    Answer, BlockRef, Channel, Decider, Deposit, Digest, Event, Facts, Intake, Origin, Pane,
    PaneId, PaneStatus, Refusal, Subject, UntrustedId, Verdict,
};
use permit_store::MemoKey;
use std::collections::BTreeMap;

impl Owner {
    /// The panes that await a decision, oldest first.
    pub fn open_panes(&self) -> Result<Vec<PaneStatus>> {
        self.each_open_pane()?.collect()
    }

    /// Likewise, but read one at a time: together they can run to gigabytes.
    pub fn each_open_pane(&self) -> Result<impl Iterator<Item = Result<PaneStatus>>> {
        Ok(self.open_pane_ids()?.into_iter().filter_map(|id| self.open_pane(id).transpose()))
    }

    pub fn open_pane_ids(&self) -> Result<Vec<PaneId>> {
        self.upkeep()?;
        Ok(self.pulse()?.open_panes)
    }

    /// `None` unless it awaits a decision.
    pub fn open_pane(&self, id: PaneId) -> Result<Option<PaneStatus>> {
        Ok(self.pane(id)?.filter(PaneStatus::is_open))
    }

    /// Any pane, open or not. `None` once it is erased.
    pub fn pane(&self, id: PaneId) -> Result<Option<PaneStatus>> {
        self.read(|view| view.pane(id))
    }

    /// Records the person's answer to the pane that they saw, which `digest` names.
    pub fn decide(
        &self,
        pane: PaneId,
        digest: Digest,
        answer: Answer,
        channel: Channel,
    ) -> Result<()> {
        let decider = Decider::Person(channel);
        self.write(|stepper| {
            let pinned = stepper.view().state().pinned.clone();
            stepper.step(Event::Decide { pane, digest, answer: answer.clone(), decider })?;
            let shown = stepper.view().pane(pane).ok_or(Refusal::NotOpen(pane))?.pane;
            note_declined(stepper, &shown, &answer)?;
            move_pins(stepper, &shown, &pinned)
        })
    }

    /// Opens the pane on which the owner can confirm these blocks one by one, or finds it open.
    pub fn review(&self, blocks: &[UntrustedId]) -> Result<PaneStatus> {
        self.write(|stepper| open_review(stepper, blocks.to_vec()))
    }

    /// Stores what the owner pasted outside any conversation, and opens its pane.
    pub fn add_pasted(&self, text: String) -> Result<PaneStatus> {
        self.write(|stepper| {
            let id = stepper.deposit(Deposit::new(Intake::Paste, text, ""))?;
            open_review(stepper, vec![id])
        })
    }
}

/// Opens the pane on which the owner can confirm these blocks, or finds it open.
pub(crate) fn open_review(
    stepper: &mut Stepper<'_, '_>,
    blocks: Vec<UntrustedId>,
) -> permit_engine::Result<PaneStatus> {
    stepper.step_to_pane(Event::Review(blocks))
}

/// Notes what the owner wants to hear no more of: what they rejected, and the untrusted blocks
/// of which they accepted an edit.
fn note_declined(
    stepper: &mut Stepper<'_, '_>,
    pane: &Pane,
    answer: &Answer,
) -> permit_engine::Result<()> {
    if !matches!(pane.subject, Subject::Keep { .. }) {
        return Ok(());
    }
    let mut keys = Vec::new();
    for (place, value) in pane.values.iter().enumerate() {
        let Some(source) = value.from.first().and_then(|id| pane.source(*id)) else { continue };
        match (answer.verdict(place), &source.origin) {
            // Also if accepted, so that a block that is restored stays restored.
            (Some(Verdict::Reject | Verdict::Accept), Origin::Tidy) => {
                keys.extend(judged_keys(pane, place));
            }
            (Some(Verdict::Reject), _) => keys.push(MemoKey::Declined(source.id)),
            (Some(Verdict::Accept), Origin::Edit) => {
                keys.extend(source.parents.iter().filter_map(|parent| match parent {
                    BlockRef::Untrusted(id) => Some(MemoKey::Declined(*id)),
                    BlockRef::Readable(_) => None,
                }));
            }
            _ => {}
        }
    }
    keys.iter().try_for_each(|key| stepper.keep(key, ""))
}

/// One for each pair of the texts that this value replaces. Its oldest block stands for a text.
fn judged_keys(pane: &Pane, place: usize) -> Vec<MemoKey> {
    let mut oldest = BTreeMap::new();
    for old in pane.replaced_by(place) {
        let id = oldest.entry(&old.datum).or_insert(old.id);
        *id = old.id.min(*id);
    }
    let pairs = oldest.values().flat_map(|a| oldest.values().map(move |b| (*a, *b)));
    pairs.filter(|(a, b)| a < b).map(|(a, b)| MemoKey::Judged(a, b)).collect()
}
