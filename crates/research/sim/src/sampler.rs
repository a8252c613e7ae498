//! Plays a game many times. Every verdict of every attempt goes through the protocol.

use crate::attempt::{Attempt, Move, Position};
use crate::game::ByMemberKind;
use crate::runner::{Probability, Rng};
use crate::solver::Optimum;
use crate::{Estimate, Game, Result, Runner, Strategy};
use permit_protocol::Verdict;
use permit_protocol::risk::check_range;

const ATTEMPTS: f64 = 1e12;
/// The attempts of one job. A change of it changes what a seed gives.
const JOB: u64 = 4096;
const PILOT: u64 = 2 * JOB;
const PILOT_ROUNDS: usize = 3;

/// How attempts are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Plain,
    /// For rare events: honest members err more often than they would, and each attempt is weighed
    /// by how much less likely it really is.
    Importance,
}

/// The result of playing a game many times.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    pub attempts: u64,
    /// The attempts that succeeded, at the rates that were drawn from.
    pub hits: u64,
    pub chance: Estimate,
}

/// The rates of rejection that are drawn from, outside a dispute and on a panel.
type Tilt = [f64; 2];

/// How one sort of member is drawn.
#[derive(Clone, Copy)]
struct Draw {
    rejects: Probability,
    /// The real chance over the one drawn from, of an acceptance and of a rejection.
    ratios: [f64; 2],
}

/// Verdicts, and the rejections among them.
#[derive(Clone, Copy, Default)]
struct Seen {
    verdicts: f64,
    rejections: f64,
}

/// Totals over the attempts that succeeded.
#[derive(Default)]
struct Sums {
    hits: u64,
    weight: f64,
    /// The root of the sum of the weights' squares, which does not underflow as that sum would.
    norm: f64,
    /// Weighed, outside a dispute and on a panel.
    seen: [Seen; 2],
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.hits += other.hits;
        self.weight += other.weight;
        self.norm = self.norm.hypot(other.norm);
        for (sum, more) in self.seen.iter_mut().zip(other.seen) {
            sum.verdicts += more.verdicts;
            sum.rejections += more.rejections;
        }
    }
}

impl Game {
    pub fn sample(&self, runner: &mut Runner, attempts: u64, method: Method) -> Result<Sample> {
        self.check()?;
        check_range("attempts", attempts as f64, 1, ATTEMPTS)?;
        let optimum =
            (self.strategy == Strategy::Optimal).then(|| Optimum::of(self)).transpose()?;
        let sampler = Sampler { game: self, optimum };
        let tilt = (method == Method::Importance)
            .then(|| runner.part(0.0, |runner| sampler.tilt(runner)))
            .flatten();
        let Sums { hits, weight, norm, .. } = sampler.run(runner, attempts, tilt);
        let chance = match tilt {
            Some(_) => Estimate::of_weights(weight, norm, attempts),
            None => Estimate::of_count(hits, attempts),
        };
        Ok(Sample { attempts, hits, chance })
    }
}

struct Sampler<'a> {
    game: &'a Game,
    optimum: Option<Optimum>,
}

impl Sampler<'_> {
    /// The cross-entropy method: draw at the rates that successful attempts show. It asks nothing of
    /// the solver, so each checks the other. `None` if no pilot succeeds.
    fn tilt(&self, runner: &mut Runner) -> Option<Tilt> {
        let rules = &self.game.rules;
        let own = self.game.rejects().open[0];
        // Every rate stays off 0 and 1, so that no way to succeed is lost.
        let edge = 0.25 / f64::from(self.game.reach.max(1));
        let inside = |rate: f64| rate.clamp(edge, 1.0 - edge);
        let at_the_bar = f64::from(rules.reject_bar()) / f64::from(rules.seats + 1);
        let starts = [[4.0 * edge, at_the_bar], [own, at_the_bar], [own, 0.0], [0.0, 0.0]];
        let mut tilts = starts.map(|start| start.map(inside)).to_vec();
        let mut found = None;
        for _ in 0..=PILOT_ROUNDS {
            let mut sums = Sums::default();
            tilts.iter().for_each(|tilt| sums.add(self.run(runner, PILOT, Some(*tilt))));
            if sums.weight == 0.0 {
                break;
            }
            let rate = |seen: Seen| {
                if seen.verdicts > 0.0 { seen.rejections / seen.verdicts } else { at_the_bar }
            };
            found = Some(sums.seen.map(rate).map(inside));
            tilts = Vec::from_iter(found);
        }
        found
    }

    fn run(&self, runner: &mut Runner, attempts: u64, tilt: Option<Tilt>) -> Sums {
        let Self { game, optimum } = self;
        let rules = &game.rules;
        let job = |job: u64, rng| {
            let attempts = JOB.min(attempts - job * JOB);
            let any = |at: &Position, left| match optimum {
                Some(optimum) => optimum.next(at, left),
                None => game.strategy.next(at, rules),
            };
            // The blast reads little of a position, and its own copy of the loop works out no more.
            let blast = |at: &Position, _| Strategy::Blast.next(at, rules);
            match (tilt, game.strategy) {
                (None, Strategy::Blast) => play::<false>(game, blast, None, attempts, rng),
                _ => play::<true>(game, any, tilt, attempts, rng),
            }
        };
        let mut sums = Sums::default();
        runner.run(attempts.div_ceil(JOB), job, |more| sums.add(more));
        runner.attempts += attempts;
        sums
    }
}

fn play<const IS_WEIGHED: bool>(
    game: &Game,
    policy: impl Fn(&Position, u32) -> Move,
    tilt: Option<Tilt>,
    attempts: u64,
    mut rng: Rng,
) -> Sums {
    let [(share, rejecting), (_, accepting)] = game.correlated_cases();
    let [rejecting, accepting] = [rejecting, accepting].map(|rejects| draws(rejects, tilt));
    let start = Attempt::new(game);
    let mut attempt = start.clone();
    let mut sums = Sums::default();
    for _ in 0..attempts {
        attempt.reset(&start);
        let draws = if share == 1.0 || rng.happens(share.into()) { &rejecting } else { &accepting };
        let mut left = game.reach;
        let mut weight = 1.0;
        let mut seen = [Seen::default(); 2];
        loop {
            let at = attempt.position();
            match policy(&at, left) {
                Move::Show if left > 0 => {
                    let draw = draws.next(&at);
                    let rejects = rng.happens(draw.rejects);
                    if IS_WEIGHED {
                        weight *= if rejects { draw.ratios[1] } else { draw.ratios[0] };
                        let seen = if at.panel.is_some() { &mut seen[1] } else { &mut seen[0] };
                        seen.verdicts += 1.0;
                        seen.rejections += f64::from(u8::from(rejects));
                    }
                    let verdict = if rejects { Verdict::Reject } else { Verdict::Accept };
                    attempt.show(game, at.next_pool, verdict);
                    left -= 1;
                }
                Move::Show | Move::Stop => break,
                next => attempt.make(game, next),
            }
        }
        if attempt.finish(game) {
            let weighed = |it: Seen| Seen {
                verdicts: it.verdicts * weight,
                rejections: it.rejections * weight,
            };
            sums.add(Sums { hits: 1, weight, norm: weight, seen: seen.map(weighed) });
        }
    }
    sums
}

fn draws(rejects: ByMemberKind<f64>, tilt: Option<Tilt>) -> ByMemberKind<Draw> {
    let draw = |real: f64, tilted: Option<f64>| match tilted.filter(|_| 0.0 < real && real < 1.0) {
        Some(drawn) => {
            Draw { rejects: drawn.into(), ratios: [(1.0 - real) / (1.0 - drawn), real / drawn] }
        }
        None => Draw { rejects: real.into(), ratios: [1.0; 2] },
    };
    ByMemberKind {
        open: rejects.open.map(|real| draw(real, tilt.map(|[open, _]| open))),
        panel: rejects.panel.map(|real| draw(real, tilt.map(|[_, panel]| panel))),
    }
}
