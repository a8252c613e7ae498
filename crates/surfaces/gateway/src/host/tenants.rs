//! An engine and upstream servers for each user whose agents are at work.

use super::http::bound_body;
use super::session::Session;
use crate::Error;
use crate::running::{Running, Shared};
use axum::Router;
use axum::middleware::from_fn;
use permit_engine::{Home, Team};
use permit_kernel::limits::MESSAGE_BYTES;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// Hosts sit idle for hours, and few of them recover from a session that was forgotten.
const SESSION_IDLE: Duration = Duration::from_secs(7 * 24 * 3600);
/// After this, a user's upstream servers are stopped until the next request. The owner's never are.
const IDLE: Duration = Duration::from_mins(10);
const LOOK: Duration = Duration::from_secs(2);

/// A request holds it until the response has ended.
pub(super) struct Tenant {
    pub routes: Router,
    pub closing: CancellationToken,
    home: Home,
    running: Mutex<Option<Running>>,
    used: Mutex<Instant>,
}

type Slot = Arc<OnceCell<Arc<Tenant>>>;

pub(super) struct Tenants {
    pub team: Team,
    slots: Mutex<HashMap<String, Slot>>,
    stopping: TaskTracker,
    streams: CancellationToken,
}

impl Tenants {
    /// Cancelling `streams` ends the responses that are still open.
    pub fn new(team: Team, streams: CancellationToken) -> Self {
        Self { team, slots: Mutex::default(), stopping: TaskTracker::new(), streams }
    }

    pub async fn of(&self, home: &Home) -> Result<Arc<Tenant>, Error> {
        let slot = locked(&self.slots).entry(home.user().into()).or_default().clone();
        let tenant = slot.get_or_try_init(|| self.start(home)).await?;
        *locked(&tenant.used) = Instant::now();
        Ok(tenant.clone())
    }

    /// Never returns. It stops the tenants that are idle, suspended or erased.
    pub async fn tend(&self) {
        loop {
            tokio::time::sleep(LOOK).await;
            let homes = Vec::from_iter(
                locked(&self.slots).values().filter_map(|slot| Some(slot.get()?.home.clone())),
            );
            for home in homes.iter().filter(|home| home.user() != self.team.home().user()) {
                let is_barred = home.is_active().is_ok_and(|is_active| !is_active);
                let mut slots = locked(&self.slots);
                if is_barred || slots.get(home.user()).is_some_and(is_idle) {
                    self.stop(slots.remove(home.user()));
                }
            }
        }
    }

    /// Returns when every call that has started is recorded.
    pub async fn stop_all(&self) {
        self.stop(std::mem::take(&mut *locked(&self.slots)).into_values());
        self.stopping.close();
        self.stopping.wait().await;
    }

    fn stop(&self, slots: impl IntoIterator<Item = Slot>) {
        for running in slots.into_iter().filter_map(|slot| locked(&slot.get()?.running).take()) {
            self.stopping.spawn(running.stop());
        }
    }

    async fn start(&self, home: &Home) -> Result<Arc<Tenant>, Error> {
        if self.stopping.is_closed() {
            return Err(permit_engine::Error::Interrupted.into());
        }
        // A session lives in one process, and only as long as its tenant.
        let has_sessions = home.user() == self.team.home().user() && !home.site()?.is_shared();
        let running = Running::start(self.team.memory(home.user())?).await?;
        Ok(Arc::new(Tenant {
            routes: routes(&running.shared, has_sessions, self.streams.clone()),
            closing: running.shared.closing.clone(),
            home: home.clone(),
            running: Mutex::new(Some(running)),
            used: Mutex::new(Instant::now()),
        }))
    }
}

fn is_idle(slot: &Slot) -> bool {
    let is_unused =
        |it: &Arc<Tenant>| Arc::strong_count(it) == 1 && locked(&it.used).elapsed() > IDLE;
    Arc::strong_count(slot) == 1 && slot.get().is_some_and(is_unused)
}

fn routes(shared: &Shared, has_sessions: bool, streams: CancellationToken) -> Router {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_IDLE);
    let config = StreamableHttpServerConfig::default()
        // `refuse_foreign` checks this for every route.
        .disable_allowed_hosts()
        .with_legacy_session_mode(has_sessions)
        .with_json_response(true)
        .with_max_request_body_bytes(MESSAGE_BYTES)
        .with_cancellation_token(streams);
    let for_sessions = shared.clone();
    let session = move || Ok(Session::of_token(for_sessions.clone()));
    Router::new()
        .route_service("/mcp", StreamableHttpService::new(session, Arc::new(sessions), config))
        .merge(permit_proxy::routes(shared.engine.clone(), shared.closing.clone()))
        .route_layer(from_fn(bound_body))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
