//! Clearing the queue of open panes.

use crate::lineage::LISTED;
use crate::report::{Report, Section};
use crate::{Owner, Result};
use permit_display::{count, list_at_most};
use permit_kernel::{Answer, Channel, PaneId, PaneStatus, Refusal};

impl Owner {
    /// Declines each of these panes that is still open, and returns those.
    ///
    /// The person has not read them, so this is no verdict on any value: a community hears nothing
    /// of it, and notes go on waiting.
    pub fn reject_all(&self, panes: &[PaneId], channel: Channel) -> Result<Vec<PaneId>> {
        let mut rejected = Vec::new();
        for id in panes.iter().copied() {
            let Some(status) = self.pane(id)?.filter(PaneStatus::is_open) else { continue };
            match self.decide(id, status.digest, Answer::Dismiss, channel) {
                Ok(_) => rejected.push(id),
                Err(error) if matches!(error.refusal(), Some(Refusal::NotOpen(_))) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(rejected)
    }
}

impl Report {
    /// For [`Owner::reject_all`].
    pub fn of_rejecting(panes: &[PaneId]) -> Self {
        if panes.is_empty() {
            return Self::says("No pane was left to reject.");
        }
        let names = list_at_most(LISTED, panes.iter());
        Self {
            remarks: vec![Section::says("You judged no value, so the history says dismissed")],
            ..Self::says(format!("Rejected {}: {names}.", count(panes.len(), "pane")))
        }
    }
}
