//! Who is asking. It is the only way for a handler to get at a memory.

use crate::Access;
use crate::problem::{Problem, Result, respond};
use axum::body::{Body, to_bytes};
use axum::extract::{FromRequestParts, State};
use axum::http::{StatusCode, request::Parts};
use axum::response::Response;
use permit_engine::Memory;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

/// Not a cookie, which a browser would give to every other port of this host as well. Nor
/// `Authorization`, so that no agent's token is ever looked at here.
const SESSION: &str = "permit-session";
const SIGN_IN_BYTES: usize = 1024;
const NEW_LINK: &str = "Run `permit page` in a terminal for a new link.";

pub(crate) struct Owner {
    pub memory: Memory,
    session: String,
}

impl FromRequestParts<Memory> for Owner {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, memory: &Memory) -> Result<Self> {
        let offered = request.headers.get(SESSION).and_then(|session| session.to_str().ok());
        match offered.filter(|session| Access::of(memory.home()).admits(session)) {
            Some(session) => Ok(Self { memory: memory.clone(), session: session.into() }),
            None => Err(signed_out()),
        }
    }
}

impl Owner {
    pub fn is_still_signed_in(&self) -> bool {
        Access::of(self.memory.home()).admits(&self.session)
    }
}

pub(crate) fn signed_out() -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "you are not signed in", NEW_LINK)
}

pub(crate) async fn sign_in(State(memory): State<Memory>, body: Body) -> Result<Response> {
    #[derive(Deserialize)]
    struct Offer {
        link: String,
    }
    let Offer { link } = read(body, SIGN_IN_BYTES).await?;
    let session = Access::of(memory.home()).sign_in(&link)?.ok_or_else(|| {
        let cause = "this link was used before, or has run out";
        Problem::new(StatusCode::UNAUTHORIZED, cause, NEW_LINK)
    })?;
    Ok(respond(&json!({"session": session})))
}

pub(crate) async fn sign_out(owner: Owner) -> Result<Response> {
    Access::of(owner.memory.home()).sign_out(&owner.session)?;
    Ok(respond(&json!({})))
}

pub(crate) async fn read<T: DeserializeOwned>(body: Body, limit: usize) -> Result<T> {
    let bytes = to_bytes(body, limit).await.map_err(|_| {
        let cause = format!("the request is over the limit of {limit} bytes");
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, cause, "Send less.")
    })?;
    serde_json::from_slice(&bytes)
        .map_err(|error| Problem::bad_request(format!("the request is malformed: {error}")))
}
