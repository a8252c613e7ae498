//! What the user types, and the conversations that steps belong to.

use super::Generator;
use super::rng::Rng;
use crate::input::Input;
use crate::world::Memory;
use permit_kernel::words::cores;
use permit_kernel::{Basis, Event, Facts, Message, Operation, ReadableId};

/// How long typed words pass under most settings.
pub const TYPED_FOR_MS: u64 = 3_600_000;

impl Rng {
    /// Mostly recent, and otherwise at or around the limit.
    fn age(&mut self) -> u64 {
        let limit = TYPED_FOR_MS;
        if self.percent(70) { 0 } else { self.one_of(&[1, limit - 1, limit, limit + 1, u64::MAX]) }
    }

    fn typing(&mut self) -> String {
        let blank = self.maybe(4, |rng| rng.one_of(&["", " \n", "\u{a0}\u{3000}"]).into());
        blank.unwrap_or_else(|| self.sentence())
    }

    /// Its messages are any that were heard. Some lie, and name any other block or none.
    pub(super) fn conversation(&mut self, memory: &Memory) -> Input {
        let heard = memory.readables.iter().filter(|block| block.basis == Basis::Conversation);
        let heard: Vec<_> = heard.map(|block| block.id).collect();
        let lies = self.one_of(&[0, 0, 50, 100]);
        Input::Conversation(self.several(0..=4, |rng| {
            let other = ReadableId(rng.any_id(memory.state().counters.readable));
            let id = rng.pick(&heard).copied().filter(|_| !rng.percent(lies)).unwrap_or(other);
            Message { id, age_ms: rng.age() }
        }))
    }
}

impl Generator {
    pub(super) fn typed(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::Typed(self.rng.typing()))
    }

    pub(super) fn heard(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::Heard(self.rng.typing()))
    }

    /// A call with a word of the last message, beside one that most likely needs a decision.
    pub(super) fn call_on_message(&mut self, memory: &Memory) -> Option<Event> {
        let message = memory.readable(memory.conversation.last()?.id)?;
        let word = self.rng.one_of(&Vec::from_iter(cores(&message.datum.text)));
        let arguments = [("to".into(), word.into()), ("body".into(), self.rng.word().into())];
        let tool = "mail__send".into();
        let arguments = arguments.into_iter().collect();
        Some(Event::Agent(Operation::Call { tool, arguments }))
    }

    /// A new block usually joins the conversation if it was heard, and now and then if not.
    pub(super) fn list_message(&mut self, memory: &Memory, event: &Event, id: ReadableId) {
        let rng = &mut self.rng;
        if rng.percent(if matches!(event, Event::Heard(_)) { 90 } else { 35 }) {
            let mut messages = if rng.percent(80) { memory.conversation.clone() } else { vec![] };
            messages.push(Message { id, age_ms: rng.age() });
            self.script.push_front(Input::Conversation(messages));
        }
    }

    /// The same conversation, once all its messages are about as old as the limit.
    pub(super) fn later(&mut self, memory: &Memory) -> Input {
        let age_ms = TYPED_FOR_MS - self.rng.one_of(&[0, 0, 1]);
        Input::Conversation(
            memory.conversation.iter().map(|it| Message { age_ms, ..*it }).collect(),
        )
    }
}
