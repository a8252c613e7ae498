//! Puts one round's calls to the engine.

use crate::dialect::{PermittedCall, ProposedCall};
use crate::error::{Error, Result};
use crate::history::{Answer, CallId, CallOutcome, TurnId};
use crate::request::Options;
use crate::tools::is_allowed;
use permit_engine::{Agent, SentReply, Step};
use permit_kernel::Status;

const CALLS: usize = 256;
const MALFORMED: &str = "The arguments must be one JSON object. Write the call again.";
const NOT_ALLOWED: &str = "That tool is not allowed in this request.";

/// What came of one round's calls.
#[derive(Default)]
pub(crate) struct GatedCalls {
    /// One for each of the model's calls.
    pub answers: Vec<Answer>,
    pub passed: Vec<PermittedCall>,
    /// Whether the user stands in the way of some call, so that the model must be free to say so.
    pub is_held_up: bool,
}

/// Answers each call, or hands it to the client.
pub(crate) async fn gate(
    agent: &Agent,
    turn: TurnId,
    calls: Vec<ProposedCall>,
    options: &Options,
) -> Result<GatedCalls> {
    if calls.len() > CALLS {
        return Err(Error::upstream(format!("The model made over {CALLS} calls at once.")));
    }
    let mut answers = Vec::new();
    let mut well_formed = Vec::new();
    let mut operations = Vec::new();
    for (place, ProposedCall { id, name, arguments }) in calls.into_iter().enumerate() {
        let refusal = match arguments {
            None => MALFORMED,
            Some(arguments) if !is_allowed(&name, &arguments, options) => NOT_ALLOWED,
            Some(arguments) => {
                well_formed.push((place, id));
                operations.push((name, arguments));
                continue;
            }
        };
        answers.push((
            place,
            Answer { id, outcome: CallOutcome::Replied(SentReply::invalid(refusal)) },
        ));
    }
    let mut gated = GatedCalls::default();
    let steps = agent.begin_together(operations).await?;
    for ((place, id), mut step) in well_formed.into_iter().zip(steps) {
        let outcome = loop {
            match step {
                Step::Reply(reply) => {
                    gated.is_held_up |=
                        matches!(reply.status(), Status::Declined | Status::Pending);
                    break CallOutcome::Replied(SentReply::from(&reply));
                }
                // The round has done its waiting, and other calls may have been handed over.
                Step::Ask(ticket) => step = agent.resume(ticket, std::future::ready(())).await?,
                Step::Run(mut permitted) => {
                    for (element, call) in permitted.take_calls().into_iter().enumerate() {
                        let id = CallId { turn, place, element };
                        let name = call.name().to_owned();
                        gated.passed.push(PermittedCall {
                            id,
                            name,
                            arguments: call.into_arguments().into(),
                        });
                    }
                    break CallOutcome::HandedOver(permitted.handle());
                }
            }
        };
        answers.push((place, Answer { id, outcome }));
    }
    answers.sort_by_key(|(place, _)| *place);
    Ok(GatedCalls { answers: answers.into_iter().map(|(_, answer)| answer).collect(), ..gated })
}
