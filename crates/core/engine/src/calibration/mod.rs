//! Measures a verifier on labelled panes, by the path that decides real ones.

mod labelled;
mod tally;

pub use labelled::Labelled;
pub use tally::{Answers, CONFIDENCE, Rate, Tally};

use crate::engine::blocking;
use crate::{Memory, verifier};
use permit_models::{Model, ModelConfig};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// So many failures of the server in a row say nothing about the model.
const OUTAGE: usize = 3;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Labels(String),
    #[error("the verifier was not measured: {0}")]
    Model(#[from] permit_models::Error),
    #[error(transparent)]
    Memory(#[from] crate::Error),
}

impl Error {
    pub fn hint(&self) -> String {
        match self {
            Self::Labels(_) => "Correct the file: docs/verifiers.md gives its format.".into(),
            Self::Model(error) => error.hint(),
            Self::Memory(error) => error.hint(),
        }
    }
}

/// What is kept of a run. It holds nothing of the panes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    pub time_ms: u64,
    /// Whether it was on our own set.
    pub built_in: bool,
    pub overall: Tally,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    pub calibration: Calibration,
    pub by_tool_kind: BTreeMap<String, Tally>,
    pub last_error: Option<permit_models::Error>,
}

/// Asks about each pane in turn, and keeps the result in place of the last one.
pub async fn measure(
    memory: &Memory,
    config: &ModelConfig,
    labelled: &Labelled,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Report, Error> {
    let model = Model::new(config)?;
    let (mut overall, mut by_tool_kind) = (Tally::default(), BTreeMap::<_, Tally>::new());
    let (mut last_error, mut failures) = (None, 0);
    for (done, case) in (0..).zip(&labelled.cases) {
        progress(done, labelled.cases.len() as u64);
        let judged = verifier::judge(&model, &case.pane).await;
        overall.count(case.label, &judged);
        by_tool_kind.entry(case.tool_kind.clone()).or_default().count(case.label, &judged);
        failures = if judged.as_ref().is_err_and(is_the_servers_fault) { failures + 1 } else { 0 };
        match judged {
            Err(error) if failures == OUTAGE.min(labelled.cases.len()) => return Err(error.into()),
            Err(error) => last_error = Some(error),
            Ok(_) => {}
        }
    }
    let time_ms = jiff::Timestamp::now().as_millisecond().unsigned_abs();
    let calibration = Calibration { time_ms, built_in: labelled.built_in, overall };
    let memo = (key(config)?, serde_json::json!(calibration).to_string());
    blocking(|| memory.keep(&[memo]))?;
    Ok(Report { calibration, by_tool_kind, last_error })
}

/// The last result for this model with this prompt.
pub fn latest(memory: &Memory, config: &ModelConfig) -> Result<Option<Calibration>, Error> {
    let memo = memory.kept(&[key(config)?])?.pop().flatten();
    Ok(memo.and_then(|memo| serde_json::from_str(&memo).ok()))
}

fn is_the_servers_fault(error: &permit_models::Error) -> bool {
    use permit_models::Error::{Interrupted, Status, TimedOut, Unreachable};
    matches!(error, Unreachable(_) | TimedOut(_) | Status { .. } | Interrupted(_))
}

/// The prompts for our own panes stand for the prompt, so a change in how a pane is worded counts.
fn key(config: &ModelConfig) -> Result<String, Error> {
    let ModelConfig { model, context_tokens, max_output_tokens, .. } = config;
    let model = serde_json::json!([config.endpoint(), model, context_tokens, max_output_tokens]);
    let mut hash = Sha256::new_with_prefix(model.to_string());
    for case in Labelled::built_in()?.cases {
        hash.update(format!("{:?}", verifier::request(&case.pane)));
    }
    Ok(format!("calibration/{}", hex::encode(hash.finalize())))
}
