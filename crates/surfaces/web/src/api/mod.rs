//! What a signed-in page can ask. Each endpoint takes one JSON object and gives another.
//!
//! A string in an answer is our own words, or an id. Anybody else's text is a zone of
//! [`permit_display::web`], apart from the `raw` text that fills an editor.

mod activity;
mod audit;
mod blocks;
mod community;
mod editing;
mod lineage;
mod panes;
mod pulse;
mod removal;
mod transcript;

use crate::problem::{Problem, Result, respond};
use crate::session::{self, SignedIn};
use crate::sign_in::{self, AppState};
use axum::Router;
use axum::body::Body;
use axum::http::StatusCode;
use axum::routing::{MethodRouter, post};
use permit_kernel::limits::MESSAGE_BYTES;
use permit_owner::Owner;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::str::FromStr;

pub(crate) fn routes() -> Router<AppState> {
    let endpoints = [
        ("sign-in", post(sign_in::sign_in)),
        ("provider", post(sign_in::provider)),
        ("sign-out", post(session::sign_out)),
        ("pulse", post(pulse::wait)),
        ("pane", endpoint(panes::show)),
        ("decide", endpoint(panes::decide)),
        ("shelf", endpoint(blocks::shelf)),
        ("search", endpoint(blocks::search)),
        ("block", endpoint(blocks::whole)),
        ("imports", endpoint(blocks::imports)),
        ("import-batch", endpoint(blocks::import_batch)),
        ("tools", endpoint(blocks::tools)),
        ("add", endpoint(editing::add)),
        ("correct", endpoint(editing::correct)),
        ("review", endpoint(editing::review)),
        ("mark", endpoint(editing::mark)),
        ("lineage", endpoint(lineage::trace)),
        ("revoke", endpoint(removal::revoke)),
        ("undo-revocation", endpoint(removal::undo_revocation)),
        ("erase", endpoint(removal::erase)),
        ("community", endpoint(community::standing)),
        ("shared", endpoint(community::items)),
        ("check-item", endpoint(community::check)),
        ("identities", endpoint(community::identities)),
        ("community-risk", endpoint(community::risk)),
        ("community-log", endpoint(community::log)),
        ("transcript", endpoint(transcript::page)),
        ("activity", endpoint(activity::count)),
        ("audit", endpoint(audit::state)),
        ("run-audit", post(audit::run)),
    ];
    let mount = |router: Router<_>, (name, handler)| router.route(&format!("/api/{name}"), handler);
    endpoints.into_iter().fold(Router::new(), mount)
}

/// The owner is known before any of the body is read.
fn endpoint<A>(answer: fn(&Owner, A) -> Result) -> MethodRouter<AppState>
where
    A: DeserializeOwned + Send + 'static,
{
    post(async move |signed_in: SignedIn, body: Body| {
        let asked = session::read(body, MESSAGE_BYTES).await?;
        blocking(move || answer(&signed_in.owner, asked)).await.map(|value| respond(&value))
    })
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| {
        let hint = "History shows how far it got.";
        Err(Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the work was interrupted", hint))
    })
}

/// For an endpoint that takes nothing.
#[derive(Deserialize)]
struct Nothing {}

fn parse<T: FromStr<Err: Display>>(id: &str) -> Result<T> {
    id.parse().map_err(|error: T::Err| Problem::bad_request(error.to_string()))
}
