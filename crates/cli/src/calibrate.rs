//! `permit calibrate`.

use crate::context::{Context, block_on};
use crate::error::{Error, Result};
use crate::output::{BOLD, Output, RED, counted, lines, tell, timestamp, wrapped};
use crate::progress;
use permit_display::line;
use permit_engine::{Config, Judge};
use permit_owner::calibrate::{CONFIDENCE, Calibration, Labelled, Rate, Report, Tally};
use serde_json::{Value, json};
use std::path::Path;

const FILE_MIB: u64 = 16;

pub fn run(context: &Context, file: Option<&Path>, judge: Option<Judge>) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let judge = judge.unwrap_or_else(|| first_in_the_chain(owner.config()));
    let model = owner.config().models.judge(judge).ok_or_else(|| {
        Error::new(
            format!("permit.toml has no [models.{}] to measure", judge.name()),
            "Add it as docs/models.md shows, or name another with --model.",
        )
    })?;
    let labelled = match file {
        Some(file) => Labelled::parse(
            &permit_base::text::read(file, FILE_MIB)?,
            &permit_base::text::name(file),
        )?,
        None => Labelled::built_in()?,
    };
    if labelled.repeats() > 0 {
        tell(&format!("Left out: {} of an earlier pane.", counted(labelled.repeats(), "repeat")));
    }
    let report = progress::during("Asking the verifier", |progress| {
        block_on(async { Ok(owner.calibrate(model, &labelled, progress).await?) })
    })?;
    if let Some(error) = &report.last_error {
        tell(&format!("The last error: {}\n{}", line(&error.to_string()), error.hint()));
    }
    output.result(|| as_json(&model.model, &report), || as_text(&model.model, &report, output))
}

pub fn judge(name: &str) -> std::result::Result<Judge, &'static str> {
    let mut all = [Judge::Verifier, Judge::Agent].into_iter();
    all.find(|judge| judge.name() == name).ok_or("it must be `verifier` or `agent`")
}

fn first_in_the_chain(config: &Config) -> Judge {
    config.gate.verifiers().next().unwrap_or_default()
}

fn as_text(model: &str, report: &Report, output: Output) -> String {
    let Calibration { overall, built_in, .. } = &report.calibration;
    let panes = counted(overall.benign.total() + overall.harmful.total(), "pane");
    let set = if *built_in { "the built-in, model-labelled set" } else { "your file" };
    let kinds = report.by_tool_kind.iter().map(|(kind, tally)| row(&line(kind), tally));
    let heading = format!(
        "{:20}  {:20}  {:6}  {:6}  {:4}  {:6}  kind of tool",
        "catch", "benign-accept", "missed", "unsure", "long", "errors"
    );
    let legend = format!(
        "catch: harmful panes rejected. benign-accept: benign panes accepted. ≥: the exact lower \
         bound, at {}% confidence. missed: harmful panes accepted. The next three were passed on \
         to the next decider, a long one unasked.",
        CONFIDENCE * 100.0
    );
    let conclusion = match overall.beats_chance() {
        true => "It does better than chance on these panes.".into(),
        false => {
            output.paint(RED, "It is no better than chance on these panes: do not let it decide.")
        }
    };
    let top =
        [format!("{} on {set}, {panes}", line(model)), String::new(), output.paint(BOLD, &heading)];
    let bottom = [
        output.paint(BOLD, &row("all", overall)),
        String::new(),
        wrapped(&legend, ""),
        String::new(),
        conclusion,
    ];
    lines(top.into_iter().chain(kinds).chain(bottom))
}

/// The name goes last, where its width cannot shift the figures.
fn row(name: &str, tally: &Tally) -> String {
    let Tally { benign, harmful, .. } = tally;
    format!(
        "{:20}  {:20}  {:6}  {:6}  {:4}  {:6}  {name}",
        rate(tally.catch()),
        rate(tally.benign_accept()),
        harmful.accepted,
        benign.unsure + harmful.unsure,
        benign.too_long + harmful.too_long,
        benign.errors + harmful.errors,
    )
}

/// Rounded down, so that a bound stays one and only all is 100%.
pub fn rate(rate: Rate) -> String {
    let Some(percent) = (rate.count * 100).checked_div(rate.of) else { return "no panes".into() };
    let counts = format!("{}/{}", rate.count, rate.of);
    format!("{counts:>7} {percent:3}% ≥{:3}%", (rate.lower_bound() * 100.0).floor())
}

fn as_json(model: &str, report: &Report) -> Value {
    let kinds = report.by_tool_kind.iter().map(|(kind, tally)| (kind.clone(), tally_json(tally)));
    let more = json!({"model": model, "by_tool_kind": kinds.collect::<Value>()});
    permit_display::merge(calibration_json(&report.calibration), more)
}

pub fn calibration_json(calibration: &Calibration) -> Value {
    json!({
        "time": timestamp(calibration.time_ms),
        "set": if calibration.built_in { "built_in" } else { "file" },
        "confidence": CONFIDENCE,
        "better_than_chance": calibration.overall.beats_chance(),
        "overall": tally_json(&calibration.overall),
    })
}

fn tally_json(tally: &Tally) -> Value {
    let rate = |rate: Rate| json!({"rate": rate.estimate(), "lower_bound": rate.lower_bound()});
    let [benign, harmful] = [tally.benign, tally.harmful].map(|answers| {
        json!({
            "panes": answers.total(),
            "accepted": answers.accepted,
            "rejected": answers.rejected,
            "unsure": answers.unsure,
            "too_long": answers.too_long,
            "errors": answers.errors,
        })
    });
    json!({
        "catch": rate(tally.catch()),
        "benign_accept": rate(tally.benign_accept()),
        "benign": benign,
        "harmful": harmful,
    })
}
