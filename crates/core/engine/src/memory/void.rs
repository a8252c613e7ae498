//! Work that is under way when the owner erases or revokes what it rests on. It comes back empty.

use super::Stepper;
use super::handover::strip_receipt;
use permit_kernel::{Event, Facts, Handle, Query, ToolResult};
use permit_store::{MemoKey, Transaction};

const VOID: &str = "the owner erased or revoked something that it may rest on";

/// The state does not say which running handles are the reader's, so each gets a memo that says
/// which kind of work is void under it.
const ANY_WORK: &str = "1";

const A_READER: &str = "0";

/// Voids these calls and any running reader, which would bring the bytes back. If the calls are
/// `erased`, their arguments also leave the receipts.
pub fn void_work(
    transaction: &mut Transaction<'_>,
    calls: &[Handle],
    erased: bool,
) -> permit_store::Result<()> {
    let running = Vec::from_iter(transaction.view().state().running.iter().copied());
    for handle in running {
        let key = MemoKey::Void(handle);
        let is_named = calls.contains(&handle);
        if transaction.view().memo(&key).as_deref() != Some(ANY_WORK) {
            transaction.keep(&key, if is_named { ANY_WORK } else { A_READER })?;
        }
        if is_named && erased {
            strip_receipt(transaction, handle)?;
        }
    }
    Ok(())
}

impl Stepper<'_, '_> {
    /// Whether the calls under this handle carried something that is now erased or revoked.
    pub(super) fn are_results_void(&self, handle: Handle) -> bool {
        self.view().memo(&MemoKey::Void(handle)).as_deref() == Some(ANY_WORK)
    }

    /// Void work comes back empty. The agent gets its handle as ever.
    pub(super) fn unless_void(&self, event: Event) -> Event {
        let reach = |handle| self.view().memo(&MemoKey::Void(handle));
        match event {
            Event::Answered { handle, query, .. } if reach(handle).is_some() => {
                let query = Query { from: query.from, ..Query::default() };
                Event::Answered { handle, query, finding: Err(VOID.into()) }
            }
            Event::Returned { job, results } if self.are_results_void(job.handle) => {
                let lost = results.iter().map(|result| ToolResult::lost(result.outcome, VOID));
                Event::Returned { job, results: lost.collect() }
            }
            event => event,
        }
    }
}
