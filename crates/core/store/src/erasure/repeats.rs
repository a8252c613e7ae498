//! Erasing a pane whose call has run, before the agent has come back for it.
//!
//! Such a pane stays live. If the call's own record outlasts the erasure, a memo keeps the agent's
//! request, which says no more than that record, so that its repeat still runs nothing.

use crate::{MemoKey, Result, Transaction, View};
use permit_kernel::{Facts, Handle, Operation, PaneId, Request};

impl View<'_> {
    /// The erased pane on which this operation has run.
    pub fn erased_pane_of(&self, operation: &Operation) -> Option<PaneId> {
        if self.erasures() == 0 {
            return None;
        }
        self.state().ran.iter().find_map(|(pane, ran)| {
            let kept = self.memo(&MemoKey::Repeat(ran.handle))?;
            (serde_json::to_string(operation).ok()? == kept).then_some(*pane)
        })
    }
}

impl Transaction<'_> {
    /// Call it before these panes are destroyed.
    pub(super) fn keep_requests(&mut self, panes: &[(PaneId, Handle)]) -> Result<()> {
        for (pane, handle) in panes {
            let request = self.view.pane(*pane).map(|status| status.pane.request);
            if let Some(Request::Agent(operation)) = request {
                self.keep(&MemoKey::Repeat(*handle), &serde_json::to_string(&operation)?)?;
            }
        }
        Ok(())
    }
}
