//! A server at a URL, over streamable HTTP.

use super::http::Http;
use permit_base::{http, with_causes};
use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn transport(
    url: &str,
    headers: &BTreeMap<String, String>,
) -> Result<StreamableHttpClientTransport<Http>, String> {
    let parsed = Url::parse(url).map_err(|cause| format!("its url is not valid: {cause}"))?;
    let client = http::client_for(&parsed).connect_timeout(CONNECT_TIMEOUT);
    let client = client.build().map_err(|cause| with_causes(&cause))?;
    let config = StreamableHttpClientTransportConfig::with_uri(url)
        .custom_headers(headers.iter().map(header).collect::<Result<HashMap<_, _>, _>>()?)
        .reinit_on_expired_session(false);
    Ok(StreamableHttpClientTransport::with_client(Http(client), config))
}

fn header((name, value): (&String, &String)) -> Result<(HeaderName, HeaderValue), String> {
    let key = name.parse().map_err(|_| format!("{name:?} is not the name of an HTTP header"))?;
    let mut value = HeaderValue::from_str(value.trim())
        .map_err(|_| format!("the value of header {name} holds a control character"))?;
    value.set_sensitive(true);
    Ok((key, value))
}

/// Whether the request surely reached no tool: there was no connection, or no permission to call.
pub(super) fn never_arrived(error: &DynamicTransportError) -> bool {
    match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(cause)) => cause.is_connect(),
        Some(StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_)) => {
            true
        }
        _ => false,
    }
}

/// What went wrong with the HTTP exchange itself, without the URL.
pub(super) fn describe(error: &DynamicTransportError) -> String {
    match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(cause)) => {
            std::error::Error::source(cause).map_or(cause.to_string(), with_causes)
        }
        Some(StreamableHttpError::AuthRequired(_)) => "HTTP 401: check its `headers`".into(),
        _ => error.error.to_string(),
    }
}
