//! Showing a pane, and deciding it.

use super::report::Report;
use super::{Named, parse};
use crate::error::{Error, Result};
use axum::http::StatusCode;
use permit_display::{WhenItRuns, web};
use permit_kernel::{Answer, Channel, Digest, PaneId, PaneStatus, Verdict};
use permit_owner::Owner;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Decision {
    id: String,
    #[serde(with = "hex")]
    #[cfg_attr(test, ts(type = "string"))]
    digest: [u8; 32],
    #[cfg_attr(test, ts(type = r#"{ all: string } | { each: string[] } | "dismiss""#))]
    answer: Answer,
}

/// A pane, with what has become of it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Pane {
    #[serde(flatten)]
    card: web::Card,
    fate: Vec<String>,
    when_it_runs: Option<&'static str>,
}

pub(super) fn show(owner: &Owner, Named { id }: Named) -> Result<Pane> {
    // A source that cannot be read leaves its value without an excerpt, and raises its own alarm.
    let payload = |id| owner.untrusted_block(id).ok()??.payload;
    let status = find(owner, &id)?;
    let fate = owner.past_pane(status.pane.id)?.map(|past| past.fate()).unwrap_or_default();
    let when_it_runs = owner.when_it_runs(&status.pane)?.and_then(WhenItRuns::warning);
    Ok(Pane { card: web::card(&status, &payload), fate, when_it_runs })
}

pub(super) fn decide(owner: &Owner, Decision { id, digest, answer }: Decision) -> Result<Report> {
    let status = find(owner, &id)?;
    if accepts_any(&answer) && !web::card(&status, &|_| None).whole {
        return Err(Error::new(
            StatusCode::CONFLICT,
            format!("pane {} is too large to be shown whole here", status.pane.id),
            "Reject it, or read it in `permit review`.",
        ));
    }
    Ok(owner.decide(status.pane.id, Digest(digest), answer, Channel::Page)?.report(false).into())
}

fn accepts_any(answer: &Answer) -> bool {
    match answer {
        Answer::Each(verdicts) => verdicts.iter().any(|verdict| *verdict != Verdict::Reject),
        all => all.accepts_all(),
    }
}

fn find(owner: &Owner, id: &str) -> Result<PaneStatus> {
    let id: PaneId = parse(id)?;
    owner.pane(id)?.ok_or_else(|| Error::missing(format_args!("pane {id}")))
}
