//! Offering a link as revision 2026-07-28 does: reply `input_required`, and the host repeats the
//! call. `requestState` is a random key to what stays here, so it cannot be forged or edited.

use super::link::PaneLink;
use permit_engine::Ticket;
use permit_kernel::limits::OPEN_PANES;
use rmcp::model::{CallToolRequestParams, ErrorData, InputRequest, InputRequiredResult};
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

const INPUT: &str = "pane";

/// The calls that wait for the host to come back, oldest first.
#[derive(Default)]
pub(super) struct SuspendedCalls(Mutex<VecDeque<SuspendedCall>>);

struct SuspendedCall {
    state: String,
    ticket: Ticket,
}

impl SuspendedCalls {
    pub fn suspend(
        &self,
        ticket: Ticket,
        link: PaneLink,
    ) -> Result<InputRequiredResult, ErrorData> {
        let key = permit_base::random::<32>()
            .map_err(|_| ErrorData::internal_error("The system gives no random numbers.", None))?;
        let state = hex::encode(key);
        let mut waiting = self.waiting();
        if waiting.len() >= OPEN_PANES {
            waiting.pop_front();
        }
        waiting.push_back(SuspendedCall { state: state.clone(), ticket });
        let inputs = [(INPUT.to_owned(), InputRequest::Elicitation(link.request()))];
        Ok(InputRequiredResult::new(Some(inputs.into()), Some(state)))
    }

    /// Spends the state. The host's answer is not read: whoever gave it has not seen the pane.
    pub fn resume(&self, request: CallToolRequestParams) -> Result<Ticket, ErrorData> {
        let call = request.request_state.and_then(|state| self.take(&state));
        let SuspendedCall { ticket, .. } = call.ok_or_else(Self::unknown)?;
        if !ticket.is_for(&request.name, request.arguments.unwrap_or_default()) {
            return Err(Self::unknown());
        }
        Ok(ticket.renewed())
    }

    /// An error, since taking a replayed request for a new call could run its tool again.
    pub fn unknown() -> ErrorData {
        let message = "This requestState was used before, or was not issued for this call. This \
                       request ran nothing.";
        ErrorData::invalid_params(message, None)
    }

    fn take(&self, state: &str) -> Option<SuspendedCall> {
        let mut waiting = self.waiting();
        let place = waiting.iter().position(|call| call.state == state)?;
        waiting.remove(place)
    }

    fn waiting(&self) -> MutexGuard<'_, VecDeque<SuspendedCall>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
