//! Untrusted text that the owner brings in, and their review of it.

use super::{Memory, Stepper};
use crate::{Error, Result};
use permit_kernel::{
    Answer, BlockRef, Deposit, Event, Facts, Intake, Next, Origin, Pane, PaneStatus, ReadableId,
    Subject, UntrustedId, Verdict,
};
use permit_store::View;
use std::collections::BTreeMap;

impl Stepper<'_, '_> {
    pub(crate) fn deposit(&mut self, deposit: Deposit) -> Result<UntrustedId> {
        self.step(Event::Deposit(deposit))?;
        Ok(UntrustedId(self.view().state().counters.untrusted))
    }

    pub(crate) fn review(&mut self, blocks: Vec<UntrustedId>) -> Result<PaneStatus> {
        let Next::Wait(pane) = self.step(Event::Review(blocks))? else {
            return Err(Error::Interrupted);
        };
        self.view().pane(pane).ok_or(Error::Interrupted)
    }

    /// Notes what the owner wants to hear no more of: what they rejected, and the untrusted blocks
    /// of which they accepted an edit.
    pub(super) fn note_declined(&mut self, pane: &Pane, answer: &Answer) -> Result<()> {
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
                (Some(Verdict::Reject), _) => keys.push(View::declined_key(source.id)),
                (Some(Verdict::Accept), Origin::Edit) => {
                    keys.extend(source.parents.iter().filter_map(|parent| match parent {
                        BlockRef::Untrusted(id) => Some(View::declined_key(*id)),
                        BlockRef::Readable(_) => None,
                    }));
                }
                _ => {}
            }
        }
        keys.iter().try_for_each(|key| self.keep(key, ""))
    }
}

/// The key of the memo which says that the owner has decided on tidying these two together. It holds
/// ids alone, so erasure has nothing to take from it.
pub(crate) fn judged_key(a: ReadableId, b: ReadableId) -> String {
    format!("judged/{}/{}", a.min(b), a.max(b))
}

/// One for each pair of the texts that this value replaces. Its oldest block stands for a text.
fn judged_keys(pane: &Pane, place: usize) -> Vec<String> {
    let mut oldest = BTreeMap::new();
    for old in pane.replaced_by(place) {
        let id = oldest.entry(&old.datum).or_insert(old.id);
        *id = old.id.min(*id);
    }
    let pairs = oldest.values().flat_map(|a| oldest.values().map(move |b| (*a, *b)));
    pairs.filter(|(a, b)| a < b).map(|(a, b)| judged_key(a, b)).collect()
}

impl Memory {
    /// Opens the pane on which the owner can confirm these blocks one by one, or finds it open.
    pub fn review(&self, blocks: &[UntrustedId]) -> Result<PaneStatus> {
        self.write(|stepper| stepper.review(blocks.to_vec()))
    }

    pub fn review_note(&self, id: UntrustedId) -> Result<PaneStatus> {
        self.review(&[id])
    }

    /// Stores what the owner pasted outside any conversation, and opens its pane.
    pub fn add_pasted(&self, text: String) -> Result<PaneStatus> {
        self.write(|stepper| {
            let id = stepper.deposit(Deposit::new(Intake::Paste, text, ""))?;
            stepper.review(vec![id])
        })
    }
}
