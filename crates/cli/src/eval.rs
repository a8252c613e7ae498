//! Prints what `permit eval` found.

use crate::context::Context;
use crate::error::Result;
use crate::output::{BOLD, lines, tell, wrapped};
use crate::progress;
use permit_eval::recall::{Report, Scores, TOP};
use permit_eval::{Command, Finding, Table, poison};
use serde_json::json;

pub fn run(context: &Context, command: Command) -> Result {
    match progress::during("Measuring", |progress| command.run(|| context.home(), progress))? {
        Finding::Tables(tables) => print_tables(context, &tables),
        Finding::Recall(report) => print_recall(context, &report),
    }
}

fn print_tables(context: &Context, tables: &[Table]) -> Result {
    let as_json = |table: &Table| (table.name, json!({"note": table.note, "rows": table.json()}));
    let as_text = |table: &Table| format!("{}\n{}\n", table.text(), wrapped(&table.note, ""));
    context.output.result(
        || tables.iter().map(as_json).chain(tables.iter().flat_map(poison::totals)).collect(),
        || Vec::from_iter(tables.iter().map(as_text)).join("\n"),
    )
}

fn print_recall(context: &Context, report: &Report) -> Result {
    context.output.result(|| json!(report), || recall_table(context, report))?;
    if report.all.hybrid.is_none() && !context.output.json {
        tell("To measure the hybrid search too, run `permit embeddings download` first.");
    }
    Ok(())
}

fn recall_table(context: &Context, report: &Report) -> String {
    let row = |name: String, Scores { questions, fts5, no_model, hybrid }| {
        let hybrid = hybrid.map_or("-".into(), |hybrid: f64| format!("{hybrid:.3}"));
        format!("{name:<14} {questions:>9} {fts5:>11.3} {no_model:>9.3} {hybrid:>7}")
    };
    let head = [
        format!("The mean share of a question's evidence that is in the top {TOP}:"),
        format!("{:<14} questions  plain FTS5  no model  hybrid", ""),
    ];
    let conversations =
        report.conversations.iter().map(|part| row(permit_display::line(&part.name), part.scores));
    let categories =
        report.categories.iter().map(|part| row(format!("category {}", part.name), part.scores));
    let all = context.output.paint(BOLD, &row("all".into(), report.all));
    lines(head.into_iter().chain(conversations).chain(categories).chain([all]))
}
