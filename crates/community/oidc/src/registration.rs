//! How a provider is named in settings, and which addresses are safe for one.

use permit_base::http::is_loopback;
use serde::{Deserialize, Serialize};
use url::Url;

/// A provider, and the client as which permit is registered there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Registration {
    pub issuer: String,
    pub client_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<String>,
    /// Asked for beside `openid` and `email`.
    #[serde(default)]
    pub scopes: Vec<String>,
}

/// Whether the network sees nothing of what is sent there.
pub fn is_private(url: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == "http" && is_loopback(url)
}
