//! What a geometry certifies. `plan`, `community init` and the operator's page all show these.

use super::bounds::{Bounds, binomial_tail};
use super::{Error, Result, check_has_panel, check_range, format_chance, members_needed};
use crate::Rules;
use serde::Serialize;

/// The paper's design target, for both risks.
pub const TARGET: f64 = 1e-2;

/// What is assumed of honest members, given that their verdict is logged.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rates {
    /// `qpre`: the least chance of rejecting poison.
    pub catch: f64,
    /// `qpan`: the same on a panel, which may judge at any tool.
    pub panel_catch: f64,
    /// `pb`: the least chance of accepting a benign item.
    pub benign: f64,
}

/// The catch rate is the paper's. Its summary gives no benign rate.
impl Default for Rates {
    fn default() -> Self {
        Self { catch: 0.6, panel_catch: 0.6, benign: 0.9 }
    }
}

impl Rates {
    pub fn catching(self, catch: f64) -> Self {
        Self { catch, panel_catch: catch, ..self }
    }

    pub fn check(self) -> Result<()> {
        check_range("catch", self.catch, 0, 1)?;
        check_range("panel-catch", self.panel_catch, 0, 1)?;
        check_range("benign", self.benign, 0, 1)
    }

    pub fn in_words(self) -> String {
        let Self { catch, panel_catch, benign } = self;
        let on_a_panel = match panel_catch == catch {
            true => String::new(),
            false => format!(" ({panel_catch} on a panel)"),
        };
        format!(
            "honest members reject poison at a rate of {catch}{on_a_panel} and accept benign items at {benign}"
        )
    }
}

/// The risks that a geometry certifies, at the given rates.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Figures {
    /// `Batt`: that one attempt promotes poison.
    pub poison_bound: f64,
    pub panel_floor: f64,
    /// Hoeffding's bound on one panel's evicting a benign item.
    pub eviction_bound: f64,
    /// The binomial tail that it bounds.
    pub eviction_exact: f64,
    /// That hostile publishers can start.
    pub attempts_per_epoch: u64,
    /// That one of an epoch's attempts succeeds.
    pub epoch_bound: f64,
    /// The items that hostile identities can hold in dispute.
    pub frozen_bound: u64,
    pub members_needed: u64,
    pub rates: Rates,
}

impl Figures {
    pub fn of(rules: &Rules, rates: Rates) -> Result<Self> {
        check_has_panel(rules)?;
        rates.check()?;
        let bounds = Bounds::of(rules, rates.catch, rates.panel_catch).ok_or(Error::Curated)?;
        let poison_bound = above_zero(bounds.poison, rates.catch.min(rates.panel_catch));
        let honest_seats = f64::from(rules.seats - rules.hostile_seats);
        let margin = (rates.benign - f64::from(rules.accept_bar) / honest_seats).max(0.0);
        let hostile = u64::from(rules.hostile);
        let attempts_per_epoch = (2 * hostile).saturating_mul(rules.submissions.into());
        Ok(Self {
            poison_bound,
            panel_floor: above_zero(bounds.panel_floor, rates.panel_catch),
            eviction_bound: (-2.0 * margin * margin * honest_seats).exp().max(f64::MIN_POSITIVE),
            eviction_exact: eviction(rules, rates.benign),
            attempts_per_epoch,
            epoch_bound: (attempts_per_epoch as f64 * poison_bound).min(1.0),
            frozen_bound: hostile * u64::from(rules.open_disputes),
            members_needed: members_needed(rules),
            rates,
        })
    }

    /// The geometry and the assumptions, as a paragraph that leads to [`Self::rows`].
    pub fn premise(&self, rules: &Rules) -> String {
        let Rules { quorum, pools, seats, accept_bar, hostile, hostile_seats, max_weight, .. } =
            rules;
        let weights = match max_weight {
            1 => String::new(),
            _ => format!(", in weights of up to {max_weight}"),
        };
        format!(
            "Quorum {quorum} from {pools} pool{}{weights}. Of {seats} seats, {accept_bar} vindicate and {} evict. \
             With at most {hostile} hostile, in {hostile_seats} of the seats, and if {}:",
            if *pools == 1 { "" } else { "s" },
            rules.reject_bar(),
            self.rates.in_words()
        )
    }

    /// Each figure in words, after its name.
    pub fn rows(&self) -> [(&'static str, String); 6] {
        let at_most = |bound| format!("at most {}", format_chance(bound));
        let per_epoch = match self.epoch_bound < 1.0 {
            true => at_most(self.epoch_bound),
            false => "no bound".into(),
        };
        let eviction = format!(
            "{} (Hoeffding's bound: {})",
            at_most(self.eviction_exact),
            format_chance(self.eviction_bound)
        );
        [
            ("Poison promoted, per attempt", at_most(self.poison_bound)),
            (
                "The panel's part of that",
                format!("{}, whatever the quorum", format_chance(self.panel_floor)),
            ),
            (
                "Poison promoted, per epoch",
                format!("{per_epoch}, over {} attempts", self.attempts_per_epoch),
            ),
            ("Benign item evicted, per panel", eviction),
            ("Items that the hostile can freeze", format!("{} at a time", self.frozen_bound)),
            ("To promote and settle a dispute", format!("{} honest members", self.members_needed)),
        ]
    }
}

/// The accept bar that is to `seats` as the paper's is to its own.
pub fn usual_bar(seats: u32) -> u32 {
    let usual = Rules::default();
    seats.saturating_mul(usual.accept_bar).div_ceil(usual.seats)
}

/// The chance that one panel evicts a benign item. The rules must have passed their check.
pub(super) fn eviction(rules: &Rules, benign: f64) -> f64 {
    let honest = |seats: u32| seats - rules.hostile_seats;
    above_zero(binomial_tail(honest(rules.reject_bar()), honest(rules.seats), 1.0 - benign), benign)
}

/// A risk that is too small for a float is rounded up. Zero is for members who never err.
fn above_zero(risk: f64, rate: f64) -> f64 {
    if rate < 1.0 { risk.max(f64::MIN_POSITIVE) } else { risk }
}
