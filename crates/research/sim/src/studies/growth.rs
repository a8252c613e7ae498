//! What sharing saves, and how that and the risks change with a community's size.

use super::Study;
use crate::Method::Importance;
use crate::population::{Campaign, Counts, Population};
use crate::{Estimate, Result, Row, Runner, Strategy, Table, Workload};
use permit_protocol::Rules;
use permit_protocol::risk::{Figures, check_has_panel, check_range, usual_bar};

const SIZES: [u32; 9] = [12, 30, 120, 300, 1000, 3000, 10_000, 30_000, 100_000];
const FEWEST_RUNS: u32 = 8;
const HOSTILE: u32 = 1000;

impl Study {
    /// Quorums from 3 to 14 that the hostile cannot reach alone, or only the study's own.
    pub fn effort(&self, runner: &mut Runner, workload: Workload, is_swept: bool) -> Result<Table> {
        let weight = u32::from(self.rules.max_weight);
        let swept = (3..=14).filter(|endorsers| *endorsers > self.rules.hostile);
        let mut quorums = Vec::from_iter(swept.map(|endorsers| endorsers * weight));
        if !is_swept || quorums.is_empty() {
            quorums = vec![self.rules.quorum];
        }
        let rows = runner.each(quorums, |runner, quorum| {
            let study = Self { rules: Rules { quorum, ..self.rules.clone() }, ..self.clone() };
            let bound = Figures::of(&study.rules, self.rates)?.poison_bound;
            let runs = study.simulate_runs(runner, workload, None, &[workload.epochs])?.concat();
            let each = |count: fn(&Counts) -> u64| {
                Estimate::of_runs(
                    runs.iter().map(|run| count(run) as f64 / f64::from(workload.members)),
                )
            };
            let alone = each(|run| run.alone);
            let saved = each(|run| run.alone - run.panes);
            Ok(Row::default()
                .plain("quorum", quorum)
                .mean("alone", alone)
                .mean("shared", each(|run| run.panes))
                .mean("saved", saved)
                .amount("percent_saved", 100.0 * saved.value / alone.value)
                .mean("consents", each(|run| run.consents))
                .chance("bound", bound))
        })?;
        let note = format!(
            "{} They accept at a rate of {}. alone and shared: the panes that each answers, without \
             the community and with it. consents: its panes for publishing, which are not in those. \
             Means of {} runs.",
            workload.in_words(),
            self.rates.benign,
            self.runs
        );
        Ok(Table { name: "effort", note, rows })
    }

    /// The geometry is the schedule's, and not the study's.
    pub fn scaling(&self, runner: &mut Runner, most_members: u32) -> Result<Table> {
        check_range("members", most_members, SIZES[0], SIZES[8])?;
        check_range("runs", self.runs, FEWEST_RUNS, 10_000)?;
        let smaller = SIZES.into_iter().filter(|members| *members < most_members);
        let rows = runner.each(smaller.chain([most_members]), |runner, members| {
            let usual = Workload::default();
            let runs = (self.runs * usual.members / members).clamp(FEWEST_RUNS, self.runs);
            Self { rules: schedule(members), runs, ..self.clone() }.at_size(runner, members)
        })?;
        let note = format!(
            "Our schedule for M members: ⌈log10(M) / 2⌉ hostile identities, who all take seats; a quorum \
             of ⌊1.5 ln M⌋ more than that; about (ln M)² seats; and 20√M items. It is assumed that {}. \
             poison: by the strategy `bank`. eviction: by one packed panel. alone and shared: each \
             member's panes for 20 requests, with epochs that shorten so as to hold 24 requests. \
             long_epochs: shared, with 100 epochs at every size.",
            self.rates.in_words()
        );
        Ok(Table { name: "scaling", note, rows })
    }

    fn at_size(&self, runner: &mut Runner, members: u32) -> Result<Row> {
        let rules = &self.rules;
        let usual = Workload::default();
        let figures = Figures::of(rules, self.rates)?;
        let honest = members - rules.hostile;
        let mut risk = |strategy| {
            let game = self.game(strategy, honest.min(self.ample_reach()));
            runner.part(0.1, |runner| self.measure(runner, &game, Importance))
        };
        let row = Row::default()
            .plain("members", members)
            .plain("hostile", rules.hostile)
            .plain("quorum", rules.quorum)
            .plain("seats", rules.seats)
            .chance("bound", figures.poison_bound)
            .both(["poison", "poison_sampled"], risk(Strategy::Bank)?)
            .both(["eviction", "eviction_sampled"], risk(Strategy::EvictOnce)?);
        let items = (20.0 * f64::from(members).sqrt()) as u32;
        let paces = [usual.epochs * members / usual.members, usual.epochs];
        let runs = runner.each(paces, |runner, epochs| {
            let workload = Workload { members: honest, items, epochs, ..usual };
            Ok(self.simulate_runs(runner, workload, None, &[epochs])?.concat())
        })?;
        let each = |pace: usize, count: fn(&Counts) -> u64| {
            let runs = runs.get(pace).into_iter().flatten();
            Estimate::of_runs(runs.map(|run| count(run) as f64 / f64::from(honest)))
        };
        Ok(row
            .mean("alone", each(0, |run| run.alone))
            .mean("shared", each(0, |run| run.panes))
            .mean("long_epochs", each(1, |run| run.panes)))
    }

    /// The counts of every run, after each of `epochs`.
    pub(super) fn simulate_runs(
        &self,
        runner: &mut Runner,
        workload: Workload,
        campaign: Option<Campaign>,
        epochs: &[u32],
    ) -> Result<Vec<Vec<Counts>>> {
        check_has_panel(&self.rules)?;
        self.rates.check()?;
        workload.check()?;
        check_range("hostile", self.rules.hostile, 0, HOSTILE)?;
        check_range("runs", self.runs, FEWEST_RUNS, 10_000)?;
        let run = |_, rng| {
            let mut population = Population::new(&self.rules, workload, self.rates.benign, rng);
            let counts = (1..=workload.epochs).filter_map(|epoch| {
                population.run_epoch(campaign);
                epochs.contains(&epoch).then_some(population.counts)
            });
            Vec::from_iter(counts)
        };
        let mut all = vec![Vec::new(); epochs.len()];
        runner.run(self.runs.into(), run, |counts| {
            all.iter_mut().zip(counts).for_each(|(runs, counts)| runs.push(counts));
        });
        Ok(all)
    }
}

/// Everything grows, and more slowly than the community.
fn schedule(members: u32) -> Rules {
    let size = f64::from(members);
    let hostile = (size.log10() / 2.0).ceil() as u32;
    let seats = size.ln().powi(2) as u32 | 1;
    Rules {
        quorum: hostile + (1.5 * size.ln()) as u32,
        seats,
        accept_bar: usual_bar(seats),
        hostile,
        hostile_seats: hostile,
        ..Rules::default()
    }
}
