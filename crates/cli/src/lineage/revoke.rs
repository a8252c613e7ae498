//! `permit revoke`.

use super::{Named, named, sources};
use crate::context::Context;
use crate::error::Result;
use crate::output::draw;
use crate::progress::during;
use crate::terminal::Terminal;
use permit_owner::Report;

#[derive(clap::Args)]
pub struct Options {
    /// What you no longer trust
    #[arg(value_name = "SOURCE", value_parser = named, required_unless_present = "undo")]
    sources: Vec<Named>,
    /// Only say what would be revoked
    #[arg(long)]
    dry_run: bool,
    /// Bring back the blocks that the revocation with this number took
    #[arg(long, value_name = "N", conflicts_with_all = ["sources", "dry_run"])]
    undo: Option<u64>,
}

pub fn run(context: &Context, options: &Options) -> Result {
    let sources = sources(&options.sources)?;
    let owner = context.owner()?;
    let output = context.output;
    if let Some(record) = options.undo {
        let back = during("Restoring", |_| owner.undo_revocation(record))?;
        return output.show(&back, &Report::of_reinstating(&back));
    }
    let foresee = || during("Reading the log", |_| owner.revoke(&sources, true));
    let revocation = if options.dry_run {
        foresee()?
    } else {
        if let Some(mut terminal) = Terminal::open() {
            let foreseen = Report::of_revocation(&foresee()?, true);
            if !foreseen.is_empty {
                terminal.show(&draw(&foreseen, terminal.style))?;
                terminal.require_yes("Revoke them?")?;
            }
        }
        during("Revoking", |_| owner.revoke(&sources, false))?
    };
    output.show(&revocation, &Report::of_revocation(&revocation, options.dry_run))
}
