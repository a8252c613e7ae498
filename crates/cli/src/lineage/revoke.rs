//! `permit revoke`.

use super::{Named, left_elsewhere, listed, named, row, sources};
use crate::context::Context;
use crate::failure::Result;
use crate::output::lines;
use crate::progress::during;
use crate::terminal::Terminal;
use permit_engine::lineage::Revocation;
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
    let (sources, memory, output) = (sources(&options.sources)?, context.memory()?, context.output);
    if let Some(record) = options.undo {
        let back = during("Restoring", |_| memory.undo_revocation(record))?;
        let as_text = || match back.is_empty() {
            true => "Nothing is left to bring back.".into(),
            false => format!("Brought back {}.", listed(&back)),
        };
        return output.result(|| json!({ "restored": back }), as_text);
    }
    let foresee = || during("Reading the log", |_| memory.revoke(&sources, true));
    let revocation = if options.dry_run {
        foresee()?
    } else {
        if let Some(mut terminal) = Terminal::open() {
            let foreseen = foresee()?;
            if changes_anything(&foreseen) {
                terminal.show(&describe(&foreseen, true))?;
                terminal.insist("Revoke them?")?;
            }
        }
        during("Revoking", |_| memory.revoke(&sources, false))?
    };
    output.result(|| json!(revocation), || describe(&revocation, options.dry_run))
}

fn changes_anything(Revocation { withdrawn, set_aside, panes, .. }: &Revocation) -> bool {
    !(withdrawn.is_empty() && set_aside.is_empty() && panes.is_empty())
}

fn describe(revocation: &Revocation, is_foreseen: bool) -> String {
    let [withdrawn, set_aside, closed] = match is_foreseen {
        true => ["To withdraw", "To set aside", "Panes to close"],
        false => ["Withdrawn", "Set aside", "Panes closed"],
    };
    let rows = [
        (!changes_anything(revocation)).then(|| "Nothing is left to revoke.".into()),
        row(withdrawn, &revocation.withdrawn),
        row(set_aside, &revocation.set_aside),
        row(closed, &revocation.panes),
        row("Calls that already ran, and cannot be taken back", &revocation.calls),
        row("Your own words, which stay unless you name their ids", &revocation.typed),
        left_elsewhere(&revocation.held_elsewhere),
        revocation
            .record
            .map(|record| format!("`permit revoke --undo {record}` brings them back.")),
    ];
    lines(rows.into_iter().flatten())
}
