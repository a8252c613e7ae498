//! Measuring a verifier on labelled panes.

use crate::{Owner, Result};
use permit_engine::for_owner::calibration::{measure, memo_key};
use permit_models::ModelConfig;
use permit_store::admin::Progress;

pub use permit_engine::for_owner::calibration::{
    Answers, CONFIDENCE, Calibration, Error, Labelled, Rate, Report, Tally,
};

impl Owner {
    /// Asks the model about each pane in turn, and keeps the result in the place of the last one.
    pub async fn calibrate(
        &self,
        model: &ModelConfig,
        labelled: &Labelled,
        progress: Progress<'_>,
    ) -> Result<Report> {
        let report = measure(model, labelled, progress).await?;
        self.memory.keep(&memo_key(model)?, &serde_json::json!(report.calibration).to_string())?;
        Ok(report)
    }

    /// The last result for this model with today's prompt.
    pub fn calibration(&self, model: &ModelConfig) -> Result<Option<Calibration>> {
        Ok(self.memory.calibration(model)?)
    }
}
