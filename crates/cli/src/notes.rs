//! `permit notes`: the agent's notes that wait for the owner.

use crate::context::Context;
use crate::error::Result;
use crate::output::{counted, tell};
use crate::{limit, review};
use clap::Subcommand;
use permit_kernel::UntrustedId;
use permit_kernel::limits::{BLOCK_BYTES, REVIEW_BLOCKS};
use permit_owner::Note;
use serde_json::json;

const NO_NOTES: &str = "No note waits to be confirmed.";

#[derive(Subcommand)]
pub enum Notes {
    /// Open one pane on which each of these notes can be made readable, and answer it if on a
    /// terminal
    Confirm {
        /// The notes, as `permit notes` names them: u7 or 7
        #[arg(required_unless_present = "all", value_name = "ID")]
        ids: Vec<UntrustedId>,
        /// The newest notes that wait, as many as `permit notes` lists and one pane holds
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

pub fn list(context: &Context, limit: usize) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let notes = limit::first(limit, "There are older notes", |most| owner.notes(most))?;
    let notes = Vec::from_iter(notes.into_iter().map(Note::from));
    output.items(&notes, NO_NOTES)?;
    if !output.json && !notes.is_empty() {
        tell("The agent cannot recall a note until you run `permit notes confirm ID`, or `--all`.");
    }
    Ok(())
}

/// With no `ids`, the newest `limit` notes that wait.
pub fn confirm(context: &Context, mut ids: Vec<UntrustedId>, limit: usize) -> Result {
    let owner = context.owner()?;
    if ids.is_empty() {
        let waiting = owner.notes(limit.min(REVIEW_BLOCKS) + 1)?;
        let newest = Vec::from_iter(waiting.iter().take(limit).map(|note| note.id));
        ids = owner.first_that_fit(&newest, BLOCK_BYTES)?;
        ids.reverse();
        if waiting.len() > ids.len() {
            let taken = counted(ids.len(), "note");
            tell(&format!("This takes the newest {taken}. Run it again for the older ones."));
        }
    }
    if ids.is_empty() {
        tell(NO_NOTES);
        return context.output.result(|| json!(null), String::new);
    }
    review::offer(context, &owner, &owner.review(&ids)?).map(drop)
}
