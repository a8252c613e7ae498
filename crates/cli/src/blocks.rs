//! The owner's commands on blocks: `add`, `recall`, `notes`, `forget` and `restore`.

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::lineage::draw_report;
use crate::output::{BOLD, DIM, ended, tell};
use crate::progress;
use permit_kernel::limits::BLOCK_BYTES;
use permit_kernel::{Origin, ReadableId, Recalled, Refusal, Untrusted};
use permit_owner::Affected;
use permit_owner::lineage::Report;
use serde_json::json;
use std::path::Path;

const LINES_FILE_MIB: u64 = 256;
const NAMED_COPIES: usize = 10;
pub const NO_NOTES: &str = "No note waits to be confirmed.";

pub fn add(context: &Context, text: String) -> Result {
    refuse_option(&text, "add", "`--lines -`")?;
    store(context, &[text])
}

/// The text may start with a dash, so the parser takes a mistyped option for text too.
pub fn refuse_option(text: &str, command: &str, piped: &str) -> Result {
    let is_option = text == "-" || (text.starts_with("--") && !text.contains(char::is_whitespace));
    if is_option && !std::env::args_os().any(|argument| argument == "--") {
        return Err(Failure::new(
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
        let line = line.trim();
        if line.len() > BLOCK_BYTES {
            let (place, name, refusal) =
                (index + 1, permit_base::text::name(file), Refusal::TextTooLarge);
            let hint = "Split it into smaller blocks. Nothing was stored.";
            return Err(Failure::new(format!("line {place} of {name}: {refusal}"), hint));
        }
        if !line.is_empty() {
            texts.push(line.to_owned());
        }
    }
    store(context, &texts)?;
    // The lines are stored, so a model that fails is no reason to add them again.
    if let Err(failure) = crate::embeddings::catch_up(&context.owner()?) {
        tell(&format!("They cannot be recalled yet: {}", permit_display::line(&failure.cause)));
    }
    Ok(())
}

fn store(context: &Context, texts: &[String]) -> Result {
    let owner = context.owner()?;
    let ids = progress::during("Storing", |_| owner.add(texts))?;
    context.output.result(
        || json!({ "ids": ids.iter().map(ToString::to_string).collect::<Vec<_>>() }),
        || match ids.as_slice() {
            [] => "Stored nothing: every line is blank.".into(),
            [id] => format!("Stored {id}."),
            [first, .., last] => format!("Stored {} blocks, {first} to {last}.", ids.len()),
        },
    )
}

pub fn recall(context: &Context, query: &str, limit: usize) -> Result {
    let owner = context.owner()?;
    crate::embeddings::catch_up(&owner)?;
    let mut blocks = owner.recall(query, limit.saturating_add(1))?;
    let has_more = blocks.len() > limit;
    blocks.truncate(limit);
    list(context, &blocks, "No readable block matches.")?;
    if has_more {
        tell(&format!("More blocks match than these {limit}: raise --limit."));
    }
    Ok(())
}

pub fn list(context: &Context, blocks: &[Recalled], if_empty: &str) -> Result {
    let output = context.output;
    let as_json = |block: &Recalled| {
        let Recalled { id, text, label, scope, argument, day } = block;
        json!({ "id": id, "text": text, "label": label, "scope": scope, "argument": argument, "day": day.0 })
    };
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

pub fn notes(context: &Context, limit: usize) -> Result {
    let output = context.output;
    let mut notes = context.owner()?.notes(limit.saturating_add(1))?;
    let has_more = notes.len() > limit;
    notes.truncate(limit);
    let as_json = |note: &Untrusted| {
        let parents: Vec<_> = note.parents.iter().map(ToString::to_string).collect();
        json!({
            "id": note.id.to_string(),
            "text": text_of(note),
            "origin": origin_of(note),
            "day": note.day.0,
            "parents": parents,
        })
    };
    let as_text = |note: &Untrusted| {
        let id = output.paint(BOLD, &note.id.to_string());
        let about = permit_display::line(&format!("unconfirmed {}, {}", origin_of(note), note.day));
        let zone = permit_display::zone(text_of(note), output.style);
        format!("{id}  {}\n{zone}", output.paint(DIM, &about))
    };
    output.list(&notes, as_json, as_text, NO_NOTES)?;
    if has_more {
        tell(&format!("There are older notes than these {limit}: raise --limit."));
    }
    if !output.json && !notes.is_empty() {
        tell("The agent cannot recall a note until you run `permit notes confirm ID`, or `--all`.");
    }
    Ok(())
}

fn text_of(note: &Untrusted) -> &str {
    note.payload.as_ref().map_or("", |payload| &payload.datum.text)
}

fn origin_of(note: &Untrusted) -> &'static str {
    if note.origin == Origin::Salvage { "salvage" } else { "note" }
}

pub fn forget(context: &Context, id: ReadableId) -> Result {
    let owner = context.owner()?;
    let Affected { blocks, pinned, .. } = owner.forget(id)?;
    let in_force = owner.in_force_without(id)?;
    let (them, pin) = (if blocks.len() > 1 { "them" } else { "it" }, !pinned.is_empty());
    let as_json = || {
        let (id, blocks, pinned) = (id.to_string(), names(&blocks), names(&pinned));
        json!({"id": id, "withdrawn": true, "blocks": blocks, "pinned": pinned, "in_force": in_force})
    };
    let as_text = || {
        let pin = if pin { ", with the pin" } else { "" };
        let headline = match blocks.is_empty() {
            true => format!("{id} was forgotten already."),
            false => {
                format!("Forgot {}. `permit restore {id}` brings {them} back{pin}.", equal(&blocks))
            }
        };
        draw_report(&Report::of_forgetting(headline, &in_force), "revoke", context.output.style)
    };
    context.output.result(as_json, as_text)
}

pub fn restore(context: &Context, id: ReadableId) -> Result {
    let Affected { blocks, pinned, left_unpinned } = context.owner()?.restore(id)?;
    for id in left_unpinned {
        tell(&format!("{id} was pinned, and is not now: {}.", Refusal::TooMuchPinned));
    }
    context.output.result(
        || {
            let (blocks, pinned) = (names(&blocks), names(&pinned));
            json!({ "id": id.to_string(), "withdrawn": false, "blocks": blocks, "pinned": pinned })
        },
        || match (blocks.is_empty(), pinned.is_empty()) {
            (true, _) => format!("{id} is not forgotten, so nothing changed."),
            (false, true) => format!("Restored {}.", equal(&blocks)),
            (false, false) => {
                format!(
                    "Restored {}, and pinned {} again.",
                    equal(&blocks),
                    names(&pinned).join(", ")
                )
            }
        },
    )
}

fn names(ids: &[ReadableId]) -> Vec<String> {
    ids.iter().map(ToString::to_string).collect()
}

/// Blocks with one text, by name if they are few.
fn equal(ids: &[ReadableId]) -> String {
    match ids {
        [only] => only.to_string(),
        few if few.len() <= NAMED_COPIES => format!("the equal blocks {}", names(few).join(", ")),
        many => format!("{} equal blocks", many.len()),
    }
}
