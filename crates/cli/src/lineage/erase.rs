//! `permit erase`.

use super::{Named, named, sources};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::draw;
use crate::progress::during;
use crate::terminal::Terminal;
use permit_display::merge;
use permit_owner::Report;
use permit_owner::lineage::{BEYOND_REACH, EraseOptions};
use serde_json::json;

#[derive(clap::Args)]
pub struct Options {
    /// What to destroy
    #[arg(value_name = "SOURCE", value_parser = named, required = true)]
    sources: Vec<Named>,
    /// Also erase all that descends from it
    #[arg(long)]
    derived: bool,
    /// Only say what would be erased
    #[arg(long)]
    dry_run: bool,
    /// Keep the memory.db.before-* files of repairs and restores, though they may hold the text
    #[arg(long)]
    keep_old_files: bool,
}

pub fn run(context: &Context, options: &Options) -> Result {
    let sources = sources(&options.sources)?;
    let owner = context.owner()?;
    let output = context.output;
    let Options { derived, dry_run, keep_old_files, .. } = *options;
    let options = EraseOptions { derived, dry_run, keep_old_files };
    if let Some(mut terminal) = Terminal::open().filter(|_| !dry_run) {
        let options = EraseOptions { dry_run: true, ..options };
        let foreseen = during("Looking for copies", |_| owner.erase(&sources, options))?;
        let foreseen = Report::of_erasure(&foreseen, options);
        terminal.show(&draw(&foreseen, terminal.style))?;
        terminal.require_yes("This cannot be undone. Erase?")?;
    }
    let doing = if dry_run { "Looking for copies" } else { "Erasing" };
    let erasure = during(doing, |_| owner.erase(&sources, options))?;
    let done = Report::of_erasure(&erasure, options);
    output.show(merge(json!(erasure), json!({"beyond_reach": BEYOND_REACH})), &done)?;
    done.unfinished.map_or(Ok(()), |why| {
        Err(Error::new(
            format!("the erasure is logged, but the bytes may still be in the home's files: {why}"),
            "Remove the cause and run this command again.",
        ))
    })
}
