//! Keeping the readable tier right: `correct`, `tidy`, and the list of pins.

use crate::context::{Context, block_on};
use crate::error::Result;
use crate::output::{counted, draw, tell, warn};
use crate::{blocks, progress, review};
use clap::Args;
use permit_display::pane_json;
use permit_kernel::BlockRef;
use permit_kernel::limits::{BLOCK_BYTES, OPEN_PANES};
use permit_owner::tidy::{Proposal, Tidying};
use permit_owner::{Correction, Owner, Report};
use serde_json::{Value, json};
use std::path::Path;

#[derive(Args)]
pub struct Correct {
    /// The block, as `permit recall` or `permit notes` names it: r12 or u7
    #[arg(value_parser = block)]
    id: BlockRef,
    /// Its new text, in quotes; `-` reads standard input, which counts as pasted
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// You did not write all of the text yourself, so it is not to count as typed
    #[arg(long)]
    pasted: bool,
}

#[derive(Args)]
pub struct Tidy {
    /// Make at most this many proposals
    #[arg(long, value_name = "N", default_value = "10")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=OPEN_PANES as i64 / 2))]
    limit: u16,
    /// Print the proposals, and open no pane
    #[arg(long)]
    dry_run: bool,
    /// Do not ask the reader model, if one is set
    #[arg(long)]
    no_model: bool,
}

fn block(text: &str) -> std::result::Result<BlockRef, &'static str> {
    let id =
        text.parse().map(BlockRef::Readable).or_else(|_| text.parse().map(BlockRef::Untrusted));
    id.map_err(|_| "expected an id such as r12 or u7")
}

pub fn correct(context: &Context, Correct { id, text, pasted }: Correct) -> Result {
    let (text, pasted) = match text.as_str() {
        "-" => {
            let piped = permit_base::text::read(Path::new("-"), BLOCK_BYTES as u64 >> 20)?;
            (piped.trim_end_matches(['\r', '\n']).to_owned(), true)
        }
        _ => blocks::refuse_option(&text, "correct", "`-`").map(|()| (text, pasted))?,
    };
    let owner = context.owner()?;
    match owner.correct(id, &text, pasted)? {
        Correction::Proposed(status) => review::offer(context, &owner, &status).map(drop),
        Correction::Typed(new) => {
            let data = json!({"id": new.to_string(), "label": "typed", "replaces": id.to_string()});
            context.output.show(data, &Report::of_correction(id, new))
        }
    }
}

pub fn pinned(context: &Context) -> Result {
    let if_empty = "Nothing is pinned. `permit pin ID` puts a block into every conversation.";
    blocks::list(context, &context.owner()?.pinned()?, if_empty)
}

pub fn tidy(context: &Context, options: &Tidy) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let tidying = plan(&owner, options)?;
    let (proposals, report) = (&tidying.proposals, Report::from(&tidying));
    let advice = if tidying.has_more { " Run `permit tidy` again for more." } else { "" };
    warn(&report);
    if options.dry_run || proposals.is_empty() {
        let as_text = |proposal: &Proposal| draw(&proposal.into(), output.style);
        output.result(
            || json!(proposals),
            || Vec::from_iter(proposals.iter().map(as_text)).join("\n"),
        )?;
    } else if output.json {
        let panes = proposals.iter().map(|it| Ok(pane_json(&owner.propose(it)?, owner.user())));
        let panes = panes.collect::<Result<Value>>()?;
        output.result(|| panes, String::new)?;
    } else {
        for (nth, proposal) in proposals.iter().enumerate() {
            tell(&format!("Proposal {} of {}", nth + 1, proposals.len()));
            if !review::offer(context, &owner, &owner.propose(proposal)?)? {
                let shown = format!("{} of {}", nth + 1, counted(proposals.len(), "proposal"));
                tell(&format!("Stopped at {shown}. `permit tidy` goes on."));
                return Ok(());
            }
        }
    }
    if tidying.has_more || (proposals.is_empty() && !output.json) {
        tell(&(report.headline + advice));
    }
    Ok(())
}

fn plan(owner: &Owner, options: &Tidy) -> Result<Tidying> {
    let limit = options.limit.into();
    let mut findings = progress::during("Reading", |progress| owner.survey(progress))?;
    let mut tidying = findings.by_words(owner, limit)?;
    if let Some(model) = owner.config().models.reader.as_ref().filter(|_| !options.no_model) {
        let ask = async { Ok(findings.ask(owner, model, limit, &mut tidying).await?) };
        progress::during("Asking the reader model", |_| block_on(ask))?;
    }
    Ok(tidying)
}
