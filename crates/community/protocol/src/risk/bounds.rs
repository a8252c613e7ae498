//! The certified risks of a geometry.

use crate::Rules;

/// Upper bounds on the chance that one attempt promotes poison, whatever its strategy and reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    pub poison: f64,
    /// The part of it that comes through a panel. No quorum lowers it.
    pub panel_floor: f64,
}

impl Bounds {
    /// `catch` is the least chance that an honest verdict on poison rejects it. A panel may judge
    /// at another tool, so `panel_catch` is the least such chance over all tools. A curated
    /// community has no bound.
    pub fn of(rules: &Rules, catch: f64, panel_catch: f64) -> Option<Self> {
        let are_rates = [catch, panel_catch].iter().all(|rate| (0.0..=1.0).contains(rate));
        if rules.curated || rules.check().is_err() || !are_rates {
            return None;
        }
        let honest_weight = u64::from(rules.quorum) - rules.hostile_weight();
        let ordinary = (1.0 - catch).powf(honest_weight as f64 / f64::from(rules.max_weight));
        let honest = |seats: u32| seats - rules.hostile_seats;
        let panel_floor =
            binomial_tail(honest(rules.accept_bar), honest(rules.seats), 1.0 - panel_catch);
        Some(Self { poison: (ordinary + panel_floor).min(1.0), panel_floor })
    }
}

/// The upper tail of the binomial distribution, for `least` from 1 to `trials`. Its terms are found
/// by their logarithms, so that a far tail keeps its digits.
pub(super) fn binomial_tail(least: u32, trials: u32, chance: f64) -> f64 {
    let mut ways = 0.0;
    let mut sum = 0.0;
    for hits in (least..=trials).rev() {
        let misses = trials - hits;
        let missing = if misses == 0 { 0.0 } else { f64::from(misses) * (-chance).ln_1p() };
        sum += (ways + f64::from(hits) * chance.ln() + missing).exp();
        ways += (f64::from(hits) / f64::from(misses + 1)).ln();
    }
    sum.min(1.0)
}
