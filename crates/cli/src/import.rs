//! `permit import`, and `permit imports` to list imports and confirm them in pages.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::{inert_path, tell};
use crate::{progress, review};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use permit_kernel::UntrustedId;
use permit_kernel::limits::REVIEW_BLOCKS;
use permit_owner::import_export::{Format, Input, Place, Remark, Severity};
use permit_owner::{ImportWatcher, Imported, Owner};
use serde_json::Value;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// Standard error names every bad record and warning, and this many skipped files.
const NAMED_SKIPS: u64 = 10;

#[derive(Args)]
#[command(after_help = "Examples:
  permit import memory.jsonl     the MCP memory server's file, or an export of mem0 or permit
  permit import ~/notes          Markdown, text, or an Open Knowledge Format bundle
  permit import inbox.mbox       mail; also .eml files and Maildirs")]
pub struct Import {
    /// A file or a folder; `-` is standard input
    path: PathBuf,
    /// Read every file as this [default: by its name and its start]
    #[arg(long, value_parser = format())]
    format: Option<Format>,
    /// Exit with 3 if a record was bad; the others are kept all the same
    #[arg(long)]
    strict: bool,
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["json", "text", "okf", "eml", "mbox"]).try_map(|name| name.parse())
}

#[derive(Subcommand)]
pub enum Imports {
    /// Decide on an import's records, a page at a time; off a terminal, open the next page's pane
    Confirm {
        /// The import, as `permit imports` names it: u7 or 7 [default: the newest]
        id: Option<UntrustedId>,
        /// Put at most this many records on a page
        #[arg(long, value_name = "N", default_value = "20")]
        #[arg(value_parser = clap::value_parser!(u64).range(1..=REVIEW_BLOCKS as u64))]
        limit: u64,
        /// Start after this record
        #[arg(long, value_name = "ID")]
        after: Option<UntrustedId>,
    },
}

pub fn run(context: &Context, options: &Import) -> Result {
    let input = Input::open(&options.path, options.format)?;
    let owner = context.owner()?;
    let imported = progress::during("Importing", |advance| {
        owner.import(&input, &mut Watcher { skipped: 0, advance, bytes: input.bytes() })
    });
    if imported.skipped > NAMED_SKIPS {
        tell(&format!("skipped: {} more", imported.skipped - NAMED_SKIPS));
    }
    context.output.report(&imported)?;
    if let Some(error) = imported.stopped {
        return Err(error.into());
    }
    advise(&imported);
    let hint = "Mend what is named above and import again: nothing is stored twice.";
    match (imported.stored + imported.known, imported.bad, imported.skipped) {
        (0, 1.., _) => Err(Error::new("no record could be imported", hint)),
        (0, 0, 1..) => Err(Error::new(
            "all that it holds was skipped, so nothing can be imported",
            "A folder needs files that end in .md, .txt, .json, .jsonl, .eml or .mbox, or a Maildir.",
        )),
        (0, 0, 0) => {
            tell(&format!("{} holds no record.", inert_path(input.real_path())));
            Ok(())
        }
        (_, 1.., _) if options.strict => Err(Error::new("not all was imported", hint).with_code(3)),
        _ => Ok(()),
    }
}

/// Prints an import's remarks and progress as it runs.
struct Watcher<'a> {
    skipped: u64,
    advance: &'a mut dyn FnMut(u64, u64),
    bytes: u64,
}

impl ImportWatcher for Watcher<'_> {
    fn remark(&mut self, place: Place<'_>, Remark { severity, message }: Remark) {
        self.skipped += u64::from(severity == Severity::Skipped);
        if severity != Severity::Skipped || self.skipped <= NAMED_SKIPS {
            let over_the_bar = if io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
            let word: &str = severity.into();
            let line = permit_display::line(&format!("{word}: {place}: {message}"));
            tell(&format!("{over_the_bar}{line}"));
        }
    }

    fn progress(&mut self, bytes_read: u64) {
        if self.bytes > 0 {
            (self.advance)(bytes_read, self.bytes);
        }
    }
}

fn advise(imported: &Imported) {
    let Some(id) = imported.id.filter(|_| imported.stored > 0) else { return };
    tell(&format!(
        "The agent can query them, and recalls only what you confirm: `permit imports confirm {id}`."
    ));
}

pub fn imports(context: &Context, command: Option<Imports>) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let imports = owner.imports()?;
    if let Some(Imports::Confirm { id, limit, after }) = command {
        let found = imports.iter().find(|import| id.is_none_or(|id| id == import.id));
        let import = found.ok_or_else(|| match id {
            Some(id) => Error::new(format!("{id} is no import"), "`permit imports` lists them."),
            None => Error::new("nothing has been imported", "Start with `permit import PATH`."),
        })?;
        return confirm(context, &owner, import.id, after, limit as usize);
    }
    let imports = Vec::from_iter(imports.into_iter().map(permit_owner::Import::from));
    output.items(&imports, "Nothing has been imported.")
}

fn confirm(
    context: &Context,
    owner: &Owner,
    import: UntrustedId,
    mut after: Option<UntrustedId>,
    limit: usize,
) -> Result {
    let (mut has_shown, start) = (false, after);
    loop {
        let page = owner.import_page(import, after, limit)?;
        let ids: Vec<_> = page.records.iter().map(|record| record.id).collect();
        if !ids.is_empty() {
            let status = owner.review(&ids)?;
            review::offer(context, owner, &status)?;
            // One page is open at a time, so that an import cannot crowd out the agent's panes.
            if owner.pane(status.pane.id)?.is_some_and(|status| status.is_open()) {
                tell(&format!("After that, `permit imports confirm {import}` goes on."));
                return Ok(());
            }
            has_shown = true;
        }
        after = page.next;
        if after.is_none() {
            tell(&match (has_shown, start) {
                (true, _) => "That was the last page.".into(),
                (false, Some(start)) => format!("No record after {start} awaits a decision."),
                (false, None) => "No record awaits a decision.".into(),
            });
            return context.output.result(|| Value::Null, String::new);
        }
    }
}
