//! The community's listings and items, and the owner's requests to publish.

use super::Generator;
use super::rng::Rng;
use crate::input::Input;
use crate::world::{Listed, Memory};
use permit_kernel::{Datum, Deposit, Event, Facts, Intake, Label, Listing, ReadableId, Scope};

impl Rng {
    /// Many, so that values on panes meet them, and miss them by scope or by type.
    pub(super) fn listings(&mut self) -> Input {
        Input::Listings(self.several(0..=24, |rng| Listed {
            scope: if rng.percent(25) { Scope::Read } else { Scope::Tool(rng.tool()) },
            datum: Datum::of(&rng.untrusted(0)),
            listing: Listing {
                item: format!("c{}", rng.below(99)),
                tool: rng.tool(),
                endorsements: rng.below(5) as u32,
                quorum: rng.below(5) as u32,
                disputed: rng.percent(30),
            },
        }))
    }
}

impl Generator {
    /// Often a listed one, as in a spot check.
    pub(super) fn deposit_item(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let listed = rng.pick(&memory.listed).filter(|_| rng.percent(60));
        let Datum { json_type, text } =
            listed.map_or_else(|| Datum::of(&rng.untrusted(1)), |it| it.datum.clone());
        Some(Event::Deposit(Deposit::new(Intake::Community(json_type), text, rng.word())))
    }

    /// Usually the latest confirmed block.
    pub(super) fn publish(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let confirmed = memory.readables.iter().rfind(|block| block.label != Label::Typed);
        let other = ReadableId(rng.any_id(memory.state().counters.readable));
        let id = confirmed.filter(|_| rng.percent(75)).map_or(other, |block| block.id);
        Some(Event::Publish { id, warnings: rng.several(0..=2, Rng::word) })
    }
}
