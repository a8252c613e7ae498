//! Calls that a client runs. Their results come back later, perhaps to another process.

use super::{Memory, Session, Stepper};
use crate::client::{WithPolicy, policy_for};
use crate::{Error, Result};
use permit_base::now_ms;
use permit_kernel::{
    Arguments, BlockRef, Call, Content, Entry, Event, Facts, Handle, Job, Next, Operation, Outcome,
    Permit, Repeated, ToolResult,
};
use permit_store::{Transaction, View};
use serde::{Deserialize, Serialize};

/// What is needed to file the results. It is kept apart from what the agent may see.
#[derive(Serialize, Deserialize)]
struct Receipt {
    time_ms: u64,
    /// The call's own record lies just before this place.
    log_size: u64,
    tool: String,
    batch: bool,
    parents: Vec<BlockRef>,
    about: Vec<String>,
    /// Whether the client's own code declared the tool to only read. Release 0.1.0 did not note it.
    is_data: Option<bool>,
}

/// Calls that a client was handed, and whose results have not come.
pub struct Awaited {
    pub calls: Vec<Arguments>,
    /// Whether some value in them came from a handle.
    pub holds_untrusted: bool,
}

impl Receipt {
    fn find(view: &View<'_>, handle: Handle) -> Option<Self> {
        serde_json::from_str(&view.memo(&receipt_key(handle))?).ok()
    }
}

pub(super) fn receipt_key(handle: Handle) -> String {
    format!("handover/{handle}")
}

/// Keeps what is needed to file the results, without the arguments.
pub(super) fn strip_receipt(
    writing: &mut Transaction<'_>,
    handle: Handle,
) -> permit_store::Result<()> {
    let Some(mut receipt) = Receipt::find(writing.view(), handle) else { return Ok(()) };
    receipt.about.fill(String::new());
    writing.keep(&receipt_key(handle), &serde_json::to_string(&receipt)?)
}

fn delivery_key(handle: Handle) -> String {
    format!("delivery/{handle}")
}

/// When the work for this handle was handed to a client, if it was.
pub(super) fn handed_over_at(view: &View<'_>, handle: Handle) -> Option<u64> {
    Receipt::find(view, handle).map(|receipt| receipt.time_ms)
}

/// `None` unless the work was handed to a client. Then, whether that declared a data tool, if known.
pub(super) fn declared_data(view: &View<'_>, handle: Handle) -> Option<Option<bool>> {
    Receipt::find(view, handle).map(|receipt| receipt.is_data)
}

impl Stepper<'_, '_> {
    pub(crate) fn hand_over(&mut self, permit: &Permit) -> Result<()> {
        let Job { handle, tool, batch, parents } = permit.job.clone();
        let about = permit.calls.iter().map(Call::about).collect();
        let (time_ms, log_size) = (now_ms(), self.view().size());
        let is_data = self.client.map(|tools| tools.data_tools.contains(&tool));
        let receipt = Receipt { time_ms, log_size, tool, batch, parents, about, is_data };
        self.keep(&receipt_key(handle), &json_text(&receipt)?)
    }
}

impl Memory {
    /// Whether a client's operation would be handed over if it were stepped now. Nothing is stored.
    pub(crate) fn would_run(&self, operation: &Operation) -> Result<bool> {
        let is_call = matches!(
            operation,
            Operation::Call { .. } | Operation::Map { each: Repeated::Call { .. }, .. }
        );
        let Some(tools) = self.client.as_deref().filter(|_| is_call) else { return Ok(false) };
        self.with_session(|Session { store, schemas, .. }| {
            Ok(store.read(|view| {
                let facts = WithPolicy(view, policy_for(tools, view.policy()));
                let event = Event::Agent(operation.clone());
                let typed = self.conversation.messages(view, &event);
                matches!(
                    self.community_view().step(&facts, schemas, &typed, event).next,
                    Next::Run(_)
                )
            })?)
        })
    }

    /// Files the results of a [`crate::Handover`], one for each call and in order, and returns the
    /// reply as JSON text. A repeat stores nothing, and returns the same.
    pub fn deliver(&self, handle: Handle, results: Vec<ToolResult>) -> Result<String> {
        let outcomes: Vec<_> = results.iter().map(|result| result.outcome).collect();
        // An error that came only with large content would tell the agent the size.
        self.file_results(handle, results).or_else(|error| {
            let lost = |outcome| ToolResult::lost(outcome, error.to_string());
            self.file_results(handle, outcomes.into_iter().map(lost).collect())
        })
    }

    /// What [`Memory::deliver`] returned for this handle, if its results have come.
    pub fn delivered(&self, handle: Handle) -> Result<Option<String>> {
        self.read(|view| view.memo(&delivery_key(handle)))
    }

    pub fn awaited(&self) -> Result<Vec<Awaited>> {
        self.read(|view| view.state().running.iter().filter_map(|at| awaited(view, *at)).collect())
    }

    fn file_results(&self, handle: Handle, results: Vec<ToolResult>) -> Result<String> {
        let key = delivery_key(handle);
        self.write(|stepper| {
            if let Some(reply) = stepper.view().memo(&key) {
                return Ok(reply);
            }
            let is_awaited = stepper.view().state().running.contains(&handle);
            let event = match Receipt::find(stepper.view(), handle).filter(|_| is_awaited) {
                Some(receipt) => returned(handle, receipt, results),
                None => {
                    let texts: Vec<_> = results.iter().map(crate::content::whole_text).collect();
                    let about = format!("a late result of {handle}");
                    Event::Pasted { text: texts.join("\n"), about }
                }
            };
            let Next::Reply(reply) = stepper.step(event)? else { return Err(Error::Interrupted) };
            let reply = json_text(&reply)?;
            stepper.keep(&key, &reply)?;
            Ok(reply)
        })
    }
}

fn awaited(view: &View<'_>, handle: Handle) -> Option<Awaited> {
    let Receipt { log_size, parents, .. } = Receipt::find(view, handle)?;
    let records = (0..log_size).rev().flat_map(|at| view.history(at, 1, true));
    let started = records.map(|record| record.change).find(
        |change| matches!(change.entry, Entry::Started { handle: its, .. } if its == handle),
    )?;
    let Content::Calls(calls) = started.content else { return None };
    let holds_untrusted = parents.iter().any(|parent| matches!(parent, BlockRef::Untrusted(_)));
    Some(Awaited { calls, holds_untrusted })
}

fn returned(handle: Handle, receipt: Receipt, results: Vec<ToolResult>) -> Event {
    let Receipt { tool, batch, parents, about, .. } = receipt;
    let missing = || ToolResult::lost(Outcome::Unknown, "the client sent no result");
    let results = results.into_iter().chain(std::iter::repeat_with(missing));
    let results =
        about.into_iter().zip(results).map(|(about, result)| ToolResult { about, ..result });
    Event::Returned { job: Job { handle, tool, batch, parents }, results: results.collect() }
}

fn json_text(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(permit_store::Error::from)?)
}
