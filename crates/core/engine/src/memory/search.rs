//! Searching either tier.

use super::Memory;
use super::stepper::reply_in;
use super::vectors::{BATCH, vector_of};
use crate::blocking::blocking;
use crate::validator::Schemas;
use crate::{Error, Result};
use permit_base::now_ms;
use permit_kernel::{Event, Facts, Operation, Recalled, Reply, Untrusted, World};
use permit_search::QueryContext;
use permit_store::View;

impl Memory {
    /// The best matches among what the agent may read, for the owner, who gets them however long they are.
    pub fn recall(&self, query: &str, limit: usize) -> Result<Vec<Recalled>> {
        self.recalling(query, |world| world.recall(query, limit).take(limit).collect())
    }

    /// The same matches as a reply to the agent, whose size the kernel bounds.
    pub(crate) fn reply_to_recall(&self, query: &str, limit: usize) -> Result<Reply> {
        let event = || Event::Agent(Operation::Recall { query: query.into(), limit });
        reply_in(self.recalling(query, |world| permit_kernel::step(world, event()).next)?)
    }

    /// Every recall goes through here. It changes nothing, so it waits for no writer, unless a lease
    /// has run out and must be logged first.
    fn recalling<T>(&self, query: &str, work: impl Fn(World<'_>) -> T) -> Result<T> {
        let attempt = |view: &View<'_>| {
            let validator = &Schemas::default();
            let community = &self.community_view().under(view.policy());
            let world = World { facts: view, validator, community, conversation: &[] };
            view.due_lapse(now_ms()).is_none().then(|| work(world))
        };
        loop {
            match self.searching(query, attempt)? {
                Some(found) => return Ok(found),
                None => blocking(|| self.write(|_| Ok(())))?,
            }
        }
    }

    /// For the owner's eyes only: the untrusted blocks that match, best first.
    pub fn search_untrusted(&self, query: &str, limit: usize) -> Result<Vec<Untrusted>> {
        self.index_untrusted()?;
        self.searching(query, |view| {
            view.search_untrusted(query, limit).filter(|block| block.payload.is_some()).collect()
        })
    }

    /// Runs `work` on a view that is ready to search for `query`. Every readable block in it has
    /// been embedded, so what is found cannot depend on how far earlier work had got.
    pub(crate) fn searching<T>(&self, query: &str, work: impl Fn(&View<'_>) -> T) -> Result<T> {
        let cued = |view: &View<'_>, meaning| {
            view.cue(QueryContext { today: view.day_at(now_ms()).0, meaning });
            work(view)
        };
        let Some(model) = self.model_in_use()? else {
            return self.read(|view| cued(view, None));
        };
        blocking(|| {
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

    /// Brings the untrusted index up to date, in short transactions, so that other writers get their turn.
    pub(crate) fn index_untrusted(&self) -> Result<()> {
        while !self.transact(|transaction| transaction.index_untrusted())? {}
        self.embed_latest_untrusted()
    }
}
