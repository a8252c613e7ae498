//! Showing a pane, and deciding it.

use super::report::Report;
use super::{Named, parse};
use crate::error::{Error, Result};
use axum::http::StatusCode;
use permit_display::{Details, web};
use permit_kernel::{
    Answer, Argument, Ceiling, Channel, Digest, Grant, PaneId, PaneStatus, Refusal, Verdict,
};
use permit_owner::Owner;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Decision {
    id: String,
    #[serde(with = "hex")]
    #[cfg_attr(test, ts(type = "string"))]
    digest: [u8; 32],
    #[cfg_attr(
        test,
        ts(
            type = r#"{ all: string } | { each: string[] } | { except: number[] } | { always: { grant: unknown, left_out: number[] } } | "dismiss""#
        )
    )]
    answer: Answer,
}

/// A pane, with what has become of it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Pane {
    #[serde(flatten)]
    card: web::Card,
    fate: Vec<String>,
    advice: Option<String>,
}

pub(super) fn show(owner: &Owner, Named { id }: Named) -> Result<Pane> {
    let status = find(owner, &id)?;
    let fate = owner.past_pane(status.pane.id)?.map(|past| past.fate()).unwrap_or_default();
    let advice = owner.advice(&status.pane, false)?;
    Ok(Pane { card: web::card(&status, &owner.details(&status.pane)?), fate, advice })
}

/// The person's choices in the step that makes a grant. An argument is given by its keys.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct GrantDraft {
    id: String,
    free: Vec<Vec<String>>,
    ceilings: Vec<(Vec<String>, u64)>,
    /// `None` for the default.
    per_day: Option<u32>,
    left_out: BTreeSet<usize>,
}

/// A grant and its wording. The page answers with this very grant, so the two cannot differ.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct GrantOffer {
    #[cfg_attr(test, ts(type = "{ per_day: number }"))]
    grant: Grant,
    terms: Vec<web::Part>,
}

pub(super) fn word_grant(owner: &Owner, draft: GrantDraft) -> Result<GrantOffer> {
    let GrantDraft { id, free, ceilings, per_day, left_out } = draft;
    let pane = find(owner, &id)?.pane;
    let ceilings =
        ceilings.into_iter().map(|(keys, most)| Ceiling { argument: Argument(keys), most });
    let grant =
        pane.grant_with_free(free.into_iter().map(Argument).collect()).map(|offered| Grant {
            ceilings: ceilings.collect(),
            per_day: per_day.unwrap_or(offered.per_day),
            ..offered
        });
    let refusal = permit_owner::Error::from(Refusal::WrongGrant(pane.id));
    let grant = grant.filter(|grant| grant.fits(&pane)).ok_or(refusal)?;
    Ok(GrantOffer { terms: web::grant(&pane, &grant, &left_out), grant })
}

pub(super) fn decide(owner: &Owner, Decision { id, digest, answer }: Decision) -> Result<Report> {
    let status = find(owner, &id)?;
    if accepts_any(&answer) && !web::card(&status, &Details::default()).whole {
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
