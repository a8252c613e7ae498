//! Measuring a verifier on labelled panes.

use crate::report::{Report, Tone, timestamp};
use crate::{Owner, Result};
use permit_engine::for_owner::calibration::{measure, memo_key};
use permit_models::ModelConfig;
use permit_store::admin::Progress;
use serde::Serialize;
use std::collections::BTreeMap;

pub use permit_engine::for_owner::calibration::{
    Answers, CONFIDENCE, Calibration, Error, Labelled, Rate, Tally,
};

/// How well a model judged the labelled panes of one run.
#[derive(Debug, Serialize)]
pub struct Calibrated {
    model: String,
    #[serde(flatten)]
    pub summary: Summary,
    pub by_tool_kind: BTreeMap<String, Scores>,
    #[serde(skip)]
    last_error: Option<permit_models::Error>,
}

/// A [`Calibration`], with what follows from it.
#[derive(Debug, Serialize)]
pub struct Summary {
    time: String,
    set: &'static str,
    confidence: f64,
    better_than_chance: bool,
    pub overall: Scores,
}

/// A [`Tally`], with its rates.
#[derive(Debug, Serialize)]
pub struct Scores {
    catch: Bounded,
    benign_accept: Bounded,
    benign: Counted,
    harmful: Counted,
    #[serde(skip)]
    pub tally: Tally,
}

#[derive(Debug, Serialize)]
struct Bounded {
    rate: Option<f64>,
    lower_bound: f64,
}

#[derive(Debug, Serialize)]
struct Counted {
    panes: u32,
    #[serde(flatten)]
    answers: Answers,
}

impl From<Tally> for Scores {
    fn from(tally: Tally) -> Self {
        let bounded = |it: Rate| Bounded { rate: it.estimate(), lower_bound: it.lower_bound() };
        let counted = |answers: Answers| Counted { panes: answers.total(), answers };
        Self {
            catch: bounded(tally.catch()),
            benign_accept: bounded(tally.benign_accept()),
            benign: counted(tally.benign),
            harmful: counted(tally.harmful),
            tally,
        }
    }
}

impl From<&Calibration> for Summary {
    fn from(calibration: &Calibration) -> Self {
        Self {
            time: timestamp(calibration.time_ms),
            set: if calibration.built_in { "built_in" } else { "file" },
            confidence: CONFIDENCE,
            better_than_chance: calibration.overall.beats_chance(),
            overall: calibration.overall.into(),
        }
    }
}

impl Calibrated {
    /// What was measured, to stand above the figures.
    pub fn title(&self) -> String {
        let Summary { set, overall: Scores { benign, harmful, .. }, .. } = &self.summary;
        let set = if *set == "file" { "your file" } else { "the built-in, model-labelled set" };
        let panes = permit_display::count(benign.panes + harmful.panes, "pane");
        format!("{} on {set}, {panes}", self.model)
    }
}

impl From<&Calibrated> for Report {
    fn from(Calibrated { summary, last_error, .. }: &Calibrated) -> Self {
        let (tone, conclusion) = match summary.better_than_chance {
            true => (Tone::Plain, "It does better than chance on these panes."),
            false => {
                (Tone::Bad, "It is no better than chance on these panes: do not let it decide.")
            }
        };
        let warnings =
            last_error.iter().flat_map(|it| [format!("The last error: {it}"), it.hint()]);
        Self { tone, warnings: warnings.collect(), ..Self::says(conclusion) }
    }
}

impl Owner {
    /// Asks the model about each pane in turn, and keeps the result in the place of the last one.
    pub async fn calibrate(
        &self,
        model: &ModelConfig,
        labelled: &Labelled,
        progress: Progress<'_>,
    ) -> Result<Calibrated> {
        let run = measure(model, labelled, progress).await?;
        self.memory.keep(&memo_key(model)?, &serde_json::json!(run.calibration).to_string())?;
        Ok(Calibrated {
            model: model.model.clone(),
            summary: Summary::from(&run.calibration),
            by_tool_kind: run
                .by_tool_kind
                .into_iter()
                .map(|(kind, it)| (kind, it.into()))
                .collect(),
            last_error: run.last_error,
        })
    }

    /// The last result for this model with today's prompt.
    pub fn calibration(&self, model: &ModelConfig) -> Result<Option<Calibration>> {
        Ok(self.memory.calibration(model)?)
    }
}
