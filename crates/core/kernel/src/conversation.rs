//! Which typed words authorise a call: those of its own conversation while they are recent, and
//! the declared values.

use crate::words::is_typed_value;
use crate::{Basis, Day, Label, Readable, ReadableId, World};
use serde::{Deserialize, Serialize};

/// Something that the user typed in the conversation that a step belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Message {
    pub id: ReadableId,
    /// How long ago its block was stored. It is an input: the kernel reads no clock.
    pub age_ms: u64,
}

/// When the user wrote a value in a block that does not authorise it. It is only shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    pub id: ReadableId,
    pub day: Day,
}

/// The blocks whose words pass the gate in this step, the newest message first.
pub(crate) struct TypedWords(Vec<Readable>);

impl TypedWords {
    pub fn of(world: World<'_>) -> Self {
        let policy = world.facts.policy();
        let recent = world.conversation.iter().rev();
        let recent = recent.filter(|message| message.age_ms < policy.settings.typed_for_ms);
        let messages = recent.filter_map(|message| world.message(*message));
        let declared = policy.declared.values();
        let declared = declared.filter_map(|id| world.typed_by(Basis::Configuration, *id));
        // The settings say what is declared. The map only says where to look.
        let declared = declared.filter(|it| policy.settings.declared.contains(&it.datum.text));
        Self(messages.chain(declared).collect())
    }

    /// The first block of which `text` is a typed value.
    pub fn find(&self, text: &str) -> Option<ReadableId> {
        // Splitting into words costs far more than the search.
        let holds = |typed: &str| typed.contains(text) && is_typed_value(typed, text);
        self.0.iter().find(|block| holds(&block.datum.text)).map(|block| block.id)
    }
}

impl World<'_> {
    /// What the user last typed in this conversation, however long ago.
    pub(crate) fn instruction(&self) -> Option<Readable> {
        self.message(*self.conversation.last()?)
    }

    /// A live typed block, of any conversation or none, of which `text` is a typed value.
    pub(crate) fn written(&self, text: &str) -> Option<Written> {
        let block = self.facts.find_typed(text)?;
        (self.facts.state().is_live(&block)
            && block.label == Label::Typed
            && is_typed_value(&block.datum.text, text))
        .then_some(Written { id: block.id, day: block.day })
    }

    /// A block that was only remembered is no message, whatever conversation claims it.
    fn message(&self, message: Message) -> Option<Readable> {
        self.typed_by(Basis::Conversation, message.id)
    }

    fn typed_by(&self, basis: Basis, id: ReadableId) -> Option<Readable> {
        self.live(id).filter(|block| block.label == Label::Typed && block.basis == basis)
    }
}
