//! Prints what `permit sim` found.

use crate::error::Result;
use crate::output::{Output, inert_path, wrapped};
use crate::progress;
use permit_sim::{Command, Finding};
use serde_json::json;

pub fn run(output: Output, command: Command) -> Result {
    match progress::during("Simulating", |progress| command.run(progress))? {
        Finding::Table { table, seed } => output.result(
            || match (table.name, table.json()) {
                ("blast", rows) => rows.get(0).cloned().unwrap_or_default(),
                (study, rows) => {
                    json!({"study": study, "note": table.note, "seed": seed, "rows": rows})
                }
            },
            || format!("{}\n{}", table.text(), wrapped(&table.note, "")),
        ),
        Finding::Report { report, page } => output.result(
            || json!({"page": page.to_string_lossy(), "paper": report.comparison().json()}),
            || {
                let summary = format!("{}. {}", report.verdicts(), report.cross_check());
                let summary = wrapped(&summary, "");
                format!("{summary}\nWrote {}, with CSV files beside it.", inert_path(&page))
            },
        ),
    }
}
