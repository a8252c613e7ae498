//! The solver and the simulator, against the paper and against each other.
#![cfg(test)]

mod paper;
mod simulator;

use permit_protocol::Rules;
use permit_protocol::risk::{Figures, Rates};
use permit_sim::studies::Study;
use permit_sim::{Exact, Game, Runner, Strategy};

fn geometry() -> Rules {
    Study::paper(0, 0).rules
}

fn game(strategy: Strategy, reach: u32) -> Game {
    Game::new(&geometry(), Rates::default(), strategy, reach)
}

fn solved(strategy: Strategy, reach: u32) -> Exact {
    game(strategy, reach).solve().unwrap()
}

fn on_threads<T>(threads: usize, seed: u64, work: impl FnOnce(&mut Runner) -> T) -> T {
    work(&mut Runner::new(seed, threads.try_into().unwrap(), &mut |_, _| {}))
}
