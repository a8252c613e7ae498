//! Numbers that are written the other way, and the settings that fix, check or hide.

use super::Generator;
use super::agent::{agent, handles};
use super::keeping::NAMES;
use super::rng::Rng;
use crate::world::Memory;
use permit_kernel::{Arguments, Event, Match, Operation, ToolRules};
use serde_json::{Value, json};

/// Strings on either side of each rule about what converts.
#[rustfmt::skip]
const DIGITS: &[&str] = &[
    "7", "-12", "0", "1.5", "19.90", "5.00", "-0.5", "-0", "-0.0", "007", "+1", "1.", ".5", "1.2.3",
    "0.0001", "0.00001", "-0.00001", "1.00001", "999999999999999999", "-999999999999999999",
    "1000000000000000000", "1234567890.12345", "1234567890.123450", "1234567890.123456",
];

impl Rng {
    /// A number, or a string that is or nearly is one.
    pub(super) fn digits(&mut self) -> Value {
        match self.below(10) {
            0..6 => self.one_of(DIGITS).into(),
            6..8 => self.number(),
            _ => self.one_of(&[
                json!(1e21),
                json!(1e-7),
                json!(5.0),
                json!(u64::MAX),
                json!(0.1 + 0.2),
            ]),
        }
    }

    fn setting(&mut self) -> Match {
        let text = self.one_of(&["", "m-", "m-", "a/", "bob", "example", "7", "t"]).to_owned();
        if self.percent(60) { Match::Pattern(text) } else { Match::Origin { origin: text } }
    }

    /// Rules that keep nothing. Most fix, check and hide nothing either.
    pub(super) fn constraints(&mut self) -> ToolRules {
        let fixed = |rng: &mut Self| {
            let name = rng.one_of(&["ref", "amount", "note", "sizes", "meta", "account"]);
            (name.to_owned(), if rng.percent(30) { rng.digits() } else { rng.untrusted(1) })
        };
        let matches = |rng: &mut Self| (rng.one_of(NAMES).to_owned(), rng.setting());
        ToolRules {
            fixed: self.maybe(25, |rng| rng.several(1..=2, fixed)).unwrap_or_default(),
            title: self.maybe(10, Self::key).into_iter().collect(),
            hidden: self.percent(4),
            matches: self.maybe(20, |rng| rng.several(1..=2, matches)).unwrap_or_default(),
            ..ToolRules::default()
        }
    }

    /// For `read`: what lets `round_trip` pass more.
    pub(super) fn read_rules(&mut self) -> ToolRules {
        let mut rules = ToolRules::default();
        let start = |rng: &mut Self| Match::Pattern(rng.one_of(&["", "", "m-", "a/"]).into());
        rules.matches.extend(self.maybe(45, |rng| ("id".into(), start(rng))));
        rules.matches.extend(self.maybe(35, |rng| ("url".into(), rng.setting())));
        rules.fixed.extend(self.maybe(35, |rng| ("url".into(), rng.word().into())));
        rules
    }
}

impl Generator {
    /// To arguments that want a string, a number, either, or say nothing.
    pub(super) fn call_with_digits(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let mut arguments: Arguments = rng
            .several(1..=2, |rng| (rng.one_of(&["amount", "ref", "id"]).to_owned(), rng.digits()));
        arguments.insert("sizes".into(), rng.several(1..=4, Rng::digits));
        let part = format!("$h{}.0.amount", handles(memory));
        arguments.extend(rng.maybe(20, |_| ("amount".into(), part.into())));
        let to = if rng.percent(40) { rng.digits() } else { rng.word().into() };
        arguments.insert("to".into(), to);
        agent(Operation::Call { tool: "mail__send".into(), arguments })
    }
}
