//! What a source touched, and taking that back. These read the whole log, so only a click asks.

use crate::problem::{Problem, Result};
use axum::http::StatusCode;
use permit_display::{line, web};
use permit_engine::Memory;
use permit_engine::lineage::{BEYOND_REACH, EraseOptions, Id, Node, Source};
use serde::Deserialize;
use serde_json::{Value, json};

/// More would be no picture.
const NODES: usize = 40;
const NODE_BYTES: usize = 140;
/// How many ids a sentence names before it counts the rest.
const NAMED: usize = 6;

#[derive(Deserialize)]
pub(super) struct Asked {
    source: String,
}

#[derive(Deserialize)]
pub(super) struct Removal {
    source: String,
    dry_run: bool,
    #[serde(default)]
    derived: bool,
}

#[derive(Deserialize)]
pub(super) struct Undo {
    record: u64,
}

pub(super) fn trace(memory: &Memory, Asked { source }: Asked) -> Result {
    let lineage = memory.lineage(&[named(&source)?], NODES)?;
    Ok(json!({
        "source": line(&source),
        "nodes": lineage.nodes.iter().map(node).collect::<Value>(),
        "omitted": lineage.omitted,
    }))
}

pub(super) fn revoke(memory: &Memory, Removal { source, dry_run, .. }: Removal) -> Result {
    let done = memory.revoke(&[named(&source)?], dry_run)?;
    let changes = [
        ("Withdrawn from the agent", &done.withdrawn),
        ("Set aside, so that no handle or search reaches them", &done.set_aside),
        ("Panes that close", &done.panes),
    ];
    let left = [
        ("Calls that have run, which nothing takes back", &done.calls),
        ("Your own words, which stay", &done.typed),
    ];
    let mut effects: Vec<_> = changes.into_iter().filter_map(listed).collect();
    let is_empty = effects.is_empty();
    effects.extend(is_empty.then(|| "Nothing is left to revoke.".into()));
    effects.extend(left.into_iter().filter_map(listed));
    Ok(json!({"effects": effects, "is_empty": is_empty, "record": done.record}))
}

pub(super) fn undo_revocation(memory: &Memory, Undo { record }: Undo) -> Result {
    memory.undo_revocation(record)?;
    Ok(json!({}))
}

pub(super) fn erase(memory: &Memory, Removal { source, dry_run, derived }: Removal) -> Result {
    let options = EraseOptions { derived, dry_run, keep_old_files: false };
    let done = memory.erase(&[named(&source)?], options)?;
    let blocks = Vec::from_iter(done.blocks.iter().map(|block| block.id));
    let counts = [
        ("Panes that hold it", done.panes),
        ("Previews and notices that hold it", done.previews + done.notices),
        ("Calls whose recorded arguments hold it", done.calls),
        ("Passages of conversations", done.memos),
        ("Earlier settings", done.policies),
        ("Old copies of the database in the home, deleted whole", done.old_files.len()),
    ];
    let counted = |(what, count)| (count > 0).then(|| format!("{what}: {count}"));
    let mut effects = Vec::from_iter(listed(("Blocks to destroy", &blocks)));
    effects.extend(counts.into_iter().filter_map(counted));
    let is_empty = effects.is_empty();
    effects.extend(is_empty.then(|| "Nothing is left to erase.".into()));
    effects.extend(listed(("Open panes that close", &done.closed_panes)));
    effects.extend(listed(("Blocks that stay, though they mention it", &done.mentions)));
    effects.extend(counted(("Blocks derived from it that stay", done.derived_left)));
    let unfinished = done.unfinished.map(|why| {
        line(&format!("It is erased, but its bytes may still be on disk: {why}. Erase it again."))
    });
    Ok(
        json!({"effects": effects, "is_empty": is_empty, "limits": BEYOND_REACH, "unfinished": unfinished}),
    )
}

fn named(source: &str) -> Result<Source> {
    let unknown = |why| Problem::new(StatusCode::BAD_REQUEST, why, "Correct it, and trace again.");
    source.parse().map_err(unknown)
}

fn node(node: &Node) -> Value {
    let tool = node.tool.as_deref().map(|tool| web::tool_name(tool).to_owned());
    let decider = node.decider.as_ref().map(|decider| format!("decided by {}", line(decider)));
    json!({
        "id": node.id,
        "kind": node.kind,
        "role": node.role,
        "standing": node.standing,
        "time": node.time_ms,
        "about": tool.into_iter().chain(decider).collect::<Value>(),
        "text": node.text.as_ref().map(|text| web::zone(text, NODE_BYTES)),
        "parents": node.parents,
    })
}

fn listed((what, ids): (&str, &Vec<Id>)) -> Option<String> {
    let names = Vec::from_iter(ids.iter().take(NAMED).map(Id::to_string)).join(", ");
    match ids.len() {
        0 => None,
        1..=NAMED => Some(format!("{what}: {names}")),
        all => Some(format!("{what}: {names} and {} more", all - NAMED)),
    }
}
