//! The audit. It takes as long as the log is, so it runs when asked and its last result is kept.

use super::Nothing;
use super::report::Report;
use crate::error::{Error, Result};
use crate::session::SignedIn;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use permit_display::line;
use permit_owner::{Owner, audit};
use serde::Serialize;
use serde_json::json;
use std::convert::Infallible;

/// How many alarms are listed. The rest are counted.
const LISTED: usize = 50;

/// The alarms, and the last audit.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct AuditState {
    /// The time and the message of the latest.
    alarms: Vec<(u64, String)>,
    alarm_count: usize,
    /// Its report, its time, and how many records came later.
    last: Option<(Report, u64, u64)>,
    /// Whether an alarm has come since, so that it must run again.
    is_outdated: bool,
}

/// One line of the reply to `run-audit`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub(super) enum AuditProgress {
    Percent(u64),
    Error(Error),
}

pub(super) fn state(owner: &Owner, _: Nothing) -> Result<AuditState> {
    let alarms = audit::alarms(owner.home())?;
    let last = audit::last_summary(owner.home()).filter(|last| last.covers(alarms.len()));
    let is_outdated = last.is_none() && !alarms.is_empty();
    let last = last.map(|last| {
        let later =
            owner.revision().ok().zip(last.size).map(|(now, then)| now.saturating_sub(then));
        (last.report(!alarms.is_empty()).into(), last.time, later.unwrap_or(0))
    });
    let listed = alarms.iter().rev().take(LISTED).map(|it| (it.time_ms, line(&it.message)));
    Ok(AuditState { alarms: listed.collect(), alarm_count: alarms.len(), last, is_outdated })
}

/// Answers with JSON Lines as it goes.
pub(super) async fn run(signed_in: SignedIn) -> Response {
    let (lines, mut received) = tokio::sync::mpsc::unbounded_channel();
    tokio::task::spawn_blocking(move || {
        let send = |line| drop(lines.send(Ok::<_, Infallible>(format!("{}\n", json!(line)))));
        let mut told = None;
        let outcome = signed_in.owner.audit_and_keep(&mut |done, all| {
            let percent = (100 * done).checked_div(all).unwrap_or(0);
            if told.replace(percent) != Some(percent) {
                send(AuditProgress::Percent(percent));
            }
        });
        if let Err(error) = outcome {
            send(AuditProgress::Error(error.into()));
        }
    });
    let stream = futures::stream::poll_fn(move |context| received.poll_recv(context));
    ([(CONTENT_TYPE, "application/jsonl")], Body::from_stream(stream)).into_response()
}
