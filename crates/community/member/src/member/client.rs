//! The server's HTTP API, as a member calls it. Nothing that it returns is believed here.

use super::Membership;
use crate::{Application, Entry, Error, PAGE_ENTRIES, Pass, Result, TEXT_BYTES, Welcome};
use permit_base::http::{client_for, is_loopback, read_body};
use permit_base::{now_ms, root_cause};
use permit_oidc::Registration;
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, Url};
use serde::Deserialize;
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};

const RESPONSE_BYTES: usize = PAGE_ENTRIES * (TEXT_BYTES + 2048);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const READ_TIMEOUT: Duration = Duration::from_secs(15);
const REQUEST_TIMEOUT: Duration = Duration::from_mins(2);
const MESSAGE_CHARS: usize = 200;

/// A client of one server. Its methods block, so async code must call them on a thread of their own.
pub(super) struct Client {
    server: String,
    /// `None` until the home has joined.
    membership: Option<Membership>,
    http: reqwest::Client,
    runtime: Runtime,
}

/// Checks a server's address, and returns it in the form that is kept.
pub(super) fn checked_url(text: &str, allow_http: bool) -> Result<String> {
    let is_bare = |url: &Url| {
        url.query().or(url.fragment()).or(url.password()).is_none() && url.username().is_empty()
    };
    let url =
        Url::parse(text.trim()).ok().filter(is_bare).ok_or_else(|| Error::Address(text.into()))?;
    match url.scheme() {
        "http" if !allow_http && !is_loopback(&url) => Err(Error::PlainHttp(url.into())),
        "http" | "https" => Ok(url.as_str().trim_end_matches('/').into()),
        _ => Err(Error::Address(text.into())),
    }
}

impl Client {
    pub fn new(membership: &Membership) -> Result<Self> {
        Ok(Self { membership: Some(membership.clone()), ..Self::newcomer(&membership.url)? })
    }

    pub fn newcomer(server: &str) -> Result<Self> {
        let mut http = client_for(&Url::parse(server).map_err(unreachable)?);
        if server.starts_with("http:") {
            // Loading the system's roots would take longer than the whole sync.
            http = http.tls_certs_only([]);
        }
        let http = http
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT)
            .timeout(REQUEST_TIMEOUT)
            .build();
        let runtime = Builder::new_current_thread().enable_all().build();
        Ok(Self {
            server: server.into(),
            membership: None,
            http: http.map_err(unreachable)?,
            runtime: runtime.map_err(unreachable)?,
        })
    }

    pub fn welcome(&self) -> Result<Welcome> {
        let answer = self.request(self.http.get(self.url("provider")))?;
        serde_json::from_slice(&answer).map_err(|_| Error::Unsound("it names no provider"))
    }

    pub fn sign_in(
        &self,
        provider: Registration,
        nonce: String,
        show: &dyn Fn(&str),
    ) -> Result<String> {
        Ok(self.runtime.block_on(permit_oidc::sign_in_here(provider, nonce, show))?)
    }

    pub fn join(&self, application: &Application) -> Result<()> {
        let body = serde_json::to_vec(application)?;
        let request = self.http.post(self.url("members")).header(CONTENT_TYPE, "application/json");
        self.request(request.body(body)).map(drop)
    }

    pub fn send(&self, entries: &[Entry]) -> Result<()> {
        let mut body = Vec::new();
        entries.iter().for_each(|entry| entry.write(&mut body));
        let request = self.http.post(self.url("entries")).bearer_auth(self.pass());
        self.request(request.header(CONTENT_TYPE, "application/octet-stream").body(body)).map(drop)
    }

    pub fn checkpoint(&self) -> Result<Vec<u8>> {
        self.read("checkpoint")
    }

    pub fn page(&self, from: u64, limit: usize) -> Result<Vec<u8>> {
        self.read(&format!("entries?from={from}&limit={limit}"))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.request(self.http.get(self.url(path)).bearer_auth(self.pass()))
    }

    fn pass(&self) -> String {
        let sign = |it: &Membership| Pass::sign(&it.secret, it.community, now_ms());
        self.membership.as_ref().map(sign).unwrap_or_default()
    }

    fn url(&self, path: &str) -> String {
        format!("{}/v1/{path}", self.server)
    }

    fn request(&self, request: RequestBuilder) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        struct ErrorBody {
            code: String,
            message: String,
        }
        self.runtime.block_on(async {
            let mut response = request.send().await.map_err(unreachable)?;
            let body = read_body(&mut response, RESPONSE_BYTES).await.map_err(unreachable)?;
            let body = body.ok_or(Error::Unsound("it is too long"))?;
            if response.status().is_success() {
                return Ok(body);
            }
            Err(match serde_json::from_slice(&body) {
                Ok(ErrorBody { code, message }) => {
                    Error::Server { code, message: message.chars().take(MESSAGE_CHARS).collect() }
                }
                Err(_) => Error::Unreachable(format!("the answer is {}", response.status())),
            })
        })
    }
}

fn unreachable(error: impl std::error::Error) -> Error {
    Error::Unreachable(root_cause(&error))
}
