//! `lineage`, `allowed`, `revoke` and `erase`.

mod allowed;
mod erase;
mod revoke;

pub use allowed::run as allowed;
pub use erase::{Options as Erase, run as erase};
pub use revoke::{Options as Revoke, run as revoke};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::{BOLD, DIM, Output, lines, local_time, tell};
use crate::progress;
use permit_display::{line, zone};
use permit_owner::lineage::{Node, NodeWords, Role, Source, totals};
use serde_json::json;
use std::path::Path;

pub const SOURCES: &str = "A SOURCE is one of:
  r12, u7          a block; an import's first block stands for all of the import
  h3, p4           a handle with its call; a pane with what it let through
  g4               a grant; to lineage and erase, the pane on which it was made
  tool:NAME        a tool's calls and their output
  allowed:TOOL     the values that are confirmed for a tool; revoke also ends its grants
  import:FILE      what was imported from a file or folder of that name
  day:2031-04-09   all that was stored or called on that day
  decider:NAME     what person, command, model, rule or grant accepted, or one of them by name
  text:WORDS       the blocks that hold these words; text:- reads them from standard input
  part:TEXT        likewise, even within a longer word";

const TEXT_MIB: u64 = 8;

/// A source as the command line names it. `text:-` keeps the words out of the shell's history
/// and the list of processes.
#[derive(Clone)]
pub enum Named {
    Source(Source),
    /// With the kind of source that it completes.
    StandardInput(&'static str),
}

pub fn named(text: &str) -> std::result::Result<Named, &'static str> {
    match text {
        "text:-" => Ok(Named::StandardInput("text")),
        "part:-" => Ok(Named::StandardInput("part")),
        _ => text.parse().map(Named::Source),
    }
}

fn sources(named: &[Named]) -> Result<Vec<Source>> {
    let resolve = |named: &Named| match named {
        Named::Source(source) => Ok(source.clone()),
        Named::StandardInput(kind) => {
            let words = permit_base::text::read(Path::new("-"), TEXT_MIB)?;
            let refusal = |why| Error::new(format!("standard input: {why}"), "Pipe the words in.");
            format!("{kind}:{words}").parse().map_err(refusal)
        }
    };
    named.iter().map(resolve).collect()
}

pub fn run(context: &Context, named: &[Named], limit: usize) -> Result {
    let sources = sources(named)?;
    let owner = context.owner()?;
    let output = context.output;
    let lineage = progress::during("Reading the log", |_| owner.lineage(&sources, limit))?;
    let as_text = || {
        let section = |(role, title)| {
            let nodes = lineage.nodes.iter().filter(|node| node.role == role);
            let nodes = lines(nodes.map(|node| draw(node, output)));
            (!nodes.is_empty()).then(|| format!("{}\n{nodes}\n", output.paint(BOLD, title)))
        };
        let roles =
            [(Role::Ancestor, "Came from"), (Role::Source, "Source"), (Role::Descendant, "Led to")];
        roles.into_iter().filter_map(section).collect::<String>() + &totals(&lineage)
    };
    output.result(|| json!(lineage), as_text)?;
    if lineage.omitted > 0 {
        tell(&format!("There are {} more than these {limit}: raise --limit.", lineage.omitted));
    }
    Ok(())
}

fn draw(node: &Node, output: Output) -> String {
    let NodeWords { noun, tool, origin } = NodeWords::of(node);
    let tool = tool.map(|(preposition, name)| format!(" {preposition} {name}"));
    let words = format!("{noun}{}, {}", tool.unwrap_or_default(), node.standing);
    let about = line(&[vec![local_time(node.time_ms)], origin].concat().join(", "));
    let id = node.id.to_string();
    let head =
        format!("{}  {}  {}", output.paint(BOLD, &id), line(&words), output.paint(DIM, &about));
    lines([head].into_iter().chain(node.text.as_ref().map(|text| zone(text, output.style))))
}
