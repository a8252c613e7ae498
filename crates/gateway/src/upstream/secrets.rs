//! Keeping a server's credentials out of notices, which are logged for good.

use permit_engine::{Endpoint, Server};
use std::cmp::Reverse;

/// Shorter values, such as `1` or `true`, are settings, and would blank ordinary words.
const SHORTEST: usize = 6;

#[derive(Clone)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(server: &Server) -> Self {
        let mut values = server.secrets();
        match server.endpoint() {
            Ok(Endpoint::Command { env, .. }) => values.extend(env.into_values()),
            Ok(Endpoint::Url { url, headers }) => {
                let credentials = headers.values().filter_map(|value| value.rsplit(' ').next());
                values.extend(credentials.map(str::to_owned));
                // The HTTP client's errors spell the URL in its own way.
                values.extend(reqwest::Url::parse(&url).map(String::from));
                values.push(url);
            }
            Err(_) => {}
        }
        values.retain(|value| value.len() >= SHORTEST);
        values.sort_by_key(|value| Reverse(value.len()));
        Self(values)
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
    }
}
