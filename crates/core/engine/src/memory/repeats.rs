//! The agent's repeat of a call that has run, and whose pane the owner has since erased.
//!
//! The kernel knows a repeat by its pane, so it would take this one for a new call.

use super::Stepper;
use permit_kernel::Event;

impl Stepper<'_, '_> {
    /// Such a repeat collects the handle, and runs nothing. It cannot wait on a pane that is gone.
    pub(super) fn unless_repeat_of_erased(&self, event: Event) -> Event {
        match event {
            Event::Agent(operation) => match self.view().erased_pane_of(&operation) {
                Some(pane) => Event::Collect { pane, over: true },
                None => Event::Agent(operation),
            },
            event => event,
        }
    }
}
