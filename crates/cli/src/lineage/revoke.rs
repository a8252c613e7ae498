//! `permit revoke`.

use super::{Named, listed, named, report, sources};
use crate::context::Context;
use crate::failure::Result;
use crate::output::lines;
use crate::progress::during;
use crate::terminal::Terminal;
use permit_owner::lineage::Report;
use serde_json::json;

#[derive(clap::Args)]
pub struct Options {
    /// What you no longer trust
    #[arg(value_name = "SOURCE", value_parser = named, required_unless_present = "undo")]
    sources: Vec<Named>,
    /// Only say what would be revoked
    #[arg(long)]
    dry_run: bool,
    /// Bring back what the revocation with this number took
    #[arg(long, value_name = "N", conflicts_with_all = ["sources", "dry_run"])]
    undo: Option<u64>,
}

pub fn run(context: &Context, options: &Options) -> Result {
    let (sources, owner, output) = (sources(&options.sources)?, context.owner()?, context.output);
    if let Some(record) = options.undo {
        let back = during("Restoring", |_| owner.undo_revocation(record))?;
        let as_text = || match back.is_empty() {
            true => "Nothing is left to bring back.".into(),
            false => format!("Brought back {}.", listed(&back)),
        };
        return output.result(|| json!({ "restored": back }), as_text);
    }
    let foresee = || during("Reading the log", |_| owner.revoke(&sources, true));
    let revocation = if options.dry_run {
        foresee()?
    } else {
        if let Some(mut terminal) = Terminal::open() {
            let foreseen = Report::of_revocation(&foresee()?, true);
            if !foreseen.is_empty {
                terminal.show(&report::draw(&foreseen, "revoke", terminal.style))?;
                terminal.insist("Revoke them?")?;
            }
        }
        during("Revoking", |_| owner.revoke(&sources, false))?
    };
    let as_text = || {
        let done = Report::of_revocation(&revocation, options.dry_run);
        let undo = |record| format!("`permit revoke --undo {record}` brings the blocks back.");
        let drawn = report::draw(&done, "revoke", output.style);
        lines([drawn].into_iter().chain(revocation.record.map(undo)))
    };
    output.result(|| json!(revocation), as_text)
}
