//! Follows the log, and appends to it.

use crate::log::{Batch, Head, Log};
use crate::{Error, Issuer, Result};
use permit_member::protocol::Outcome;
use permit_member::{
    Act, Checkpoint, Digest, Entry, Grant, Key, PAGE_ENTRIES, Refusal, Replica, Secret, Verified,
};

/// Puts entries in order and appends them to a community's log. Its methods block, and must not be
/// called from async code.
pub struct Sequencer {
    secret: Secret,
    log: Box<dyn Log>,
    replica: Replica,
}

/// The log, locked against every other writer. What is refused leaves the rest of the work standing.
pub struct LockedLog<'a> {
    secret: &'a Secret,
    replica: &'a mut Replica,
    batch: Batch,
    now_ms: u64,
}

impl Sequencer {
    /// It reads the log when it is first used.
    pub fn new(issuer: &Issuer) -> Result<Self> {
        let replica = Replica::in_memory(issuer.key())?;
        Ok(Self { secret: issuer.secret.clone(), log: issuer.log(), replica })
    }

    /// The state after all that any server has committed.
    pub fn current(&mut self) -> Result<&Replica> {
        let head = self.log.head()?;
        self.catch_up(&head).map(|()| &self.replica)
    }

    /// The state as it was last seen.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// Only what is committed is ever signed. Call it right after `current` or `append`.
    pub fn checkpoint(&self, time_ms: u64) -> Result<String> {
        let checkpoint =
            Checkpoint { size: self.replica.size(), root: self.replica.root(), time_ms };
        checkpoint.sign(&self.secret).ok_or(Error::Stopped)
    }

    /// Framed entries, of those that the replica has seen.
    pub fn page(&mut self, from: u64, limit: usize) -> Result<Vec<u8>> {
        let end = from.saturating_add(limit.min(PAGE_ENTRIES) as u64).min(self.replica.size());
        self.log.read(from.min(end), end)
    }

    /// When this returns `Ok`, all that `work` appended is durable.
    pub fn append<T>(
        &mut self,
        now_ms: u64,
        work: impl FnOnce(&mut LockedLog<'_>) -> Result<T>,
    ) -> Result<T> {
        // A long replay must not hold the lock.
        if self.replica.size() == 0 {
            self.current()?;
        }
        let appended = self.log.lock().and_then(|head| self.catch_up(&head)).and_then(|()| {
            let Self { secret, log, replica } = self;
            replica.write(|replica| {
                let mut locked = LockedLog { secret, replica, batch: Batch::default(), now_ms };
                let value = work(&mut locked)?;
                let LockedLog { batch, replica, .. } = locked;
                if !batch.records.is_empty() {
                    let seal = Checkpoint::seal(secret, replica.size(), replica.root());
                    log.commit(batch, Head { size: replica.size(), seal })?;
                }
                Ok(value)
            })
        });
        self.log.release();
        appended
    }

    /// The replica takes the new entries only if they lead to a root that one of our servers sealed.
    fn catch_up(&mut self, head: &Head) -> Result<()> {
        let Self { secret, log, replica } = self;
        let is_sealed = |at: &Replica| {
            head.size == 0 || Checkpoint::seal(secret, at.size(), at.root()) == head.seal
        };
        if head.size < replica.size() {
            let cause =
                format!("it was rolled back from {} entries to {}", replica.size(), head.size);
            return Err(Error::Tampered(cause));
        }
        if head.size == replica.size() && is_sealed(replica) {
            return Ok(());
        }
        replica.write(|replica| {
            while replica.size() < head.size {
                let from = replica.size();
                let page = log.read(from, head.size.min(from + PAGE_ENTRIES as u64))?;
                let damaged =
                    |why| Error::Tampered(format!("an entry from {from} on is invalid: {why}"));
                let entries = Entry::parse_all(&page, PAGE_ENTRIES).map_err(damaged)?;
                if entries.is_empty() {
                    return Err(Error::Tampered(format!("entry {from} is missing")));
                }
                for entry in entries {
                    let followed = replica.follow(&entry.verified_before()).map_err(Error::from);
                    followed.map_err(|error| error.refusal().map_or(error, damaged))?;
                }
            }
            is_sealed(replica)
                .then_some(())
                .ok_or(Error::Tampered("its root is not the sealed one".into()))
        })
    }
}

impl LockedLog<'_> {
    pub fn replica(&self) -> &Replica {
        self.replica
    }

    /// Appends a member's entry.
    pub fn take(&mut self, entry: &Verified) -> Result<Outcome> {
        match entry.act {
            Act::Submit { .. } if entry.text.is_none() => Err(Refusal::WrongText.into()),
            _ if entry.act.is_the_issuers() => Err(Refusal::WrongAuthor.into()),
            _ => self.push(entry),
        }
    }

    /// Signs and appends an act of the operator.
    pub fn issue(&mut self, act: Act) -> Result<Outcome> {
        let chain = self.replica.issuers_chain();
        self.push(&Entry::sign(self.secret, self.secret.key(), chain, act, None))
    }

    /// A repeat with the same key and ticket does nothing.
    pub fn admit(
        &mut self,
        key: Key,
        ticket: Digest,
        Grant { weight, pool, name }: Grant,
    ) -> Result<()> {
        match self.replica.identity(key)? {
            Some(identity) if identity.ticket == ticket => {
                Ok(self.replica.active(key).map(drop)?)
            }
            _ => self.issue(Act::Admit { key, ticket, weight, pool, name }).map(drop),
        }
    }

    /// However long the servers were down, it is one boundary, so a window keeps its length.
    pub fn end_epoch_if_due(&mut self) -> Result<()> {
        if self.now_ms >= self.replica.epoch_span_ms().1 {
            self.issue(Act::Epoch { time_ms: self.now_ms })?;
        }
        Ok(())
    }

    fn push(&mut self, entry: &Verified) -> Result<Outcome> {
        let outcome = self.replica.follow(entry)?;
        let mut submitted = None;
        match entry.act {
            Act::Submit { item, .. } if outcome == Outcome::Done => {
                self.batch.texts.push((item, Some(entry.text_bytes())));
                submitted = Some(item.0.to_vec());
            }
            Act::Remove { item } => self.batch.texts.push((item, None)),
            _ => {}
        }
        self.batch.records.push(entry.record().into());
        self.batch.items.push(submitted);
        Ok(outcome)
    }
}
