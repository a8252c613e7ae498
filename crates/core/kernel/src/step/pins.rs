//! The readable blocks that the owner has put at the start of every conversation.

use super::Turn;
use crate::limits::{PINNED_BLOCKS, PINNED_BYTES};
use crate::{Entry, Next, Readable, ReadableId, Recalled, Refusal, Reply};

impl Turn<'_> {
    pub(super) fn set_pinned(&mut self, id: ReadableId, pinned: bool) -> Result<Next, Refusal> {
        if self.state.pinned.contains(&id) == pinned {
            return Ok(Next::Done);
        }
        if pinned {
            let all = self.pinned().chain([self.live_block(id)?]);
            let bytes: usize = all.map(|block| block.datum.text.len()).sum();
            if self.state.pinned.len() >= PINNED_BLOCKS || bytes > PINNED_BYTES {
                return Err(Refusal::TooMuchPinned);
            }
        }
        self.log(Entry::Pinned { id, pinned });
        Ok(Next::Done)
    }

    pub(super) fn recall_pinned(&self) -> Next {
        Next::Reply(Reply::recalled(self.pinned().map(Recalled::from).collect(), None))
    }

    fn pinned(&self) -> impl Iterator<Item = Readable> {
        self.state.pinned.iter().filter_map(|id| self.world.live(*id))
    }
}
