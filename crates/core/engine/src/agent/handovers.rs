//! Permitted calls whose results come back in a later request.

use super::Agent;
use crate::memory::{Awaited, Memory, SentReply, file_or_drop_content};
use crate::{Result, telemetry};
use permit_kernel::{Handle, ToolResult};

/// The calls that clients were handed, by any process. The proxy needs this in the place of
/// [`Agent::deliver`], since it cannot keep a [`super::Permitted`] from one request to the next.
pub struct Handovers<'a>(&'a Memory);

impl Agent {
    pub fn handovers(&self) -> Handovers<'_> {
        Handovers(&self.memory)
    }
}

impl Handovers<'_> {
    /// As [`Agent::deliver`], by the calls' handle. Only the first results count: a repeat stores
    /// nothing, and returns the same. Unless the client's format `marks_failures`, a result proves no
    /// success, so the agent is not told of one.
    pub fn deliver(
        &self,
        handle: Handle,
        results: Vec<ToolResult>,
        marks_failures: bool,
    ) -> Result<SentReply> {
        let outcomes = Vec::from_iter(results.iter().map(|result| result.outcome));
        let (sent, new_reply) = file_or_drop_content(results, |results| {
            self.0.write(|stepper| stepper.file_once(handle, results, marks_failures))
        })?;
        if let Some(reply) = new_reply {
            telemetry::note_outcomes(handle, outcomes);
            telemetry::note_reply(&reply);
        }
        Ok(sent)
    }

    /// What [`Handovers::deliver`] returned for this handle, if its results have come.
    pub fn delivered(&self, handle: Handle) -> Result<Option<SentReply>> {
        self.0.delivered(handle)
    }

    /// The calls whose results have not come.
    pub fn awaited(&self) -> Result<Vec<Awaited>> {
        self.0.awaited()
    }
}
