//! The experiments. Each gives one table.

mod benign;
mod growth;
mod poison;

use crate::{Estimate, Game, Method, Result, Row, Runner, Strategy};
use permit_protocol::Rules;
use permit_protocol::risk::Rates;

/// The paper's catch rates.
pub const CATCHES: [f64; 3] = [0.5, 0.6, 0.7];

/// The settings of an experiment. Each of its methods runs one.
#[derive(Debug, Clone)]
pub struct Study {
    pub rules: Rules,
    pub rates: Rates,
    /// For each simulated chance.
    pub attempts: u64,
    /// Of a whole community, for each mean.
    pub runs: u32,
}

impl Study {
    /// The paper's geometry and catch rate.
    pub fn paper(attempts: u64, runs: u32) -> Self {
        let rules = Rules { hostile: 2, hostile_seats: 1, ..Rules::default() };
        Self { rules, rates: Rates::default(), attempts, runs }
    }

    fn game(&self, strategy: Strategy, reach: u32) -> Game {
        Game::new(&self.rules, self.rates, strategy, reach)
    }

    /// The solver's chance, and the simulator's.
    fn measure(&self, runner: &mut Runner, game: &Game, method: Method) -> Result<(f64, Estimate)> {
        Ok((game.solve()?.chance, game.sample(runner, self.attempts, method)?.chance))
    }

    /// Measures each game into two more columns of `row`: its name, and that with `_sampled`.
    fn measure_into<const N: usize>(
        &self,
        row: Row,
        runner: &mut Runner,
        games: [(&str, Game, Method); N],
    ) -> Result<Row> {
        let measured = runner.each(games, |runner, (name, game, method)| {
            Ok((name, self.measure(runner, &game, method)?))
        })?;
        let add = |row: Row, (name, both)| row.both([name, &format!("{name}_sampled")], both);
        Ok(measured.into_iter().fold(row, add))
    }

    /// Enough for any attack to run its course.
    fn ample_reach(&self) -> u32 {
        self.rules.seats.saturating_mul(20).saturating_add(self.rules.quorum).min(crate::REACH)
    }
}
