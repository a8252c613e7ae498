//! Logs and metrics. They hold ids, counts, times and fixed words, and never content: no text of a
//! block, no argument, and no name that an agent or a server chose.

mod metrics;
mod report;

pub(crate) use metrics::{note_outcomes, note_permit, note_reply, note_wait, time_write};
pub use metrics::{register_metrics, seconds_histogram};
pub(crate) use report::{alarm, warn};
pub use report::{report, report_cause};

/// A new request's id, and the span that puts it on every line which the request logs.
pub fn request_span() -> (String, tracing::Span) {
    // Ids only tell lines apart, so a system with no randomness may give them all the same.
    let id = hex::encode(permit_base::random::<8>().unwrap_or_default());
    let span = tracing::error_span!("request", %id);
    (id, span)
}
