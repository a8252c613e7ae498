//! Signing in, by a one-time link or at the team's provider.

use crate::api::blocking;
use crate::problem::{Problem, Result, respond};
use crate::session::{NEW_LINK, read};
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use permit_oidc::{Attempt, Provider};
use permit_owner::Credentials;
use permit_owner::{Owner, Team};
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;

/// Some providers' codes are long.
const SIGN_IN_BYTES: usize = 8192;

#[derive(Clone)]
pub(crate) struct AppState {
    pub team: Team,
    provider: Arc<Result<Option<Provider>>>,
}

impl AppState {
    pub fn of(owner: Owner) -> Self {
        let provider = || Ok(owner.config().team.sign_in()?.map(Provider::new).transpose()?);
        Self { provider: Arc::new(provider()), team: Team::of(owner) }
    }

    /// With the address that it sends people back to.
    fn provider(&self) -> Result<(&Provider, String)> {
        let provider = self.provider.as_ref().as_ref().map_err(Clone::clone)?.as_ref();
        provider.zip(self.team.home().page_url()).ok_or_else(|| {
            Problem::new(StatusCode::NOT_FOUND, "this home has no sign-in provider", NEW_LINK)
        })
    }
}

/// Says whether there is a provider, or begins a sign-in there. The browser keeps all of its state.
pub(crate) async fn provider(State(door): State<AppState>, body: Body) -> Result<Response> {
    #[derive(Deserialize)]
    struct Asked {
        #[serde(default)]
        begin: bool,
    }
    if !read::<Asked>(body, SIGN_IN_BYTES).await?.begin {
        return Ok(respond(&json!({"offered": !matches!(*door.provider, Ok(None))})));
    }
    let (provider, back) = door.provider()?;
    let attempt = Attempt::begin(&back)?;
    let url = provider.authorization_url(&attempt).await?;
    Ok(respond(&json!({"url": url, "state": attempt.state(), "verifier": attempt.verifier})))
}

pub(crate) async fn sign_in(State(door): State<AppState>, body: Body) -> Result<Response> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Offer {
        Link { link: String },
        Code { code: String, verifier: String },
    }
    let session = match read(body, SIGN_IN_BYTES).await? {
        Offer::Link { link } => Credentials::of(door.team.home())
            .sign_in(&link)
            .map_err(Problem::for_anyone)?
            .ok_or_else(|| {
                let cause = "this link was used before, or has run out";
                Problem::new(StatusCode::UNAUTHORIZED, cause, NEW_LINK)
            })?,
        Offer::Code { code, verifier } => {
            let (provider, back) = door.provider()?;
            let attempt = Attempt::resume(&back, verifier)?;
            let token = provider.redeem(&attempt, code).await?;
            let identity = provider.verify(&token, &attempt.nonce).await?;
            blocking(move || Ok(door.team.sign_in(&identity)?)).await?
        }
    };
    Ok(respond(&json!({"session": session})))
}
