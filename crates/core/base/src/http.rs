//! How permit calls an HTTP server that the owner has named.

use reqwest::{Client, ClientBuilder, Response, Url, redirect, retry};
use std::net::IpAddr;

/// A client that sends each request once, and to that server alone. A redirect would carry the
/// credentials elsewhere, a retry could repeat a call, and no proxy belongs before this machine.
pub fn client_for(server: &Url) -> ClientBuilder {
    let client = Client::builder().redirect(redirect::Policy::none()).retry(retry::never());
    if is_loopback(server) { client.no_proxy() } else { client }
}

/// Whether the address is on this machine.
pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The whole body, or `None` as soon as it is over `limit` bytes.
pub async fn read_body(response: &mut Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
