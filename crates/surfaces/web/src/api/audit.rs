//! The audit. It takes as long as the log is, so it runs when asked and its last result is kept.

use super::Nothing;
use crate::problem::Result;
use crate::session::SignedIn;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use permit_base::now_ms;
use permit_display::line;
use permit_owner::audit::{self, Progress};
use permit_owner::{Home, Owner};
use permit_store::{Kind, RegistryEntry};
use serde_json::{Value, json};
use std::convert::Infallible;

/// How many findings or alarms are listed. The rest are counted.
const LISTED: usize = 50;

pub(super) fn state(owner: &Owner, _: Nothing) -> Result {
    let alarms = audit::alarms(owner.home())?;
    let listed = alarms.iter().rev().take(LISTED);
    let listed =
        listed.map(|alarm| json!({"time": alarm.time_ms, "message": line(&alarm.message)}));
    Ok(json!({
        "last": last(owner.home()),
        "records": owner.revision().ok(),
        "alarms": listed.collect::<Value>(),
        "alarm_count": alarms.len(),
    }))
}

/// Answers with JSON Lines: `{"percent"}` as it goes, and `{"problem"}` if it cannot finish.
pub(super) async fn run(signed_in: SignedIn) -> Response {
    let (lines, mut received) = tokio::sync::mpsc::unbounded_channel();
    tokio::task::spawn_blocking(move || {
        let send = |value: Value| drop(lines.send(Ok::<_, Infallible>(format!("{value}\n"))));
        let mut told = None;
        let outcome = verify(&signed_in.owner, &mut |done, all| {
            let percent = (100 * done).checked_div(all);
            if std::mem::replace(&mut told, percent) != percent {
                send(json!({"percent": percent}));
            }
        });
        if let Err(problem) = outcome {
            send(json!({"problem": problem.to_json()}));
        }
    });
    let stream = futures::stream::poll_fn(move |context| received.poll_recv(context));
    ([(CONTENT_TYPE, "application/jsonl")], Body::from_stream(stream)).into_response()
}

pub(super) fn has_failed(home: &Home) -> bool {
    last(home).is_some_and(|last| last.get("passed") == Some(&Value::Bool(false)))
}

fn verify(owner: &Owner, progress: Progress<'_>) -> Result<()> {
    // The result speaks of the store as it was when the audit began.
    let (home, time, size) = (owner.home(), now_ms(), owner.revision().ok());
    let alarms = audit::alarms(home)?.len();
    let audit = audit::verify(home, progress)?;
    let findings = audit.findings.iter().take(LISTED);
    let findings = findings.map(|found| line(&format!("{}: {}", found.subject, found.problem)));
    let result = json!({
        "time": time,
        "size": size,
        "alarms": alarms,
        "losses": audit.losses.sentences().iter().map(|words| line(words)).collect::<Value>(),
        "passed": audit.passed(),
        "records": audit.records,
        "root": line(&audit.root),
        "confirmed": audit.readable_of_untrusted_origin,
        "decisions": audit.accepting_decisions,
        "bits": audit.bits_released,
        "findings": findings.collect::<Value>(),
        "finding_count": audit.findings.len(),
    });
    let kept = home
        .site()?
        .registry(Kind::Audits)
        .put(&RegistryEntry::about(home.user(), result.to_string()));
    Ok(kept.map_err(permit_owner::Error::from)?)
}

fn last(home: &Home) -> Option<Value> {
    serde_json::from_str(&home.site().ok()?.registry(Kind::Audits).get(home.user()).ok()??.value)
        .ok()
}
