//! Finding an Ollama server, and the models that it runs.

use crate::{Error, ModelConfig, Provider};
use permit_base::{http, root_cause};
use reqwest::Url;
use serde::Deserialize;
use std::time::Duration;

const PORT: u16 = 11434;
const TIMEOUT: Duration = Duration::from_secs(5);
const LIST_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
struct Tags {
    models: Vec<Tag>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    /// Set for a model that Ollama passes on to another service.
    #[serde(default)]
    remote_host: String,
}

/// The `base_url` that a value of `OLLAMA_HOST` means. Like Ollama, it takes a bare host or port.
pub fn base_url(host: &str) -> Result<String, Error> {
    let host = host.trim().trim_matches(['"', '\'']).trim_end_matches('/');
    let text = if host.contains("://") {
        host.to_owned()
    } else {
        let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let name = if host.is_empty() || host.starts_with(':') { "127.0.0.1" } else { "" };
        format!("http://{name}{host}{}", if has_port { String::new() } else { format!(":{PORT}") })
    };
    let unusable = |_| Error::Config("OLLAMA_HOST is no address such as 127.0.0.1:11434".into());
    let mut url = Url::parse(&text).map_err(unusable)?;
    // The server's own setting, to listen everywhere.
    if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        url.set_host(Some("127.0.0.1")).map_err(unusable)?;
    }
    Ok(url.as_str().trim_end_matches('/').into())
}

/// The names of the models that the server at `base_url` runs itself, newest first.
pub async fn local_models(base_url: &str) -> Result<Vec<String>, Error> {
    let mut server = ModelConfig::new(Provider::Ollama, "");
    server.base_url = Some(base_url.into());
    let url = server.url().map_err(Error::Config)?;
    let url = url.join("tags").map_err(|error| Error::Config(error.to_string()))?;
    let unreachable = |error: reqwest::Error| Error::Unreachable(root_cause(&error));
    let client = http::client_for(&url).timeout(TIMEOUT).build().map_err(unreachable)?;
    let mut response = client.get(url).send().await.map_err(unreachable)?;
    let body = http::read_body(&mut response, LIST_BYTES).await.map_err(unreachable)?;
    let tags: Tags = serde_json::from_slice(&body.ok_or(Error::TooLarge(LIST_BYTES))?)
        .map_err(|_| Error::Malformed("it is no list of models".into()))?;
    let local = tags.models.into_iter().filter(|tag| tag.remote_host.is_empty());
    Ok(local.map(|tag| tag.name).collect())
}
