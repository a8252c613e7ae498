//! `permit export`.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::{counted, tell};
use crate::progress;
use clap::{Args, ValueEnum};
use permit_owner::import_export::{self, Bundle, JsonLines, Writer};
use permit_owner::{Owner, Report, Selection};
use serde_json::json;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

#[derive(Args)]
#[command(after_help = "Examples:
  permit export memory.jsonl              every block, with its provenance
  permit export --format okf knowledge    what the agent may read, as Markdown files

An export holds no grant, and an import keeps no label. To move to another machine,
use `permit backup`.")]
#[group(skip)]
pub struct Export {
    /// A new file, or for okf a new folder [default: standard output]
    #[arg(required_if_eq("format", "okf"))]
    path: Option<PathBuf>,
    #[arg(long, default_value = "jsonl")]
    format: Kind,
    /// Which blocks [default: both for jsonl, readable for okf]
    #[arg(long)]
    tier: Option<Tier>,
    /// Also blocks that are forgotten, revoked or past their lease
    #[arg(long)]
    withdrawn: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// JSON Lines
    Jsonl,
    /// Open Knowledge Format
    Okf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Tier {
    Readable,
    Untrusted,
    Both,
}

pub fn run(context: &Context, owner: &Owner, options: &Export) -> Result {
    let path = options.path.as_deref().filter(|path| *path != Path::new("-"));
    // Other agents read a bundle, and they have no untrusted tier.
    let usual = if options.format == Kind::Okf { Tier::Readable } else { Tier::Both };
    let tier = options.tier.unwrap_or(usual);
    let (readable, untrusted) = (tier != Tier::Untrusted, tier != Tier::Readable);
    let selection = Selection { readable, untrusted, withdrawn: options.withdrawn };
    let writer = writer(options.format, path)?;
    let exported = match path {
        None if std::io::IsTerminal::is_terminal(&std::io::stdout()) => {
            owner.export(selection, writer, &mut |_, _| {})
        }
        _ => progress::during("Exporting", |advance| owner.export(selection, writer, advance)),
    };
    let counts = match exported {
        Err(permit_owner::Error::ImportExport(import_export::Error::Write(_, error)))
            if error.kind() == ErrorKind::BrokenPipe =>
        {
            return Ok(());
        }
        exported => exported?,
    };
    if let Some(path) = path {
        let path = path.to_string_lossy();
        let data = permit_display::merge(json!(counts), json!({"path": path}));
        context.output.show(data, &Report::of_export(counts, &path))?;
    }
    if !owner.grants()?.is_empty() {
        tell(
            "Your grants are not in it. `permit backup` keeps them, and `permit allowed` lists them.",
        );
    }
    match counts.refused {
        0 => Ok(()),
        refused => Err(Error::new(
            format!("the export lacks {} that the log does not vouch for", counted(refused, "row")),
            "Run `permit audit verify`.",
        )),
    }
}

fn writer(format: Kind, path: Option<&Path>) -> Result<Box<dyn Writer>> {
    Ok(match (format, path) {
        (Kind::Jsonl, None) => Box::new(JsonLines::standard_output()),
        (Kind::Jsonl, Some(path)) => Box::new(JsonLines::create(path)?),
        (Kind::Okf, Some(path)) => Box::new(Bundle::create(path)?),
        (Kind::Okf, None) => {
            return Err(Error::new("a bundle is a folder", "Name a new folder in place of `-`."));
        }
    })
}
