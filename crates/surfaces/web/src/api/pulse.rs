//! News for an open page. The request is held until there is some, since a browser slows the timers
//! of a hidden tab but not its requests.

use super::{audit, blocking};
use crate::owner::{self, Owner};
use crate::problem::{Problem, Result, respond};
use axum::body::Body;
use axum::response::Response;
use permit_display::{headline, line};
use permit_engine::{Memory, admin};
use permit_kernel::PaneId;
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

pub(super) async fn wait(owner: Owner, body: Body) -> Result<Response> {
    let Asked { seen, known, watching } = owner::read(body, 1 << 16).await?;
    if watching {
        owner.memory.home().note_page_watched();
    }
    let deadline = Instant::now() + HOLD;
    loop {
        let memory = owner.memory.clone();
        let (open, state) = blocking(move || look(&memory)).await?;
        let tag = hex::encode(Sha256::digest(format!("{open:?} {state}")));
        if !owner.is_still_signed_in()? {
            return Err(owner::signed_out());
        }
        if seen.as_ref() != Some(&tag) || Instant::now() >= deadline {
            let panes = blocking(move || Ok(headlines(&owner.memory, &open, &known))).await?;
            return Ok(respond(&json!({"tag": tag, "panes": panes, "state": state})));
        }
        sleep(POLL).await;
    }
}

/// A store that refuses every read is news too.
fn look(memory: &Memory) -> Result<(Vec<PaneId>, Value)> {
    let (open, transcript, trouble) = match memory.pulse() {
        Ok(pulse) => (pulse.open_panes, pulse.transcript, None),
        Err(error) => (Vec::new(), 0, Some(Problem::from(error).to_json())),
    };
    let alarms = admin::alarms(memory.home())?;
    let state = json!({
        "transcript": transcript,
        "trouble": trouble,
        "alarms": alarms.len(),
        "alarm": alarms.last().map(|alarm| line(&alarm.message)),
        "audit_failed": audit::has_failed(memory.home()),
    });
    Ok((open, state))
}

fn headlines(memory: &Memory, open: &[PaneId], known: &[String]) -> Vec<Value> {
    let describe = |id: &PaneId| match known.contains(&id.to_string()) {
        true => Some(json!({"id": id.to_string()})),
        false => {
            // The tag already counts this pane, so leaving it out would hide it until other news.
            let words = match memory.pane(*id) {
                Ok(status) => headline(&status?.pane),
                Err(_) => format!("Pane {id}"),
            };
            Some(json!({"id": id.to_string(), "headline": words}))
        }
    };
    open.iter().filter_map(describe).collect()
}
