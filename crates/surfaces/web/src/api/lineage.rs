//! What a source touched. It reads the whole log, so only a click asks.

use crate::problem::{Problem, Result};
use axum::http::StatusCode;
use permit_display::{line, web};
use permit_owner::Owner;
use permit_owner::lineage::{Node, Source};
use serde::Deserialize;
use serde_json::{Value, json};

/// More would be no picture.
const NODES: usize = 40;
const NODE_BYTES: usize = 140;

#[derive(Deserialize)]
pub(super) struct Asked {
    source: String,
}

pub(super) fn trace(owner: &Owner, Asked { source }: Asked) -> Result {
    let lineage = owner.lineage(&[named(&source)?], NODES)?;
    Ok(json!({
        "source": line(&source),
        "nodes": lineage.nodes.iter().map(node).collect::<Value>(),
        "omitted": lineage.omitted,
    }))
}

pub(super) fn named(source: &str) -> Result<Source> {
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
