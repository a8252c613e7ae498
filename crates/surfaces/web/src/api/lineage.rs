//! What a source touched, and revoking or erasing it. Each reads the whole log, so only a click asks.

use super::blocks::{self, block_ref};
use super::report::{DRAWN, Report};
use crate::error::{Error, Result};
use axum::http::StatusCode;
use permit_display::line;
use permit_display::web::{Zone, zone};
use permit_owner::lineage::{self, EraseOptions, NodeWords, Source};
use permit_owner::{ErrorKind, Owner};
use serde::{Deserialize, Serialize};

const NODE_BYTES: usize = 140;

/// A source, and how many nodes to draw. Those that matter least are left out.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Trace {
    source: String,
    limit: usize,
}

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
    /// Of the sources and all that came of them.
    totals: String,
    /// How many things the sources came from.
    ancestors: usize,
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

pub(super) fn trace(owner: &Owner, Trace { source, limit }: Trace) -> Result<Lineage> {
    let lineage = owner.lineage(&[parse_source(&source)?], limit).map_err(if_unknown)?;
    let counted: usize = lineage.counts.values().sum();
    Ok(Lineage {
        source: line(&source),
        nodes: lineage.nodes.iter().map(node).collect(),
        omitted: lineage.omitted,
        totals: lineage::totals(&lineage),
        ancestors: (lineage.nodes.len() + lineage.omitted).saturating_sub(counted),
    })
}

pub(super) fn revoke(owner: &Owner, Removal { sources, dry_run, .. }: Removal) -> Result<Report> {
    let revocation = owner.revoke(&parse_sources(&sources)?, dry_run).map_err(if_unknown)?;
    let mut report = permit_owner::Report::of_revocation(&revocation, dry_run);
    // Nobody can judge a revocation by ids.
    let sections = report.taken.iter_mut().chain(&mut report.left).filter(|_| dry_run);
    for item in sections.flat_map(|section| section.items.iter_mut().take(DRAWN)) {
        if item.text.is_none() {
            item.text = text_of(owner, &item.id)?;
        }
    }
    Ok(report.into())
}

pub(super) fn erase(
    owner: &Owner,
    Removal { sources, derived, dry_run }: Removal,
) -> Result<Report> {
    let options = EraseOptions { derived, dry_run, keep_old_files: false };
    let erasure = owner.erase(&parse_sources(&sources)?, options).map_err(if_unknown)?;
    Ok(permit_owner::Report::of_erasure(&erasure, options).into())
}

/// `None` unless the id is that of a block which has its text.
fn text_of(owner: &Owner, id: &str) -> Result<Option<String>> {
    match block_ref(id) {
        Ok(block) => blocks::text_of(owner, block),
        Err(_) => Ok(None),
    }
}

/// Words the next step for a source that names nothing.
fn if_unknown(error: permit_owner::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => {
            Error::from(error).with_hint("Memory and Transcript show ids and names.")
        }
        _ => error.into(),
    }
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
