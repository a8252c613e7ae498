//! What the user typed in one conversation. Only there do those words pass the gate.

use permit_base::now_ms;
use permit_kernel::{Event, Message, ReadableId};
use permit_store::View;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// How many of the latest messages count. Each call reads them, so their number is bounded.
const MESSAGES: usize = 200;

/// The blocks of a conversation's typed messages, oldest first. Clones share them.
#[derive(Debug, Clone, Default)]
pub struct Conversation(Arc<Mutex<VecDeque<ReadableId>>>);

impl Conversation {
    /// Adds a message that was stored earlier, as when a conversation is resumed.
    pub fn push(&self, id: ReadableId) {
        let mut ids = self.lock();
        ids.retain(|earlier| *earlier != id);
        if ids.len() == MESSAGES {
            ids.pop_front();
        }
        ids.push_back(id);
    }

    pub fn ids(&self) -> Vec<ReadableId> {
        self.lock().iter().copied().collect()
    }

    /// The kernel's input for this event. Only an agent's own steps belong to its conversation.
    pub(crate) fn messages(&self, view: &View<'_>, event: &Event) -> Vec<Message> {
        if !matches!(event, Event::Agent(_) | Event::Collect { .. } | Event::RunAccepted(_)) {
            return Vec::new();
        }
        let now = now_ms();
        self.ids().into_iter().map(|id| Message { id, age_ms: view.age_ms(id, now) }).collect()
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<ReadableId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
