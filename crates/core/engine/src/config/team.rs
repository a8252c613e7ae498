//! The `[store]` and `[team]` tables.

use super::variables::{expand, variable};
use crate::Result;
use permit_oidc::{Registration, is_private};
use permit_store::Site;
use serde::Deserialize;
use std::path::Path;
use url::Url;

/// The `[store]` table.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StoreOptions {
    /// PostgreSQL's. With none, the store is a file in the home.
    pub url: Option<String>,
    /// A second database, for what must outlive a rollback of the first.
    pub anchor_url: Option<String>,
}

impl StoreOptions {
    pub(crate) fn site(&self, home: &Path) -> Result<Site> {
        Ok(match (expanded(&self.url)?, expanded(&self.anchor_url)?) {
            (Some(url), anchor) => Site::on_postgres(home, &url, anchor.as_deref())?,
            (None, _) => home.into(),
        })
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        match (&self.url, &self.anchor_url) {
            (None, Some(_)) => Err("[store] has `anchor_url`, which needs `url`"),
            _ => Ok(()),
        }
    }
}

/// The `[team]` table.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TeamOptions {
    /// Where people and agents reach `permit serve`, through a proxy.
    pub url: Option<String>,
    sign_in: Option<Registration>,
}

impl TeamOptions {
    /// The URL as a browser writes it in `Origin`.
    pub fn origin(&self) -> Option<String> {
        let url = Url::parse(self.url.as_deref()?).ok().filter(is_private)?;
        let origin = url.origin().ascii_serialization();
        (url.as_str().strip_suffix('/') == Some(&origin)).then_some(origin)
    }

    pub fn sign_in(&self) -> Result<Option<Registration>> {
        let Some(registration) = self.sign_in.clone() else { return Ok(None) };
        Ok(Some(Registration {
            client_secret: expanded(&registration.client_secret)?,
            ..registration
        }))
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        let is_provider =
            |it: &Registration| Url::parse(&it.issuer).is_ok_and(|url| is_private(&url));
        match (&self.url, &self.sign_in) {
            (Some(_), _) if self.origin().is_none() => Err(
                "[team] `url` must be https://HOST with no path; plain http is for this machine only",
            ),
            (None, Some(_)) => {
                Err("[team.sign_in] needs `url` under [team], to send people back to")
            }
            (_, Some(it)) if !is_provider(it) => {
                Err("[team.sign_in] `issuer` must start with https://")
            }
            _ => Ok(()),
        }
    }
}

fn expanded(text: &Option<String>) -> Result<Option<String>> {
    text.as_deref().map(|text| expand(text, &mut variable)).transpose()
}
