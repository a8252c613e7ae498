//! The HTTP API. `openapi.json` describes it.

mod joining;
mod metrics;
mod problem;
mod rate;

use crate::Sequencer;
use crate::desk::Desk;
use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{RawQuery, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_TYPE, HeaderMap, HeaderValue};
use axum::middleware::map_response_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use metrics::Metrics;
use permit_base::now_ms;
use permit_member::{Entry, Key, PAGE_ENTRIES, Pass, Refusal, TEXT_BYTES, Verified, WRITE_ENTRIES};
use problem::{Problem, json};
use rate::Rates;
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;

const WRITE_BYTES: usize = WRITE_ENTRIES * (TEXT_BYTES + 256);
/// Reading this many costs as much of a rate as writing one.
const ENTRIES_READ: usize = 1024;
const BODY_TIME: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Entries written and requests to read, for each identity, second and server process.
    pub rate: u32,
}

pub struct Server {
    community: Key,
    desk: Desk,
    rates: Rates,
    metrics: Metrics,
    vouching: Option<joining::Vouching>,
}

type Shared = State<Arc<Server>>;
type Answer = Result<Response, Problem>;

impl Server {
    /// The sequencer moves to a thread of its own.
    pub fn new(sequencer: Sequencer, limits: Limits) -> Self {
        let (community, desk) = (sequencer.replica().community(), Desk::open(sequencer));
        Self {
            community,
            desk,
            rates: Rates::new(limits.rate),
            metrics: Metrics::default(),
            vouching: None,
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
            .fallback(async || Problem::no_route())
            .layer(map_response_with_state(server.clone(), finish))
            .with_state(server);
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        axum::serve(listener, routes).with_graceful_shutdown(shutdown).await
    }
}

async fn finish(State(server): Shared, mut response: Response) -> Response {
    server
        .metrics
        .count_answer(response.extensions().get().map_or("ok", |problem::Code(code)| code));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// The entries are one author's, in order. They are taken up to the first that is refused.
async fn write(State(server): Shared, headers: HeaderMap, body: Body) -> Answer {
    // Without the pass, any reader of the log could spend an author's rate by sending its old records.
    let author = server.bearer(&headers)?;
    let entries = Entry::parse_all(&receive(body, WRITE_BYTES).await?, WRITE_ENTRIES)?;
    match entries.len() {
        0 => return Err(Refusal::Malformed.into()),
        _ if entries.iter().any(|entry| entry.author != author) => {
            return Err(Refusal::WrongAuthor.into());
        }
        1 => server.rates.spend(author, 1)?,
        // Only a member may cost the work of many signatures.
        many => server.for_member(author, many, |_| Ok(())).await?,
    }
    let entries = entries.into_iter().map(|entry| entry.verify(server.community));
    let entries: Vec<Verified> = entries.collect::<Result<_, _>>()?;
    let logged = server.desk.write(move |log| {
        let chain = log.replica().identity(author)?.map(|identity| identity.chain);
        // Each record names the one before, so all up to the author's last are in the log.
        let done =
            entries.iter().position(|entry| Some(entry.next()) == chain).map_or(0, |last| last + 1);
        entries.iter().skip(done).try_fold(0, |count, entry| log.take(entry).map(|_| count + 1))
    });
    let logged: u64 = logged.await?;
    Ok(json(&json!({"logged": logged})))
}

async fn checkpoint(State(server): Shared, headers: HeaderMap) -> Answer {
    let (key, asked_ms) = (server.bearer(&headers)?, now_ms());
    let note = server.for_member(key, 1, move |sequencer| sequencer.checkpoint(asked_ms)).await?;
    Ok(note.into_response())
}

async fn page(State(server): Shared, headers: HeaderMap, RawQuery(query): RawQuery) -> Answer {
    let (mut from, mut limit) = (0, PAGE_ENTRIES);
    for pair in query.iter().flat_map(|query| query.split('&')) {
        match pair.split_once('=') {
            Some(("from", digits)) if let Ok(number) = digits.parse() => from = number,
            Some(("limit", digits)) if let Ok(number) = digits.parse() => limit = number,
            _ => return Err(Refusal::Malformed.into()),
        }
    }
    let (key, cost) =
        (server.bearer(&headers)?, limit.clamp(1, PAGE_ENTRIES).div_ceil(ENTRIES_READ));
    let _alone = server.rates.alone(key)?;
    Ok(server
        .for_member(key, cost, move |sequencer| sequencer.page(from, limit))
        .await?
        .into_response())
}

async fn health(State(server): Shared) -> Answer {
    server.desk.read(|_| Ok(())).await?;
    Ok(json(&json!({"status": "ok"})))
}

async fn metrics(State(server): Shared) -> Response {
    let gauges = server.desk.read(|sequencer| metrics::gauges(sequencer.replica())).await;
    let text = server.metrics.text(gauges.ok());
    ([(CONTENT_TYPE, "text/plain; version=0.0.4")], text).into_response()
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
    ) -> Result<T, Problem> {
        self.rates.spend(key, cost as u32)?;
        let read = move |sequencer: &mut Sequencer| {
            sequencer.replica().active(key)?;
            work(sequencer)
        };
        Ok(self.desk.read(read).await?)
    }
}

async fn receive(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    let received = tokio::time::timeout(BODY_TIME, to_bytes(body, limit)).await;
    received.map_err(|_| Refusal::Malformed)?.map_err(|_| Refusal::Oversized)
}
