//! One user's memory: the kernel, stepped inside the store's transactions.

mod asking_again;
mod browse;
mod correct;
mod export;
mod forgetting;
mod handover;
mod history;
mod import;
mod lineage;
mod memos;
mod overview;
mod owner;
mod pins;
mod quota;
mod review;
mod search;
mod settings;
mod typing;
mod upkeep;
mod vectors;

pub use browse::{AutoApprovals, Pulse};
pub use correct::Correction;
pub use export::{ExportCounts, Selection};
pub use forgetting::Affected;
pub use handover::Awaited;
pub use history::HistoryItem;
pub use import::{ImportWatcher, Imported};
pub use overview::{Overview, ServerOverview};
pub(crate) use review::judged_key;
pub(crate) use upkeep::UnderWay;
pub(crate) use vectors::vector_of;

use crate::client::{ClientTools, WithPolicy, policy_for};
use crate::community::CommunityView;
use crate::engine::blocking;
use crate::validator::Schemas;
use crate::{Conversation, Home, Result, config};
use permit_base::{create_private_folder, now_ms};
use permit_kernel::{Community, Event, Facts, Next, Notice, ReadableId, Step, World};
use permit_store::{Store, Transaction, View};
use settings::Reading;
use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Clones share one connection. Methods block for as long as a commit takes.
#[derive(Clone)]
pub struct Memory {
    shared: Arc<Shared>,
    /// A client's tools, which take the place of the servers'.
    client: Option<Arc<ClientTools>>,
    /// The conversation that an agent's steps belong to.
    conversation: Conversation,
}

struct Shared {
    home: Home,
    settings: Reading,
    session: Mutex<Session>,
    writer: String,
    model: Arc<OnceLock<permit_embed::Model>>,
    community_view: CommunityView,
}

struct Session {
    store: Store,
    schemas: Schemas,
}

/// A transaction in which events are stepped.
pub(crate) struct Stepper<'a, 'b> {
    transaction: &'a mut Transaction<'b>,
    schemas: &'a Schemas,
    client: Option<&'a ClientTools>,
    conversation: &'a Conversation,
    community_view: &'a CommunityView,
}

impl<'b> Stepper<'_, 'b> {
    pub fn view(&self) -> &View<'b> {
        self.transaction.view()
    }

    /// A refusal is an error, and undoes the whole transaction.
    pub fn step(&mut self, event: Event) -> Result<Next> {
        let event = self.unless_void(event);
        // These read the tools, and none of them writes the policy.
        let is_agents =
            matches!(event, Event::Agent(_) | Event::Collect { .. } | Event::Consult { .. });
        let typed = self.conversation.messages(self.view(), &event);
        let over = matches!(event, Event::Collect { over: true, .. });
        let Step { changes, next } = match (self.client.filter(|_| is_agents), self.view()) {
            (Some(tools), view) => {
                let facts = WithPolicy(view, policy_for(tools, view.policy()));
                self.community_view.step(&facts, self.schemas, &typed, event)
            }
            (None, view) => self.community_view.step(view, self.schemas, &typed, event),
        };
        let stale = asking_again::stale_pane(&changes).filter(|_| is_agents);
        self.transaction.commit(changes)?;
        if let Some(operation) = stale.and_then(|pane| self.to_ask_again(pane)) {
            return self.ask_again(operation, over);
        }
        match next {
            Next::Refused(refusal) => Err(refusal.into()),
            next => Ok(next),
        }
    }

    /// `recall` shows equal blocks once, so whoever forgets one means all of them.
    pub fn forget_copies(&mut self, id: ReadableId, event: fn(ReadableId) -> Event) -> Result<()> {
        let Some(block) = self.view().readable(id) else { return Ok(()) };
        let others = self.view().equal_blocks(&block).into_iter().filter(|copy| *copy != id);
        others.rev().try_for_each(|copy| self.step(event(copy)).map(drop))
    }

    pub fn keep(&mut self, key: &str, value: &str) -> Result<()> {
        Ok(self.transaction.keep(key, value)?)
    }
}

/// A step that belongs to no conversation.
pub(crate) fn step(
    facts: &dyn Facts,
    validator: &Schemas,
    community: &dyn Community,
    event: Event,
) -> Step {
    permit_kernel::step(World { facts, validator, community, conversation: &[] }, event)
}

impl Memory {
    /// Creates what is missing, and logs any change of the configuration. `writer` names the
    /// surface in each record.
    pub fn open(home: &Home, writer: &str) -> Result<Self> {
        if !home.config_path().exists() {
            home.create_once(&home.config_path(), config::BLANK)?;
        }
        let settings = Reading::first(home)?;
        home.check_active()?;
        Self::open_with(home, settings, writer.into(), Arc::default())
    }

    /// Another user's, with the same settings and embedding model.
    pub(crate) fn of_user(&self, home: &Home) -> Result<Self> {
        self.follow_settings_if_sound();
        let Shared { settings, writer, model, .. } = &*self.shared;
        Self::open_with(home, settings.for_user(home.user()), writer.clone(), model.clone())
    }

    fn open_with(
        home: &Home,
        settings: Reading,
        writer: String,
        model: Arc<OnceLock<permit_embed::Model>>,
    ) -> Result<Self> {
        let rules = settings.config().settings();
        let store = Store::open(home.site()?, home.user(), &writer)?;
        create_private_folder(&home.own_folder())?;
        let session = Mutex::new(Session { store, schemas: Schemas::default() });
        let (community_view, home) = (CommunityView::of(home, settings.config()), home.clone());
        let shared = Arc::new(Shared { home, settings, session, writer, model, community_view });
        let memory = Self { shared, client: None, conversation: Conversation::default() };
        if memory.read(|view| view.policy().settings != rules)? {
            memory.write_as_configured(|stepper| stepper.step(Event::Configure(rules)))?;
        }
        memory.post_quietly();
        Ok(memory)
    }

    pub fn home(&self) -> &Home {
        &self.shared.home
    }

    /// The zone in which the user's days are shown and searched.
    pub fn time_zone(&self) -> jiff::tz::TimeZone {
        self.home().time_zone(self.config())
    }

    /// The user's date now.
    pub fn today(&self) -> jiff::civil::Date {
        self.time_zone().to_datetime(jiff::Timestamp::now()).date()
    }

    pub fn user(&self) -> &str {
        self.home().user()
    }

    pub(crate) fn for_client(&self, tools: ClientTools) -> Self {
        Self { client: Some(Arc::new(tools)), ..self.clone() }
    }

    pub(crate) fn within(&self, conversation: &Conversation) -> Self {
        Self { conversation: conversation.clone(), ..self.clone() }
    }

    pub(crate) fn community_view(&self) -> &CommunityView {
        &self.shared.community_view
    }

    pub(crate) fn has_client(&self) -> bool {
        self.client.is_some()
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&View<'_>) -> T) -> Result<T> {
        self.with_session(|session| Ok(session.store.read(work)?))
    }

    pub(crate) fn write<T>(
        &self,
        work: impl FnOnce(&mut Stepper<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        self.follow_settings_if_sound();
        self.write_as_configured(work)
    }

    /// Time moves first, so that no lease or pane outlives its end by a step.
    fn write_as_configured<T>(
        &self,
        work: impl FnOnce(&mut Stepper<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        self.with_session(|Session { store, schemas }| {
            let now = now_ms();
            store.write(now, |transaction| {
                let (client, community_view) = (self.client.as_deref(), self.community_view());
                let conversation = &self.conversation;
                let mut stepper =
                    Stepper { transaction, schemas, client, conversation, community_view };
                while let Some(event) = self.due(stepper.view(), now) {
                    stepper.step(event)?;
                }
                let value = work(&mut stepper)?;
                stepper.keep_to_quota(self.config().memory.untrusted_quota_mib)?;
                Ok(value)
            })
        })
    }

    pub(crate) fn submit(&self, event: Event) -> Result<Next> {
        self.write(|stepper| stepper.step(event))
    }

    pub(crate) fn sync_checkpoint(&self) -> Result<()> {
        self.with_session(|session| Ok(session.store.sync_checkpoint()?))
    }

    fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        // A file answers too soon for this to pay.
        match self.home().site()?.is_shared() {
            true => blocking(|| self.in_session(work)),
            false => self.in_session(work),
        }
    }

    fn in_session<T>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        // A panic rolled its transaction back, and the store verifies everything again after that.
        let mut session = self.shared.session.lock().unwrap_or_else(PoisonError::into_inner);
        session.store.set_time_zone(self.time_zone());
        let result = work(&mut session);
        for alarm in session.store.take_alarms() {
            session.tell(alarm, self.community_view());
        }
        result
    }
}

impl Session {
    /// The alarm is on file already. A store in doubt may refuse the notice, and stderr may be shut.
    fn tell(&mut self, alarm: String, community_view: &CommunityView) {
        let advice = "Run `permit audit verify`.";
        let _ = writeln!(std::io::stderr(), "ALARM: {}. {advice}", permit_display::line(&alarm));
        let message = format!("ALARM: the database was tampered with. {advice}");
        let notice = Event::Notice(Notice { message, quote: Some(alarm) });
        let Self { store, schemas } = self;
        let _ = store.write(now_ms(), |transaction| {
            let conversation = &Conversation::default();
            Stepper { transaction, schemas, client: None, conversation, community_view }
                .step(notice)
        });
    }
}
