//! A server's changed definitions, before and after.

use crate::canvas::{Canvas, Tone};
use crate::names::{self, count};
use crate::provenance::draw_unusual_name;
use permit_kernel::{Definitions, ToolDefinition};
use std::collections::BTreeSet;

/// In a longer text, the eye needs help to find a change.
const SHORT_BYTES: usize = 120;

pub(crate) fn draw(canvas: &mut Canvas, server: &str, pinned: &Definitions, offered: &Definitions) {
    if names::plain(server).is_none() {
        canvas.quote(0, "The server's name:", server);
    }
    canvas.say(0, Tone::Normal, "The agent reads these words and may obey them.");
    canvas.say(0, Tone::Normal, "It keeps the earlier ones unless you accept.");
    if pinned.instructions != offered.instructions {
        canvas.gap();
        canvas.say(0, Tone::Alert, "▶ CHANGED the server's instructions");
        compare(
            canvas,
            "Instructions",
            pinned.instructions.as_deref(),
            offered.instructions.as_deref(),
        );
    }
    let mut unchanged = 0;
    for name in pinned.tools.keys().chain(offered.tools.keys()).collect::<BTreeSet<_>>() {
        let (before, after) = (pinned.tools.get(name), offered.tools.get(name));
        if before == after {
            unchanged += 1;
        } else {
            draw_tool(canvas, name, before, after);
        }
    }
    if unchanged > 0 {
        canvas.gap();
        canvas.say(
            0,
            Tone::Normal,
            &format!("Unchanged and not shown: {}.", count(unchanged, "tool")),
        );
    }
}

fn draw_tool(
    canvas: &mut Canvas,
    name: &str,
    before: Option<&ToolDefinition>,
    after: Option<&ToolDefinition>,
) {
    let what = match (before, after) {
        (None, _) => "NEW",
        (_, None) => "REMOVED",
        _ => "CHANGED",
    };
    canvas.gap();
    canvas.say(0, Tone::Alert, &format!("▶ {what} {}", names::tool(name)));
    draw_unusual_name(canvas, 2, name);
    let parts = |tool: &ToolDefinition| {
        let ToolDefinition { name, description, schema, output } = tool;
        let output = output.as_ref().map(ToString::to_string);
        [Some(name.clone()), Some(description.clone()), Some(schema.to_string()), output]
    };
    let captions = ["Name on the server", "Description", "Schema", "Output schema"];
    match (before.map(parts), after.map(parts)) {
        (Some(before), Some(after)) => {
            for ((caption, before), after) in captions.into_iter().zip(before).zip(after) {
                if before != after {
                    compare(canvas, caption, before.as_deref(), after.as_deref());
                }
            }
        }
        (None, Some(new)) => {
            for (caption, text) in captions.into_iter().zip(new) {
                if let Some(text) = text {
                    canvas.quote(2, &format!("{caption}:"), &text);
                }
            }
        }
        (_, None) => {}
    }
}

fn compare(canvas: &mut Canvas, caption: &str, before: Option<&str>, after: Option<&str>) {
    for (when, text) in [("before", before), ("after", after)] {
        match text {
            Some(text) => canvas.quote(2, &format!("{caption} {when}:"), text),
            None => canvas.say(2, Tone::Normal, &format!("{caption} {when}: none")),
        }
    }
    if let (Some(before), Some(after)) = (before, after)
        && before.len().max(after.len()) > SHORT_BYTES
        && let (removed, added) = difference(before, after)
        && added.len() < after.len()
    {
        for (caption, text) in [("The part taken out:", removed), ("The part put in:", added)] {
            if !text.is_empty() {
                canvas.quote(2, caption, &text);
            }
        }
    }
}

/// Both texts without the words that they start and end with alike.
fn difference(before: &str, after: &str) -> (String, String) {
    let words =
        |text| str::split_inclusive(text, |c: char| !c.is_alphanumeric()).collect::<Vec<_>>();
    let (before, after) = (words(before), words(after));
    let (mut before, mut after) = (before.as_slice(), after.as_slice());
    while let ([a, old @ ..], [b, new @ ..]) = (before, after)
        && a == b
    {
        (before, after) = (old, new);
    }
    while let ([old @ .., a], [new @ .., b]) = (before, after)
        && a == b
    {
        (before, after) = (old, new);
    }
    (before.concat(), after.concat())
}
