//! Metrics for Prometheus. They hold no name, key or text.

use crate::Result;
use permit_member::protocol::Status;
use permit_member::{ItemState, Replica};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

const PREFIX: &str = "permit_community";

/// How many responses this process has sent, by their code.
pub(super) type Answers = Family<[(&'static str, &'static str); 1], Counter>;

type Gauges = Family<[(&'static str, String); 1], Gauge>;

/// The metrics of the log as it is now.
pub(super) fn of_log(replica: &Replica) -> Result<Registry> {
    let label = |name, value: &dyn std::fmt::Debug| [(name, format!("{value:?}").to_lowercase())];
    let members = replica.state().map_or(&[][..], |state| state.members());
    let identities = Gauges::default();
    for status in [Status::Active, Status::Left, Status::Revoked] {
        let count = members.iter().filter(|member| member.status == status).count();
        identities.get_or_create(&label("status", &status)).set(count as i64);
    }
    let items = Gauges::default();
    for state in ItemState::ALL {
        items.get_or_create(&label("state", &state)).set(replica.count(state)?.into());
    }
    let mut registry = Registry::with_prefix(PREFIX);
    registry.register("entries", "The size of the log", ConstGauge::new(replica.size() as i64));
    registry.register("epoch", "The number of the epoch", ConstGauge::new(replica.epoch()));
    registry.register("identities", "Identities, by their status", identities);
    registry.register("items", "Items, by their state", items);
    Ok(registry)
}

/// All metrics in the OpenMetrics format. `of_log` is `None` while the database is down.
pub(super) fn text(answers: &Answers, of_log: Option<Registry>) -> Option<String> {
    let is_up = ConstGauge::new(i64::from(of_log.is_some()));
    let mut registry = of_log.unwrap_or_else(|| Registry::with_prefix(PREFIX));
    registry.register("answers", "This process's answers, by their code", answers.clone());
    registry.register("up", "Whether the log can be read", is_up);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).ok().map(|()| text)
}
