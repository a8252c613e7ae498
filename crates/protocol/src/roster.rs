//! A set of identities, whose size follows its members and not the community.

use crate::Who;
use serde::{Deserialize, Serialize};

/// Runs of 64 identities that have a member, in order, with a bit for each.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster(Vec<(u32, u64)>);

impl Roster {
    /// Whether it was new.
    pub fn insert(&mut self, who: Who) -> bool {
        let (run, bit) = split(who);
        let place = self.0.partition_point(|(other, _)| *other < run);
        match self.0.get_mut(place) {
            Some((other, bits)) if *other == run => std::mem::replace(bits, *bits | bit) & bit == 0,
            _ => {
                self.0.insert(place, (run, bit));
                true
            }
        }
    }

    /// Whether it was there.
    pub fn remove(&mut self, who: Who) -> bool {
        let (run, bit) = split(who);
        let found = self.0.iter_mut().find(|(other, _)| *other == run);
        let was_there =
            found.is_some_and(|(_, bits)| std::mem::replace(bits, *bits & !bit) & bit != 0);
        self.0.retain(|(_, bits)| *bits != 0);
        was_there
    }

    pub fn contains(&self, who: Who) -> bool {
        let (run, bit) = split(who);
        self.0.iter().any(|(other, bits)| *other == run && bits & bit != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Who> {
        self.0.iter().flat_map(|&(run, bits)| {
            (0..64)
                .filter(move |place| bits >> place & 1 == 1)
                .map(move |place| Who(run << 6 | place))
        })
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

fn split(Who(number): Who) -> (u32, u64) {
    (number >> 6, 1 << (number & 63))
}
