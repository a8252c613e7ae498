//! The configured models, and how far each verifier in the chain has been measured.

use crate::calibrate::rate;
use crate::error::Result;
use crate::output::{BOLD, Output, RED, local_time, wrapped};
use permit_display::line;
use permit_engine::{Judge, Models};
use permit_owner::Owner;
use permit_owner::calibrate::{Calibration, Summary};
use serde_json::{Value, json};

pub struct Verifier {
    judge: Judge,
    calibration: Option<Calibration>,
}

pub fn verifiers(owner: &Owner) -> Result<Vec<Verifier>> {
    let config = owner.config();
    let chained = config.gate.verifiers();
    let chained = chained.filter_map(|judge| Some((judge, config.models.judge(judge)?)));
    chained
        .map(|(judge, model)| Ok(Verifier { judge, calibration: owner.calibration(model)? }))
        .collect()
}

impl Verifier {
    fn warning(&self) -> Option<String> {
        let name = self.judge.name();
        match &self.calibration {
            None => Some(format!(
                "[models.{name}] decides panes but is uncalibrated. Run `permit calibrate --model \
                 {name}`."
            )),
            Some(measured) if measured.overall.beats_chance() => None,
            Some(_) => Some(format!(
                "[models.{name}] decides panes but is no better than chance. Take it out of \
                 `deciders`, or use a stronger model."
            )),
        }
    }

    pub fn as_json(&self) -> Value {
        json!({
            "model": self.judge.name(),
            "calibration": self.calibration.as_ref().map(Summary::from),
            "warning": self.warning(),
        })
    }
}

pub fn as_text(models: &Models, verifiers: &[Verifier], output: Output) -> Vec<String> {
    let mut text = vec![output.paint(BOLD, "Models")];
    if models.iter().next().is_none() {
        text.push("  none: the built-in reader answers queries".into());
    }
    for (role, model) in models.iter() {
        let key = model.key_variable().map_or("no key".into(), |name| format!("key from {name}"));
        text.push(format!("  {role:8}  {} ({}, {key})", line(&model.model), model.provider.name()));
        let verifier = verifiers.iter().find(|verifier| verifier.judge.name() == role);
        if let Some(measured) = verifier.and_then(|verifier| verifier.calibration.as_ref()) {
            text.extend([
                format!("    calibrated     {}", local_time(measured.time_ms)),
                format!("    catch          {}", rate(measured.overall.catch())),
                format!("    benign-accept  {}", rate(measured.overall.benign_accept())),
            ]);
        }
        let warning = verifier.and_then(Verifier::warning);
        text.extend(
            warning.map(|why| output.paint(RED, &wrapped(&format!("    warning: {why}"), "    "))),
        );
    }
    text
}

pub fn as_json(models: &Models) -> Value {
    let each = models.iter().map(|(role, model)| {
        let (provider, key) = (model.provider.name(), model.key_variable());
        (role, json!({"provider": provider, "model": model.model, "api_key_env": key}))
    });
    each.collect()
}
