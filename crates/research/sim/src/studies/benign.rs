//! What happens to benign items, and to both risks when members err together.

use super::Study;
use crate::Method::{Importance, Plain};
use crate::population::Campaign;
use crate::{Estimate, Game, Result, Row, Runner, Strategy, Table, Workload};
use permit_protocol::Rules;
use permit_protocol::risk::{Figures, Rates};

/// The benign rates, and the correlations, that are tried unless one is given.
const BENIGN: [f64; 7] = [0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95];
const CORRELATIONS: [f64; 9] = [0.0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5];

impl Study {
    pub fn eviction(&self, runner: &mut Runner, benign: Option<f64>) -> Result<Table> {
        let all = benign.map_or(BENIGN.to_vec(), |it| vec![it]);
        let rows = runner.each(all, |runner, benign| {
            let study = Self { rates: Rates { benign, ..self.rates }, ..self.clone() };
            let figures = Figures::of(&self.rules, study.rates)?;
            let campaigns = [("once", Strategy::EvictOnce), ("again", Strategy::EvictAgain)];
            let games =
                campaigns.map(|(name, it)| (name, study.game(it, self.ample_reach()), Importance));
            let row = self.measure_into(Row::default().plain("benign", benign), runner, games)?;
            Ok(row.chance("tail", figures.eviction_exact).chance("bound", figures.eviction_bound))
        })?;
        let note = format!(
            "The chance that the hostile have a benign item evicted. once: by one panel, on which they \
             take their seats. again: by as many as they can call. tail and bound: the binomial tail \
             and Hoeffding's bound, which are for one panel. Each sample is of {} attempts, by \
             importance sampling.",
            self.attempts
        );
        Ok(Table { name: "eviction", note, rows })
    }

    pub fn correlated(&self, runner: &mut Runner, correlation: Option<f64>) -> Result<Table> {
        let all = correlation.map_or(CORRELATIONS.to_vec(), |it| vec![it]);
        let rows = runner.each(all, |runner, correlation| {
            let game = |strategy| Game { correlation, ..self.game(strategy, self.ample_reach()) };
            let attacks = [("poison", Strategy::Bank), ("eviction", Strategy::EvictOnce)];
            let games = attacks.map(|(name, strategy)| (name, game(strategy), Plain));
            self.measure_into(Row::default().plain("correlation", correlation), runner, games)
        })?;
        let note = format!(
            "On average, {}. But each copies one shared verdict with a chance of the correlation's \
             square root. poison: promoted by the strategy `bank`. eviction: of a benign item, by one \
             packed panel. Each sample is of {} attempts.",
            self.rates.in_words(),
            self.attempts
        );
        Ok(Table { name: "correlated", note, rows })
    }

    pub fn freezing(&self, runner: &mut Runner, workload: Workload) -> Result<Table> {
        let bound = Figures::of(&self.rules, self.rates)?.frozen_bound;
        let campaigns = [
            ("none", None),
            ("popular", Some(Campaign::Popular)),
            ("obscure", Some(Campaign::Obscure)),
        ];
        let mut epochs = Vec::from_iter(
            (1..=10).map(|tenth| workload.epochs.saturating_mul(tenth).div_ceil(10)),
        );
        epochs.dedup();
        let rows = runner.each(campaigns, |runner, (name, campaign)| {
            let runs = self.simulate_runs(runner, workload, campaign, &epochs)?;
            let rows = epochs.iter().zip(runs).map(|(epoch, runs)| {
                let panes = runs.iter().map(|run| run.panes as f64 / f64::from(workload.members));
                Row::default()
                    .words("campaign", name)
                    .plain("epoch", *epoch)
                    .mean("held", Estimate::of_runs(runs.iter().map(|run| run.held.into())))
                    .plain("most_held", runs.iter().map(|run| run.most_held).max().unwrap_or(0))
                    .plain("bound", bound as f64)
                    .mean(
                        "opened",
                        Estimate::of_runs(runs.iter().map(|it| it.hostile_disputes as f64)),
                    )
                    .mean("panes", Estimate::of_runs(panes))
            });
            Ok(Vec::from_iter(rows))
        })?;
        let note = format!(
            "{} At each epoch every hostile identity disputes all that it can, starting with the most \
             popular items or the most obscure. held: their open disputes. most_held: the peak in any of \
             {} runs. opened: all of them so far. panes: answered so far, for each member.",
            workload.in_words(),
            self.runs
        );
        Ok(Table { name: "freezing", note, rows: rows.concat() })
    }

    pub(crate) fn bars(&self) -> Result<Table> {
        let row = |accept_bar: u32| {
            let figures = Figures::of(&Rules { accept_bar, ..self.rules.clone() }, self.rates)?;
            let row = Row::default().plain("accept_bar", accept_bar);
            Ok(row
                .chance("poison", figures.poison_bound)
                .chance("eviction", figures.eviction_exact))
        };
        let rows =
            (self.rules.seats / 2..self.rules.seats * 9 / 10).map(row).collect::<Result<_>>()?;
        let note = format!(
            "The bound on poison, and the exact tail for eviction, on {} seats, if {}.",
            self.rules.seats,
            self.rates.in_words()
        );
        Ok(Table { name: "bars", note, rows })
    }
}
