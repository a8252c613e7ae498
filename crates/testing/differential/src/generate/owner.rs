//! The owner's deposits, reviews, edits and pins.

use super::Generator;
use crate::input::Input;
use crate::world::Memory;
use permit_kernel::{BlockRef, Deposit, Event, Facts, Intake, ReadableId, UntrustedId};

impl Generator {
    /// Often with the text of a readable block, so that a replaced block can stay.
    pub(super) fn deposit(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let counters = memory.state().counters;
        let intake = *rng.pick(&[
            Intake::Import,
            Intake::Paste,
            Intake::Edit,
            Intake::Tidy,
            Intake::Lesson,
        ])?;
        let parents: Vec<_> = rng.several(0..=3, |rng| match rng.percent(80) {
            true => BlockRef::Readable(ReadableId(rng.any_id(counters.readable))),
            false => BlockRef::Untrusted(UntrustedId(rng.any_id(counters.untrusted))),
        });
        let known = match rng.pick(&parents) {
            Some(BlockRef::Readable(id)) if rng.percent(30) => memory.readable(*id),
            _ => rng.pick(&memory.readables).filter(|_| rng.percent(25)).cloned(),
        };
        let text = known.map_or_else(|| rng.word(), |block| block.datum.text);
        let claims = rng.maybe(30, |rng| rng.untrusted(2));
        Some(Event::Deposit(Deposit { intake, text, about: rng.word(), claims, parents }))
    }

    /// Usually the latest blocks.
    pub(super) fn review(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let last = memory.state().counters.untrusted;
        let blocks: Vec<u64> = match rng.below(20) {
            0..2 => rng.several(0..=3, |rng| rng.id(last)),
            2..10 => (last.saturating_sub(1 + rng.below(2) as u64)..=last).collect(),
            _ => vec![rng.id(last)],
        };
        Some(Event::Review(blocks.into_iter().map(UntrustedId).collect()))
    }

    /// Takes away a block that the story's pane would replace.
    pub(super) fn forget_replaced(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Forget(self.rng.pick(memory.status(self.pane?)?.pane.replaces())?.id))
    }

    pub(super) fn retyped(&mut self, memory: &Memory) -> Option<Event> {
        let id = ReadableId(self.rng.any_id(memory.state().counters.readable));
        let text = if self.rng.percent(5) { " ".into() } else { self.rng.sentence() };
        Some(Event::Retyped { id, text })
    }

    pub(super) fn pin(&mut self, memory: &Memory) -> Option<Event> {
        let id = ReadableId(self.rng.any_id(memory.state().counters.readable));
        Some(Event::Pin { id, pinned: self.rng.percent(75) })
    }

    /// Pins the latest block, whose lease then ends.
    pub(super) fn pin_and_lapse(&mut self, memory: &Memory) -> Option<Event> {
        let id = memory.readables.last()?.id;
        self.script.push_back(Input::Event(Event::Lapse { through: id }));
        Some(Event::Pin { id, pinned: true })
    }

    pub(super) fn recall_pinned(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::RecallPinned)
    }
}
