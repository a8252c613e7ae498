//! Hosts over streamable HTTP, and the model proxy, behind the agent's token.

use super::session::Session;
use crate::Error;
use crate::running::{Running, Shared};
use crate::wire::{check_width, too_large};
use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode, request::Parts, uri::Authority};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures::StreamExt;
use permit_engine::Memory;
use permit_kernel::limits::MESSAGE_BYTES;
use rmcp::model::{ErrorData, JsonRpcError, RequestId};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// Hosts sit idle for hours, and few of them recover from a session that was forgotten.
const SESSION_IDLE: Duration = Duration::from_secs(7 * 24 * 3600);
/// How long the last answers get to reach their hosts.
const FAREWELL: Duration = Duration::from_millis(500);

/// Serves MCP at `/mcp` and the model proxy at `/v1` until `shutdown`. MCP requests that need no
/// person are then finished.
///
/// `for_owner` gets the same checks of `Host` and `Origin`, and must do its own signing in.
pub async fn serve_http(
    memory: Memory,
    for_owner: Router,
    listener: TcpListener,
    shutdown: impl Future<Output = ()> + Send + 'static,
) -> Result<(), Error> {
    let address = listener.local_addr().map_err(Error::Listen)?.ip();
    tokio::pin!(shutdown);
    let running = tokio::select! {
        running = Running::start(memory) => running?,
        () = &mut shutdown => return Ok(()),
    };
    let streams = CancellationToken::new();
    let _streams_end = streams.clone().drop_guard();
    let routes = for_agents(&running.shared, streams).merge(for_owner);
    let routes = routes.layer(from_fn_with_state(address, refuse_foreign));
    // A stream's small writes would each wait for the last one's acknowledgement.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let closing = running.shared.closing.clone().cancelled_owned();
    let server = axum::serve(listener, routes).with_graceful_shutdown(closing);
    let server = AbortOnDropHandle::new(tokio::spawn(server.into_future()));

    shutdown.await;
    running.stop().await;
    let _ = tokio::time::timeout(FAREWELL, server).await;
    Ok(())
}

fn for_agents(shared: &Shared, streams: CancellationToken) -> Router {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_IDLE);
    let config = StreamableHttpServerConfig::default()
        // `refuse_foreign` checks this for every route.
        .disable_allowed_hosts()
        .with_json_response(true)
        .with_max_request_body_bytes(MESSAGE_BYTES)
        .with_cancellation_token(streams);
    let for_sessions = shared.clone();
    let session = move || Ok(Session::of_token(for_sessions.clone()));
    Router::new()
        .route_service("/mcp", StreamableHttpService::new(session, Arc::new(sessions), config))
        .merge(permit_proxy::routes(shared.engine.clone(), shared.closing.clone()))
        .route_layer(from_fn(bound_body))
        .route_layer(from_fn_with_state(shared.clone(), admit_agent))
}

/// The connection that a request came on. A session of the earlier revisions outlives it.
#[derive(Clone)]
pub(super) struct Connection {
    pub gone: CancellationToken,
}

async fn admit_agent(State(shared): State<Shared>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let home = shared.engine.memory().home();
    // Where Anthropic's SDKs put their key.
    let key = parts.headers.get("x-api-key").filter(|_| is_for_proxy(&parts));
    let mut offered =
        bearer(&parts.headers).into_iter().chain(key.and_then(|key| key.to_str().ok()));
    if !offered.any(|token| home.accepts_token(token)) {
        return ([(WWW_AUTHENTICATE, "Bearer")], unauthorized(&parts)).into_response();
    }
    if is_for_proxy(&parts) {
        return next.run(Request::from_parts(parts, body)).await;
    }
    let gone = shared.closing.child_token();
    parts.extensions.insert(Connection { gone: gone.clone() });
    // The server drops this future, or later the body, when the host hangs up.
    let connected = gone.drop_guard();
    next.run(Request::from_parts(parts, body)).await.map(|body| {
        Body::from_stream(body.into_data_stream().inspect(move |_| {
            let _held = &connected;
        }))
    })
}

fn is_for_proxy(request: &Parts) -> bool {
    request.uri.path().starts_with("/v1")
}

fn unauthorized(request: &Parts) -> Response {
    if is_for_proxy(request) {
        let advice = "Use the token that `permit token` prints as the API key.";
        return permit_proxy::refusal(request, StatusCode::UNAUTHORIZED, advice);
    }
    let advice = "Send `Authorization: Bearer TOKEN`, with the token that `permit token` prints.\n";
    (StatusCode::UNAUTHORIZED, advice).into_response()
}

async fn bound_body(request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    if body.size_hint().lower() > MESSAGE_BYTES as u64 {
        return over_limit(&parts, None, too_large());
    }
    // The only other cause is a broken connection, and then nobody reads the answer.
    let Ok(body) = to_bytes(body, MESSAGE_BYTES).await else {
        return over_limit(&parts, None, too_large());
    };
    match check_width(&body) {
        Ok(()) => next.run(Request::from_parts(parts, body.into())).await,
        Err(refused) => over_limit(&parts, refused.id, refused.error),
    }
}

fn over_limit(request: &Parts, id: Option<RequestId>, error: ErrorData) -> Response {
    if is_for_proxy(request) {
        return permit_proxy::refusal(request, StatusCode::PAYLOAD_TOO_LARGE, &error.message);
    }
    let body = serde_json::to_string(&JsonRpcError::new(id, error)).unwrap_or_default();
    (StatusCode::PAYLOAD_TOO_LARGE, [(CONTENT_TYPE, "application/json")], body).into_response()
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

async fn refuse_foreign(State(address): State<IpAddr>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    if !names_us(host, address) {
        let advice = "The Host header must be localhost or this server's IP address.\n";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    let own = format!("http://{host}");
    let mut origins = headers.get_all(ORIGIN).iter();
    if !origins.all(|origin| origin.as_bytes().eq_ignore_ascii_case(own.as_bytes())) {
        return (StatusCode::FORBIDDEN, "Pages of another origin may not call this server.\n")
            .into_response();
    }
    next.run(request).await
}

/// No other name will do, since a web page can point a name of its own at this machine.
fn names_us(host: &str, listening: IpAddr) -> bool {
    let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
        return false;
    };
    match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address == listening || listening.is_unspecified(),
        Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::names_us;

    #[test]
    fn only_localhost_and_our_own_addresses_name_us() {
        let cases = [
            ("LocalHost:80", "127.0.0.1", true),
            ("[::1]:80", "127.0.0.1", true),
            ("192.0.2.1:80", "192.0.2.1", true),
            ("192.0.2.1", "0.0.0.0", true),
            ("192.0.2.1:80", "127.0.0.1", false),
            ("example.com", "0.0.0.0", false),
            ("localhost.example.com", "127.0.0.1", false),
            ("example.com@localhost", "127.0.0.1", false),
            ("", "127.0.0.1", false),
        ];
        for (host, listening, expected) in cases {
            assert_eq!(names_us(host, listening.parse().unwrap()), expected, "{host}");
        }
    }
}
