//! `permit sim`.

use super::settings::{Assumptions, Geometry};
use crate::failure::{Failure, Result};
use crate::output::{Output, inert_path, wrapped};
use crate::progress;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use permit_sim::report::Report;
use permit_sim::studies::{CATCHES, Study};
use permit_sim::{Lab, Method, Strategy, Table, Workload};
use serde_json::json;
use std::num::NonZero;
use std::path::{Path, PathBuf};

const ATTEMPTS: u64 = 200_000;
const RUNS: u32 = 200;

#[derive(Args)]
#[command(after_help = "The geometry is the paper's, unless flags change it.

Examples:
  permit sim blast --reach 32 --attempts 10000000
  permit sim solve --quorum 6 --catch 0.5
  permit sim report out/")]
pub struct Sim {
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
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// The exact chance of each strategy and of the best adversary, beside the bound
    Solve(With<Reach>),
    /// The hostile endorse poison, and show it to everybody in reach
    Blast(With<Blast>),
    /// Adaptive strategies, at catch rates of 0.5, 0.6 and 0.7 unless you give one
    Strategies(With<Strategies>),
    /// Promotion by route at each reach, beside a baseline that drops rejections
    Routes(With<Reach>),
    /// Campaigns to evict a benign item
    Eviction(With<Nothing>),
    /// Campaigns to keep benign items in dispute
    Freezing(With<Demand>),
    /// Reviewers whose errors go together
    Correlated(With<Correlated>),
    /// Approvals for each user against verifying alone, at quorums of 3 to 14 unless you give one
    Effort(With<Demand>),
    /// Both risks and the effort, as a community grows
    Scaling(With<Scaling>),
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
struct With<T: Args> {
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

#[derive(Args)]
struct Demand {
    /// The honest members
    #[arg(long, value_name = "N", default_value_t = Workload::default().members)]
    members: u32,
    /// The benign items that they need
    #[arg(long, value_name = "N", default_value_t = Workload::default().items)]
    items: u32,
    /// The exponent of the items' popularity
    #[arg(long, value_name = "S", default_value_t = Workload::default().zipf, allow_negative_numbers = true)]
    zipf: f64,
    /// For each member, on average
    #[arg(long, value_name = "N", default_value_t = Workload::default().requests)]
    requests: u32,
    /// The length of a run
    #[arg(long, value_name = "N", default_value_t = Workload::default().epochs)]
    epochs: u32,
}

impl From<Demand> for Workload {
    fn from(Demand { members, items, zipf, requests, epochs }: Demand) -> Self {
        Self { members, items, zipf, requests, epochs }
    }
}

fn strategy() -> impl TypedValueParser<Value = Strategy> {
    let names = Strategy::POISONING.map(|it| PossibleValue::new(it.name()).help(it.summary()));
    PossibleValuesParser::new(names).try_map(|name| {
        Strategy::POISONING.into_iter().find(|it| it.name() == name).ok_or("no such strategy")
    })
}

impl<T: Args> With<T> {
    fn study(&self, paper: &Study) -> Result<Study> {
        let (rules, rates) = (self.geometry.rules(paper.rules.clone()), self.assumptions.rates()?);
        Ok(Study { rules, rates, ..*paper })
    }
}

enum Finding {
    Table(Table),
    Report(Box<Report>, PathBuf),
}

pub fn run(output: Output, Sim { seed, threads, attempts, runs, what }: Sim) -> Result {
    let cores = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
    let threads = threads.and_then(|it| NonZero::new(it.into())).unwrap_or(cores);
    let finding = progress::during("Simulating", |progress| {
        find(&mut Lab::new(seed, threads, progress), &Study::paper(attempts, runs), what)
    })?;
    match finding {
        Finding::Table(table) => output.result(
            || match (table.name, table.json()) {
                ("blast", rows) => rows.get(0).cloned().unwrap_or_default(),
                (study, rows) => {
                    json!({"study": study, "note": table.note, "seed": seed, "rows": rows})
                }
            },
            || format!("{}\n{}", table.text(), wrapped(&table.note, "")),
        ),
        Finding::Report(report, folder) => publish(output, &report, &folder),
    }
}

fn find(lab: &mut Lab, paper: &Study, what: What) -> Result<Finding> {
    Ok(Finding::Table(match what {
        What::Solve(it) => it.study(paper)?.solved(lab, it.own.reach)?,
        What::Blast(it) => {
            let method = if it.own.rare { Method::Importance } else { Method::Plain };
            it.study(paper)?.blast(lab, it.own.reach, method)?
        }
        What::Strategies(it) => {
            let (study, Assumptions { catch, panel_catch, calibration, .. }) =
                (it.study(paper)?, &it.assumptions);
            let rates = match (catch, panel_catch, calibration) {
                (None, None, None) => CATCHES.map(|catch| study.rates.catching(catch)).to_vec(),
                _ => vec![study.rates],
            };
            let named = Some(&it.own.strategy[..]).filter(|named| !named.is_empty());
            study.strategies(
                lab,
                named.unwrap_or(&Strategy::POISONING),
                &rates,
                it.own.reach.reach,
            )?
        }
        What::Routes(it) => it.study(paper)?.routes(lab, it.own.reach)?,
        What::Eviction(it) => {
            let (study, given) = (it.study(paper)?, &it.assumptions);
            let is_given = given.benign.is_some() || given.calibration.is_some();
            study.eviction(lab, is_given.then_some(study.rates.benign))?
        }
        What::Freezing(it) => it.study(paper)?.freezing(lab, it.own.into())?,
        What::Correlated(it) => it.study(paper)?.correlated(lab, it.own.correlation)?,
        What::Effort(it) => {
            it.study(paper)?.effort(lab, it.own.into(), it.geometry.quorum.is_none())?
        }
        What::Scaling(it) => it.study(paper)?.scaling(lab, it.own.members)?,
        What::Report { folder, scaling } => {
            // First, so that a bad path costs no minutes.
            std::fs::create_dir_all(&folder).map_err(unwritable(&folder))?;
            let report = Report::of_the_paper(lab, paper.attempts, paper.runs, scaling.members)?;
            return Ok(Finding::Report(report.into(), folder));
        }
    }))
}

fn publish(output: Output, report: &Report, folder: &Path) -> Result {
    for (name, text) in report.files() {
        let path = folder.join(name);
        std::fs::write(&path, text).map_err(unwritable(&path))?;
    }
    let page = folder.join("report.html");
    output.result(
        || json!({"page": page.to_string_lossy(), "paper": report.comparison().json()}),
        || {
            let summary = wrapped(&format!("{}. {}", report.verdicts(), report.cross_check()), "");
            format!("{summary}\nWrote {}, with CSV files beside it.", inert_path(&page))
        },
    )
}

fn unwritable(path: &Path) -> impl FnOnce(std::io::Error) -> Failure {
    move |error| {
        let cause = format!("cannot write {}: {error}", inert_path(path));
        Failure::new(cause, "Name a folder that you may write to.")
    }
}
