//! Refusals and errors as HTTP responses.

use crate::Error;
use axum::Extension;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::response::{AppendHeaders, IntoResponse, Response};
use permit_member::Refusal;
use serde_json::{Value, json};
use std::sync::Arc;

pub(super) struct ApiError {
    status: StatusCode,
    code: &'static str,
    message: String,
}

/// Marks a response for the metrics.
#[derive(Clone)]
pub(super) struct Code(pub &'static str);

impl ApiError {
    pub fn no_route() -> Self {
        let message = "there is no such route; /openapi.json lists them".into();
        Self { status: StatusCode::NOT_FOUND, code: "no_route", message }
    }

    pub fn unavailable(why: &str) -> Self {
        let message = format!("{why}; sending the same again is safe");
        Self { status: StatusCode::SERVICE_UNAVAILABLE, code: "unavailable", message }
    }
}

impl From<Refusal> for ApiError {
    fn from(why: Refusal) -> Self {
        use Refusal::*;
        let status = match why {
            Oversized => StatusCode::PAYLOAD_TOO_LARGE,
            BadSignature | NoPass | Clock => StatusCode::UNAUTHORIZED,
            UnknownIdentity | Revoked | Left | WrongAuthor | BadInvitation | NotVouched
            | Expired => StatusCode::FORBIDDEN,
            Replayed | BrokenChain | Admitted | UnknownItem | OutOfBounds => StatusCode::CONFLICT,
            NoProvider => StatusCode::NOT_FOUND,
            TooFast => StatusCode::TOO_MANY_REQUESTS,
            Malformed | Version(_) | WrongText | EarlyEpoch | Flawed(_) => StatusCode::BAD_REQUEST,
        };
        Self { status, code: why.code(), message: why.to_string() }
    }
}

/// The cause of an error may name the database, so only the operator is told it.
impl From<Arc<Error>> for ApiError {
    fn from(error: Arc<Error>) -> Self {
        let unavailable = || Self::unavailable("it cannot use its log now");
        error.refusal().map_or_else(unavailable, Self::from)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let Self { status, code, message } = self;
        let will_pass =
            matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
        let retry = AppendHeaders(will_pass.then_some((RETRY_AFTER, "1")));
        (status, retry, Extension(Code(code)), json(&json!({"code": code, "message": message})))
            .into_response()
    }
}

pub(super) fn json(value: &Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}
