//! The owner's deposits, reviews, edits and pins.

use super::Generator;
use crate::input::Input;
use crate::world::Memory;
use permit_kernel::{BlockRef, Deposit, Event, Facts, Intake, ReadableId, UntrustedId};

impl Generator {
    /// Often with the text of a readable block, so that a replaced block can stay.
    pub(super) fn deposit(&mut self, memory: &Memory) -> Option<Event> {
        let (dice, counters) = (&mut self.dice, memory.state().counters);
        let intake = *dice.pick(&[
            Intake::Import,
            Intake::Paste,
            Intake::Edit,
            Intake::Tidy,
            Intake::Lesson,
        ])?;
        let parents: Vec<_> = dice.several(0..=3, |dice| match dice.percent(80) {
            true => BlockRef::Readable(ReadableId(dice.any_id(counters.readable))),
            false => BlockRef::Untrusted(UntrustedId(dice.any_id(counters.untrusted))),
        });
        let known = match dice.pick(&parents) {
            Some(BlockRef::Readable(id)) if dice.percent(30) => memory.readable(*id),
            _ => dice.pick(&memory.readables).filter(|_| dice.percent(25)).cloned(),
        };
        let text = known.map_or_else(|| dice.word(), |block| block.datum.text);
        let claims = dice.maybe(30, |dice| dice.untrusted(2));
        Some(Event::Deposit(Deposit { intake, text, about: dice.word(), claims, parents }))
    }

    /// Usually the latest blocks.
    pub(super) fn review(&mut self, memory: &Memory) -> Option<Event> {
        let (dice, last) = (&mut self.dice, memory.state().counters.untrusted);
        let blocks: Vec<u64> = match dice.below(20) {
            0..2 => dice.several(0..=3, |dice| dice.id(last)),
            2..10 => (last.saturating_sub(1 + dice.below(2) as u64)..=last).collect(),
            _ => vec![dice.id(last)],
        };
        Some(Event::Review(blocks.into_iter().map(UntrustedId).collect()))
    }

    /// Takes away a block that the story's pane would replace.
    pub(super) fn forget_replaced(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Forget(self.dice.pick(memory.status(self.pane?)?.pane.replaces())?.id))
    }

    pub(super) fn retyped(&mut self, memory: &Memory) -> Option<Event> {
        let id = ReadableId(self.dice.any_id(memory.state().counters.readable));
        let text = if self.dice.percent(5) { " ".into() } else { self.dice.sentence() };
        Some(Event::Retyped { id, text })
    }

    pub(super) fn pin(&mut self, memory: &Memory) -> Option<Event> {
        let id = ReadableId(self.dice.any_id(memory.state().counters.readable));
        Some(Event::Pin { id, pinned: self.dice.percent(75) })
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
