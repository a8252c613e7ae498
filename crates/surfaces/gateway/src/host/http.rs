//! Hosts over streamable HTTP, and the model proxy, behind the agents' tokens.

use super::foreign::{Ours, refuse_foreign};
use super::tenants::Tenants;
use crate::Error;
use crate::wire::{check_width, mark_arguments, too_large};
use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode, request::Parts};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::serve::ListenerExt;
use futures::StreamExt;
use permit_engine::report;
use permit_engine::{Home, Memory, Secret, Team};
use permit_kernel::limits::MESSAGE_BYTES;
use rmcp::model::{ErrorData, JsonRpcError, RequestId};
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tower::ServiceExt;

/// How long the last answers get to reach their hosts.
const FAREWELL: Duration = Duration::from_millis(500);

/// Serves MCP at `/mcp` and the model proxy at `/v1` until `shutdown`, to each token its own user's
/// memory. MCP requests that need no person are then finished.
///
/// `for_owner` gets the same checks of `Host` and `Origin`, and must do its own signing in.
pub async fn serve_http(
    memory: Memory,
    for_owner: Router,
    listener: TcpListener,
    shutdown: impl Future<Output = ()> + Send + 'static,
) -> Result<(), Error> {
    let (address, home) =
        (listener.local_addr().map_err(Error::Listen)?.ip(), memory.home().clone());
    let (streams, closing) = (CancellationToken::new(), CancellationToken::new());
    let _streams_end = streams.clone().drop_guard();
    let tenants = Arc::new(Tenants::new(Team::of(memory), streams));
    tokio::pin!(shutdown);
    tokio::select! {
        owner = tenants.of(&home) => drop(owner?),
        () = &mut shutdown => return Ok(()),
    };
    let for_agents = ["/mcp", "/v1", "/v1/", "/v1/{*rest}"].into_iter();
    let for_agents =
        for_agents.fold(Router::new(), |routes, path| routes.route(path, any(dispatch)));
    let ours = Ours { address, origin: home.origin().map(Into::into) };
    let routes = for_agents.with_state(tenants.clone()).merge(for_owner);
    let routes = routes.layer(from_fn_with_state(ours, refuse_foreign));
    // A stream's small writes would each wait for the last one's acknowledgement.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let server =
        axum::serve(listener, routes).with_graceful_shutdown(closing.clone().cancelled_owned());
    let server = AbortOnDropHandle::new(tokio::spawn(server.into_future()));

    tokio::select! { () = shutdown => {} () = tenants.tend() => {} }
    closing.cancel();
    tenants.stop_all().await;
    let _ = tokio::time::timeout(FAREWELL, server).await;
    Ok(())
}

/// The connection that a request came on. A session of the earlier revisions outlives it.
#[derive(Clone)]
pub(super) struct Connection {
    pub gone: CancellationToken,
}

async fn dispatch(State(tenants): State<Arc<Tenants>>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let tenant = match holder(tenants.team.home(), &parts) {
        Ok(Some(home)) => tenants.of(&home).await,
        Ok(None) => return ([(WWW_AUTHENTICATE, "Bearer")], unauthorized(&parts)).into_response(),
        Err(error) => Err(error.into()),
    };
    let tenant = match tenant {
        Ok(tenant) => tenant,
        Err(error) => return unavailable(&parts, &error),
    };
    let gone = tenant.closing.child_token();
    // Or the tenant's router would add its path parameters to ours.
    parts.extensions.clear();
    parts.extensions.insert(Connection { gone: gone.clone() });
    // The server drops this future, or later the body, when the host hangs up.
    let connected = gone.drop_guard();
    let Ok(response) = tenant.routes.clone().oneshot(Request::from_parts(parts, body)).await;
    if response.body().size_hint().exact().is_some() {
        return response;
    }
    response.map(|body| {
        Body::from_stream(body.into_data_stream().inspect(move |_| {
            let _held = (&connected, &tenant);
        }))
    })
}

fn holder(home: &Home, request: &Parts) -> permit_engine::Result<Option<Home>> {
    // Where Anthropic's SDKs put their key.
    let key = request.headers.get("x-api-key").filter(|_| is_for_proxy(request));
    let mut offered =
        bearer(&request.headers).into_iter().chain(key.and_then(|key| key.to_str().ok()));
    offered.find_map(|token| home.holder(Secret::Token, token).transpose()).transpose()
}

/// The cause may name the database, so it goes to the operator alone.
fn unavailable(request: &Parts, error: &Error) -> Response {
    if let Error::Engine(error) = error {
        report(error);
    }
    let advice = "The memory cannot be used now, and nothing ran. Try again.";
    match is_for_proxy(request) {
        true => permit_proxy::refusal(request, StatusCode::SERVICE_UNAVAILABLE, advice),
        false => (StatusCode::SERVICE_UNAVAILABLE, advice).into_response(),
    }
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

pub(super) async fn bound_body(request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    if body.size_hint().lower() > MESSAGE_BYTES as u64 {
        return over_limit(&parts, None, too_large());
    }
    // The only other cause is a broken connection, and then nobody reads the answer.
    let Ok(body) = to_bytes(body, MESSAGE_BYTES).await else {
        return over_limit(&parts, None, too_large());
    };
    match check_width(&body) {
        Ok(()) => {
            let marked = mark_arguments(&body);
            let body =
                if marked.len() == body.len() { body.clone() } else { marked.to_vec().into() };
            next.run(Request::from_parts(parts, body.into())).await
        }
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
