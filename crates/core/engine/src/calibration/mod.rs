//! Measures a verifier on labelled panes, by the path that decides real ones.

mod labelled;
mod tally;

pub use labelled::Labelled;
pub use tally::{Answers, CONFIDENCE, Rate, Tally};

use crate::verifier;
use permit_models::{Model, ModelConfig};
use permit_store::MemoKey;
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
}

impl Error {
    pub fn hint(&self) -> String {
        match self {
            Self::Labels(_) => "Correct the file: docs/verifiers.md gives its format.".into(),
            Self::Model(error) => error.hint(),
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

/// All that one run found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    pub calibration: Calibration,
    pub by_tool_kind: BTreeMap<String, Tally>,
    pub last_error: Option<permit_models::Error>,
}

/// Asks the model about each pane in turn.
pub async fn measure(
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
    let time_ms = permit_base::now_ms();
    let calibration = Calibration { time_ms, built_in: labelled.built_in, overall };
    Ok(Report { calibration, by_tool_kind, last_error })
}

fn is_the_servers_fault(error: &permit_models::Error) -> bool {
    use permit_models::Error::{Interrupted, Status, TimedOut, Unreachable};
    matches!(error, Unreachable(_) | TimedOut(_) | Status { .. } | Interrupted(_))
}

/// Where the last result for this model with this prompt is kept.
///
/// The prompts for our own panes stand for the prompt, so a change in how a pane is worded counts.
pub fn memo_key(config: &ModelConfig) -> Result<MemoKey, Error> {
    let ModelConfig { model, context_tokens, max_output_tokens, .. } = config;
    let model = serde_json::json!([config.endpoint(), model, context_tokens, max_output_tokens]);
    let mut hash = Sha256::new_with_prefix(model.to_string());
    for case in Labelled::built_in()?.cases {
        hash.update(format!("{:?}", verifier::request(&case.pane)));
    }
    Ok(MemoKey::Calibration(hex::encode(hash.finalize())))
}
