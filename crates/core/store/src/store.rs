//! One user's handle on a home's database.

use crate::alarms::AlarmSink;
use crate::anchor::Anchor;
use crate::commit::Author;
use crate::erasure::files::scrub_if_scheduled;
use crate::keys::Keyring;
use crate::log::{Act, Ledger};
use crate::sql::{Access, Database};
use crate::trust::{Trust, VerifiedSnapshot};
use crate::view::{DeferredErrors, VerifiedState};
use crate::{Error, Result, Site, Transaction, View, admin};
use jiff::tz::TimeZone;
use permit_base::now_ms;
use std::time::Duration;

/// A PostgreSQL server nearly always has a short transaction open, which a scrub must wait out.
const SCRUB_TIMEOUT_AT_OPEN: Duration = Duration::from_secs(2);

/// One user's memory, opened for verified reads and signed writes. Any number of these, in any
/// number of processes, may share one home.
pub struct Store {
    database: Database,
    pub(crate) trust: Trust,
    writer: String,
    pub(crate) alarms: AlarmSink,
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
        let anchor = Anchor::open(site, user)?;
        let database = Database::open(site)?;
        let snapshot = database.begin(Access::Read)?;
        let anchored = anchor.read()?.is_some();
        let has_log = snapshot.user(user)?.is_some();
        let keys_path = site.keys_path();
        if !keys_path.exists() && !anchored && snapshot.user_names()?.is_empty() {
            Keyring::generate(&keys_path)?.save()?;
        }
        drop(snapshot);
        let keys = Keyring::load(&keys_path)?;
        let alarms = AlarmSink::new(site, user);
        let trust =
            Trust { site: site.clone(), user: user.into(), keys, anchor, seen: None, known: None };
        let mut store =
            Self { database, trust, writer: writer.into(), alarms, zone: TimeZone::UTC };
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
        // If an erasure's work on the files cannot be finished now, it stays scheduled.
        let _stays_scheduled = scrub_if_scheduled(
            site,
            site.servers().map_or(Duration::ZERO, |_| SCRUB_TIMEOUT_AT_OPEN),
        );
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
        let VerifiedSnapshot { snapshot, version, mut view } = self.alarms.watch(entered)?;
        view.zone = self.zone.clone();
        let result = work(&view);
        snapshot.check_connection()?;
        drop(snapshot);
        let DeferredErrors { alarms, fatal } = view.errors.into_inner();
        alarms.into_iter().for_each(|alarm| self.alarms.raise(alarm));
        self.trust.known = Some((version, view.known));
        fatal.map_or_else(|| self.alarms.watch(result), Err)
    }

    /// Runs `work` alone among all writers. When this returns `Ok`, its commits are durable.
    pub fn write<T, E: From<Error>>(
        &mut self,
        time_ms: u64,
        work: impl FnOnce(&mut Transaction<'_>) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let entered = self.trust.enter(&self.database, Access::Write);
        let VerifiedSnapshot { snapshot, mut view, .. } = self.alarms.watch(entered)?;
        view.zone = self.zone.clone();
        let Trust { user, keys, .. } = &self.trust;
        let author = Author { keys, user, writer: &self.writer, time_ms };
        let mut transaction = Transaction::new(view, author);
        let result = work(&mut transaction);
        let signed = if result.is_ok() { transaction.sign_head() } else { Ok(None) };
        snapshot.check_connection()?;
        let View { known, errors, .. } = transaction.view;
        let DeferredErrors { alarms, fatal } = errors.into_inner();
        alarms.into_iter().for_each(|alarm| self.alarms.raise(alarm));
        let checkpoint = self.alarms.watch(fatal.map_or(signed, Err))?;
        let value = result?;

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
        std::mem::take(&mut self.alarms.unreported)
    }

    pub(crate) fn database(&self) -> &Database {
        &self.database
    }

    fn begin_log(&mut self) -> Result<()> {
        let Trust { user, keys, .. } = &self.trust;
        let snapshot = self.database.begin_for(Some(user), Access::Write)?;
        let number = snapshot.add_user(user)?;
        let view =
            View::new(snapshot.tables(number), VerifiedState::new(number, Ledger::default()));
        let author = Author { keys, user, writer: &self.writer, time_ms: now_ms() };
        let mut transaction = Transaction::new(view, author);
        let counters = Default::default();
        transaction.act(Act::Began { generation: 0, key: keys.current(), counters })?;
        transaction.sign_head()?;
        snapshot.commit()
    }
}
