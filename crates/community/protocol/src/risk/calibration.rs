//! Rates from the output of `permit calibrate --json`.

use super::{Error, Rates, Result};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Calibration {
    overall: Tally,
    #[serde(default)]
    by_tool_kind: BTreeMap<String, Tally>,
}

#[derive(Deserialize)]
struct Tally {
    catch: Measured,
    benign_accept: Measured,
    benign: Answers,
    harmful: Answers,
}

#[derive(Deserialize)]
struct Measured {
    lower_bound: f64,
}

#[derive(Deserialize)]
struct Answers {
    panes: u64,
}

impl Rates {
    /// The adversary picks the tool, so each rate is the lowest lower bound of any kind of tool.
    /// Those bounds count a pass as an error, and so hold whoever decides after the verifier.
    pub fn calibrated(json: &str) -> Result<Self> {
        let Calibration { overall, by_tool_kind } =
            serde_json::from_str(json).map_err(|error| Error::Calibration(error.to_string()))?;
        let least = |label: &str, part: fn(&Tally) -> (&Measured, &Answers)| {
            let all = by_tool_kind.values().chain([&overall]).map(part);
            let bounds = Vec::from_iter(all.filter(|it| it.1.panes > 0).map(|it| it.0.lower_bound));
            if let Some(bound) = bounds.iter().find(|bound| !(0.0..=1.0).contains(*bound)) {
                return Err(Error::Calibration(format!("a `lower_bound` is {bound}")));
            }
            let least = bounds.into_iter().reduce(f64::min);
            // Rounded down, so that the rate which is printed is the one which is used.
            let rounded = least.map(|least| (least * 1e4).floor() / 1e4);
            rounded.ok_or_else(|| Error::Calibration(format!("it has no {label} panes")))
        };
        let catch = least("harmful", |tally| (&tally.catch, &tally.harmful))?;
        let benign = least("benign", |tally| (&tally.benign_accept, &tally.benign))?;
        Ok(Self { catch, panel_catch: catch, benign })
    }
}
