//! `permit erase`.

use super::{Named, named, report, sources};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::progress::during;
use crate::terminal::Terminal;
use permit_owner::lineage::{BEYOND_REACH, EraseOptions, Report};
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
    let (sources, owner, output) = (sources(&options.sources)?, context.owner()?, context.output);
    let Options { derived, dry_run, keep_old_files, .. } = *options;
    let options = EraseOptions { derived, dry_run, keep_old_files };
    if let Some(mut terminal) = Terminal::open().filter(|_| !dry_run) {
        let options = EraseOptions { dry_run: true, ..options };
        let foreseen = during("Looking for copies", |_| owner.erase(&sources, options))?;
        let foreseen = Report::of_erasure(&foreseen, options);
        terminal.show(&report::draw(&foreseen, "erase", terminal.style))?;
        terminal.insist("This cannot be undone. Erase?")?;
    }
    let doing = if dry_run { "Looking for copies" } else { "Erasing" };
    let erasure = during(doing, |_| owner.erase(&sources, options))?;
    let as_json = || {
        let mut all = json!(erasure);
        if let Some(members) = all.as_object_mut() {
            members.insert("beyond_reach".into(), json!(BEYOND_REACH));
        }
        all
    };
    let done = Report::of_erasure(&erasure, options);
    output.result(as_json, || report::draw(&done, "erase", output.style))?;
    done.unfinished.map_or(Ok(()), |why| {
        Err(Failure::new(
            format!("the erasure is logged, but the bytes may still be in the home's files: {why}"),
            "Remove the cause and run this command again.",
        ))
    })
}
