//! Refuses the requests that another site's page makes a browser send.

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{StatusCode, uri::Authority};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use std::net::IpAddr;

/// The names under which this server may be reached.
#[derive(Clone)]
pub(crate) struct OwnOrigin {
    pub address: IpAddr,
    /// The origin of a reverse proxy in front.
    pub of_proxy: Option<String>,
}

pub(crate) async fn refuse_foreign(
    State(OwnOrigin { address, of_proxy }): State<OwnOrigin>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_direct = names_us(host, address);
    let proxy = of_proxy.as_deref().and_then(|origin| Some(origin.split_once("://")?.1));
    if !is_direct && !proxy.is_some_and(|proxy| proxy.eq_ignore_ascii_case(host)) {
        let advice = "The Host header must be localhost, this server's IP address, or that of `url` under [team].\n";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    let own = [is_direct.then(|| format!("http://{host}")), of_proxy];
    let is_own =
        |given: &[u8]| own.iter().flatten().any(|own| given.eq_ignore_ascii_case(own.as_bytes()));
    if !headers.get_all(ORIGIN).iter().all(|given| is_own(given.as_bytes())) {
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
