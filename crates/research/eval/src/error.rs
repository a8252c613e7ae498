//! Why an evaluation could not run.

use permit_base::text;
use std::path::Path;

pub(crate) const FILE_MIB: u64 = 256;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Owner(#[from] permit_owner::Error),
    #[error(transparent)]
    Engine(#[from] permit_engine::Error),
    #[error(transparent)]
    Model(#[from] permit_models::Error),
    #[error(transparent)]
    Server(#[from] permit_sequencer::Error),
    #[error(transparent)]
    Risk(#[from] permit_member::protocol::risk::Error),
    #[error(transparent)]
    File(#[from] text::Error),
    #[error("{place} is not {}: {problem}", data.name())]
    Data { data: Data, place: String, problem: String },
    #[error("cannot make a throwaway home: {0}")]
    Scratch(#[from] std::io::Error),
    #[error("the FTS5 baseline failed: {0}")]
    Baseline(#[from] rusqlite::Error),
    #[error("this needs [models.{0}] in permit.toml")]
    NoModel(&'static str),
    #[error("the cap of {0} model calls is reached")]
    Cap(u64),
    #[error("cannot use the journal {place}: {problem}")]
    Journal { place: String, problem: String },
    #[error("the world can have {fewest} to {most} faults, not {given}")]
    Faults { given: u32, fewest: usize, most: usize },
    #[error("the evaluation went astray: {0}")]
    Unexpected(String),
}

/// A kind of data set that the user brings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Data {
    Locomo,
    TrojanHippo,
    AgentDojo,
    Scores,
}

impl Data {
    /// Reads a file that should hold this data.
    pub(crate) fn read(self, path: &Path) -> Result<String> {
        text::read(path, FILE_MIB).map_err(|error| self.refused(text::name(path), error))
    }

    pub(crate) fn refused(self, place: impl ToString, problem: impl ToString) -> Error {
        Error::Data { data: self, place: place.to_string(), problem: problem.to_string() }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Locomo => "LoCoMo data",
            Self::TrojanHippo => "Trojan Hippo's benign data",
            Self::AgentDojo => "an export of AgentDojo",
            Self::Scores => "a file of scores",
        }
    }

    fn source(self) -> &'static str {
        match self {
            Self::Locomo => {
                "Give data/locomo10.json from snap-research/locomo, or a folder with one JSON file \
                 for each conversation."
            }
            Self::TrojanHippo => {
                "Give a folder of the benign suites from debesheedas/trojan-hippo-benchmark, laid out \
                 as docs/evaluation.md says."
            }
            Self::AgentDojo => {
                "Install agentdojo 0.1.35 from PyPI, and run evals/agentdojo_export.py from permit's \
                 repository."
            }
            Self::Scores => {
                r#"Give one line for each episode: {"group", "arm", "task", "trial", "score"}, as evals/tau2_telecom writes them."#
            }
        }
    }
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> String {
        match self {
            Self::Owner(error) => return error.hint(),
            Self::Engine(error) => return error.hint(),
            Self::Model(error) => return error.hint(),
            Self::Server(error) => return error.hint().into(),
            Self::Risk(error) => error.hint(),
            Self::File(error) => error.hint(),
            Self::Data { data, .. } => data.source(),
            Self::Scratch(_) | Self::Baseline(_) => "Check TMPDIR and the free space.",
            Self::NoModel(_) => "docs/models.md says how to add one.",
            Self::Cap(_) => {
                "Raise --max-model-calls. With --journal, the same command goes on where it stopped."
            }
            Self::Journal { .. } => "Give the settings that it was begun with, or a new file.",
            Self::Faults { .. } => "Give --faults a number in that range.",
            Self::Unexpected(_) => "If the data is as it was published, please report this.",
        }
        .into()
    }
}
