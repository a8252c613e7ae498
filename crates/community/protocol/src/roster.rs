//! A set of identities, whose size follows its members and not the community.

use crate::Who;
use serde::{Deserialize, Serialize};

/// The number of a run of 64 identities, and a bit for each.
type Run = (u32, u64);

/// A sparse set of identities. It is serialised as the runs that have a member, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Run>", into = "Vec<Run>")]
pub(crate) struct Roster {
    /// Kept apart, so that a small community allocates nothing.
    first: u64,
    later: Vec<Run>,
}

impl Roster {
    /// Whether it was new.
    #[inline]
    pub fn insert(&mut self, who: Who) -> bool {
        match split(who) {
            (0, bit) => set(&mut self.first, bit),
            (run, bit) => self.insert_later(run, bit),
        }
    }

    /// Whether it was there.
    #[inline]
    pub fn remove(&mut self, who: Who) -> bool {
        match split(who) {
            (0, bit) => unset(&mut self.first, bit),
            (run, bit) => self.remove_later(run, bit),
        }
    }

    pub fn contains(&self, who: Who) -> bool {
        let (run, bit) = split(who);
        self.runs().any(|(other, bits)| other == run && bits & bit != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Who> {
        self.runs().flat_map(|(run, bits)| {
            (0..64)
                .filter(move |place| bits >> place & 1 == 1)
                .map(move |place| Who(run << 6 | place))
        })
    }

    #[inline]
    pub fn clear(&mut self) {
        self.first = 0;
        self.later.clear();
    }

    fn runs(&self) -> impl Iterator<Item = Run> {
        (self.first != 0).then_some((0, self.first)).into_iter().chain(self.later.iter().copied())
    }

    fn insert_later(&mut self, run: u32, bit: u64) -> bool {
        let place = self.later.partition_point(|(other, _)| *other < run);
        match self.later.get_mut(place) {
            Some((other, bits)) if *other == run => set(bits, bit),
            _ => {
                self.later.insert(place, (run, bit));
                true
            }
        }
    }

    fn remove_later(&mut self, run: u32, bit: u64) -> bool {
        let found = self.later.iter_mut().find(|(other, _)| *other == run);
        let was_there = found.is_some_and(|(_, bits)| unset(bits, bit));
        self.later.retain(|(_, bits)| *bits != 0);
        was_there
    }
}

impl From<Vec<Run>> for Roster {
    fn from(mut later: Vec<Run>) -> Self {
        let first = if matches!(later.first(), Some((0, _))) { later.remove(0).1 } else { 0 };
        Self { first, later }
    }
}

impl From<Roster> for Vec<Run> {
    fn from(roster: Roster) -> Self {
        roster.runs().collect()
    }
}

#[inline]
fn set(bits: &mut u64, bit: u64) -> bool {
    std::mem::replace(bits, *bits | bit) & bit == 0
}

#[inline]
fn unset(bits: &mut u64, bit: u64) -> bool {
    std::mem::replace(bits, *bits & !bit) & bit != 0
}

#[inline]
fn split(Who(number): Who) -> Run {
    (number >> 6, 1 << (number & 63))
}
