//! Runs the embedding model over blocks. It does so when a search or the owner asks, never in a
//! write and never within a transaction.

use super::Memory;
use crate::blocking::blocking;
use crate::{Error, Result};
use permit_base::now_ms;
use permit_embed::Model;
use permit_kernel::{BlockRef, Facts};
use permit_search::Vector;
use permit_store::admin::Progress;
use permit_store::{Passages, Transaction, View};

/// Blocks whose vectors are committed together.
pub(super) const BATCH: usize = 32;
/// A search of the untrusted tier first embeds one batch of its newest this many blocks. A large
/// import is left to [`Memory::embed_all`].
const LATEST_UNTRUSTED: u64 = 4096;

impl Memory {
    /// Embeds the readable blocks that have no vector yet, as the next search would, and says how
    /// many those were. With no model set, it does nothing.
    pub fn embed_readable(&self, progress: Progress<'_>) -> Result<u64> {
        let last = self.read(|view| view.state().counters.readable)?;
        let next = |view: &View<'_>, _| view.unembedded_readable(BATCH);
        self.embed_batches(next, |done, reached| {
            progress(done, done + last.saturating_sub(reached))
        })
    }

    /// Likewise for both tiers.
    pub fn embed_all(&self, progress: Progress<'_>) -> Result<u64> {
        let readable = self.embed_readable(progress)?;
        let evicted = self.read(|view| view.state().evicted_through)?;
        let next = |view: &View<'_>, reached: Option<u64>| {
            view.unembedded_untrusted(evicted + 1..reached.unwrap_or(u64::MAX), BATCH)
        };
        let report =
            |done, reached: u64| progress(done, done + reached.saturating_sub(evicted + 1));
        Ok(readable + self.embed_batches(next, report)?)
    }

    pub(super) fn embed_latest_untrusted(&self) -> Result<()> {
        let Some(model) = self.model_in_use()? else { return Ok(()) };
        let latest = self.read(|view| {
            let end = view.state().counters.untrusted + 1;
            view.unembedded_untrusted(end.saturating_sub(LATEST_UNTRUSTED)..end, BATCH)
        })?;
        self.embed(model, latest)
    }

    /// The embedding model, which is loaded when first needed. `None` if the owner has set none.
    pub(crate) fn model(&self) -> Result<Option<&Model>> {
        let Some(folder) = &self.config().memory.embedding_model else { return Ok(None) };
        if self.0.model.get().is_none() {
            let _loaded_meanwhile =
                self.0.model.set(blocking(|| Model::load(&self.home().root().join(folder)))?);
        }
        Ok(self.0.model.get())
    }

    /// The model, once any other's vectors are dropped.
    pub(super) fn model_in_use(&self) -> Result<Option<&Model>> {
        let Some(model) = self.model()? else { return Ok(None) };
        if !self.read(|view| view.has_vectors_of(model.fingerprint()))? {
            blocking(|| self.transact(|transaction| transaction.use_model(model.fingerprint())))?;
        }
        Ok(Some(model))
    }

    pub(super) fn embed(&self, model: &Model, blocks: Vec<Passages>) -> Result<()> {
        let made = Vec::from_iter(blocks.into_iter().map(|Passages { block, texts }| {
            (block, texts.iter().filter_map(|text| vector_of(model, text)).collect())
        }));
        match made.is_empty() {
            true => Ok(()),
            false => self.transact(|store| store.keep_vectors(model.fingerprint(), &made)),
        }
    }

    /// For work on the indexes, which steps no event.
    pub(super) fn transact<T>(
        &self,
        work: impl FnOnce(&mut Transaction<'_>) -> permit_store::Result<T>,
    ) -> Result<T> {
        self.with_store(|store| Ok(store.write(now_ms(), work)?))
    }

    /// `next` and `report` are told the id that was last embedded.
    fn embed_batches(
        &self,
        next: impl Fn(&View<'_>, Option<u64>) -> Vec<Passages>,
        mut report: impl FnMut(u64, u64),
    ) -> Result<u64> {
        let Some(model) = self.model_in_use()? else { return Ok(0) };
        let mut done = 0;
        let mut reached = None;
        loop {
            let batch = self.read(|view| {
                view.has_vectors_of(model.fingerprint()).then(|| next(view, reached))
            })?;
            let batch = batch.ok_or(Error::OtherModel)?;
            let last = match batch.last().map(|passages| passages.block) {
                Some(BlockRef::Readable(id)) => id.0,
                Some(BlockRef::Untrusted(id)) => id.0,
                None => return Ok(done),
            };
            (done, reached) = (done + batch.len() as u64, Some(last));
            self.embed(model, batch)?;
            report(done, last);
        }
    }
}

pub(crate) fn vector_of(model: &Model, text: &str) -> Option<Vector> {
    model.embed(text).map(|embedding| Vector::new(&embedding))
}
