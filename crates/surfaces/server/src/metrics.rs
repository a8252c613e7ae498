//! Metrics for Prometheus. They are totals over all users, and every label is a fixed word or a status.

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use permit_engine::telemetry::{register_metrics, seconds_histogram};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Registry, Unit};
use std::sync::Arc;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, String); N];

/// The server's own metrics, in one registry with the engine's.
pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    pub tenants: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let requests = Family::default();
        let durations = Family::new_with_constructor(seconds_histogram as fn() -> Histogram);
        let tenants = Gauge::default();
        let mut registry = Registry::with_prefix("permit");
        registry.register("http_requests", "HTTP requests that were answered", requests.clone());
        let help = "The time until an HTTP response began";
        registry.register_with_unit(
            "http_request_duration",
            help,
            Unit::Seconds,
            durations.clone(),
        );
        registry.register("tenants", "Users whose upstream servers are running", tenants.clone());
        register_metrics(&mut registry);
        Self { registry, requests, durations, tenants }
    }

    pub fn count_request(&self, surface: &'static str, status: StatusCode, seconds: f64) {
        let surface = ("surface", surface.to_owned());
        self.requests.get_or_create(&[surface.clone(), ("status", status.as_str().into())]).inc();
        self.durations.get_or_create(&[surface]).observe(seconds);
    }
}

pub(crate) fn routes(metrics: Arc<Metrics>) -> Router {
    Router::new().route("/metrics", get(render)).with_state(metrics)
}

async fn render(State(metrics): State<Arc<Metrics>>) -> Result<impl IntoResponse, StatusCode> {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &metrics.registry)
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text))
}
