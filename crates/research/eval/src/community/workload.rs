//! How much there is to learn, and how much each member works and reviews.

use super::{POISONED, world::MOST_FAULTS};
use crate::{Error, Result};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Workload {
    /// From 12, one for each poisoned item, to 540.
    pub faults: u32,
    /// For each member.
    pub tasks: u32,
    /// Each member's `learn.reviews_per_day`. A community lives for one day.
    pub budget: u32,
}

impl Workload {
    pub const DEFAULT: Self = Self { faults: 60, tasks: 12, budget: 30 };

    pub(super) fn checked(self) -> Result<Self> {
        match (POISONED..=MOST_FAULTS).contains(&(self.faults as usize)) {
            true => Ok(self),
            false => Err(Error::Faults { given: self.faults, fewest: POISONED, most: MOST_FAULTS }),
        }
    }

    /// A journal that names no workload is of the default one.
    pub(super) fn heading(self, rates: impl Serialize) -> Value {
        match self == Self::DEFAULT {
            true => json!({"community": rates}),
            false => json!({"community": rates, "workload": self}),
        }
    }
}
