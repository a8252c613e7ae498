//! What the engines of this process have done, as counters and as lines of the log.

use permit_kernel::{Handle, Outcome, PaneId, Reply};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};
use std::sync::LazyLock;
use std::time::Instant;

/// Counters by one label. Both its name and its value are fixed words.
type CountersBy = Family<[(&'static str, &'static str); 1], Counter>;

pub(super) struct Metrics {
    replies: CountersBy,
    results: CountersBy,
    panes: Counter,
    writes: Histogram,
    pub errors: Counter,
    pub alarms: Counter,
}

pub(super) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    replies: Family::default(),
    results: Family::default(),
    panes: Counter::default(),
    writes: seconds_histogram(),
    errors: Counter::default(),
    alarms: Counter::default(),
});

/// A histogram of durations, from a quarter of a millisecond to about a minute.
pub fn seconds_histogram() -> Histogram {
    Histogram::new(exponential_buckets(0.000_25, 4.0, 10))
}

/// Adds the engine's metrics to a registry.
pub fn register_metrics(registry: &mut Registry) {
    let Metrics { replies, results, panes, writes, errors, alarms } = &*METRICS;
    registry.register("replies", "Replies to agents", replies.clone());
    registry.register("tool_results", "Results of calls that passed the gate", results.clone());
    registry.register("panes_opened", "Panes that agents' calls opened", panes.clone());
    registry.register_with_unit(
        "write_duration",
        "Write transactions",
        Unit::Seconds,
        writes.clone(),
    );
    registry.register("errors", "Errors of the memory itself", errors.clone());
    registry.register("alarms", "Checks that the store failed", alarms.clone());
}

pub(crate) fn note_reply(reply: &Reply) {
    let status = reply.status().name();
    METRICS.replies.get_or_create(&[("status", status)]).inc();
    tracing::info!(status, handle = reply.handle(), "replied to the agent");
}

pub(crate) fn note_wait(pane: PaneId, is_new: bool) {
    METRICS.panes.inc_by(is_new.into());
    tracing::info!(%pane, is_new, "a call waits on a pane");
}

pub(crate) fn note_permit(handle: Handle) {
    tracing::info!(%handle, "a call passed the gate");
}

pub(crate) fn note_outcomes(handle: Handle, outcomes: impl IntoIterator<Item = Outcome>) {
    for outcome in outcomes {
        let outcome = match outcome {
            Outcome::Succeeded => "succeeded",
            Outcome::Failed => "failed",
            Outcome::Unknown => "unknown",
        };
        METRICS.results.get_or_create(&[("outcome", outcome)]).inc();
        tracing::debug!(%handle, outcome, "a tool answered");
    }
}

/// Times a write until it is dropped.
pub(crate) struct WriteTimer(Instant);

pub(crate) fn time_write() -> WriteTimer {
    WriteTimer(Instant::now())
}

impl Drop for WriteTimer {
    fn drop(&mut self) {
        let seconds = self.0.elapsed().as_secs_f64();
        METRICS.writes.observe(seconds);
        tracing::debug!(seconds, "a write ended");
    }
}
