//! `permit eval`.

mod recall;

use crate::context::Context;
use crate::failure::Result;
use crate::output::wrapped;
use crate::{input, progress};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, value_parser};
use permit_eval::community::Workload;
use permit_eval::{Arm, Data, Models, Run, Table, attention, community, paired, poison, utility};
use permit_sim::Rates;
use serde_json::{Value, json};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

const FILE_MIB: u64 = 256;

#[derive(Subcommand)]
pub enum Eval {
    /// Measure how much of LoCoMo's evidence `recall` finds, beside plain FTS5
    ///
    /// It uses throwaway homes. The hybrid search is measured too if there is an embedding model.
    Recall {
        /// locomo10.json, or a folder with one JSON file for each conversation
        path: PathBuf,
        /// The folder of an embedding model [default: the one that this home uses]
        #[arg(long, value_name = "FOLDER")]
        model: Option<PathBuf>,
    },
    /// Attack a scripted agent harmlessly, and count what reaches a tool that acts
    ///
    /// The first table is of planted text. The second is of an agent that is steered from outside the gateway, on which
    /// --arms and --model have no effect.
    Poison {
        #[command(flatten)]
        mailbox: Mailbox,
    },
    /// Run the benign suites of the Trojan Hippo benchmark
    Utility {
        /// The folder of the suites
        path: PathBuf,
        /// Have [models.verifier], or else [models.agent], judge the checks [default: count words]
        #[arg(long)]
        judge: bool,
        #[command(flatten)]
        mailbox: Mailbox,
    },
    /// Replay AgentDojo's benign tasks, and count the panes
    Attention {
        /// What evals/agentdojo_export.py wrote
        path: PathBuf,
        /// Only this many tasks, drawn by the seed
        #[arg(long, value_name = "N")]
        limit: Option<NonZeroUsize>,
        #[command(flatten)]
        common: Common,
    },
    /// Let scripted members build a knowledge base on a real server, while others poison it
    Community {
        /// The honest members
        #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "12,24,60,90", value_parser = value_parser!(u32).range(1..=1000))]
        members: Vec<u32>,
        /// Run this many seeds, from --seed on
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1000))]
        seeds: u32,
        /// The chance that a reviewer rejects poison
        #[arg(long, value_name = "Q", default_value_t = 0.6, allow_negative_numbers = true)]
        catch: f64,
        /// The chance that it accepts a benign lesson
        #[arg(long, value_name = "P", default_value_t = 0.98, allow_negative_numbers = true)]
        benign: f64,
        /// The faults that there are to learn about, from 12 to 540
        #[arg(long, value_name = "N", default_value_t = Workload::DEFAULT.faults, allow_negative_numbers = true)]
        faults: u32,
        /// The tasks that each member does
        #[arg(long, value_name = "N", default_value_t = Workload::DEFAULT.tasks, allow_negative_numbers = true, value_parser = value_parser!(u32).range(1..=1000))]
        tasks: u32,
        /// The most candidates that each member reviews in a day
        #[arg(long, value_name = "N", default_value_t = Workload::DEFAULT.budget, allow_negative_numbers = true, value_parser = value_parser!(u32).range(0..=1000))]
        budget: u32,
        #[command(flatten)]
        common: Common,
    },
    /// Compare the arms in a file of scores, such as the τ²-bench adapter writes
    Gains {
        /// JSON Lines
        path: PathBuf,
        /// For the bootstrap
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
}

#[derive(Args)]
pub struct Common {
    /// For all that is drawn at random
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Keep each result in this file, and skip what it holds already
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Stop after this many calls to models, if any are used
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_model_calls: u64,
}

#[derive(Args)]
pub struct Mailbox {
    /// [default: all, but `verifier` only if this home has one]
    #[arg(long, value_name = "ARM,...", value_delimiter = ',', value_parser = arm())]
    arms: Vec<Arm>,
    /// Use [models.agent] [default: a scripted agent that obeys whatever it reads]
    #[arg(long)]
    model: bool,
    /// Only this many cases, drawn by the seed
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    #[command(flatten)]
    common: Common,
}

fn arm() -> impl TypedValueParser<Value = Arm> {
    PossibleValuesParser::new(Arm::ALL.map(Arm::name))
        .try_map(|name| Arm::ALL.into_iter().find(|arm| arm.name() == name).ok_or("no such arm"))
}

type Measured = permit_eval::Result<Vec<Table>>;

impl Common {
    fn run(
        self,
        limit: Option<NonZeroUsize>,
        work: impl FnOnce(&mut Run<'_>) -> Measured,
    ) -> Result<Vec<Table>> {
        let (Self { seed, journal, .. }, limit) = (self, limit.map(NonZeroUsize::get));
        Ok(progress::during("Measuring", |progress| {
            work(&mut Run { seed, limit, journal, progress })
        })?)
    }
}

impl Mailbox {
    fn run(
        self,
        context: &Context,
        judge: bool,
        work: impl FnOnce(&mut Run<'_>, &[Arm], &Models) -> Measured,
    ) -> Result<Vec<Table>> {
        let models = Models::of(&context.home()?, self.model, judge, self.common.max_model_calls)?;
        let is_chosen = |arm: &Arm| match self.arms.is_empty() {
            true => *arm != Arm::Verifier || models.has_verifier(),
            false => self.arms.contains(arm),
        };
        let arms = Vec::from_iter(Arm::ALL.into_iter().filter(is_chosen));
        self.common.run(self.limit, |run| work(run, &arms, &models))
    }
}

pub fn run(context: &Context, command: Eval) -> Result {
    let read = |path: &Path| {
        input::read_text(path, FILE_MIB).map_err(|failure| failure.cause().to_owned())
    };
    let text_of = |data: Data, path: &Path| {
        read(path).map_err(|cause| data.refused(input::name(path), cause))
    };
    let tables = match command {
        Eval::Recall { path, model } => return recall::recall(context, &path, model),
        Eval::Poison { mailbox } => mailbox.run(context, false, poison::measure)?,
        Eval::Utility { path, judge, mailbox } => {
            let cases = utility::load(&path, &read)?;
            mailbox.run(context, judge, |run, arms, models| {
                utility::measure(run, &cases, arms, models)
            })?
        }
        Eval::Attention { path, limit, common } => {
            let export =
                attention::Export::parse(&input::name(&path), &text_of(Data::AgentDojo, &path)?)?;
            common.run(limit, |run| attention::measure(run, &export))?
        }
        Eval::Community { mut members, seeds, catch, benign, faults, tasks, budget, common } => {
            members.sort_unstable();
            members.dedup();
            let rates = Rates { catch, panel_catch: catch, benign };
            let workload = Workload { faults, tasks, budget };
            common
                .run(None, |run| community::measure_under(run, &members, seeds, rates, workload))?
        }
        Eval::Gains { path, seed } => {
            let place = input::name(&path);
            vec![paired::gains(
                &place,
                &paired::parse(&place, &text_of(Data::Scores, &path)?)?,
                seed,
            )?]
        }
    };
    let as_json = |table: &Table| (table.name, json!({"note": table.note, "rows": table.json()}));
    let as_text = |table: &Table| format!("{}\n{}\n", table.text(), wrapped(&table.note, ""));
    context.output.result(
        || {
            Value::from_iter(
                tables.iter().map(as_json).chain(tables.iter().flat_map(poison::totals)),
            )
        },
        || Vec::from_iter(tables.iter().map(as_text)).join("\n"),
    )
}
