//! Lineage, revocation and erasure, and what they mean for work that is under way.

use crate::pins::pin_or_tell;
use crate::{Owner, Result};
use permit_base::now_ms;
use permit_engine::for_owner::void_work;
use permit_kernel::{BlockRef, Facts, Handle, ReadableId};
use permit_store::erasure::{EraseOptions, Erasure};
use permit_store::lineage::{
    Allowances, Id, InForce, Lineage, LiveGrant, Reinstatement, Revocation, Source,
};
use permit_store::{MemoKey, Transaction, View};

impl Owner {
    /// The sources, what descends from them and, if each names one thing, its ancestors.
    pub fn lineage(&self, sources: &[Source], limit: usize) -> Result<Lineage> {
        self.upkeep()?;
        self.try_read(|view| view.lineage(sources, limit))
    }

    /// What one tool, or each, may take with no pane. `limit` is on each tool's values.
    pub fn allowances(&self, tool: Option<&str>, limit: usize) -> Result<Allowances> {
        self.upkeep()?;
        self.try_read(|view| view.allowances(tool, limit))
    }

    /// The live grants, oldest first. [`Owner::revoke`] ends one, by [`Source::Grant`].
    pub fn grants(&self) -> Result<Vec<LiveGrant>> {
        self.upkeep()?;
        self.read(|view| view.grants())
    }

    /// Takes back all that descends from the sources. Nothing is destroyed.
    pub fn revoke(&self, sources: &[Source], dry_run: bool) -> Result<Revocation> {
        self.upkeep()?;
        let mut revocation = match dry_run {
            true => self.try_read(|view| view.revocation(sources))?,
            false => self.memory.with_store(|store| {
                store.write(now_ms(), |transaction| revoke(transaction, sources))
            })?,
        };
        self.add_promotions(&mut revocation.in_force)?;
        Ok(revocation)
    }

    /// What still lets a forgotten block's text pass the gate, or the agent recall it.
    pub(crate) fn in_force_without(&self, id: ReadableId) -> Result<InForce> {
        let mut in_force = self.try_read(|view| view.in_force_without(id))?;
        self.add_promotions(&mut in_force).map(|()| in_force)
    }

    /// The blocks that were pinned are again, or a notice says why not. No grant comes back.
    pub fn undo_revocation(&self, record: u64) -> Result<Reinstatement> {
        self.write(|stepper| {
            let back = stepper.transaction.reinstate(record)?;
            let unpinned = stepper.view().memo(&MemoKey::Unpinned(record)).unwrap_or_default();
            for id in unpinned.split(' ').filter_map(|id| id.parse().ok()) {
                if back.restored.contains(&Id::Block(BlockRef::Readable(id))) {
                    pin_or_tell(stepper, id, "was pinned before its revocation")?;
                }
            }
            Ok(back)
        })
    }

    /// Destroys the sources and every copy of their bytes in the home.
    pub fn erase(&self, sources: &[Source], options: EraseOptions) -> Result<Erasure> {
        self.upkeep()?;
        let before = |transaction: &mut Transaction<'_>, calls: &[Handle]| {
            void_work(transaction, calls, true)
        };
        self.memory.fill_outbox_quietly();
        let published = |is_wanted: &dyn Fn(&str) -> bool| self.published(is_wanted);
        Ok(self.memory.with_store(|store| {
            Ok(store.erase(now_ms(), sources, options, &before, &published)?)
        })?)
    }

    fn try_read<T>(&self, work: impl FnOnce(&View<'_>) -> permit_store::Result<T>) -> Result<T> {
        Ok(self.memory.with_store(|store| Ok(store.try_read(work)?))?)
    }
}

fn revoke(
    transaction: &mut Transaction<'_>,
    sources: &[Source],
) -> permit_engine::Result<Revocation> {
    let pinned = transaction.view().state().pinned.clone();
    let revocation = transaction.revoke(sources)?;
    let Some(record) = revocation.record else { return Ok(revocation) };
    let handle = |id: &Id| if let Id::Call(handle) = id { Some(*handle) } else { None };
    void_work(transaction, &Vec::from_iter(revocation.calls.iter().filter_map(handle)), false)?;
    let unpinned = pinned.difference(&transaction.view().state().pinned);
    let unpinned = Vec::from_iter(unpinned.map(ToString::to_string));
    if !unpinned.is_empty() {
        transaction.keep(&MemoKey::Unpinned(record), &unpinned.join(" "))?;
    }
    Ok(revocation)
}
