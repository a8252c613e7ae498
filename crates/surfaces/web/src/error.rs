//! Errors as the page shows them: a cause and a next step, both inert.

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use permit_display::line;
use permit_kernel::Refusal;
use permit_owner::ErrorKind;
use serde::Serialize;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a request failed, and what to do next.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ServerError"))]
pub(crate) struct Error {
    #[serde(skip)]
    status: StatusCode,
    cause: String,
    hint: String,
}

impl Error {
    pub fn new(status: StatusCode, cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status, cause: line(&cause.into()), hint: line(&hint.into()) }
    }

    pub fn bad_request(cause: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause, "Reload the page, and try again.")
    }

    pub fn missing(what: impl std::fmt::Display) -> Self {
        let hint = "It never existed, or was erased or evicted.";
        Self::new(StatusCode::NOT_FOUND, format!("there is no {what}"), hint)
    }

    /// For someone who is not signed in. The cause may name the database or a file.
    pub fn for_anyone(_: permit_owner::Error) -> Self {
        let hint = "Try again. `permit status` tells the operator why.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "the memory cannot be used now", hint)
    }

    pub fn with_hint(self, hint: &str) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

impl From<permit_owner::Error> for Error {
    fn from(error: permit_owner::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Tampered | ErrorKind::Other => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(
            status,
            error.to_string(),
            next_step(&error).map_or_else(|| error.hint(), Into::into),
        )
    }
}

/// The next step, where a view of the page takes it.
fn next_step(error: &permit_owner::Error) -> Option<&'static str> {
    match (error.kind(), error.refusal()) {
        (ErrorKind::Tampered, _) => {
            Some("The review page's Audit names what differs, and how to repair it.")
        }
        (_, Some(Refusal::Forgotten(_))) => Some("Restore it first, under Memory, Forgotten."),
        (_, Some(Refusal::TooManyPanes)) => Some("Answer some under Decide."),
        _ => None,
    }
}

impl From<permit_engine::Error> for Error {
    fn from(error: permit_engine::Error) -> Self {
        permit_owner::Error::from(error).into()
    }
}

impl From<permit_oidc::Error> for Error {
    fn from(error: permit_oidc::Error) -> Self {
        let is_refused = matches!(error, permit_oidc::Error::Refused(_));
        let status = if is_refused { StatusCode::UNAUTHORIZED } else { StatusCode::BAD_GATEWAY };
        Self::new(status, error.to_string(), error.hint())
    }
}

impl From<permit_sequencer::Error> for Error {
    fn from(error: permit_sequencer::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string(), error.hint())
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (self.status, respond(self)).into_response()
    }
}

pub(crate) fn respond(reply: impl Serialize) -> Response {
    ([(CONTENT_TYPE, "application/json")], serde_json::json!(reply).to_string()).into_response()
}
