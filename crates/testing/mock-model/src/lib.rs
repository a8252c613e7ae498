//! A scripted, recording model server on loopback, for tests. It speaks OpenAI's Chat Completions,
//! Anthropic's Messages and Ollama's chat, streaming or not, as the request asks.

mod answer;
mod dialects;
mod embedding;

pub use answer::Answer;
pub use embedding::write_embedding_model;

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Uri};
use serde_json::Value;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::runtime::{Builder, Runtime};

type Seen = Mutex<Vec<(HeaderMap, Value)>>;

/// The mock server, which stops when it is dropped.
pub struct MockModel {
    address: SocketAddr,
    seen: Arc<Seen>,
    runtime: Option<Runtime>,
}

impl MockModel {
    /// `script` gets each request's body, on a thread where it may block.
    #[expect(clippy::expect_used, reason = "a test cannot go on without its server")]
    pub fn start(script: impl Fn(&Value) -> Answer + Send + Sync + 'static) -> Self {
        Self::try_start(Arc::new(script)).expect("the stand-in could not listen on loopback")
    }

    fn try_start(script: Arc<dyn Fn(&Value) -> Answer + Send + Sync>) -> std::io::Result<Self> {
        let seen = Arc::new(Seen::default());
        let record = seen.clone();
        let serve = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let body: Value = serde_json::from_slice(&body).unwrap_or_default();
            let is_stream = body.get("stream") == Some(&Value::Bool(true));
            let number = {
                let mut seen = lock(&record);
                seen.push((headers, body.clone()));
                seen.len()
            };
            let answer = tokio::task::spawn_blocking(move || script(&body)).await;
            let answer = answer.unwrap_or_else(|_| Answer::error(400, "the script panicked"));
            answer.respond(uri.path(), is_stream, number).await
        };
        let router = Router::new().fallback(serve).layer(DefaultBodyLimit::disable());
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        runtime.spawn(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
        });
        Ok(Self { address, seen, runtime: Some(runtime) })
    }

    /// It suits all three providers.
    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The bodies so far, in order.
    pub fn requests(&self) -> Vec<Value> {
        lock(&self.seen).iter().map(|(_, body)| body.clone()).collect()
    }

    /// That header of each request so far.
    pub fn header(&self, name: &str) -> Vec<Option<String>> {
        let find = |headers: &HeaderMap| Some(headers.get(name)?.to_str().ok()?.to_owned());
        lock(&self.seen).iter().map(|(headers, _)| find(headers)).collect()
    }
}

impl Drop for MockModel {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

fn lock(seen: &Seen) -> MutexGuard<'_, Vec<(HeaderMap, Value)>> {
    seen.lock().unwrap_or_else(PoisonError::into_inner)
}
