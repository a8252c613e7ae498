//! `permit erase`.

use super::{LISTED, Named, left_elsewhere, named, row, sources};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{counted, lines};
use crate::progress::during;
use crate::terminal::Terminal;
use permit_display::{Style, line, zone};
use permit_engine::lineage::{BEYOND_REACH, EraseOptions, Erased, Erasure, Reason};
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
    let (sources, memory, output) = (sources(&options.sources)?, context.memory()?, context.output);
    let Options { derived, dry_run, keep_old_files, .. } = *options;
    let options = EraseOptions { derived, dry_run, keep_old_files };
    if let Some(mut terminal) = Terminal::open().filter(|_| !dry_run) {
        let options = EraseOptions { dry_run: true, ..options };
        let foreseen = during("Looking for copies", |_| memory.erase(&sources, options))?;
        terminal.show(&describe(&foreseen, options, terminal.style))?;
        terminal.insist("This cannot be undone. Erase?")?;
    }
    let doing = if dry_run { "Looking for copies" } else { "Erasing" };
    let erasure = during(doing, |_| memory.erase(&sources, options))?;
    let as_json = || {
        let mut all = json!(erasure);
        if let Some(members) = all.as_object_mut() {
            members.insert("beyond_reach".into(), json!(BEYOND_REACH));
        }
        all
    };
    output.result(as_json, || describe(&erasure, options, output.style))?;
    erasure.unfinished.map_or(Ok(()), |why| {
        Err(Failure::new(
            format!("the erasure is logged, but the bytes may still be in the home's files: {why}"),
            "Remove the cause and run this command again.",
        ))
    })
}

fn describe(erasure: &Erasure, options: EraseOptions, style: Style) -> String {
    let tense = |foreseen, done| if options.dry_run { foreseen } else { done };
    let counts = [
        (erasure.blocks.len(), "block"),
        (erasure.panes, "pane"),
        (erasure.previews, "preview"),
        (erasure.notices, "notice"),
        (erasure.calls, "call record"),
        (erasure.memos, "conversation passage"),
        (erasure.policies, "old settings record"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    let mut rows =
        vec![match Vec::from_iter(counts.map(|(n, noun)| counted(n, noun))).join(", ") {
            none if none.is_empty() => "No record is left to erase.".into(),
            all => format!("{} {all}.", tense("This would erase", "Erased")),
        }];
    rows.extend(erasure.blocks.iter().take(LISTED).map(|block| draw(block, style)));
    let more = erasure.blocks.len().saturating_sub(LISTED);
    rows.extend((more > 0).then(|| format!("  and {more} more, which --json lists")));
    rows.extend(row(tense("Panes to close", "Panes closed"), &erasure.closed_panes));
    let fate = match options.keep_old_files {
        true => "Kept, though it may hold the text",
        false => tense("Old copy of the database to delete", "Old copy of the database deleted"),
    };
    rows.extend(erasure.old_files.iter().map(|name| format!("{fate}: {}", line(name))));
    rows.extend(row(
        "Still holding the text among other words (erase them by id)",
        &erasure.mentions,
    ));
    rows.extend(left_elsewhere(&erasure.held_elsewhere));
    if erasure.derived_left > 0 {
        let left = counted(erasure.derived_left, "block");
        rows.push(format!("Derived from it and left: {left} (add --derived)"));
    }
    rows.push("Erasure cannot reach:".into());
    lines(rows.into_iter().chain(BEYOND_REACH.iter().map(|place| format!("  {place}"))))
}

fn draw(block: &Erased, style: Style) -> String {
    let reason = match block.reason {
        Reason::Named => "as asked",
        Reason::Copy => "an equal copy",
        Reason::Derived => "derived from it",
        Reason::Quotes => "quotes it, in its text or in the request behind it",
    };
    let text = block.text.as_ref().map(|text| zone(text, style));
    lines([format!("  {}  {reason}", block.id)].into_iter().chain(text))
}
