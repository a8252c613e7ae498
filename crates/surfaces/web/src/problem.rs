//! Errors as the page shows them: a cause and a next step, both inert.

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use permit_display::line;
use permit_owner::{Error, ErrorKind};
use serde_json::{Value, json};

pub(crate) type Result<T = Value> = std::result::Result<T, Problem>;

#[derive(Debug, Clone)]
pub(crate) struct Problem {
    status: StatusCode,
    cause: String,
    hint: String,
}

impl Problem {
    pub fn new(status: StatusCode, cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status, cause: cause.into(), hint: hint.into() }
    }

    pub fn bad_request(cause: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause, "Reload the page, and try again.")
    }

    pub fn missing(what: impl std::fmt::Display) -> Self {
        let hint = "It never existed, or was erased or evicted.";
        Self::new(StatusCode::NOT_FOUND, format!("there is no {what}"), hint)
    }

    /// For someone who is not signed in. The cause may name the database or a file.
    pub fn for_anyone(_: Error) -> Self {
        let hint = "Try again. `permit status` tells the operator why.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "the memory cannot be used now", hint)
    }

    pub fn with_hint(self, hint: &str) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn to_json(&self) -> Value {
        json!({"cause": line(&self.cause), "hint": line(&self.hint)})
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Other => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error.to_string(), error.hint())
    }
}

impl From<permit_engine::Error> for Problem {
    fn from(error: permit_engine::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<permit_oidc::Error> for Problem {
    fn from(error: permit_oidc::Error) -> Self {
        let is_refused = matches!(error, permit_oidc::Error::Refused(_));
        let status = if is_refused { StatusCode::UNAUTHORIZED } else { StatusCode::BAD_GATEWAY };
        Self::new(status, error.to_string(), error.hint())
    }
}

impl From<permit_sequencer::Error> for Problem {
    fn from(error: permit_sequencer::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string(), error.hint())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, respond(&self.to_json())).into_response()
    }
}

pub(crate) fn respond(value: &Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}
