//! Figures in Prometheus's text format. They hold no name, key or text.

use crate::Result;
use permit_member::protocol::Status;
use permit_member::{ItemState, Replica};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub(super) struct Metrics {
    answers: Mutex<BTreeMap<&'static str, u64>>,
}

impl Metrics {
    pub fn count_answer(&self, code: &'static str) {
        *self.answers.lock().unwrap_or_else(PoisonError::into_inner).entry(code).or_default() += 1;
    }

    /// `gauges` is `None` while the database is down.
    pub fn text(&self, gauges: Option<String>) -> String {
        let answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let answers = answers.iter().map(|(code, count)| (format!("{{code=\"{code}\"}}"), *count));
        family("answers_total", "counter", "This process's answers, by their code.", answers)
            + &gauge("up", "Whether the log can be read.", gauges.is_some().into())
            + &gauges.unwrap_or_default()
    }
}

pub(super) fn gauges(replica: &Replica) -> Result<String> {
    let label = |name, value: String| format!("{{{name}=\"{}\"}}", value.to_lowercase());
    let members = replica.state().map_or(&[][..], |state| state.members());
    let identities = [Status::Active, Status::Left, Status::Revoked].map(|status| {
        let count = members.iter().filter(|member| member.status == status).count();
        (label("status", format!("{status:?}")), count as u64)
    });
    let mut items = Vec::new();
    for state in ItemState::ALL {
        items.push((label("state", format!("{state:?}")), replica.count(state)?.into()));
    }
    Ok([
        gauge("entries", "The size of the log.", replica.size()),
        gauge("epoch", "The number of the epoch.", replica.epoch().into()),
        family("identities", "gauge", "Identities, by their status.", identities),
        family("items", "gauge", "Items, by their state.", items),
    ]
    .concat())
}

fn gauge(name: &str, help: &str, value: u64) -> String {
    family(name, "gauge", help, [(String::new(), value)])
}

fn family(
    name: &str,
    kind: &str,
    help: &str,
    samples: impl IntoIterator<Item = (String, u64)>,
) -> String {
    let name = format!("permit_community_{name}");
    let lines = samples.into_iter().map(|(labels, value)| format!("{name}{labels} {value}\n"));
    format!("# HELP {name} {help}\n# TYPE {name} {kind}\n{}", String::from_iter(lines))
}
