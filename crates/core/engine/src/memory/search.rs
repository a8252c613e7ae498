//! Searching either tier.

use super::Memory;
use super::vectors::{BATCH, vector_of};
use crate::engine::blocking;
use crate::validator::Schemas;
use crate::{Error, Result};
use permit_base::now_ms;
use permit_kernel::{Event, Facts, Next, Operation, Recalled, Untrusted, World};
use permit_search::Cue;
use permit_store::View;

impl Memory {
    /// The blocks that the agent's `recall` would find, with none left out for its size.
    pub fn recall(&self, query: &str, limit: usize) -> Result<Vec<Recalled>> {
        self.upkeep()?;
        self.searching(query, |view| {
            let (validator, community) =
                (&Schemas::default(), &self.community_view().under(view.policy()));
            let world = World { facts: view, validator, community, conversation: &[] };
            world.recall(query, limit).take(limit).collect()
        })
    }

    /// For the owner's eyes only: the untrusted blocks that match, best first.
    pub fn search_untrusted(&self, query: &str, limit: usize) -> Result<Vec<Untrusted>> {
        self.index_untrusted()?;
        self.searching(query, |view| {
            view.search_untrusted(query, limit).filter(|block| block.payload.is_some()).collect()
        })
    }

    /// `recall` changes nothing, so unless a lease has run out it need not wait for writers.
    pub(crate) fn try_reading(&self, operation: &Operation) -> Result<Option<Next>> {
        let Operation::Recall { query, .. } = operation else { return Ok(None) };
        let recall = |view: &View<'_>| {
            let event = Event::Agent(operation.clone());
            view.due_lapse(now_ms())
                .is_none()
                .then(|| self.community_view().step(view, &Schemas::default(), &[], event))
        };
        loop {
            match self.searching(query, recall)? {
                Some(step) => return Ok(step.changes.is_empty().then_some(step.next)),
                None => blocking(|| self.write(|_| Ok(())))?,
            }
        }
    }

    /// Runs `work` on a view that is ready to search for `query`. Every readable block in it has
    /// been embedded, so what is found cannot depend on how far earlier work had got.
    pub(crate) fn searching<T>(&self, query: &str, work: impl Fn(&View<'_>) -> T) -> Result<T> {
        let cued = |view: &View<'_>, meaning| {
            view.cue(Cue { today: view.day_at(now_ms()).0, meaning });
            work(view)
        };
        if self.config().memory.embedding_model.is_none() {
            return self.read(|view| cued(view, None));
        }
        blocking(|| {
            let model = self.model_in_use()?;
            let meaning = vector_of(model, query);
            loop {
                let attempt = self.read(|view| {
                    let backlog = view.unembedded_readable(BATCH);
                    view.has_vectors_of(model.fingerprint()).then(|| match backlog.is_empty() {
                        true => Ok(cued(view, meaning.clone())),
                        false => Err(backlog),
                    })
                })?;
                match attempt.ok_or(Error::OtherModel)? {
                    Ok(value) => return Ok(value),
                    Err(backlog) => self.embed(model, backlog)?,
                }
            }
        })
    }

    /// In short transactions, so that other writers get their turn.
    pub(crate) fn index_untrusted(&self) -> Result<()> {
        while !self.transact(|transaction| transaction.index_untrusted())? {}
        self.embed_latest_untrusted()
    }
}
