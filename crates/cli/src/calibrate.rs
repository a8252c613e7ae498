//! `permit calibrate`.

use crate::context::{Context, block_on};
use crate::error::{Error, Result};
use crate::output::{BOLD, Output, counted, draw, lines, tell, warn, wrapped};
use crate::progress;
use permit_display::line;
use permit_engine::Judge;
use permit_owner::Report;
use permit_owner::calibrate::{CONFIDENCE, Calibrated, Labelled, Rate, Tally};
use serde_json::json;
use std::path::Path;

const FILE_MIB: u64 = 16;

pub fn run(context: &Context, file: Option<&Path>, judge: Option<Judge>) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let judge = judge.or_else(|| owner.config().gate.verifiers().next()).unwrap_or_default();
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
    let calibrated = progress::during("Asking the verifier", |progress| {
        block_on(async { Ok(owner.calibrate(model, &labelled, progress).await?) })
    })?;
    let report = Report::from(&calibrated);
    warn(&report);
    output
        .result(|| json!(calibrated), || table(&calibrated, output) + &draw(&report, output.style))
}

pub fn judge(name: &str) -> std::result::Result<Judge, &'static str> {
    let mut all = [Judge::Verifier, Judge::Agent].into_iter();
    all.find(|judge| judge.name() == name).ok_or("it must be `verifier` or `agent`")
}

fn table(calibrated: &Calibrated, output: Output) -> String {
    let kinds =
        calibrated.by_tool_kind.iter().map(|(kind, scores)| row(&line(kind), &scores.tally));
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
    let top = [line(&calibrated.title()), String::new(), output.paint(BOLD, &heading)];
    let all = output.paint(BOLD, &row("all", &calibrated.summary.overall.tally));
    let bottom = [all, String::new(), wrapped(&legend, ""), String::new()];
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
