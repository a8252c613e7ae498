//! Showing a pane, and deciding it.

use super::parse;
use crate::problem::{Problem, Result};
use axum::http::StatusCode;
use permit_display::{RUNS_WHEN_ASKED, web};
use permit_kernel::{Answer, Channel, Digest, PaneId, PaneStatus, Subject, Verdict};
use permit_owner::Owner;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub(super) struct Named {
    id: String,
}

#[derive(Deserialize)]
pub(super) struct Decided {
    id: String,
    #[serde(with = "hex")]
    digest: [u8; 32],
    answer: Answer,
}

pub(super) fn show(owner: &Owner, Named { id }: Named) -> Result {
    // A source that cannot be read leaves its value without an excerpt, and raises its own alarm.
    let payload = |id| owner.untrusted_block(id).ok()??.payload;
    let status = find(owner, &id)?;
    let fate = owner.past_pane(status.pane.id)?.map(|past| past.fate()).unwrap_or_default();
    let is_call = matches!(status.pane.subject, Subject::Call { .. });
    let mut card = web::card(&status, &payload);
    if let Value::Object(members) = &mut card {
        members.insert("fate".into(), fate.into());
        members.insert("when_it_runs".into(), is_call.then_some(RUNS_WHEN_ASKED).into());
    }
    Ok(card)
}

pub(super) fn decide(owner: &Owner, Decided { id, digest, answer }: Decided) -> Result {
    let status = find(owner, &id)?;
    let is_whole = || web::card(&status, &|_| None).get("whole") == Some(&Value::Bool(true));
    if accepts_any(&answer) && !is_whole() {
        return Err(Problem::new(
            StatusCode::CONFLICT,
            format!("pane {} is too large to be shown whole here", status.pane.id),
            "Reject it, or read it in `permit review`.",
        ));
    }
    owner.decide(status.pane.id, Digest(digest), answer, Channel::Page)?;
    Ok(json!({}))
}

fn accepts_any(answer: &Answer) -> bool {
    match answer {
        Answer::Each(verdicts) => verdicts.iter().any(|verdict| *verdict != Verdict::Reject),
        all => all.accepts_all(),
    }
}

fn find(owner: &Owner, id: &str) -> Result<PaneStatus> {
    let id: PaneId = parse(id)?;
    owner.pane(id)?.ok_or_else(|| Problem::missing(format_args!("pane {id}")))
}
