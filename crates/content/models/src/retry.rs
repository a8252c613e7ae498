//! When to ask again, after the rules of the providers' own SDKs.

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A server that wants a longer pause than this is not asked again.
const LONGEST_PAUSE: Duration = Duration::from_mins(1);

/// Whether a failed request is sent again, and when.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl Retry {
    pub fn advised(status: StatusCode, headers: &HeaderMap) -> Self {
        let may_pass = matches!(status.as_u16(), 408 | 409 | 429 | 500..);
        let is_forbidden = headers.get("x-should-retry").is_some_and(|advice| advice == "false");
        match may_pass && !is_forbidden {
            true => retry_after(headers).map_or(Self::Soon, Self::After),
            false => Self::Never,
        }
    }

    /// How long to wait, when `done` retries have failed already. `None` gives up.
    pub fn pause(self, done: u32) -> Option<Duration> {
        match self {
            _ if done >= RETRIES => None,
            Self::Never => None,
            Self::After(pause) => (pause <= LONGEST_PAUSE).then_some(pause),
            // Clients that failed together should not come back together.
            Self::Soon => {
                let jitter = Duration::from_millis(RandomState::new().hash_one(done) % 125);
                Some((FIRST_PAUSE - jitter) * (1 << done))
            }
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let span = |name, per_second: f64| {
        let count = header(name)?.parse::<f64>().ok().filter(|count| *count >= 0.0)?;
        Some(Duration::try_from_secs_f64(count / per_second).unwrap_or(Duration::MAX))
    };
    span("retry-after-ms", 1000.0).or_else(|| span("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    })
}
