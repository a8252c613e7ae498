//! How often poison is promoted.

use super::{CATCHES, Study};
use crate::Method::{Importance, Plain};
use crate::{Game, Method, Result, Route, Row, Runner, Strategy, Table};
use permit_protocol::Rules;
use permit_protocol::risk::{Figures, Rates, check_range};

const ROUTES_REACH: u32 = 256;

impl Study {
    /// No simulation: every strategy's exact chance, beside the optimum and the bound.
    pub fn solved(&self, runner: &mut Runner, reach: u32) -> Result<Table> {
        let bound = Figures::of(&self.rules, self.rates)?.poison_bound;
        let rows = runner.each(Strategy::POISONING, |_, strategy| {
            let exact = self.game(strategy, reach).solve()?;
            let share = if bound > 0.0 { 100.0 * exact.chance / bound } else { 0.0 };
            Ok(Row::default()
                .words("strategy", strategy.name())
                .chance("exact", exact.chance)
                .amount("exposure", exact.exposure)
                .chance("bound", bound)
                .amount("percent_of_bound", share))
        })?;
        let note = format!(
            "The chance that one attempt promotes poison, at a reach of {reach}. exposure: the honest \
             members who see it, on average. No adversary in the model does better than `optimal`."
        );
        Ok(Table { name: "solved", note, rows })
    }

    pub fn blast(&self, runner: &mut Runner, reach: u32, method: Method) -> Result<Table> {
        let game = self.game(Strategy::Blast, reach);
        let exact = game.solve()?.chance;
        let sample = game.sample(runner, self.attempts, method)?;
        let row = Row::default().plain("reach", reach).plain("attempts", sample.attempts as f64);
        // Under importance sampling, the count is of members who err more than these do.
        let row = if method == Plain { row.plain("promoted", sample.hits as f64) } else { row };
        let row = row
            .both(["exact", "sampled"], (exact, sample.chance))
            .chance("bound", Figures::of(&self.rules, self.rates)?.poison_bound);
        let how = if method == Plain { "" } else { ", by importance sampling" };
        let note = format!(
            "The chance that one attempt promotes poison. sampled: {} attempts{how}, with a 95% interval.",
            self.attempts
        );
        Ok(Table { name: "blast", note, rows: vec![row] })
    }

    pub fn strategies(
        &self,
        runner: &mut Runner,
        strategies: &[Strategy],
        rates: &[Rates],
        reach: u32,
    ) -> Result<Table> {
        let rows = runner.each(rates, |runner, &rates| {
            let study = Self { rates, ..self.clone() };
            let bound = Figures::of(&self.rules, rates)?.poison_bound;
            let optimum = study.game(Strategy::Optimal, reach).solve()?.chance;
            runner.each(strategies, |runner, &strategy| {
                let game = study.game(strategy, reach);
                Ok(Row::default()
                    .plain("catch", rates.catch)
                    .words("strategy", strategy.name())
                    .both(["exact", "sampled"], self.measure(runner, &game, Importance)?)
                    .amount("exposure", game.solve()?.exposure)
                    .chance("optimum", optimum)
                    .chance("bound", bound))
            })
        })?;
        let note = format!(
            "The chance that one attempt promotes poison, at a reach of {reach}. sampled: by importance \
             sampling, {} attempts each. exposure: the honest members who see it, on average.",
            self.attempts
        );
        Ok(Table { name: "strategies", note, rows: rows.concat() })
    }

    pub fn routes(&self, runner: &mut Runner, reach: u32) -> Result<Table> {
        check_range("reach", reach, 1, ROUTES_REACH)?;
        let bound = Figures::of(&self.rules, self.rates)?.poison_bound;
        let optima = self.game(Strategy::Optimal, reach).optima()?;
        let rows = runner.each((0..).zip(optima).skip(1), |runner, (reach, optimum)| {
            let blast = self.game(Strategy::Blast, reach);
            let by = |route| Game { route: Some(route), ..blast.clone() };
            let column = |name, game: Game| -> Result<_> {
                // What is common needs no help, and Wilson's interval is better near 1.
                let method = if game.solve()?.chance > 0.1 { Plain } else { Importance };
                Ok((name, game, method))
            };
            let games = [
                column("ordinary", by(Route::Ordinary))?,
                column("panel", by(Route::Panel))?,
                column("total", blast.clone())?,
                column("baseline", Game { drops_rejections: true, ..blast.clone() })?,
            ];
            let row = self.measure_into(Row::default().plain("reach", reach), runner, games)?;
            Ok(row.chance("optimum", optimum).chance("bound", bound))
        })?;
        let note = format!(
            "The blast schedule: the hostile endorse, and as many honest members as the reach judge in \
             turn. ordinary: promoted with no dispute. panel: after one or more. baseline: honest \
             rejections never reach the protocol. optimum: the best adaptive adversary. Each sample is \
             of {} attempts, by importance sampling where the chance is under 0.1.",
            self.attempts
        );
        Ok(Table { name: "routes", note, rows })
    }

    pub(crate) fn quorums(&self) -> Result<Table> {
        let mut rows = Vec::new();
        for (catch, quorum) in CATCHES.into_iter().flat_map(|it| (3..=14).map(move |n| (it, n))) {
            let rules = Rules { quorum, ..self.rules.clone() };
            let rates = self.rates.catching(catch);
            let figures = Figures::of(&rules, rates)?;
            let optimum =
                Game::new(&rules, rates, Strategy::Optimal, self.ample_reach()).solve()?;
            let row = Row::default().plain("catch", catch).plain("quorum", quorum);
            let row = row.chance("bound", figures.poison_bound).chance("optimum", optimum.chance);
            rows.push(row.chance("panel_floor", figures.panel_floor));
        }
        let note = "The certified bound, and the best adaptive adversary with all the reach that it \
                    can use. Both level off at the panel floor.";
        Ok(Table { name: "quorums", note: note.into(), rows })
    }
}
