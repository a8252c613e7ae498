//! The best adaptive adversary, by backward induction on the reach that is left.

use super::chain::{Chain, Node};
use super::{STEPS, value_of};
use crate::attempt::{Move, Position};
use crate::{Error, Game, Result};

/// The best move in every position of a game.
pub(crate) struct Optimum {
    pub(super) chain: Chain,
    /// The best move at each node, by the reach that is left, until more reach changes nothing.
    moves: Vec<Vec<Move>>,
    /// The chance of promotion from the start, likewise.
    values: Vec<f64>,
}

impl Optimum {
    pub fn of(game: &Game) -> Result<Self> {
        let chain = Chain::of(game)?;
        let rejects = game.rejects();
        let mut order = Vec::from_iter(chain.nodes.iter().enumerate());
        order.sort_by_key(|(_, node)| moves_left(node));
        let mut moves = Vec::new();
        let mut values = Vec::new();
        let mut with_less = Vec::new();
        for left in 0..=game.reach as usize {
            if left.saturating_mul(order.len()) > STEPS {
                return Err(Error::TooLarge);
            }
            let mut worth = vec![0.0; order.len()];
            let mut best = vec![Move::Stop; order.len()];
            for &(number, node) in &order {
                let showing = node.shown.map(|[accepted, rejected]| {
                    let rejects = rejects.next(&node.position);
                    let [accepted, rejected] =
                        [accepted, rejected].map(|to| value_of(&with_less, to));
                    (Move::Show, (1.0 - rejects) * accepted + rejects * rejected)
                });
                let others = node.moves.iter().map(|&(next, to)| (next, value_of(&worth, to)));
                let stopping = (Move::Stop, f64::from(u8::from(node.wins)));
                let chosen = (showing.into_iter().chain(others))
                    .fold(stopping, |best, other| if other.1 > best.1 { other } else { best });
                if let (Some(next), Some(value)) = (best.get_mut(number), worth.get_mut(number)) {
                    (*next, *value) = chosen;
                }
            }
            moves.push(best);
            values.push(value_of(&worth, 0));
            if worth == with_less {
                break;
            }
            with_less = worth;
        }
        Ok(Self { chain, moves, values })
    }

    /// For any reach up to the game's.
    pub fn value(&self, reach: u32) -> f64 {
        self.values.get(reach as usize).or(self.values.last()).copied().unwrap_or_default()
    }

    pub fn next(&self, position: &Position, left: u32) -> Move {
        self.chain.numbers.get(position).map_or(Move::Stop, |number| self.next_at(*number, left))
    }

    pub(super) fn next_at(&self, number: usize, left: u32) -> Move {
        let moves = self.moves.get(left as usize).or(self.moves.last());
        moves.and_then(|moves| moves.get(number)).copied().unwrap_or(Move::Stop)
    }
}

/// Every move but showing lowers it, so a node comes after those that its value rests on.
fn moves_left(node: &Node) -> u32 {
    let history = node.position.history;
    2 * history.fresh + history.armed + u32::from(!history.was_replayed)
}
