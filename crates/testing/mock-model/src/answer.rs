//! What a script can make the server say.

use crate::dialects::Dialect;
use axum::body::Body;
use axum::response::Response;
use serde_json::{Value, json};
use std::convert::Infallible;

/// One response of the mock server: text, calls, an error or silence.
#[derive(Debug, Clone)]
pub struct Answer {
    kind: Kind,
    headers: Vec<(String, String)>,
}

#[derive(Debug, Clone)]
enum Kind {
    Said(Said),
    Raw { status: u16, content_type: String, body: String },
    Silence,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Said {
    pub text: String,
    pub calls: Vec<(String, Value)>,
    pub input_tokens: u64,
    pub is_cut_off: bool,
    pub is_broken_off: bool,
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Kind::Said(Said { text: text.into(), input_tokens: 10, ..Said::default() }))
    }

    pub fn calls(calls: &[(&str, Value)]) -> Self {
        Self::text("").and_calls(calls)
    }

    pub fn and_calls(self, calls: &[(&str, Value)]) -> Self {
        let calls = calls.iter().map(|(name, arguments)| (name.to_string(), arguments.clone()));
        self.changed(|said| said.calls.extend(calls))
    }

    /// The model reached its limit of tokens.
    pub fn cut_off(self) -> Self {
        self.changed(|said| said.is_cut_off = true)
    }

    /// A stream that ends before its last events.
    pub fn broken_off(self) -> Self {
        self.changed(|said| said.is_broken_off = true)
    }

    /// The size of the prompt that the server reports, in place of 10.
    pub fn input_tokens(self, count: u64) -> Self {
        self.changed(|said| said.input_tokens = count)
    }

    pub fn error(status: u16, message: &str) -> Self {
        let body = json!({"type": "error", "error": {"type": "error", "message": message}});
        Self::raw(status, "application/json", body.to_string())
    }

    pub fn raw(status: u16, content_type: &str, body: impl Into<String>) -> Self {
        Self::new(Kind::Raw { status, content_type: content_type.into(), body: body.into() })
    }

    /// No answer, ever.
    pub fn silence() -> Self {
        Self::new(Kind::Silence)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn new(kind: Kind) -> Self {
        Self { kind, headers: Vec::new() }
    }

    fn changed(mut self, change: impl FnOnce(&mut Said)) -> Self {
        if let Kind::Said(said) = &mut self.kind {
            change(said);
        }
        self
    }

    /// `number` counts the requests, and keeps the ids of calls apart.
    pub(crate) async fn respond(self, path: &str, is_stream: bool, number: usize) -> Response {
        let (status, content_type, chunks) = match (self.kind, Dialect::at(path)) {
            (Kind::Silence, _) => std::future::pending().await,
            (Kind::Raw { status, content_type, body }, _) => (status, content_type, vec![body]),
            (Kind::Said(_), None) => (404, "text/plain".into(), vec![format!("no route {path}")]),
            (Kind::Said(said), Some(dialect)) if is_stream => {
                (200, dialect.stream_type().into(), dialect.stream(&said, number))
            }
            (Kind::Said(said), Some(dialect)) => {
                (200, "application/json".into(), vec![dialect.whole(&said, number).to_string()])
            }
        };
        let mut response = Response::builder().status(status).header("content-type", content_type);
        for (name, value) in self.headers {
            response = response.header(name, value);
        }
        let chunks = futures::stream::iter(chunks.into_iter().map(Ok::<_, Infallible>));
        response.body(Body::from_stream(chunks)).unwrap_or_default()
    }
}
