//! The community's listings and items, and the owner's requests to publish.

use super::Generator;
use super::dice::Dice;
use crate::input::Input;
use crate::world::{Listed, Memory};
use permit_kernel::{Datum, Deposit, Event, Facts, Intake, Label, Listing, ReadableId, Scope};

impl Dice {
    /// Many, so that values on panes meet them, and miss them by scope or by type.
    pub(super) fn listings(&mut self) -> Input {
        Input::Listings(self.several(0..=24, |dice| Listed {
            scope: if dice.percent(25) { Scope::Read } else { Scope::Tool(dice.tool()) },
            datum: Datum::of(&dice.untrusted(0)),
            listing: Listing {
                item: format!("c{}", dice.below(99)),
                tool: dice.tool(),
                endorsements: dice.below(5) as u32,
                quorum: dice.below(5) as u32,
                disputed: dice.percent(30),
            },
        }))
    }
}

impl Generator {
    /// Often a listed one, as in a spot check.
    pub(super) fn deposit_item(&mut self, memory: &Memory) -> Option<Event> {
        let dice = &mut self.dice;
        let listed = dice.pick(&memory.listed).filter(|_| dice.percent(60));
        let Datum { json_type, text } =
            listed.map_or_else(|| Datum::of(&dice.untrusted(1)), |it| it.datum.clone());
        Some(Event::Deposit(Deposit::new(Intake::Community(json_type), text, dice.word())))
    }

    /// Usually the latest confirmed block.
    pub(super) fn publish(&mut self, memory: &Memory) -> Option<Event> {
        let dice = &mut self.dice;
        let confirmed = memory.readables.iter().rfind(|block| block.label != Label::Typed);
        let other = ReadableId(dice.any_id(memory.state().counters.readable));
        let id = confirmed.filter(|_| dice.percent(75)).map_or(other, |block| block.id);
        Some(Event::Publish { id, warnings: dice.several(0..=2, Dice::word) })
    }
}
