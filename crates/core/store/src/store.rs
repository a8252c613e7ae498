//! One user's handle on a home's database.

use crate::alarms::AlarmSink;
use crate::anchor::Anchor;
use crate::commit::Author;
use crate::erasure::files::scrub_if_owed;
use crate::keys::Keyring;
use crate::log::{Act, Ledger};
use crate::sql::{Access, Database};
use crate::trust::{Entered, Trust};
use crate::view::{Known, Trouble};
use crate::{Error, Result, Site, Transaction, View, admin};
use jiff::tz::TimeZone;
use permit_base::now_ms;
use std::time::Duration;

/// A PostgreSQL server nearly always has a short transaction open, which a scrub must wait out.
const A_BUSY_SERVER: Duration = Duration::from_secs(2);

/// Any number of these, in any number of processes, may share one home.
pub struct Store {
    database: Database,
    pub(crate) trust: Trust,
    writer: String,
    pub(crate) siren: AlarmSink,
    zone: TimeZone,
}

impl Store {
    /// First use creates what is missing. `writer` names this program in each record.
    pub fn open(site: impl Into<Site>, user: &str, writer: &str) -> Result<Self> {
        let site = site.into();
        let _setup = site.lock_setup()?;
        Self::open_locked(&site, user, writer)
    }

    pub(crate) fn open_locked(site: &Site, user: &str, writer: &str) -> Result<Self> {
        admin::check_moved(site)?;
        admin::check_not_erased(site, user)?;
        let (anchor, database) = (Anchor::open(site, user)?, Database::open(site)?);
        let (snapshot, anchored) = (database.begin(Access::Read)?, anchor.read()?.is_some());
        let (has_log, keys_path) = (snapshot.user(user)?.is_some(), site.keys_path());
        if !keys_path.exists() && !anchored && snapshot.user_names()?.is_empty() {
            Keyring::generate(&keys_path)?.save()?;
        }
        drop(snapshot);
        let (keys, siren) = (Keyring::load(&keys_path)?, AlarmSink::new(site, user));
        let trust =
            Trust { site: site.clone(), user: user.into(), keys, anchor, seen: None, known: None };
        let mut store = Self { database, trust, writer: writer.into(), siren, zone: TimeZone::UTC };
        if !anchored && !has_log {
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
        let _still_owed =
            scrub_if_owed(site, site.servers().map_or(Duration::ZERO, |_| A_BUSY_SERVER));
        Ok(store)
    }

    /// The zone in which views show and search days. It is UTC until this is called.
    pub fn set_time_zone(&mut self, zone: TimeZone) {
        self.zone = zone;
    }

    /// Runs `work` on one consistent, verified state.
    pub fn read<T>(&mut self, work: impl FnOnce(&View<'_>) -> T) -> Result<T> {
        self.try_read(|view| Ok(work(view)))
    }

    /// Like [`Store::read`], and raises the alarm if `work` fails on something tampered with.
    pub fn try_read<T>(&mut self, work: impl FnOnce(&View<'_>) -> Result<T>) -> Result<T> {
        let entered = self.trust.enter(&self.database, Access::Read);
        let Entered { snapshot, version, mut view } = self.siren.watch(entered)?;
        view.zone = self.zone.clone();
        let worked = work(&view);
        snapshot.check_connection()?;
        drop(snapshot);
        let Trouble { alarms, fault } = view.trouble.into_inner();
        alarms.into_iter().for_each(|alarm| self.siren.raise(alarm));
        self.trust.known = Some((version, view.known));
        fault.map_or_else(|| self.siren.watch(worked), Err)
    }

    /// Runs `work` alone among all writers. When this returns `Ok`, its commits are durable.
    pub fn write<T, E: From<Error>>(
        &mut self,
        time_ms: u64,
        work: impl FnOnce(&mut Transaction<'_>) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let entered = self.trust.enter(&self.database, Access::Write);
        let Entered { snapshot, mut view, .. } = self.siren.watch(entered)?;
        view.zone = self.zone.clone();
        let Trust { user, keys, .. } = &self.trust;
        let author = Author { keys, user, writer: &self.writer, time_ms };
        let mut transaction = Transaction::new(view, author);
        let worked = work(&mut transaction);
        let sealed = if worked.is_ok() { transaction.seal() } else { Ok(None) };
        snapshot.check_connection()?;
        let View { known, trouble, .. } = transaction.view;
        let Trouble { alarms, fault } = trouble.into_inner();
        alarms.into_iter().for_each(|alarm| self.siren.raise(alarm));
        let checkpoint = self.siren.watch(fault.map_or(sealed, Err))?;
        let value = worked?;

        let version = snapshot.version(user, known.ledger.head.policy)?;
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
        let snapshot = self.database.begin_for(Some(user), Access::Write)?;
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
