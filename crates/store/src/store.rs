//! One user's handle on a home's database.

use crate::alarms::Siren;
use crate::anchor::Anchor;
use crate::commit::Author;
use crate::erasure::files::scrub_if_owed;
use crate::files::lock_setup;
use crate::keys::{self, Keyring};
use crate::log::{Act, Ledger};
use crate::sql::{Access, Database};
use crate::trust::{Entered, Trust};
use crate::view::{Known, Trouble};
use crate::{DATABASE, Error, Result, Transaction, View, now_ms};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Any number of these, in any number of processes, may share one home.
pub struct Store {
    database: Database,
    pub(crate) trust: Trust,
    writer: String,
    pub(crate) siren: Siren,
    pub(crate) home: PathBuf,
}

impl Store {
    /// First use creates what is missing. `writer` names this program in each record.
    pub fn open(home: &Path, user: &str, writer: &str) -> Result<Self> {
        let _setup = lock_setup(home)?;
        Self::open_locked(home, user, writer)
    }

    pub(crate) fn open_locked(home: &Path, user: &str, writer: &str) -> Result<Self> {
        let anchor = Anchor::open(home, user)?;
        let database = Database::open(&home.join(DATABASE))?;
        let users = database.begin(Access::Read)?.user_names()?;
        let anchored = anchor.read()?.is_some();
        let keys_path = home.join(keys::FILE);
        if users.is_empty() && !anchored && !keys_path.exists() {
            Keyring::generate(&keys_path)?.save()?;
        }
        let keys = Keyring::load(&keys_path)?;
        let trust = Trust { user: user.into(), keys, anchor, seen: None, known: None };
        let mut store = Self {
            database,
            trust,
            writer: writer.into(),
            siren: Siren::new(home),
            home: home.into(),
        };
        if !anchored && !users.iter().any(|name| name == user) {
            store.begin_log()?;
        }
        store.read(|_| ())?;
        // The first commit may have been cut off before its checkpoint got out.
        if let (false, Some(checkpoint), Some((_, known))) =
            (anchored, &store.trust.seen, &store.trust.known)
        {
            store.trust.anchor.advance(checkpoint, &known.note)?;
            store.trust.anchor.sync_with_name()?;
        }
        // If an erasure's work on the files cannot be finished now, it stays owed.
        let _still_owed = scrub_if_owed(home, Duration::ZERO);
        Ok(store)
    }

    /// Runs `work` on one consistent, verified state.
    pub fn read<T>(&mut self, work: impl FnOnce(&View<'_>) -> T) -> Result<T> {
        let entered = self.trust.enter(&self.database, Access::Read);
        let Entered { snapshot, version, view } = self.siren.watch(entered)?;
        let value = work(&view);
        drop(snapshot);
        let Trouble { alarms, fault } = view.trouble.into_inner();
        alarms.into_iter().for_each(|alarm| self.siren.raise(alarm));
        self.trust.known = Some((version, view.known));
        fault.map_or(Ok(value), Err)
    }

    /// Like [`Store::read`], and raises the alarm if `work` fails on something tampered with.
    pub fn try_read<T>(&mut self, work: impl FnOnce(&View<'_>) -> Result<T>) -> Result<T> {
        let worked = self.read(work)?;
        self.siren.watch(worked)
    }

    /// Runs `work` alone among all writers. When this returns `Ok`, its commits are durable.
    pub fn write<T, E: From<Error>>(
        &mut self,
        time_ms: u64,
        work: impl FnOnce(&mut Transaction<'_>) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let entered = self.trust.enter(&self.database, Access::Write);
        let Entered { snapshot, version, view } = self.siren.watch(entered)?;
        let Trust { user, keys, .. } = &self.trust;
        let author = Author { keys, user, writer: &self.writer, time_ms };
        let mut transaction = Transaction::new(view, author);
        let worked = work(&mut transaction);
        let sealed = if worked.is_ok() { transaction.seal() } else { Ok(None) };
        let View { known, trouble, .. } = transaction.view;
        let Trouble { alarms, fault } = trouble.into_inner();
        alarms.into_iter().for_each(|alarm| self.siren.raise(alarm));
        let checkpoint = self.siren.watch(fault.map_or(sealed, Err))?;
        let value = worked?;

        snapshot.commit()?;
        if let Some(checkpoint) = checkpoint {
            self.trust.anchor.advance(&checkpoint, &known.note)?;
            self.trust.seen = Some(checkpoint);
        }
        self.trust.known = Some((version, known));
        Ok(value)
    }

    /// Makes the outside checkpoint durable. Call it before a tool runs, so that no rollback can
    /// make the call run again.
    pub fn sync_checkpoint(&self) -> Result<()> {
        self.trust.anchor.sync()
    }

    /// The alarms raised since the last call, to be told to the owner.
    pub fn take_alarms(&mut self) -> Vec<String> {
        std::mem::take(&mut self.siren.untold)
    }

    pub(crate) fn database(&self) -> &Database {
        &self.database
    }

    fn begin_log(&mut self) -> Result<()> {
        let Trust { user, keys, .. } = &self.trust;
        let snapshot = self.database.begin(Access::Write)?;
        let number = snapshot.add_user(user)?;
        let view = View::new(snapshot.tables(number), Known::new(number, Ledger::empty()));
        let author = Author { keys, user, writer: &self.writer, time_ms: now_ms() };
        let mut transaction = Transaction::new(view, author);
        let counters = Default::default();
        transaction.act(Act::Began { generation: 0, key: keys.current(), counters })?;
        transaction.seal()?;
        snapshot.commit()
    }
}
