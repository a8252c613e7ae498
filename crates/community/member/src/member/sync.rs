//! Sends the outbox, follows the log, and checks the server.

use super::client::Client;
use super::{Member, lock, outbox};
use crate::credentials::SKEW_MS;
use crate::{Checkpoint, Entry, Error, Key, PAGE_ENTRIES, Refusal, Replica, Result, Verified};
use permit_base::now_ms;
use rusqlite::params;
use std::time::Duration;

/// How often a send is tried while it gets nothing logged.
const TRIES: u32 = 3;
const PAUSE: Duration = Duration::from_millis(500);

/// How many entries one sync moved in each direction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Synced {
    pub sent: u32,
    pub received: u64,
}

/// A callback that is told how many entries of how many are done.
type Progress<'a> = &'a mut dyn FnMut(u64, u64);

impl Member {
    /// On success the outbox is logged and the whole log applied. On any error the community has no
    /// authority until the next success, and after an alarm there is none.
    pub fn sync(&mut self, progress: Progress<'_>) -> Result<Synced> {
        let _lock = lock(&self.folder)?;
        if let Some(alarm) = self.standing()?.alarm {
            return Err(Error::Alarm(alarm));
        }
        let size = self.loaded()?.size();
        let waiting = self.waiting()?;
        match self.exchange(progress) {
            Ok((note, time_ms)) => {
                let sql = "UPDATE standing SET checkpoint = ?, time = ?, trouble = NULL";
                self.replica.db.execute(sql, params![note, time_ms.cast_signed()])?;
                Ok(Synced { sent: waiting, received: self.replica.size() - size })
            }
            Err(error) => {
                let alarm = if let Error::Alarm(cause) = &error { Some(cause) } else { None };
                let sql = "UPDATE standing SET trouble = ?, alarm = ?";
                self.replica.db.execute(sql, params![error.to_string(), alarm])?;
                Err(error)
            }
        }
    }

    fn exchange(&mut self, progress: Progress<'_>) -> Result<(String, u64)> {
        let client = Client::new(&self.membership)?;
        let mut idle = 0;
        loop {
            let unsent = self.unsent()?;
            let sent = if unsent.is_empty() { Ok(()) } else { client.send(&unsent) };
            // Whatever the server answers, only its log shows what it took.
            let verified = self.follow(&client, progress)?;
            let Some(oldest) = self.unsent()?.into_iter().next() else { return Ok(verified) };
            if unsent.first() != Some(&oldest) {
                idle = 0;
                continue;
            }
            idle += 1;
            if idle < TRIES {
                std::thread::sleep(PAUSE * idle);
            } else if outbox::is_overdue(&self.replica)? {
                return alarm(
                    "the server has kept a record of yours out of its log for a whole epoch",
                );
            } else {
                return Err(sent
                    .err()
                    .unwrap_or(Error::Unsound("it took records and did not log them")));
            }
        }
    }

    /// Returns the checkpoint that the copy then matches, and the latest time that it vouches for.
    fn follow(&mut self, client: &Client, progress: Progress<'_>) -> Result<(String, u64)> {
        let asked_ms = now_ms();
        let note = client.checkpoint()?;
        let checkpoint = Checkpoint::verify(&note, self.membership.community);
        let checkpoint =
            checkpoint.ok_or(Error::Unsound("the checkpoint lacks the community's signature"))?;
        let Checkpoint { size, time_ms, .. } = checkpoint;
        if time_ms.abs_diff(asked_ms) > SKEW_MS {
            return Err(Refusal::Clock.into());
        }
        let start = self.replica.size();
        if size < start {
            return alarm(format!(
                "the community's log was rolled back from {start} entries to {size}"
            ));
        }
        while self.replica.size() < size {
            progress(self.replica.size() - start, size - start);
            self.take_page(client, checkpoint)?;
        }
        compare(&self.replica, checkpoint)?;
        Ok((String::from_utf8_lossy(&note).into(), time_ms.min(asked_ms)))
    }

    fn take_page(&mut self, client: &Client, checkpoint: Checkpoint) -> Result<()> {
        let from = self.replica.size();
        let size = checkpoint.size;
        let me = self.membership.key();
        let limit = (size - from).min(PAGE_ENTRIES as u64) as usize;
        let entries = match Entry::parse_all(&client.page(from, limit)?, limit) {
            Ok(entries) if !entries.is_empty() => entries,
            Err(version @ Refusal::Version(_)) => return Err(version.into()),
            _ => return Err(Error::Unsound("a page of the log is empty or malformed")),
        };
        let entries = verify_all(entries, self.membership.community);
        self.replica.write(|replica| {
            // A state on the way may hold a promotion that a later entry suspends.
            if from + (entries.len() as u64) < size {
                replica.db.execute("UPDATE standing SET time = NULL", [])?;
            }
            for (place, entry) in (from..).zip(entries) {
                let followed =
                    entry.map_err(Error::from).and_then(|it| replica.follow(&it).map(|_| it));
                match followed {
                    Ok(entry) if entry.author == me && !outbox::remove_logged(replica, &entry)? => {
                        return alarm("another copy of this home has used your key");
                    }
                    Err(Error::Refused(why)) => {
                        return alarm(format!(
                            "entry {place} of the community's log is invalid: {why}"
                        ));
                    }
                    other => drop(other?),
                }
            }
            // Before the commit, since other processes believe what is committed.
            if replica.size() == size { compare(replica, checkpoint) } else { Ok(()) }
        })
    }
}

fn compare(replica: &Replica, Checkpoint { size, root, time_ms }: Checkpoint) -> Result<()> {
    if replica.root() != root {
        return alarm(format!("the community's log has forked within its first {size} entries"));
    }
    if replica.epoch_span_ms().0 > time_ms.saturating_add(SKEW_MS) {
        return alarm("the community's epochs run ahead of the clock");
    }
    Ok(())
}

/// Signatures are most of a newcomer's work, so every core takes a share.
fn verify_all(mut entries: Vec<Entry>, community: Key) -> Vec<Result<Verified, Refusal>> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let share = entries.len().div_ceil(cores).max(64);
    std::thread::scope(|scope| {
        let mut workers = Vec::new();
        while !entries.is_empty() {
            let part = Vec::from_iter(entries.drain(..share.min(entries.len())));
            workers
                .push(scope.spawn(move || {
                    Vec::from_iter(part.into_iter().map(|it| it.verify(community)))
                }));
        }
        let failed = || vec![Err(Refusal::BadSignature)];
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_else(|_| failed())).collect()
    })
}

fn alarm<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Alarm(cause.into()))
}
