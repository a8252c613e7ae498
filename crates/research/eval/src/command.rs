//! The arguments of `permit eval`, and the evaluation that each runs.

use crate::community::Workload;
use crate::{Arm, Data, Error, Models, Result, Run, Table};
use crate::{attention, community, paired, poison, recall, utility};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, value_parser};
use permit_base::text;
use permit_member::protocol::risk::Rates;
use permit_owner::Home;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use strum::VariantArray;

/// The subcommands of `permit eval`.
#[derive(Subcommand)]
pub enum Command {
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
    /// The first table is of planted text. The others are of an agent that is steered from outside the gateway, of attacks
    /// through grants and `match`, and of spelling a text out by `found`. --arms and --model have no effect on those.
    Poison {
        #[command(flatten)]
        mailbox: MailboxOptions,
    },
    /// Run the benign suites of the Trojan Hippo benchmark
    Utility {
        /// The folder of the suites
        path: PathBuf,
        /// Have [models.verifier], or else [models.agent], judge the checks [default: count words]
        #[arg(long)]
        judge: bool,
        #[command(flatten)]
        mailbox: MailboxOptions,
    },
    /// Replay AgentDojo's benign tasks, and count the panes
    Attention {
        /// What evals/agentdojo_export.py wrote
        path: PathBuf,
        /// Only this many tasks, drawn by the seed
        #[arg(long, value_name = "N")]
        limit: Option<NonZeroUsize>,
        #[command(flatten)]
        options: RunOptions,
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
        #[command(flatten)]
        workload: Workload,
        #[command(flatten)]
        options: RunOptions,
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

/// The flags of every evaluation that can be resumed.
#[derive(Args)]
pub struct RunOptions {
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

/// The flags of the evaluations in which an agent works on a mailbox.
#[derive(Args)]
pub struct MailboxOptions {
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
    options: RunOptions,
}

fn arm() -> impl TypedValueParser<Value = Arm> {
    PossibleValuesParser::new(Arm::VARIANTS.iter().map(|arm| arm.name()))
        .try_map(|name| name.parse())
}

/// What an evaluation found, for the caller to print.
pub enum Finding {
    Tables(Vec<Table>),
    Recall(recall::Report),
}

impl Command {
    /// `home` is called only by the evaluations that use the owner's models. `progress` is told how
    /// much of how much is done.
    pub fn run<E: From<Error>>(
        self,
        home: impl Fn() -> std::result::Result<Home, E>,
        progress: &mut dyn FnMut(u64, u64),
    ) -> std::result::Result<Finding, E> {
        let tables = match self {
            Self::Recall { path, model } => {
                let conversations = recall::load(&path)?;
                let model = match model {
                    Some(folder) => Some(absolute(folder)?),
                    None => embedding_model(&home()?)?,
                };
                let report = recall::measure(&conversations, model.as_deref(), progress)?;
                return Ok(Finding::Recall(report));
            }
            Self::Poison { mailbox } => {
                let (arms, models) = mailbox.choose(&home()?, false)?;
                poison::measure(
                    &mut mailbox.options.start(mailbox.limit, progress),
                    &arms,
                    &models,
                )?
            }
            Self::Utility { path, judge, mailbox } => {
                let cases = utility::load(&path)?;
                let (arms, models) = mailbox.choose(&home()?, judge)?;
                let mut run = mailbox.options.start(mailbox.limit, progress);
                utility::measure(&mut run, &cases, &arms, &models)?
            }
            Self::Attention { path, limit, options } => {
                let text = Data::AgentDojo.read(&path)?;
                let export = attention::Export::parse(&text::name(&path), &text)?;
                attention::measure(&mut options.start(limit, progress), &export)?
            }
            Self::Community { mut members, seeds, catch, benign, workload, options } => {
                members.sort_unstable();
                members.dedup();
                let rates = Rates { catch, panel_catch: catch, benign };
                let mut run = options.start(None, progress);
                community::measure(&mut run, &members, seeds, rates, workload)?
            }
            Self::Gains { path, seed } => {
                let place = text::name(&path);
                let episodes = paired::parse(&place, &Data::Scores.read(&path)?)?;
                vec![paired::gains(&place, &episodes, seed)?]
            }
        };
        Ok(Finding::Tables(tables))
    }
}

impl RunOptions {
    fn start(self, limit: Option<NonZeroUsize>, progress: &mut dyn FnMut(u64, u64)) -> Run<'_> {
        let Self { seed, journal, .. } = self;
        Run { seed, limit: limit.map(NonZeroUsize::get), journal, progress }
    }
}

impl MailboxOptions {
    /// The arms to run, and the models that they use.
    fn choose(&self, home: &Home, real_judge: bool) -> Result<(Vec<Arm>, Models)> {
        let models = Models::of(home, self.model, real_judge, self.options.max_model_calls)?;
        let is_chosen = |arm: &Arm| match self.arms.is_empty() {
            true => *arm != Arm::Verifier || models.has_verifier(),
            false => self.arms.contains(arm),
        };
        Ok((Arm::VARIANTS.iter().copied().filter(is_chosen).collect(), models))
    }
}

fn absolute(folder: PathBuf) -> Result<PathBuf> {
    std::path::absolute(&folder)
        .map_err(|source| text::Error::Unreadable { name: text::name(&folder), source }.into())
}

fn embedding_model(home: &Home) -> Result<Option<PathBuf>> {
    Ok(home.load_config()?.memory.embedding_model.map(|folder| home.root().join(folder)))
}
