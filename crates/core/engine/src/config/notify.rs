//! The `[notify]` table.

use super::check_duration;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::time::Duration;

/// The command or webhook that is told when a pane waits for the person.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Notify {
    pub command: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    pub url: Option<String>,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// With none, the webhook gets JSON.
    pub body: Option<String>,
    #[serde(default = "default_timeout", with = "humantime_serde")]
    pub timeout: Duration,
}

fn default_timeout() -> Duration {
    Duration::from_secs(10)
}

impl Notify {
    pub(super) fn check(&self) -> Result<(), String> {
        check_duration("timeout", self.timeout)?;
        let has_request = !self.headers.is_empty() || self.body.is_some();
        let may_be_web =
            |url: &str| ["https://", "http://", "${"].iter().any(|it| url.starts_with(it));
        let problem = match (&self.command, &self.url) {
            (None, None) => "needs `command` or `url`",
            (Some(_), Some(_)) => "has both `command` and `url`: keep one",
            (Some(command), _) if command.trim().is_empty() => "has an empty `command`",
            (Some(_), _) if has_request => "has `headers` or `body`, which only go with `url`",
            (_, Some(_)) if !self.args.is_empty() => "has `args`, which need `command`",
            (_, Some(url)) if !may_be_web(url.trim()) => {
                "`url` must start with https:// or http://"
            }
            _ if self.timeout.is_zero() => "needs a `timeout` longer than 0s",
            _ => return Ok(()),
        };
        Err(problem.into())
    }
}
