//! One run of the kernel from the empty state, written down as it goes.

use crate::input::Input;
use crate::render::{ChangeForm, NextForm};
use crate::world::Memory;
use permit_kernel::{Event, Facts, Step, step};

/// The kernel's memory, with the inputs and steps that led to it as JSON Lines.
#[derive(Default)]
pub struct Run {
    pub memory: Memory,
    /// JSON Lines.
    pub inputs: Vec<u8>,
    /// One line for each input. It is empty if that input is no event.
    pub steps: Vec<u8>,
}

impl Run {
    /// `observe` sees each step, and the memory as it was before it.
    pub fn feed(
        &mut self,
        input: Input,
        observe: impl FnOnce(&Memory, &Event, &Step),
    ) -> serde_json::Result<()> {
        serde_json::to_writer(&mut self.inputs, &input)?;
        match input {
            Input::Community(promoted) => self.memory.promoted = promoted,
            Input::Listings(listed) => self.memory.listed = listed,
            Input::Hints(hints) => self.memory.hints = hints,
            Input::Conversation(messages) => self.memory.conversation = messages,
            Input::Undeclare => self.memory.undeclare(),
            Input::Salvage(text) => self.memory.salvage(text),
            Input::Event(event) => {
                let step = step(self.memory.world(), event.clone());
                observe(&self.memory, &event, &step);
                self.record(step)?;
            }
        }
        self.inputs.push(b'\n');
        self.steps.push(b'\n');
        Ok(())
    }

    fn record(&mut self, Step { changes, next }: Step) -> serde_json::Result<()> {
        let out = &mut self.steps;
        out.extend_from_slice(b"{\"next\":");
        serde_json::to_writer(&mut *out, &NextForm::from(next))?;
        out.extend_from_slice(b",\"changes\":");
        serde_json::to_writer(&mut *out, &Vec::from_iter(changes.iter().map(ChangeForm::from)))?;
        let changed = !changes.is_empty();
        changes.into_iter().for_each(|change| self.memory.commit(change));
        out.extend_from_slice(b",\"state\":");
        serde_json::to_writer(&mut *out, &changed.then(|| self.memory.state()))?;
        out.push(b'}');
        Ok(())
    }
}
