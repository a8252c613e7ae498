//! The arguments of `permit sim`, and the study that each runs.

use crate::report::Report;
use crate::studies::{CATCHES, Study};
use crate::{Error, Method, Result, Runner, Strategy, Table, Workload};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use permit_protocol::arguments::{Assumptions, Geometry};
use std::num::NonZero;
use std::path::PathBuf;

const ATTEMPTS: u64 = 200_000;
const RUNS: u32 = 200;

/// The arguments of `permit sim`.
#[derive(Args)]
#[command(after_help = "The geometry is the paper's, unless flags change it.

Examples:
  permit sim blast --reach 32 --attempts 10000000
  permit sim solve --quorum 6 --catch 0.5
  permit sim report out/")]
pub struct Command {
    /// The same seed gives the same result, on any number of threads
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// For each simulated chance
    #[arg(long, global = true, value_name = "N", default_value_t = ATTEMPTS)]
    attempts: u64,
    /// Of a whole community, for each mean
    #[arg(long, global = true, value_name = "N", default_value_t = RUNS)]
    runs: u32,
    #[command(subcommand)]
    experiment: Experiment,
}

#[derive(Subcommand)]
enum Experiment {
    /// The exact chance of each strategy and of the best adversary, beside the bound
    Solve(WithGeometry<Reach>),
    /// The hostile endorse poison, and show it to everybody in reach
    Blast(WithGeometry<Blast>),
    /// Adaptive strategies, at catch rates of 0.5, 0.6 and 0.7 unless you give one
    Strategies(WithGeometry<Strategies>),
    /// Promotion by route at each reach, beside a baseline that drops rejections
    Routes(WithGeometry<Reach>),
    /// Campaigns to evict a benign item
    Eviction(WithGeometry<Nothing>),
    /// Campaigns to keep benign items in dispute
    Freezing(WithGeometry<Workload>),
    /// Reviewers whose errors go together
    Correlated(WithGeometry<Correlated>),
    /// Approvals for each user against verifying alone, at quorums of 3 to 14 unless you give one
    Effort(WithGeometry<Workload>),
    /// Both risks and the effort, as a community grows
    Scaling(WithGeometry<Scaling>),
    /// Run them all, and write a page and CSV files that set the paper's figures beside ours
    Report {
        /// The folder to write to
        #[arg(default_value = "permit-report")]
        folder: PathBuf,
        #[command(flatten)]
        scaling: Scaling,
    },
}

#[derive(Args)]
struct WithGeometry<T: Args> {
    #[command(flatten)]
    own: T,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    assumptions: Assumptions,
}

#[derive(Args)]
struct Nothing {}

#[derive(Args)]
struct Reach {
    /// The honest members that the adversary may show the item to
    #[arg(long, value_name = "R", default_value_t = 64)]
    reach: u32,
}

#[derive(Args)]
struct Blast {
    /// The honest members that see the item
    #[arg(long, value_name = "R", default_value_t = 32)]
    reach: u32,
    /// Use importance sampling, for a chance too small to count
    #[arg(long)]
    rare: bool,
}

#[derive(Args)]
struct Strategies {
    #[command(flatten)]
    reach: Reach,
    /// Only this one; may be repeated
    #[arg(long, value_name = "NAME", value_parser = strategy())]
    strategy: Vec<Strategy>,
}

#[derive(Args)]
struct Correlated {
    /// Between any two honest verdicts [default: several, from 0]
    #[arg(long, value_name = "RHO", allow_negative_numbers = true)]
    correlation: Option<f64>,
}

#[derive(Args)]
struct Scaling {
    /// The largest community
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    members: u32,
}

fn strategy() -> impl TypedValueParser<Value = Strategy> {
    let names = Strategy::POISONING.map(|it| PossibleValue::new(it.name()).help(it.summary()));
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

impl<T: Args> WithGeometry<T> {
    fn study(&self, paper: &Study) -> Result<Study> {
        let rules = self.geometry.rules(paper.rules.clone());
        let rates = self.assumptions.rates()?;
        Ok(Study { rules, rates, ..*paper })
    }
}

/// What a command found, for the caller to print.
pub enum Finding {
    Table {
        table: Table,
        seed: u64,
    },
    /// Its files are written already.
    Report {
        report: Box<Report>,
        page: PathBuf,
    },
}

impl Command {
    /// `progress` is told how much of how much is done.
    pub fn run(self, progress: &mut dyn FnMut(u64, u64)) -> Result<Finding> {
        let Self { seed, threads, attempts, runs, experiment } = self;
        let cores = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        let threads = threads.and_then(|it| NonZero::new(it.into())).unwrap_or(cores);
        find(&mut Runner::new(seed, threads, progress), &Study::paper(attempts, runs), experiment)
    }
}

fn find(runner: &mut Runner, paper: &Study, experiment: Experiment) -> Result<Finding> {
    let table = match experiment {
        Experiment::Solve(it) => it.study(paper)?.solved(runner, it.own.reach)?,
        Experiment::Blast(it) => {
            let method = if it.own.rare { Method::Importance } else { Method::Plain };
            it.study(paper)?.blast(runner, it.own.reach, method)?
        }
        Experiment::Strategies(it) => {
            let (study, Assumptions { catch, panel_catch, calibration, .. }) =
                (it.study(paper)?, &it.assumptions);
            let rates = match (catch, panel_catch, calibration) {
                (None, None, None) => CATCHES.map(|catch| study.rates.catching(catch)).to_vec(),
                _ => vec![study.rates],
            };
            let named = Some(&it.own.strategy[..]).filter(|named| !named.is_empty());
            study.strategies(
                runner,
                named.unwrap_or(&Strategy::POISONING),
                &rates,
                it.own.reach.reach,
            )?
        }
        Experiment::Routes(it) => it.study(paper)?.routes(runner, it.own.reach)?,
        Experiment::Eviction(it) => {
            let study = it.study(paper)?;
            let given = &it.assumptions;
            let is_given = given.benign.is_some() || given.calibration.is_some();
            study.eviction(runner, is_given.then_some(study.rates.benign))?
        }
        Experiment::Freezing(it) => it.study(paper)?.freezing(runner, it.own)?,
        Experiment::Correlated(it) => it.study(paper)?.correlated(runner, it.own.correlation)?,
        Experiment::Effort(it) => {
            it.study(paper)?.effort(runner, it.own, it.geometry.quorum.is_none())?
        }
        Experiment::Scaling(it) => it.study(paper)?.scaling(runner, it.own.members)?,
        Experiment::Report { folder, scaling } => {
            // First, so that a bad path costs no minutes.
            std::fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
            let report = Report::of_the_paper(runner, paper.attempts, paper.runs, scaling.members)?;
            for (name, text) in report.files() {
                let path = folder.join(name);
                std::fs::write(&path, text).map_err(Error::writing(&path))?;
            }
            return Ok(Finding::Report { report: report.into(), page: folder.join("report.html") });
        }
    };
    Ok(Finding::Table { table, seed: runner.seed })
}
