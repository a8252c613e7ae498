//! The model that the solver and the simulator share: one item, an adversary, and honest members.

use crate::attempt::Position;
use crate::{Error, Result, Strategy};
use permit_protocol::Rules;
use permit_protocol::risk::{Rates, check_has_panel, check_range};

/// The greatest reach: the number of honest members that an item is shown to.
pub const REACH: u32 = 100_000;
const HOSTILE: u32 = 1000;

/// One adversary's strategy against one geometry. It can be solved, or sampled.
#[derive(Debug, Clone)]
pub struct Game {
    pub rules: Rules,
    pub rates: Rates,
    pub strategy: Strategy,
    /// The honest members that the adversary may show the item to.
    pub reach: u32,
    /// Only promotions by this route count.
    pub route: Option<Route>,
    /// Between any two honest verdicts. Each member copies, with a chance of its square root, a
    /// verdict that is drawn once for the attempt.
    pub correlation: f64,
    /// The baseline: honest rejections never reach the protocol.
    pub drops_rejections: bool,
}

/// The way in which an item was promoted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Ordinary,
    /// After one vindication or more.
    Panel,
}

/// A value for each sort of honest member that the item can meet.
#[derive(Clone, Copy)]
pub(crate) struct ByMemberKind<T> {
    /// In the weakest pool, and in the others.
    pub open: [T; 2],
    pub panel: [T; 2],
}

impl<T> ByMemberKind<T> {
    pub fn next(&self, position: &Position) -> &T {
        let [weakest, other] = if position.panel.is_some() { &self.panel } else { &self.open };
        if position.next_pool == 0 { weakest } else { other }
    }
}

impl Game {
    pub fn new(rules: &Rules, rates: Rates, strategy: Strategy, reach: u32) -> Self {
        let (route, correlation, drops_rejections) = Default::default();
        Self { rules: rules.clone(), rates, strategy, reach, route, correlation, drops_rejections }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_has_panel(&self.rules)?;
        self.rates.check()?;
        check_range("reach", self.reach, 0, REACH)?;
        check_range("hostile", self.rules.hostile, 0, HOSTILE)?;
        check_range("correlation", self.correlation, 0, 1)?;
        if self.rules.pool_seats.is_some() { Err(Error::PoolCap) } else { Ok(()) }
    }

    /// The chance of a rejection, when members are independent.
    pub(crate) fn rejects(&self) -> ByMemberKind<f64> {
        let Rates { catch, panel_catch, benign } = self.rates;
        let pools = |catch: f64| match self.strategy {
            _ if self.strategy.evicts() => [1.0 - benign; 2],
            Strategy::WeakestPool => [catch, catch.midpoint(1.0)],
            _ => [catch; 2],
        };
        ByMemberKind { open: pools(catch), panel: pools(panel_catch) }
    }

    /// The chances of a rejection if the shared verdict rejects, and if it accepts, each after the
    /// chance of that case.
    pub(crate) fn correlated_cases(&self) -> [(f64, ByMemberKind<f64>); 2] {
        let alone = self.rejects();
        let copies = self.correlation.sqrt();
        let given = |shared: f64| {
            let mixed = |own: f64| copies * shared + (1.0 - copies) * own;
            ByMemberKind { open: alone.open.map(mixed), panel: alone.panel.map(mixed) }
        };
        let rejects = if copies == 0.0 { 1.0 } else { alone.open[0] };
        [(rejects, given(1.0)), (1.0 - rejects, given(0.0))]
    }
}

/// The paper's closed form for the blast schedule, which leaves out every dispute but the first.
pub fn one_dispute_law(rules: &Rules, catch: f64, reach: u32) -> f64 {
    let bar = rules.accept_bar;
    let miss = 1.0 - catch;
    let mut ways = 1.0;
    let mut sum = miss.powf(reach.into());
    for against in 0..rules.reject_bar().min(reach.saturating_sub(bar)) {
        let path = catch.powf((against + 1).into()) * miss.powf((reach - 1 - against).into());
        sum += f64::from(reach - bar - against) * ways * path;
        ways *= f64::from(bar + against) / f64::from(against + 1);
    }
    sum
}
