//! News for an open page. The request is held until there is some, since a browser slows the timers
//! of a hidden tab but not its requests.

use super::{audit, blocking};
use crate::problem::{Problem, Result, respond};
use crate::session::{self, SignedIn};
use axum::body::Body;
use axum::response::Response;
use permit_display::{headline, line};
use permit_kernel::PaneId;
use permit_owner::Owner;
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const POLL: Duration = Duration::from_millis(150);
const HOLD: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct Asked {
    /// The `tag` of the last answer.
    seen: Option<String>,
    /// The panes whose headlines the page has.
    #[serde(default)]
    known: Vec<String>,
    /// Whether the owner would notice a new pane.
    #[serde(default)]
    watching: bool,
}

pub(super) async fn wait(signed_in: SignedIn, body: Body) -> Result<Response> {
    let Asked { seen, known, watching } = session::read(body, 1 << 16).await?;
    if watching {
        signed_in.owner.home().note_page_watched();
    }
    let deadline = Instant::now() + HOLD;
    loop {
        let owner = signed_in.owner.clone();
        let (open, state) = blocking(move || look(&owner)).await?;
        let tag = hex::encode(Sha256::digest(format!("{open:?} {state}")));
        if !signed_in.is_still_signed_in()? {
            return Err(session::signed_out());
        }
        if seen.as_ref() != Some(&tag) || Instant::now() >= deadline {
            let panes = blocking(move || Ok(headlines(&signed_in.owner, &open, &known))).await?;
            return Ok(respond(&json!({"tag": tag, "panes": panes, "state": state})));
        }
        sleep(POLL).await;
    }
}

/// A store that refuses every read is news too.
fn look(owner: &Owner) -> Result<(Vec<PaneId>, Value)> {
    let (open, transcript, trouble) = match owner.pulse() {
        Ok(pulse) => (pulse.open_panes, pulse.transcript, None),
        Err(error) => (Vec::new(), 0, Some(Problem::from(error).to_json())),
    };
    let alarms = permit_owner::audit::alarms(owner.home())?;
    let state = json!({
        "transcript": transcript,
        "trouble": trouble,
        "alarms": alarms.len(),
        "alarm": alarms.last().map(|alarm| line(&alarm.message)),
        "audit_failed": audit::has_failed(owner.home()),
    });
    Ok((open, state))
}

fn headlines(owner: &Owner, open: &[PaneId], known: &[String]) -> Vec<Value> {
    let describe = |id: &PaneId| match known.contains(&id.to_string()) {
        true => Some(json!({"id": id.to_string()})),
        false => {
            // The tag already counts this pane, so leaving it out would hide it until other news.
            let words = match owner.pane(*id) {
                Ok(status) => headline(&status?.pane),
                Err(_) => format!("Pane {id}"),
            };
            Some(json!({"id": id.to_string(), "headline": words}))
        }
    };
    open.iter().filter_map(describe).collect()
}
