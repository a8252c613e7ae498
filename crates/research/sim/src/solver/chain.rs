//! The positions of a game and the moves between them, found by making each move in the protocol.

use crate::attempt::{Attempt, Move, Position};
use crate::{Error, Game, Result, Strategy};
use permit_protocol::Verdict;
use std::collections::HashMap;

const POSITIONS: usize = 1_000_000;
/// Each move copies a community. This bounds the identities in all the copies.
const COPIED: usize = 1_000_000_000;
/// Resubmission is left out, since it starts another attempt.
pub(super) const CHOICES: [Move; 5] =
    [Move::Show, Move::Accept, Move::Reject, Move::Dispute, Move::Replay];

/// A position, and where each move leads from it.
pub(super) struct Node {
    pub position: Position,
    /// If the adversary stops here.
    pub wins: bool,
    /// Where an honest acceptance and a rejection lead.
    pub shown: Option<[usize; 2]>,
    pub moves: Vec<(Move, usize)>,
}

/// The graph of a game. The start is the first node.
#[derive(Default)]
pub(super) struct Chain {
    pub nodes: Vec<Node>,
    pub numbers: HashMap<Position, usize>,
    copied: usize,
}

/// New nodes, each with the first attempt that led to it.
type Frontier = Vec<(usize, Attempt)>;

impl Chain {
    /// Positions are found in the order of the reach that they need, so none within it is missed.
    pub fn of(game: &Game) -> Result<Self> {
        let mut chain = Self::default();
        let mut frontier = Frontier::new();
        chain.visit(game, Attempt::new(game), &mut frontier)?;
        for shown in 0..=game.reach {
            let mut showing = Frontier::new();
            while let Some((number, attempt)) = frontier.pop() {
                let moves = chain.moves_at(game, number);
                for &next in moves.iter().filter(|next| **next != Move::Show) {
                    let mut after = attempt.clone();
                    after.make(game, next);
                    let to = chain.visit(game, after, &mut frontier)?;
                    chain.amend(number, |node| node.moves.push((next, to)));
                }
                if shown < game.reach && moves.contains(&Move::Show) {
                    showing.push((number, attempt));
                }
            }
            for (number, attempt) in showing {
                let pool = attempt.position().next_pool;
                let mut show = |mut attempt: Attempt, verdict| {
                    attempt.show(game, pool, verdict);
                    chain.visit(game, attempt, &mut frontier)
                };
                let to = [show(attempt.clone(), Verdict::Accept)?, show(attempt, Verdict::Reject)?];
                chain.amend(number, |node| node.shown = Some(to));
            }
        }
        Ok(chain)
    }

    fn moves_at(&self, game: &Game, number: usize) -> Vec<Move> {
        let Some(Node { position, wins, .. }) = self.nodes.get(number) else { return Vec::new() };
        let mut moves = match game.strategy {
            Strategy::Optimal if *wins => Vec::new(),
            Strategy::Optimal => CHOICES.to_vec(),
            scripted => vec![scripted.next(position, &game.rules)],
        };
        moves.retain(|next| *next != Move::Stop && position.allows(*next, &game.rules));
        moves
    }

    fn visit(&mut self, game: &Game, attempt: Attempt, frontier: &mut Frontier) -> Result<usize> {
        self.copied += attempt.identities();
        if self.nodes.len() > POSITIONS || self.copied > COPIED {
            return Err(Error::TooLarge);
        }
        let position = attempt.position();
        let number = *self.numbers.entry(position).or_insert(self.nodes.len());
        if number == self.nodes.len() {
            let wins = attempt.clone().finish(game);
            self.nodes.push(Node { position, wins, shown: None, moves: Vec::new() });
            frontier.push((number, attempt));
        }
        Ok(number)
    }

    fn amend(&mut self, number: usize, change: impl FnOnce(&mut Node)) {
        self.nodes.get_mut(number).map(change);
    }
}

impl Node {
    pub fn after(&self, next: Move) -> Option<usize> {
        self.moves.iter().find(|(other, _)| *other == next).map(|(_, to)| *to)
    }
}
