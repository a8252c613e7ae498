//! The owner's consent to share a block.

use super::Turn;
use crate::{Label, Next, PaneValue, ReadableId, Refusal, Request, Standing, Subject};

impl Turn<'_> {
    /// An acceptance leaves no copy and runs nothing here: the community's outbox follows the log.
    pub(super) fn publish(
        &mut self,
        id: ReadableId,
        warnings: Vec<String>,
    ) -> Result<Next, Refusal> {
        let block = self.live_block(id)?;
        if block.label == Label::Typed {
            return Err(Refusal::NotConfirmed(id));
        }
        let request = Request::Publish(id);
        if let Some(status) = self.world.live_pane(&request) {
            return Ok(Next::Wait(status.pane.id));
        }
        let value = PaneValue::new(block.datum, Standing::Confirmed(id), Vec::new());
        let value = PaneValue { confirmed_before: true, ..value };
        Ok(self.open(request, Subject::Publish { warnings }, vec![value], Vec::new()))
    }
}
