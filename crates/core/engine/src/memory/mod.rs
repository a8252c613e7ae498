//! One user's memory: the kernel, stepped inside the store's transactions.

mod asking_again;
mod community_copies;
mod handover;
mod outbox;
mod pinned;
mod quota;
mod repeats;
mod search;
mod servers;
mod settings;
mod stepper;
mod syncing;
mod upkeep;
mod vectors;
mod void;

pub use handover::{Awaited, SentReply, was_declared_data};
pub(crate) use handover::{CallRecord, file_or_drop_content};
pub(crate) use stepper::Caller;
pub use stepper::{Stepper, step_alone};
pub(crate) use upkeep::UnderWay;
pub(crate) use vectors::vector_of;
pub use void::void_work;

use crate::blocking::blocking;
use crate::community_view::CommunityView;
use crate::home::Home;
use crate::validator::Schemas;
use crate::{Result, config, telemetry};
use permit_base::{create_private_folder, now_ms};
use permit_kernel::{Event, Facts, Next, Notice, PaneId, PaneStatus};
use permit_store::{MemoKey, Store, View};
use settings::SettingsFile;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// One user's memory, with full access: it can read any block and step any event.
///
/// Clones share one connection. Methods block for as long as a commit takes.
#[derive(Clone)]
pub struct Memory(Arc<Shared>);

struct Shared {
    home: Home,
    settings: SettingsFile,
    session: Mutex<Session>,
    writer: String,
    model: Arc<OnceLock<permit_embed::Model>>,
    community_view: CommunityView,
}

/// What only one thread uses at a time.
struct Session {
    store: Store,
    schemas: Schemas,
}

impl Memory {
    /// Creates what is missing, and logs any change of the settings. `writer` names the surface in
    /// each record.
    pub fn open(home: &Home, writer: &str) -> Result<Self> {
        if !home.config_path().exists() {
            home.create_once(&home.config_path(), config::BLANK)?;
        }
        Self::open_with(home, SettingsFile::read(home)?, writer.into(), Arc::default())
    }

    /// Opens another user's memory, with the same settings and embedding model.
    pub fn open_for(&self, home: &Home) -> Result<Self> {
        self.follow_settings_if_sound();
        let Shared { settings, writer, model, .. } = &*self.0;
        Self::open_with(home, settings.for_user(home.user()), writer.clone(), model.clone())
    }

    fn open_with(
        home: &Home,
        settings: SettingsFile,
        writer: String,
        model: Arc<OnceLock<permit_embed::Model>>,
    ) -> Result<Self> {
        let rules = settings.config().settings();
        let store = Store::open(home.site()?, home.user(), &writer)?;
        create_private_folder(&home.own_folder())?;
        let session = Mutex::new(Session { store, schemas: Schemas::default() });
        let community_view = CommunityView::of(home, settings.config());
        let home = home.clone();
        let memory =
            Self(Arc::new(Shared { home, settings, session, writer, model, community_view }));
        if memory.read(|view| view.policy().settings != rules)? {
            memory.configure(rules)?;
        }
        memory.fill_outbox_quietly();
        Ok(memory)
    }

    pub fn home(&self) -> &Home {
        &self.0.home
    }

    pub fn community_view(&self) -> &CommunityView {
        &self.0.community_view
    }

    /// The zone in which the user's days are shown and searched.
    pub fn time_zone(&self) -> jiff::tz::TimeZone {
        self.home().time_zone(self.config())
    }

    /// The user's date now.
    pub fn today(&self) -> jiff::civil::Date {
        self.time_zone().to_datetime(jiff::Timestamp::now()).date()
    }

    /// Runs `work` on one verified snapshot of the store.
    pub fn read<T>(&self, work: impl FnOnce(&View<'_>) -> T) -> Result<T> {
        self.with_store(|store| Ok(store.read(work)?))
    }

    /// Runs `work` in one transaction, which commits unless `work` fails.
    pub fn write<T>(&self, work: impl FnOnce(&mut Stepper<'_, '_>) -> Result<T>) -> Result<T> {
        self.write_for(&Caller::default(), work)
    }

    /// Likewise for an agent, whose tools and conversation the kernel is then given.
    pub(crate) fn write_for<T>(
        &self,
        caller: &Caller,
        work: impl FnOnce(&mut Stepper<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        self.follow_settings_if_sound();
        self.write_as_configured(caller, work)
    }

    /// Steps one event in a transaction of its own.
    pub fn submit(&self, event: Event) -> Result<Next> {
        self.write(|stepper| stepper.step(event))
    }

    /// What would follow from an agent's event. Nothing is stored.
    pub(crate) fn try_step(&self, caller: &Caller, event: Event) -> Result<Next> {
        self.with_session(|Session { store, schemas }| {
            Ok(store.read(|view| caller.step(view, schemas, self.community_view(), event).next)?)
        })
    }

    /// Tells the user, and not the agent. `quote` is somebody else's words.
    pub fn notify(&self, message: String, quote: Option<String>) -> Result<()> {
        self.submit(Event::Notice(Notice { message, quote })).map(drop)
    }

    /// Keeps one memo in a transaction of its own.
    pub fn keep(&self, key: &MemoKey, value: &str) -> Result<()> {
        blocking(|| self.write(|stepper| stepper.keep(key, value)))
    }

    /// A pane that is known to have been opened, as it stands now.
    pub fn opened_pane(&self, id: PaneId) -> Result<PaneStatus> {
        self.read(|view| stepper::opened_pane(view, id))?
    }

    /// Whether the pane still awaits a decision. It is cheap enough to poll.
    pub fn is_undecided(&self, pane: PaneId) -> Result<bool> {
        self.read(|view| view.state().is_undecided(pane))
    }

    /// Runs `work` on the store itself, for what steps no event.
    pub fn with_store<T>(&self, work: impl FnOnce(&mut Store) -> Result<T>) -> Result<T> {
        self.with_session(|session| work(&mut session.store))
    }

    /// Time moves first, so that no lease or pane outlives its end by a step.
    fn write_as_configured<T>(
        &self,
        caller: &Caller,
        work: impl FnOnce(&mut Stepper<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let _timer = telemetry::time_write();
        self.with_session(|Session { store, schemas }| {
            let now = now_ms();
            store.write(now, |transaction| {
                let community_view = self.community_view();
                let mut stepper = Stepper { transaction, schemas, caller, community_view };
                while let Some(event) = self.due(stepper.view(), now) {
                    stepper.step(event)?;
                }
                let value = work(&mut stepper)?;
                stepper.keep_to_quota(self.config().memory.untrusted_quota_mib)?;
                Ok(value)
            })
        })
    }

    fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        // A file answers too soon for `blocking` to pay.
        match self.home().site()?.is_shared() {
            true => blocking(|| self.in_session(work)),
            false => self.in_session(work),
        }
    }

    fn in_session<T>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        // A panic rolled its transaction back, and the store verifies everything again after that.
        let mut session = self.0.session.lock().unwrap_or_else(PoisonError::into_inner);
        session.store.set_time_zone(self.time_zone());
        let result = work(&mut session);
        for alarm in session.store.take_alarms() {
            session.announce(alarm, self.community_view());
        }
        result
    }
}

impl Session {
    /// Tells the user of an alarm. It is on file already, so a store in doubt may refuse the notice.
    fn announce(&mut self, alarm: String, community_view: &CommunityView) {
        let advice = "Run `permit audit verify`.";
        telemetry::alarm(&alarm, advice);
        let message = format!("ALARM: the database was tampered with. {advice}");
        let notice = Event::Notice(Notice { message, quote: Some(alarm) });
        let Self { store, schemas } = self;
        let _ = store.write(now_ms(), |transaction| {
            Stepper { transaction, schemas, caller: &Caller::default(), community_view }
                .step(notice)
        });
    }
}
