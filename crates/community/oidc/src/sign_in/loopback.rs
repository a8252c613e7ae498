//! Signing in from a terminal: the browser comes back to a port of this machine (RFC 8252).

use crate::{Attempt, Error, Provider, Registration, Result};
use axum::extract::RawQuery;
use axum::http::StatusCode;
use axum::{Router, routing::get};
use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::timeout;

const TIMEOUT: Duration = Duration::from_mins(10);

/// Gives `show` the address for the person to open. Returns an ID token with this nonce.
pub async fn sign_in_here(
    registration: Registration,
    nonce: String,
    show: impl FnOnce(&str),
) -> Result<String> {
    let provider = Provider::new(registration)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(Error::refused)?;
    let address = listener.local_addr().map_err(Error::refused)?;
    let mut attempt = Attempt::begin(&format!("http://{address}/"))?;
    attempt.nonce = nonce;
    show(&provider.authorization_url(&attempt).await?);

    let (sender, mut receiver) = unbounded_channel();
    let state = attempt.state();
    let on_redirect = async move |RawQuery(query): RawQuery| {
        let pairs = url::form_urlencoded::parse(query.as_deref().unwrap_or_default().as_bytes());
        let answer: HashMap<_, _> = pairs.into_owned().collect();
        // Any page may send a browser here, and must not end the wait.
        if answer.get("state") != Some(&state) {
            return (StatusCode::BAD_REQUEST, "This is not the sign-in that permit waits for.");
        }
        let _ = sender.send(answer);
        (StatusCode::OK, "You can close this tab, and go back to the terminal.")
    };
    let server = axum::serve(listener, Router::new().route("/", get(on_redirect)));
    let server = tokio::spawn(server.into_future());
    let answer = timeout(TIMEOUT, receiver.recv()).await;
    server.abort();
    let late = || Error::Refused("nobody signed in within ten minutes".into());
    let mut answer = answer.ok().flatten().ok_or_else(late)?;
    match answer.remove("code") {
        Some(code) => provider.redeem(&attempt, code).await,
        None => Err(Error::Refused(answer.remove("error").unwrap_or_default())),
    }
}
