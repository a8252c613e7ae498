//! Exact chances, by dynamic programming over the protocol's own transitions.

mod chain;
mod optimum;

pub(crate) use optimum::Optimum;

use crate::attempt::Move;
use crate::game::ByMemberKind;
use crate::{Error, Game, Result, Strategy};
use chain::{Chain, Node};

/// Bounds the positions times the reach.
const STEPS: usize = 300_000_000;

/// The result of solving a game.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Exact {
    /// That the adversary succeeds, through any number of disputes.
    pub chance: f64,
    /// The honest members who see the item, on average.
    pub exposure: f64,
}

impl Game {
    /// The optimal strategy is the one for independent members, whatever the correlation.
    pub fn solve(&self) -> Result<Exact> {
        self.check()?;
        if self.strategy == Strategy::Optimal {
            let optimum = Optimum::of(self)?;
            return self.follow(&optimum.chain, |number, _, left| optimum.next_at(number, left));
        }
        let only_move =
            |_, node: &Node, _| node.moves.first().map_or(Move::Show, |(next, _)| *next);
        self.follow(&Chain::of(self)?, only_move)
    }

    /// The best adversary's chance at each reach, from 0 to the game's.
    pub fn optima(&self) -> Result<Vec<f64>> {
        self.check()?;
        let optimum = Optimum::of(&Self { strategy: Strategy::Optimal, ..self.clone() })?;
        Ok((0..=self.reach).map(|reach| optimum.value(reach)).collect())
    }

    fn follow(&self, chain: &Chain, policy: impl Fn(usize, &Node, u32) -> Move) -> Result<Exact> {
        let mut all = Exact::default();
        for (share, rejects) in
            self.correlated_cases().into_iter().filter(|(share, _)| *share > 0.0)
        {
            let Exact { chance, exposure } = self.spread(chain, &rejects, &policy)?;
            all.chance = (all.chance + share * chance).min(1.0);
            all.exposure += share * exposure;
        }
        Ok(all)
    }

    /// Carries the chance of each position forward, one honest verdict at a time.
    fn spread(
        &self,
        chain: &Chain,
        rejects: &ByMemberKind<f64>,
        policy: &impl Fn(usize, &Node, u32) -> Move,
    ) -> Result<Exact> {
        let mut exact = Exact::default();
        let mut steps = 0;
        let mut live = vec![(0, 1.0)];
        let mut arriving = vec![0.0; chain.nodes.len()];
        for left in (0..=self.reach).rev() {
            steps += live.len();
            if steps > STEPS {
                return Err(Error::TooLarge);
            }
            let mut reached = Vec::new();
            for (mut number, chance) in live {
                while let Some(node) = chain.nodes.get(number) {
                    let next = policy(number, node, left);
                    if let Some(to) = node.after(next) {
                        number = to;
                        continue;
                    }
                    match node.shown.filter(|_| next == Move::Show && left > 0) {
                        Some([accepted, rejected]) => {
                            let rejects = *rejects.next(&node.position);
                            exact.exposure += chance;
                            for (to, share) in [(accepted, 1.0 - rejects), (rejected, rejects)] {
                                add(&mut arriving, &mut reached, to, chance * share);
                            }
                        }
                        None if node.wins => exact.chance += chance,
                        None => {}
                    }
                    break;
                }
            }
            let mut take = |to: usize| Some((to, std::mem::take(arriving.get_mut(to)?)));
            live = reached.into_iter().filter_map(&mut take).collect();
        }
        Ok(exact)
    }
}

/// Chances too small for a float's full precision are dropped.
fn add(arriving: &mut [f64], reached: &mut Vec<usize>, to: usize, chance: f64) {
    if let Some(sum) = arriving.get_mut(to).filter(|_| chance >= f64::MIN_POSITIVE) {
        reached.extend((*sum == 0.0).then_some(to));
        *sum += chance;
    }
}

fn value_of(values: &[f64], number: usize) -> f64 {
    values.get(number).copied().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::attempt::Attempt;
    use permit_protocol::risk::Rates;
    use permit_protocol::{Rules, Verdict};

    /// The whole tree of the game, in which no two histories are merged.
    fn search(game: &Game, attempt: &Attempt, left: u32) -> f64 {
        let position = attempt.position();
        let mut moves = match game.strategy {
            Strategy::Optimal => [&chain::CHOICES[..], &[Move::Stop]].concat(),
            scripted => vec![scripted.next(&position, &game.rules)],
        };
        moves.retain(|next| position.allows(*next, &game.rules));
        let value = |next| {
            let mut after = attempt.clone();
            match next {
                Move::Show if left > 0 => {
                    let (mut other, rejects) = (attempt.clone(), *game.rejects().next(&position));
                    after.show(game, position.next_pool, Verdict::Accept);
                    other.show(game, position.next_pool, Verdict::Reject);
                    (1.0 - rejects) * search(game, &after, left - 1)
                        + rejects * search(game, &other, left - 1)
                }
                Move::Show | Move::Stop => f64::from(u8::from(after.finish(game))),
                _ => {
                    after.make(game, next);
                    search(game, &after, left)
                }
            }
        };
        moves.into_iter().map(value).fold(0.0, f64::max)
    }

    #[test]
    fn merging_positions_changes_no_chance() {
        let small = Rules { quorum: 4, seats: 3, accept_bar: 2, hostile: 2, ..Rules::default() };
        let rates = Rates { catch: 0.55, panel_catch: 0.4, benign: 0.7 };
        let evicting = [Strategy::EvictOnce, Strategy::EvictAgain];
        for rules in [
            Rules { quorum: 6, ..small.clone() },
            Rules { pools: 5, overturns: 1, ..small.clone() },
            Rules { quorum: 7, max_weight: 2, seats: 5, accept_bar: 3, hostile_seats: 2, ..small },
        ] {
            for strategy in Strategy::POISONING.into_iter().chain(evicting) {
                let reach = if strategy == Strategy::Optimal { 5 } else { 12 };
                let game = Game::new(&rules, rates, strategy, reach);
                let (merged, whole) =
                    (game.solve().unwrap().chance, search(&game, &Attempt::new(&game), reach));
                assert!(whole > 0.0 && (merged / whole - 1.0).abs() < 1e-12, "{game:?}");
            }
        }
    }
}
