//! What a source touched, and revoking or erasing it. Each reads the whole log, so only a click asks.

use super::report::Report;
use crate::error::{Error, Result};
use axum::http::StatusCode;
use permit_display::line;
use permit_display::web::{Zone, zone};
use permit_owner::Owner;
use permit_owner::lineage::{self, EraseOptions, NodeWords, Source};
use serde::{Deserialize, Serialize};

/// More would be no picture.
const NODES: usize = 40;
const NODE_BYTES: usize = 140;

/// A revocation or an erasure. Only an erasure has the choice of `derived`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Removal {
    sources: Vec<String>,
    derived: bool,
    dry_run: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Lineage {
    source: String,
    nodes: Vec<LineageNode>,
    omitted: usize,
    totals: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct LineageNode {
    id: String,
    noun: &'static str,
    role: String,
    standing: &'static str,
    time: u64,
    about: Vec<String>,
    text: Option<Zone>,
    parents: Vec<String>,
}

pub(super) fn trace(owner: &Owner, source: String) -> Result<Lineage> {
    let lineage = owner.lineage(&[parse_source(&source)?], NODES)?;
    Ok(Lineage {
        source: line(&source),
        nodes: lineage.nodes.iter().map(node).collect(),
        omitted: lineage.omitted,
        totals: lineage::totals(&lineage),
    })
}

pub(super) fn revoke(owner: &Owner, Removal { sources, dry_run, .. }: Removal) -> Result<Report> {
    let revocation = owner.revoke(&parse_sources(&sources)?, dry_run)?;
    Ok(permit_owner::Report::of_revocation(&revocation, dry_run).into())
}

pub(super) fn erase(
    owner: &Owner,
    Removal { sources, derived, dry_run }: Removal,
) -> Result<Report> {
    let options = EraseOptions { derived, dry_run, keep_old_files: false };
    let erasure = owner.erase(&parse_sources(&sources)?, options)?;
    Ok(permit_owner::Report::of_erasure(&erasure, options).into())
}

fn parse_sources(sources: &[String]) -> Result<Vec<Source>> {
    sources.iter().map(|source| parse_source(source)).collect()
}

fn parse_source(source: &str) -> Result<Source> {
    let unknown = |why| Error::new(StatusCode::BAD_REQUEST, why, "Correct it, and trace again.");
    source.parse().map_err(unknown)
}

fn node(node: &lineage::Node) -> LineageNode {
    let NodeWords { noun, tool, origin } = NodeWords::of(node);
    let tool =
        tool.map(|(preposition, name)| format!("{preposition} {}", permit_display::tool(name)));
    LineageNode {
        id: node.id.to_string(),
        noun,
        role: format!("{:?}", node.role).to_lowercase(),
        standing: node.standing,
        time: node.time_ms,
        about: tool.into_iter().chain(origin.iter().map(|words| line(words))).collect(),
        text: node.text.as_ref().map(|text| zone(text, NODE_BYTES)),
        parents: node.parents.iter().map(ToString::to_string).collect(),
    }
}
