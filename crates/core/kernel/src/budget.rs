//! The one budget for all that rules and grants tell the agent about untrusted content.
//!
//! Each answer that needs no person spends at least a bit, so no text can be spelled out unasked.

use crate::{Outcome, Settings, State};

/// The budget, unless `small_answers` sets another.
pub const DEFAULT_BITS: u64 = 128;
/// An answer of yes or no: `found`, or that a rule or a grant let a call pass.
pub(crate) const YES_OR_NO: u64 = 1;
/// An answer that has more than two forms: how a call ended, or why it cannot be made.
pub const ONE_OF_SEVERAL: u64 = 2;

impl State {
    /// Whether this many bits are left.
    pub fn affords(&self, settings: &Settings, bits: u64) -> bool {
        self.bits_spent.saturating_add(bits) <= settings.small_answer_bits.unwrap_or(DEFAULT_BITS)
    }

    /// Whether the `outcome` rule may give an answer that costs up to this many bits.
    pub(crate) fn may_tell(&self, settings: &Settings, bits: u64) -> bool {
        settings.outcome && self.affords(settings, bits)
    }
}

impl Outcome {
    /// What telling it costs. Success is the usual case, so it has the shortest code.
    pub(crate) fn bits(self) -> u64 {
        if self == Self::Succeeded { YES_OR_NO } else { ONE_OF_SEVERAL }
    }
}
