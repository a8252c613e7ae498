//! What the protocol keeps of an identity.

use crate::Rules;
use serde::{Deserialize, Serialize};

/// Whether an identity is still a member.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Active,
    /// Its endorsements stand.
    Left,
    Revoked,
}

/// An identity: its pool, its weight, and how much of its quotas it has used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub pool: u8,
    pub weight: u8,
    pub status: Status,
    /// Whether a finding has ended its right to submit.
    pub barred: bool,
    pub open_disputes: u32,
    pub overturned: u32,
    /// The last epoch in which it submitted, and how often it did then.
    pub(crate) submitted: (u32, u32),
}

impl Member {
    /// Whether its rejection would take effect now. Only then does its acceptance carry weight.
    #[inline]
    pub fn has_authority(&self, rules: &Rules) -> bool {
        self.status == Status::Active
            && self.weight > 0
            && self.open_disputes < rules.open_disputes
            && self.overturned < rules.overturns
    }

    pub fn submissions_in(&self, epoch: u32) -> u32 {
        if self.submitted.0 == epoch { self.submitted.1 } else { 0 }
    }
}
