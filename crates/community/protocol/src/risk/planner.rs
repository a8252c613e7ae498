//! From a community's size and its target risks to the cheapest geometry.

use super::figures::eviction;
use super::{Figures, Rates, Result, check_range, format_chance};
use crate::Rules;

/// The largest panel that is tried.
const MAX_SEATS: u32 = 2000;
const MAX_QUORUM: u32 = 1_000_000;

/// What a community asks of the planner: its size, and the risks that it accepts.
#[derive(Debug, Clone)]
pub struct Needs {
    /// Hostile ones included.
    pub members: u32,
    /// All is kept but the quorum, the seats and the accept bar.
    pub rules: Rules,
    pub rates: Rates,
    /// The greatest chance that is accepted of promoting poison, for each attempt.
    pub poison_risk: f64,
    /// The same of evicting a benign item, for each panel.
    pub eviction_risk: f64,
}

/// Why no geometry meets the needs.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum NoPlan {
    #[error(
        "a catch rate of {catch} and a benign rate of {benign} add up to no more than 1, so no panel can tell poison from a benign item"
    )]
    Blind { catch: f64, benign: f64 },
    #[error(
        "no panel of up to {seats} seats keeps poison to {} and wrongful eviction to {} at these rates",
        format_chance(*poison), format_chance(*eviction)
    )]
    Unreachable { seats: u32, poison: f64, eviction: f64 },
    #[error(
        "the cheapest geometry for these risks (quorum {}, {} seats) needs {} honest members, and there are {honest}",
        cheapest.quorum, cheapest.seats, members_needed(cheapest)
    )]
    TooFew { cheapest: Box<Rules>, honest: u32 },
}

/// The fresh verdicts that promote an item, dispute it and fill its panel. The hostile may abstain,
/// so honest members must suffice. They are counted at the greatest weight.
pub fn members_needed(rules: &Rules) -> u64 {
    let quorum = rules.class_quorums.into_iter().fold(rules.quorum, u32::max);
    let endorsers = quorum.div_ceil(rules.max_weight.max(1).into()).max(rules.pools);
    u64::from(endorsers) + 1 + u64::from(rules.seats)
}

impl Needs {
    /// The geometry that needs the fewest members, and among those the lowest quorum.
    pub fn cheapest(&self) -> Result<std::result::Result<Rules, NoPlan>> {
        self.check()?;
        let Rates { panel_catch: catch, benign, .. } = self.rates;
        if catch + benign <= 1.0 && self.poison_risk + self.eviction_risk < 1.0 {
            return Ok(Err(NoPlan::Blind { catch, benign }));
        }
        let honest = self.members - self.rules.hostile;
        Ok(match self.search()? {
            Some(rules) if members_needed(&rules) <= honest.into() => Ok(rules),
            Some(rules) => Err(NoPlan::TooFew { cheapest: rules.into(), honest }),
            None => Err(NoPlan::Unreachable {
                seats: self.most_seats(),
                poison: self.poison_risk,
                eviction: self.eviction_risk,
            }),
        })
    }

    /// The reviewers of a curated community that the hostile cannot replace, if there are so many.
    pub fn curators(&self) -> Option<u32> {
        let reviewers = self.rules.hostile.saturating_add(1);
        (reviewers <= self.members.saturating_sub(self.rules.hostile)).then_some(reviewers)
    }

    fn check(&self) -> Result<()> {
        check_range("members", self.members, 1, u32::MAX)?;
        check_range("hostile", self.rules.hostile, 0, (self.members - 1).min(MAX_SEATS / 2 - 1))?;
        check_range("poison-risk", self.poison_risk, 0, 1)?;
        check_range("eviction-risk", self.eviction_risk, 0, 1)?;
        let seats = self.most_seats();
        let roomy = Rules {
            quorum: MAX_QUORUM,
            seats,
            accept_bar: seats.div_ceil(2),
            ..self.rules.clone()
        };
        Figures::of(&roomy, self.rates).map(drop)
    }

    fn most_seats(&self) -> u32 {
        self.rules
            .pool_seats
            .map_or(MAX_SEATS, |each| each.saturating_mul(self.rules.pools).min(MAX_SEATS))
    }

    /// For each panel, the highest accept bar that spares benign items is the safest against poison.
    fn search(&self) -> Result<Option<Rules>> {
        let hostile_seats = self.rules.hostile_seats;
        let cost = |rules: &Rules| (members_needed(rules), rules.quorum);
        let mut best = None::<Rules>;
        let mut reject_bar = hostile_seats + 1;
        for seats in 2 * hostile_seats + 1..=self.most_seats() {
            if best.as_ref().is_some_and(|best| members_needed(best) < seats.into()) {
                break;
            }
            let panel = |reject_bar| Rules {
                quorum: MAX_QUORUM,
                seats,
                accept_bar: seats + 1 - reject_bar,
                ..self.rules.clone()
            };
            // More seats never lower the reject bar that is needed.
            let is_open = |reject_bar| reject_bar + hostile_seats <= seats;
            while is_open(reject_bar)
                && eviction(&panel(reject_bar), self.rates.benign) > self.eviction_risk
            {
                reject_bar += 1;
            }
            if is_open(reject_bar) {
                let found = self.with_least_quorum(panel(reject_bar))?;
                best = best.into_iter().chain(found).min_by_key(cost);
            }
        }
        Ok(best)
    }

    fn with_least_quorum(&self, panel: Rules) -> Result<Option<Rules>> {
        let with = |quorum| Rules { quorum, ..panel.clone() };
        let is_safe = |quorum| {
            Figures::of(&with(quorum), self.rates).map(|it| it.poison_bound <= self.poison_risk)
        };
        if !is_safe(MAX_QUORUM)? {
            return Ok(None);
        }
        let mut low = panel.hostile * u32::from(panel.max_weight);
        let mut high = MAX_QUORUM;
        while high - low > 1 {
            let middle = low.midpoint(high);
            if is_safe(middle)? {
                high = middle;
            } else {
                low = middle;
            }
        }
        Ok(Some(with(high)))
    }
}
