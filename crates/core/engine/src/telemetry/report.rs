//! Tells the owner of a fault that stops no process.

use super::metrics::METRICS;
use crate::Error;
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// An outage fails every request alike. A line for each would flood a log, and fill a pipe that
/// nobody reads, on which the process would then hang. So a cause is kept quiet, twice as long each time.
const FIRST_QUIET: Duration = Duration::from_secs(600);
/// Causes that are followed at once. Any further ones count as one.
const CAUSES: usize = 32;

static TOLD: Mutex<Told> = Mutex::new(Told(BTreeMap::new()));

/// Logs an error, unless its cause was logged lately.
pub fn report(error: &Error) {
    report_cause(&error.to_string(), &error.hint());
}

/// Likewise for an error of any type.
pub fn report_cause(cause: &str, hint: &str) {
    METRICS.errors.inc();
    let cause = permit_display::line(cause);
    if TOLD.lock().unwrap_or_else(PoisonError::into_inner).is_news(&cause, Instant::now()) {
        tracing::error!("{cause}\nhint: {}", permit_display::line(hint));
    }
}

/// Says that the store failed a check. It goes past the log, which a library's user may not have set up.
pub(crate) fn alarm(cause: &str, advice: &str) {
    METRICS.alarms.inc();
    // A host may have closed standard error, and there is nowhere else to say it.
    let _ = writeln!(std::io::stderr(), "ALARM: {}. {advice}", permit_display::line(cause));
}

/// Likewise says that the community cannot be followed.
pub(crate) fn warn(cause: &str) {
    let _ = writeln!(std::io::stderr(), "warning: {}", permit_display::line(cause));
}

/// When each cause was last told, and for how long it is then quiet.
struct Told(BTreeMap<String, (Instant, Duration)>);

impl Told {
    fn is_news(&mut self, cause: &str, now: Instant) -> bool {
        self.0.retain(|_, (told, quiet)| now.duration_since(*told) / 2 < *quiet);
        let is_followed = self.0.len() < CAUSES || self.0.contains_key(cause);
        let cause = if is_followed { cause } else { "" };
        let quiet = match self.0.get(cause) {
            Some((told, quiet)) if now.duration_since(*told) < *quiet => return false,
            Some((_, quiet)) => quiet.saturating_mul(2),
            None => FIRST_QUIET,
        };
        self.0.insert(cause.into(), (now, quiet));
        true
    }
}

#[test]
fn a_lasting_fault_is_told_ever_more_seldom() {
    let (mut told, start) = (Told(BTreeMap::new()), Instant::now());
    let turns = (0..100).filter(|turn| told.is_news("down", start + FIRST_QUIET * *turn));
    assert_eq!(Vec::from_iter(turns), [0, 1, 3, 7, 15, 31, 63]);
    let later = start + FIRST_QUIET * 1000;
    assert_eq!((0..1000).filter(|n| told.is_news(&n.to_string(), later)).count(), CAUSES + 1);
}
