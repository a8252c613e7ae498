//! One model, and the course of one question to it.

use crate::dialect::{self, Body};
use crate::draft::Draft;
use crate::error::{says_context_is_full, server_message};
use crate::receive::Framing;
use crate::retry::Retry;
use crate::{Completion, Error, ModelConfig, Provider, Request, receive};
use futures::TryStreamExt;
use permit_base::{http, root_cause};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode, Url};
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout_at};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

type OnText<'a> = &'a mut (dyn FnMut(&str) + Send);

/// A client for one model. It holds the key, so it has no `Debug`. Clones share their connections.
#[derive(Clone)]
pub struct Model(Arc<Inner>);

struct Inner {
    config: ModelConfig,
    url: Url,
    key: Option<String>,
    client: Client,
}

impl Model {
    /// Reads the key from the environment, and sends nothing.
    pub fn new(config: &ModelConfig) -> Result<Self, Error> {
        config.check().map_err(Error::Config)?;
        let url = config.url().map_err(Error::Config)?;
        let key = config.key()?;
        let client = http::client_for(&url)
            .default_headers(headers(config.provider, key.as_deref()))
            .connect_timeout(CONNECT_TIMEOUT);
        let client = client.build().map_err(|error| Error::Unreachable(root_cause(&error)))?;
        Ok(Self(Arc::new(Inner { config: config.clone(), url, key, client })))
    }

    pub fn name(&self) -> &str {
        &self.0.config.model
    }

    pub fn context_tokens(&self) -> usize {
        self.0.config.context() as usize
    }

    /// True only if the request and its answer surely fit: each byte is counted as a token.
    pub fn fits(&self, request: &Request) -> bool {
        request.most_tokens() + self.max_tokens(request) as usize <= self.context_tokens()
    }

    /// The same for ordinary prose and JSON, at three bytes to a token. Hostile text defeats it.
    pub fn likely_fits(&self, request: &Request) -> bool {
        request.most_tokens() / 3 + self.max_tokens(request) as usize <= self.context_tokens()
    }

    pub async fn complete(&self, request: &Request) -> Result<Completion, Error> {
        self.ask(request, None).await
    }

    /// Hands over the text as it comes, never twice. An error may still follow it.
    pub async fn stream(
        &self,
        request: &Request,
        on_text: OnText<'_>,
    ) -> Result<Completion, Error> {
        self.ask(request, Some(on_text)).await
    }

    fn max_tokens(&self, request: &Request) -> u32 {
        request.max_tokens.unwrap_or(u32::MAX).min(self.0.config.max_output())
    }

    async fn ask(
        &self,
        request: &Request,
        mut on_text: Option<OnText<'_>>,
    ) -> Result<Completion, Error> {
        let Inner { config, key, .. } = &*self.0;
        let mut body = dialect::body(config, request, self.max_tokens(request), on_text.is_some());
        let deadline = Instant::now() + config.time_limit();
        let mut retries = 0;
        loop {
            let attempt = async {
                let response = self.send(&mut body).await?;
                self.read(response, request, &mut on_text).await
            };
            let (error, retry) = match timeout_at(deadline, attempt).await {
                Ok(Ok(completion)) => return Ok(completion),
                Ok(Err(failure)) => failure,
                Err(_) => return Err(Error::TimedOut(config.time_limit())),
            };
            match retry.pause(retries).filter(|pause| Instant::now() + *pause < deadline) {
                Some(pause) => sleep(pause).await,
                None => return Err(error.without(key.as_deref())),
            }
            retries += 1;
        }
    }

    async fn send(&self, body: &mut Body) -> Result<Response, (Error, Retry)> {
        let Inner { client, url, .. } = &*self.0;
        loop {
            let response = client.post(url.clone()).json(body).send().await.map_err(|error| {
                (Error::Unreachable(format!("{url}: {}", root_cause(&error))), Retry::Soon)
            })?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let retry = Retry::advised(status, response.headers());
            let text = receive::server_message(response).await;
            let refusal = serde_json::from_str(&text).unwrap_or(Value::Null);
            if says_context_is_full(&text) {
                return Err((Error::ContextFull, Retry::Never));
            }
            if status != StatusCode::BAD_REQUEST || !dialect::give_way(body, &refusal) {
                let said =
                    Some(server_message(&refusal).unwrap_or(&text)).filter(|it| !it.is_empty());
                let message = said.or(status.canonical_reason()).unwrap_or("no reason").to_owned();
                return Err((Error::Status { status: status.as_u16(), message }, retry));
            }
        }
    }

    async fn read(
        &self,
        response: Response,
        request: &Request,
        on_text: &mut Option<OnText<'_>>,
    ) -> Result<Completion, (Error, Retry)> {
        let config = &self.0.config;
        let mut shown = 0;
        let read = async {
            let mut draft = Draft::default();
            let is_whole = Framing::of(&response) == Framing::Whole;
            let mut parts = receive::parts(response);
            while let Some(part) = parts.try_next().await? {
                dialect::read(config.provider, &part, &mut draft)?;
                let new = draft.text.get(shown..).filter(|new| !new.is_empty());
                if let (Some(on_text), Some(new)) = (on_text.as_mut(), new) {
                    on_text(new);
                    shown = draft.text.len();
                }
            }
            if is_whole && draft.ending.is_none() {
                return Err(Error::Malformed("the server's JSON holds no answer".into()));
            }
            draft.finish(request, config.context())
        };
        read.await.map_err(|error| match error {
            Error::Interrupted(_) if shown == 0 => (error, Retry::Soon),
            _ => (error, Retry::Never),
        })
    }
}

fn headers(provider: Provider, key: Option<&str>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let (name, scheme) = match provider {
        Provider::Anthropic => {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
            ("x-api-key", "")
        }
        Provider::OpenAi | Provider::Ollama => ("authorization", "Bearer "),
    };
    if let Some(mut value) = key.and_then(|key| HeaderValue::try_from([scheme, key].concat()).ok())
    {
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    headers
}
