//! Whether an accepted call will run, and whether it did.

use crate::{Owner, Result};
use permit_display::{PastPane, WhenItRuns};
use permit_engine::blocking;
use permit_kernel::{Pane, PaneId};
use permit_store::MemoKey;
use std::time::{Duration, Instant};

/// How long the person's answer waits for the call that it starts. Most end well within this.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(25);

impl Owner {
    /// `None` unless the pane shows a call.
    pub fn when_it_runs(&self, pane: &Pane) -> Result<Option<WhenItRuns>> {
        if pane.rows() == 0 {
            return Ok(None);
        }
        Ok(Some(if self.read(|view| view.memo(&MemoKey::Runnable(pane.id)))?.is_none() {
            WhenItRuns::IfAwaited
        } else if self.memory.is_claimed(pane.id)? {
            WhenItRuns::AtOnce
        } else {
            WhenItRuns::OnRepeat
        }))
    }

    /// What became of an accepted call that was claimed, once it has ended or nothing will start it.
    pub(crate) fn await_call(&self, pane: PaneId) -> Result<Option<PastPane>> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            // A claim is given up only after its call has started, so it is looked at first.
            let is_claimed = self.memory.is_claimed(pane)?;
            let past = self.past_pane(pane)?;
            let goes_on = past.as_ref().is_some_and(|past| match past.closing {
                None => is_claimed,
                Some(_) => past.is_running(),
            });
            if !goes_on || Instant::now() >= deadline {
                return Ok(past);
            }
            blocking(|| std::thread::sleep(POLL));
        }
    }
}
