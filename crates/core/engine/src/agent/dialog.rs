//! The power to show and decide the pane that one's own call waits on.

use super::Ticket;
use crate::memory::Memory;
use crate::{Result, deciders};
use permit_kernel::{Decider, PaneStatus, Verdict};

/// What the owner gives a surface that has a dialog of its own.
///
/// Each method takes a [`Ticket`], and only a call yields one. So its holder reaches the pane that
/// the call waits on, and no other pane, block or operation of the owner's.
#[derive(Clone)]
pub struct Dialog(Memory);

impl Dialog {
    pub fn new(memory: Memory) -> Self {
        Self(memory)
    }

    /// The pane. It holds untrusted text, which must not reach the agent.
    pub fn pane<'a>(&self, ticket: &'a Ticket) -> &'a PaneStatus {
        &ticket.status
    }

    /// The pane as a `command` decider gets it.
    pub fn pane_json(&self, ticket: &Ticket) -> serde_json::Value {
        permit_display::pane_json(&ticket.status, self.0.home().user())
    }

    /// The pane for a person to read, with the records that its values came from.
    pub fn drawn(&self, ticket: &Ticket) -> String {
        let pane = &ticket.status.pane;
        let details = crate::details::details(&self.0, pane).unwrap_or_default();
        permit_display::detailed_pane(pane, &details, permit_display::Style::Plain)
    }

    /// Records the answer of the owner's own code, which the log calls `program`. If somebody else
    /// answered first, their answer stands.
    pub fn decide(&self, ticket: &Ticket, verdict: Verdict, program: &str) -> Result<()> {
        let decider = Decider::Command(program.into());
        match self.0.submit(deciders::decision(&ticket.status, verdict, decider)) {
            Err(error) if error.refusal().is_none() => Err(error),
            _ => Ok(()),
        }
    }
}
