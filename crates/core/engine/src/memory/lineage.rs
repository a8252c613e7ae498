//! Lineage, revocation and erasure, and what they mean for work that is under way.

use super::handover::{receipt_key, strip_receipt};
use super::{Memory, Session, Stepper};
use crate::Result;
use permit_base::now_ms;
use permit_kernel::{BlockRef, Event, Facts, Handle, Query, ReadableId, ToolResult};
use permit_store::Transaction;
use permit_store::erasure::{Calls, EraseOptions, Erasure};
use permit_store::lineage::{Allowances, Id, InForce, Lineage, Revocation, Source};

const VOID: &str = "the owner erased or revoked something that it may rest on";
/// The state does not say which running handles are the reader's, so each gets a memo that says
/// which kind of work is void under it.
const ANY_WORK: &str = "1";
const A_READER: &str = "0";

impl Memory {
    /// The sources, what descends from them and, if each names one thing, its ancestors.
    pub fn lineage(&self, sources: &[Source], limit: usize) -> Result<Lineage> {
        self.upkeep()?;
        self.with_session(|session| {
            Ok(session.store.try_read(|view| view.lineage(sources, limit))?)
        })
    }

    /// What one tool, or each, may take with no pane. `limit` is on each tool's values.
    pub fn allowances(&self, tool: Option<&str>, limit: usize) -> Result<Allowances> {
        self.upkeep()?;
        self.with_session(|session| {
            Ok(session.store.try_read(|view| view.allowances(tool, limit))?)
        })
    }

    /// Takes back all that descends from the sources. Nothing is destroyed.
    pub fn revoke(&self, sources: &[Source], dry_run: bool) -> Result<Revocation> {
        self.upkeep()?;
        let mut revocation = self.with_session(|Session { store, .. }| match dry_run {
            true => Ok(store.try_read(|view| view.revocation(sources))?),
            false => store.write(now_ms(), |transaction| revoke(transaction, sources)),
        })?;
        self.add_promotions(&mut revocation.in_force)?;
        Ok(revocation)
    }

    /// What still lets a forgotten block's text pass the gate, or the agent recall it.
    pub fn in_force_without(&self, id: ReadableId) -> Result<InForce> {
        let mut in_force = self.with_session(|session| {
            Ok(session.store.try_read(|view| view.in_force_without(id))?)
        })?;
        self.add_promotions(&mut in_force).map(|()| in_force)
    }

    /// Returns the blocks that are back. Those that were pinned are again, or a notice says why not.
    pub fn undo_revocation(&self, record: u64) -> Result<Vec<Id>> {
        self.write(|stepper| {
            let back = stepper.transaction.reinstate(record)?;
            let unpinned = stepper.view().memo(&unpinned_key(record)).unwrap_or_default();
            for id in unpinned.split(' ').filter_map(|id| id.parse().ok()) {
                if back.contains(&Id::Block(BlockRef::Readable(id))) {
                    stepper.pin_or_tell(id, "was pinned before its revocation")?;
                }
            }
            Ok(back)
        })
    }

    /// Destroys the sources and every copy of their bytes in the home.
    pub fn erase(&self, sources: &[Source], options: EraseOptions) -> Result<Erasure> {
        self.upkeep()?;
        let before = |transaction: &mut Transaction<'_>, calls: &[Handle]| {
            let void = void_work(transaction, calls)?.into_iter();
            let mut emptied = void.filter(|handle| calls.contains(handle));
            emptied.try_for_each(|handle| strip_receipt(transaction, handle))
        };
        let calls = Calls { receipt: receipt_key, before: &before };
        self.post_quietly();
        let published = |is_wanted: &dyn Fn(&str) -> bool| self.published(is_wanted);
        self.with_session(|Session { store, .. }| {
            Ok(store.erase(now_ms(), sources, options, &calls, &published)?)
        })
    }

    /// It grows with each erasure, by any process. Whoever caches content polls it.
    pub fn erasures(&self) -> Result<u64> {
        self.read(|view| view.erasures())
    }
}

fn revoke(transaction: &mut Transaction<'_>, sources: &[Source]) -> Result<Revocation> {
    let pinned = transaction.view().state().pinned.clone();
    let revocation = transaction.revoke(sources)?;
    let Some(record) = revocation.record else { return Ok(revocation) };
    let handle = |id: &Id| if let Id::Call(handle) = id { Some(*handle) } else { None };
    void_work(transaction, &Vec::from_iter(revocation.calls.iter().filter_map(handle)))?;
    let unpinned = pinned.difference(&transaction.view().state().pinned);
    let unpinned = Vec::from_iter(unpinned.map(ToString::to_string));
    if !unpinned.is_empty() {
        transaction.keep(&unpinned_key(record), &unpinned.join(" "))?;
    }
    Ok(revocation)
}

/// These calls, and any reader, would bring the bytes back. Returns all the running handles.
fn void_work(
    transaction: &mut Transaction<'_>,
    calls: &[Handle],
) -> permit_store::Result<Vec<Handle>> {
    let running = Vec::from_iter(transaction.view().state().running.iter().copied());
    for handle in &running {
        let reach = if calls.contains(handle) { ANY_WORK } else { A_READER };
        if transaction.view().memo(&void_key(*handle)).as_deref() != Some(ANY_WORK) {
            transaction.keep(&void_key(*handle), reach)?;
        }
    }
    Ok(running)
}

/// The memo that lists the blocks whose pins this revocation took.
fn unpinned_key(revocation: u64) -> String {
    format!("unpinned/{revocation}")
}

fn void_key(handle: Handle) -> String {
    format!("void/{handle}")
}

impl Stepper<'_, '_> {
    /// Void work comes back empty. The agent gets its handle as ever.
    pub(super) fn unless_void(&self, event: Event) -> Event {
        let reach = |handle| self.view().memo(&void_key(handle));
        match event {
            Event::Answered { handle, query, .. } if reach(handle).is_some() => {
                let query = Query { question: String::new(), path: None, ..query };
                Event::Answered { handle, query, finding: Err(VOID.into()) }
            }
            Event::Returned { job, results } if reach(job.handle).as_deref() == Some(ANY_WORK) => {
                let lost = results.iter().map(|result| ToolResult::lost(result.outcome, VOID));
                Event::Returned { job, results: lost.collect() }
            }
            event => event,
        }
    }
}
