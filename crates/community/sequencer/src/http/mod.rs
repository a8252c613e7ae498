//! The HTTP API. `openapi.json` describes it.

mod error;
mod joining;
mod metrics;
mod rate;

use crate::Sequencer;
use crate::worker::WorkerHandle;
use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{RawQuery, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_TYPE, HeaderMap, HeaderValue};
use axum::middleware::map_response_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use error::{ApiError, json};
use permit_base::now_ms;
use permit_member::{Entry, Key, PAGE_ENTRIES, Pass, Refusal, TEXT_BYTES, Verified, WRITE_ENTRIES};
use rate::RateLimiter;
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;

const WRITE_BYTES: usize = WRITE_ENTRIES * (TEXT_BYTES + 256);
/// Reading this many costs as much of a rate as writing one.
const ENTRIES_READ: usize = 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// How much a server lets each member ask for.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Entries written and requests to read, for each identity, second and server process.
    pub rate: u32,
}

/// A community's HTTP server.
pub struct Server {
    community: Key,
    worker: WorkerHandle,
    limiter: RateLimiter,
    answers: metrics::Answers,
    provider_admission: Option<joining::ProviderAdmission>,
}

type ServerState = State<Arc<Server>>;
type HttpResult = Result<Response, ApiError>;

impl Server {
    /// The sequencer moves to a thread of its own.
    pub fn new(sequencer: Sequencer, limits: Limits) -> Self {
        let community = sequencer.replica().community();
        let worker = WorkerHandle::spawn(sequencer);
        Self {
            community,
            worker,
            limiter: RateLimiter::new(limits.rate),
            answers: Default::default(),
            provider_admission: None,
        }
    }

    /// After `shutdown`, the requests under way are answered.
    pub async fn serve(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> std::io::Result<()> {
        let server = Arc::new(self);
        let described =
            async || ([(CONTENT_TYPE, "application/json")], include_str!("openapi.json"));
        let routes = Router::new()
            .route("/v1/members", post(joining::join))
            .route("/v1/provider", get(joining::welcome))
            .route("/v1/entries", get(page).post(write))
            .route("/v1/checkpoint", get(checkpoint))
            .route("/health", get(health))
            .route("/metrics", get(metrics))
            .route("/openapi.json", get(described))
            .fallback(async || ApiError::no_route())
            .layer(map_response_with_state(server.clone(), finish))
            .with_state(server);
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        axum::serve(listener, routes).with_graceful_shutdown(shutdown).await
    }
}

async fn finish(State(server): ServerState, mut response: Response) -> Response {
    let code = response.extensions().get().map_or("ok", |error::Code(code)| code);
    server.answers.get_or_create(&[("code", code)]).inc();
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// The entries are one author's, in order. They are taken up to the first that is refused.
async fn write(State(server): ServerState, headers: HeaderMap, body: Body) -> HttpResult {
    // Without the pass, any reader of the log could spend an author's rate by sending its old records.
    let author = server.bearer(&headers)?;
    let entries = Entry::parse_all(&receive(body, WRITE_BYTES).await?, WRITE_ENTRIES)?;
    match entries.len() {
        0 => return Err(Refusal::Malformed.into()),
        _ if entries.iter().any(|entry| entry.author != author) => {
            return Err(Refusal::WrongAuthor.into());
        }
        1 => server.limiter.spend(author, 1)?,
        // Only a member may cost the work of many signatures.
        many => server.for_member(author, many, |_| Ok(())).await?,
    }
    let entries = entries.into_iter().map(|entry| entry.verify(server.community));
    let entries: Vec<Verified> = entries.collect::<Result<_, _>>()?;
    let logged = server.worker.write(move |log| {
        let chain = log.replica().identity(author)?.map(|identity| identity.chain);
        // Each record names the one before, so all up to the author's last are in the log.
        let done =
            entries.iter().position(|entry| Some(entry.next()) == chain).map_or(0, |last| last + 1);
        entries.iter().skip(done).try_fold(0, |count, entry| log.take(entry).map(|_| count + 1))
    });
    let logged: u64 = logged.await?;
    Ok(json(&json!({"logged": logged})))
}

async fn checkpoint(State(server): ServerState, headers: HeaderMap) -> HttpResult {
    let key = server.bearer(&headers)?;
    let asked_ms = now_ms();
    let note = server.for_member(key, 1, move |sequencer| sequencer.checkpoint(asked_ms)).await?;
    Ok(note.into_response())
}

async fn page(
    State(server): ServerState,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> HttpResult {
    let mut from = 0;
    let mut limit = PAGE_ENTRIES;
    for pair in query.iter().flat_map(|query| query.split('&')) {
        match pair.split_once('=') {
            Some(("from", digits)) if let Ok(number) = digits.parse() => from = number,
            Some(("limit", digits)) if let Ok(number) = digits.parse() => limit = number,
            _ => return Err(Refusal::Malformed.into()),
        }
    }
    let key = server.bearer(&headers)?;
    let cost = limit.clamp(1, PAGE_ENTRIES).div_ceil(ENTRIES_READ);
    let _page = server.limiter.begin_page(key)?;
    Ok(server
        .for_member(key, cost, move |sequencer| sequencer.page(from, limit))
        .await?
        .into_response())
}

async fn health(State(server): ServerState) -> HttpResult {
    server.worker.read(|_| Ok(())).await?;
    Ok(json(&json!({"status": "ok"})))
}

async fn metrics(State(server): ServerState) -> HttpResult {
    let of_log = server.worker.read(|sequencer| metrics::of_log(sequencer.replica())).await;
    let text = metrics::text(&server.answers, of_log.ok());
    let text = text.ok_or_else(|| ApiError::unavailable("its metrics cannot be written"))?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
        .into_response())
}

impl Server {
    fn bearer(&self, headers: &HeaderMap) -> Result<Key, Refusal> {
        let token =
            headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, token) = token
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or(Refusal::NoPass)?;
        Pass::verify(token, self.community, now_ms())
    }

    async fn for_member<T: Send + 'static>(
        &self,
        key: Key,
        cost: usize,
        work: impl FnOnce(&mut Sequencer) -> crate::Result<T> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.limiter.spend(key, cost as u32)?;
        let read = move |sequencer: &mut Sequencer| {
            sequencer.replica().active(key)?;
            work(sequencer)
        };
        Ok(self.worker.read(read).await?)
    }
}

async fn receive(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    let received = tokio::time::timeout(BODY_TIMEOUT, to_bytes(body, limit)).await;
    received.map_err(|_| Refusal::Malformed)?.map_err(|_| Refusal::Oversized)
}
