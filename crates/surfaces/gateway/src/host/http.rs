//! Hosts over streamable HTTP.

use super::SharedState;
use super::session::Session;
use crate::wire::{check_width, mark_arguments, too_large};
use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use permit_kernel::limits::MESSAGE_BYTES;
use rmcp::model::{ErrorData, JsonRpcError, RequestId};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use std::sync::Arc;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// Hosts sit idle for hours, and few of them recover from a session that was forgotten.
const SESSION_IDLE: Duration = Duration::from_secs(7 * 24 * 3600);

/// What the server knows of one request, as an extension of it. A call is handled in its session's
/// task, which would otherwise see neither.
#[derive(Clone)]
pub struct HttpRequest {
    /// Cancelled when the host hangs up.
    pub gone: CancellationToken,
    pub span: tracing::Span,
}

pub(crate) fn routes(
    shared: SharedState,
    has_sessions: bool,
    streams: CancellationToken,
) -> Router {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_IDLE);
    let config = StreamableHttpServerConfig::default()
        // The server checks this for every route.
        .disable_allowed_hosts()
        .with_legacy_session_mode(has_sessions)
        .with_json_response(true)
        .with_max_request_body_bytes(MESSAGE_BYTES)
        .with_cancellation_token(streams);
    let session = move || Ok(Session::of_token(shared.clone()));
    Router::new()
        .route_service("/mcp", StreamableHttpService::new(session, Arc::new(sessions), config))
}

/// The refusal of a body with too many bytes or JSON values. As a response, it is a JSON-RPC error.
pub struct Oversized {
    id: Option<RequestId>,
    error: ErrorData,
}

impl Oversized {
    /// Says which limit it is over.
    pub fn message(&self) -> &str {
        &self.error.message
    }
}

impl IntoResponse for Oversized {
    fn into_response(self) -> Response {
        let body =
            serde_json::to_string(&JsonRpcError::new(self.id, self.error)).unwrap_or_default();
        (StatusCode::PAYLOAD_TOO_LARGE, [(CONTENT_TYPE, "application/json")], body).into_response()
    }
}

/// Reads an agent's request whole, and marks the numbers in a call that parsing would round.
pub async fn read_within_limits(body: Body) -> Result<Body, Oversized> {
    let over_limit = || Oversized { id: None, error: too_large() };
    if body.size_hint().lower() > MESSAGE_BYTES as u64 {
        return Err(over_limit());
    }
    // The only other cause is a broken connection, and then nobody reads the answer.
    let bytes = to_bytes(body, MESSAGE_BYTES).await.map_err(|_| over_limit())?;
    check_width(&bytes).map_err(|refused| Oversized { id: refused.id, error: refused.error })?;
    let marked = mark_arguments(&bytes);
    Ok(if marked.len() == bytes.len() { bytes.clone().into() } else { marked.to_vec().into() })
}
