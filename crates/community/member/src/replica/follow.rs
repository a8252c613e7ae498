//! Takes one entry: refuses it whole, or gives it to the protocol.

use super::{Head, Replica};
use crate::entry::write_text;
use crate::{Act, Chain, Charter, Digest, Entry, Key, Name, Refusal, Result, Verified};
use permit_protocol::{Community, Event, ItemId, Outcome, Status, ToolId, Who};
use rusqlite::{OptionalExtension, params};

impl Replica {
    /// Call it within [`Replica::write`]. After [`crate::Error::Refused`], nothing has changed.
    pub fn follow(&mut self, entry: &Verified) -> Result<Outcome> {
        let outcome = match (&entry.act, self.head.is_some()) {
            (Act::Found { charter, time_ms }, false) => self.found(entry, charter, *time_ms)?,
            (Act::Found { .. }, true) | (_, false) => return Err(Refusal::WrongAuthor.into()),
            (act, true) if act.is_the_issuers() => self.follow_issuer(entry)?,
            _ => self.follow_member(entry)?,
        };
        let head = self.head.as_mut().ok_or(Refusal::WrongAuthor)?;
        head.tree.push(entry.record());
        if entry.act.is_the_issuers() {
            head.issuer = entry.next();
        }
        Ok(outcome)
    }

    /// The identity, if it may still read and write.
    pub fn active(&self, key: Key) -> Result<super::Identity> {
        let identity = self.identity(key)?.ok_or(Refusal::UnknownIdentity)?;
        Err(match self.member(identity.who).map(|member| member.status) {
            Some(Status::Active) => return Ok(identity),
            Some(Status::Left) => Refusal::Left,
            Some(Status::Revoked) | None => Refusal::Revoked,
        })?
    }

    fn found(&mut self, entry: &Entry, charter: &Charter, time_ms: u64) -> Result<Outcome> {
        self.require_issuer(entry)?;
        charter.rules.check().map_err(Refusal::Flawed)?;
        self.db.execute(
            "INSERT INTO head (only, charter) VALUES (1, ?)",
            [postcard::to_stdvec(charter)?],
        )?;
        let state = Community::new(charter.rules.clone());
        let epoch_ms = charter.epoch_ms;
        self.head = Some(Head {
            state,
            epoch_ms,
            time_ms,
            tree: Default::default(),
            issuer: Default::default(),
            pools: Default::default(),
        });
        self.begin_epoch(0, time_ms).map(|()| Outcome::Done)
    }

    fn require_issuer(&self, entry: &Entry) -> Result<(), Refusal> {
        match entry.author == self.community {
            true => require_next(entry, self.issuers_chain()),
            false => Err(Refusal::WrongAuthor),
        }
    }

    fn follow_issuer(&mut self, entry: &Entry) -> Result<Outcome> {
        self.require_issuer(entry)?;
        let who =
            |key| Ok::<_, crate::Error>(self.identity(key)?.ok_or(Refusal::UnknownIdentity)?.who);
        let event = match &entry.act {
            Act::Admit { key, ticket, weight, pool, name } => {
                return self.admit(*key, *ticket, *weight, pool, name);
            }
            Act::Epoch { time_ms } if *time_ms < self.epoch_span_ms().1 => {
                Err(Refusal::EarlyEpoch)?
            }
            Act::Epoch { time_ms } => {
                self.begin_epoch(self.epoch().saturating_add(1), *time_ms)?;
                Event::Epoch
            }
            Act::Revoke { key } => Event::Revoke(who(*key)?),
            Act::Pardon { key } => Event::Pardon(who(*key)?),
            Act::Finding { key, reason } => {
                let who = who(*key)?;
                let sql = "UPDATE identities SET finding = ? WHERE who = ?";
                self.db.execute(sql, params![reason.as_str(), who.0])?;
                Event::Finding(who)
            }
            Act::Remove { item } => {
                let id = self.known_item(*item)?;
                self.db.execute("UPDATE texts SET text = NULL WHERE id = ?", [id.0])?;
                super::items::purge(&self.db, id)?;
                Event::Remove(id)
            }
            Act::SpotCheck { key, item } => {
                Event::SpotCheck { who: who(*key)?, item: self.known_item(*item)? }
            }
            _ => Err(Refusal::WrongAuthor)?,
        };
        self.apply(event)
    }

    fn follow_member(&mut self, entry: &Entry) -> Result<Outcome> {
        let super::Identity { who, chain, .. } = self.active(entry.author)?;
        require_next(entry, chain)?;
        let outcome = match entry.act {
            Act::Verdict { item, tool, verdict, .. } => {
                let item = self.known_item(item)?;
                self.apply(Event::Judge {
                    who,
                    item,
                    tool: ToolId(self.number("tools", tool)?),
                    verdict,
                })?
            }
            Act::Submit { item, tool, class } => {
                let item = ItemId(self.number("items", item)?);
                let outcome = self.apply(Event::Submit { who, item, class })?;
                if outcome == Outcome::Done {
                    let mut keep = self.db.prepare_cached("REPLACE INTO texts VALUES (?, ?, ?)")?;
                    keep.execute(params![item.0, tool.0, entry.text.as_ref().map(write_text)])?;
                }
                outcome
            }
            _ => self.apply(Event::Leave(who))?,
        };
        let Chain { sequence, previous } = entry.next();
        let sql = "UPDATE identities SET sequence = ?, previous = ? WHERE who = ?";
        self.db.prepare_cached(sql)?.execute(params![sequence.cast_signed(), previous.0, who.0])?;
        Ok(outcome)
    }

    fn admit(
        &mut self,
        key: Key,
        ticket: Digest,
        weight: u8,
        pool: &Name,
        name: &Name,
    ) -> Result<Outcome> {
        let sql = "SELECT 1 FROM identities WHERE key = ? OR ticket = ?";
        if key == self.community || self.db.prepare_cached(sql)?.exists([key.0, ticket.0])? {
            return Err(Refusal::Admitted.into());
        }
        let known = self.pools().iter().position(|other| other == pool);
        let number = u8::try_from(known.unwrap_or(self.pools().len())).unwrap_or(u8::MAX);
        let who = Who(self.state().map_or(0, |state| state.members().len() as u32));
        if self.apply(Event::Admit { pool: number, weight })? != Outcome::Done {
            return Err(Refusal::OutOfBounds.into());
        }
        if let (Some(head), None) = (&mut self.head, known) {
            head.pools.push(pool.clone());
        }
        let sql = "INSERT INTO identities VALUES (?, ?, ?, ?, 0, zeroblob(32), NULL)";
        self.db.prepare_cached(sql)?.execute(params![who.0, key.0, ticket.0, name.as_str()])?;
        Ok(Outcome::Done)
    }

    fn begin_epoch(&mut self, epoch: u32, time_ms: u64) -> Result<()> {
        self.head.iter_mut().for_each(|head| head.time_ms = time_ms);
        let mut keep = self.db.prepare_cached("REPLACE INTO epochs VALUES (?, ?)")?;
        Ok(keep.execute(params![epoch, time_ms.cast_signed()]).map(drop)?)
    }

    fn apply(&mut self, event: Event) -> Result<Outcome> {
        let head = self.head.as_mut().ok_or(Refusal::WrongAuthor)?;
        let rules = head.state.rules().clone();
        head.state.apply(&mut self.cache.with(&self.db, &rules), event)
    }

    fn known_item(&self, item: Digest) -> Result<ItemId> {
        Ok(ItemId(self.find("items", item)?.ok_or(Refusal::UnknownItem)?))
    }

    pub(super) fn find(&self, table: &'static str, digest: Digest) -> Result<Option<u32>> {
        let mut query =
            self.db.prepare_cached(&format!("SELECT id FROM {table} WHERE digest = ?"))?;
        Ok(query.query_row([digest.0], |row| row.get(0)).optional()?)
    }

    /// Digests are numbered as they first appear.
    fn number(&self, table: &'static str, digest: Digest) -> Result<u32> {
        if let Some(id) = self.find(table, digest)? {
            return Ok(id);
        }
        let sql = format!("INSERT INTO {table} (digest) VALUES (?) RETURNING id");
        Ok(self.db.prepare_cached(&sql)?.query_row([digest.0], |row| row.get(0))?)
    }
}

fn require_next(entry: &Entry, next: Chain) -> Result<(), Refusal> {
    match entry.chain {
        chain if chain == next => Ok(()),
        chain if chain.sequence < next.sequence => Err(Refusal::Replayed),
        _ => Err(Refusal::BrokenChain),
    }
}
