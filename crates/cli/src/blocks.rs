//! `permit add` and `permit recall`.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::{BOLD, DIM, ended, tell};
use crate::{limit, progress};
use permit_kernel::limits::BLOCK_BYTES;
use permit_kernel::{Recalled, Refusal};
use permit_owner::Report;
use serde_json::json;
use std::path::Path;

const LINES_FILE_MIB: u64 = 256;

pub fn add(context: &Context, text: String) -> Result {
    refuse_option(&text, "add", "`--lines -`")?;
    store(context, &[text])
}

/// The text may start with a dash, so the parser takes a mistyped option for text too.
pub fn refuse_option(text: &str, command: &str, piped: &str) -> Result {
    let is_option = text == "-" || (text.starts_with("--") && !text.contains(char::is_whitespace));
    if is_option && !std::env::args_os().any(|argument| argument == "--") {
        return Err(Error::new(
            format!("`{text}` looks like an option, and `{command}` has none of that name"),
            format!("{piped} reads standard input. To store this very text, put `--` before it."),
        ));
    }
    Ok(())
}

pub fn add_lines(context: &Context, file: &Path) -> Result {
    let text = permit_base::text::read(file, LINES_FILE_MIB)?;
    let mut texts = Vec::new();
    for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
        // Files that were joined with `cat` have a byte-order mark at each seam.
        let line = permit_base::text::without_mark(line).trim();
        if line.len() > BLOCK_BYTES {
            let place = index + 1;
            let name = permit_base::text::name(file);
            let refusal = Refusal::TextTooLarge;
            let hint = "Split it into smaller blocks. Nothing was stored.";
            return Err(Error::new(format!("line {place} of {name}: {refusal}"), hint));
        }
        if !line.is_empty() {
            texts.push(line.to_owned());
        }
    }
    store(context, &texts)?;
    // The lines are stored, so a model that fails is no reason to add them again.
    if let Err(error) = crate::embeddings::catch_up(&context.owner()?) {
        tell(&format!("They cannot be recalled yet: {}", permit_display::line(&error.cause)));
    }
    Ok(())
}

fn store(context: &Context, texts: &[String]) -> Result {
    let owner = context.owner()?;
    let ids = progress::during("Storing", |_| owner.add(texts))?;
    let names = Vec::from_iter(ids.iter().map(ToString::to_string));
    context.output.show(json!({ "ids": names }), &Report::of_adding(&ids))
}

pub fn recall(context: &Context, query: &str, limit: usize) -> Result {
    let owner = context.owner()?;
    crate::embeddings::catch_up(&owner)?;
    let blocks = limit::first(limit, "More blocks match", |most| owner.recall(query, most))?;
    list(context, &blocks, "No readable block matches.")
}

pub fn list(context: &Context, blocks: &[Recalled], if_empty: &str) -> Result {
    let output = context.output;
    // The agent's form of a block leaves out an `argument` that it does not have.
    let as_json = |block: &Recalled| permit_display::merge(json!({"argument": null}), json!(block));
    let as_text = |block: &Recalled| {
        let argument = block.argument.as_ref().map_or(String::new(), |name| format!(" as {name}"));
        let scope = block.scope.as_ref().map_or(String::new(), |it| format!("({it}{argument})"));
        let about = permit_display::line(&format!("{}{scope}, {}", block.label, block.day));
        let head = format!("{}  {}", output.paint(BOLD, &block.id), output.paint(DIM, &about));
        if block.text.contains('\n') {
            ended(&head) + &permit_display::zone(&block.text, output.style)
        } else {
            format!("{head}  {}", permit_display::line(&block.text))
        }
    };
    output.list(blocks, as_json, as_text, if_empty)
}
