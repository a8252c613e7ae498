//! An accepted call whose typed words no longer pass is put to the person again.
//!
//! A pane lives longer than typed words do, and its call may be repeated from another conversation.
//! The kernel then lets the pane go stale. `declined` would be untrue, and would stop the agent.

use super::Stepper;
use crate::Result;
use permit_kernel::{
    Change, Closing, Entry, Event, Facts, Next, Operation, PaneId, PaneValue, Request, Standing,
};

/// The pane that these changes close as stale.
pub(super) fn stale_pane(changes: &[Change]) -> Option<PaneId> {
    changes.iter().find_map(|change| match change.entry {
        Entry::Closed { pane, closing: Closing::Stale } => Some(pane),
        _ => None,
    })
}

impl Stepper<'_, '_> {
    /// The pane's operation, if a value passed on it by words that the user has not withdrawn.
    pub(super) fn to_ask_again(&self, pane: PaneId) -> Option<Operation> {
        let (view, pane) = (self.view(), self.view().pane(pane)?.pane);
        let rests_on_words = |value: &PaneValue| match value.standing {
            Standing::Typed(id) => view.readable(id).is_some_and(|it| view.state().is_live(&it)),
            _ => false,
        };
        let Request::Agent(operation) = pane.request else { return None };
        pane.values.iter().any(rests_on_words).then_some(operation)
    }

    /// If the agent's wait is `over`, it is told that the new pane is pending.
    pub(super) fn ask_again(&mut self, operation: Operation, over: bool) -> Result<Next> {
        match self.step(Event::Agent(operation))? {
            Next::Wait(pane) if over => self.step(Event::Collect { pane, over }),
            next => Ok(next),
        }
    }
}
