//! Puts one round's calls to the engine.

use crate::dialect::Proposed;
use crate::fault::{Fault, Result};
use crate::history::{Answer, CallId, Fate, TurnId};
use crate::request::Options;
use crate::tools::is_allowed;
use permit_engine::{Client, Dispatch};
use permit_kernel::{Call, Status};

const CALLS: usize = 256;
const MALFORMED: &str = r#"{"status":"invalid","message":"The arguments must be one JSON object. Write the call again."}"#;
const NOT_ALLOWED: &str =
    r#"{"status":"invalid","message":"That tool is not allowed in this request."}"#;

/// A call for the client to run, under an id of ours.
pub(crate) struct Passed {
    pub id: CallId,
    pub call: Call,
}

#[derive(Default)]
pub(crate) struct Gated {
    /// One for each of the model's calls.
    pub answers: Vec<Answer>,
    pub passed: Vec<Passed>,
    /// Whether the user stands in the way of some call, so that the model must be free to say so.
    pub is_held_up: bool,
}

pub(crate) async fn gate(
    client: &Client,
    turn: TurnId,
    calls: Vec<Proposed>,
    options: &Options,
) -> Result<Gated> {
    if calls.len() > CALLS {
        return Err(Fault::upstream(format!("The model made over {CALLS} calls at once.")));
    }
    let (mut ids, mut operations) = (Vec::new(), Vec::new());
    for Proposed { id, name, arguments } in calls {
        let refusal = match arguments {
            None => Some(MALFORMED),
            Some(arguments) if !is_allowed(&name, &arguments, options) => Some(NOT_ALLOWED),
            Some(arguments) => {
                operations.push((name, arguments));
                None
            }
        };
        ids.push((id, refusal));
    }
    let mut dispatches = client.perform_all(operations).await?.into_iter();
    let mut gated = Gated::default();
    for (place, (id, refusal)) in ids.into_iter().enumerate() {
        let fate = match refusal.is_none().then(|| dispatches.next()).flatten() {
            None => Fate::Told(refusal.unwrap_or(MALFORMED).into()),
            Some(Dispatch::Reply(reply)) => {
                gated.is_held_up |= matches!(reply.status(), Status::Declined | Status::Pending);
                Fate::Told(serde_json::to_string(&reply).unwrap_or_default())
            }
            Some(Dispatch::Calls(handover)) => {
                let pass = |(element, call)| Passed { id: CallId { turn, place, element }, call };
                gated.passed.extend(handover.calls.into_iter().enumerate().map(pass));
                Fate::Handed(handover.handle)
            }
        };
        gated.answers.push(Answer { id, fate });
    }
    Ok(gated)
}
