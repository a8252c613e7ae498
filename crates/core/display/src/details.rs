//! What is shown beside a pane, and is no part of it: its age, and the records behind its values.

use crate::batch::Columns;
use crate::order::Order;
use crate::records::{self, Found, Link};
use crate::tool_of;
use permit_kernel::{Handle, Pane, Payload, Subject, UntrustedId};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const GLIMPSE_BYTES: usize = 160;
const GLIMPSE_VALUES: usize = 4;

/// What the store and the settings know of a pane's sources. What is gone or unreadable is absent.
pub trait Lookup {
    fn payload(&self, id: UntrustedId) -> Option<Payload>;
    /// The block that a handle stands for.
    fn block(&self, handle: Handle) -> Option<UntrustedId>;
    /// A tool's `title` setting.
    fn title(&self, tool: &str) -> Vec<String>;
    /// The nodes that a JSONPath selects.
    fn select<'a>(&self, path: &str, document: &'a Value) -> Vec<&'a Value>;
}

/// The context of one pane. Nothing in it is decided, and the default is to have none.
#[derive(Default)]
pub struct Details {
    /// By the places of the values.
    pub(crate) found: BTreeMap<usize, Found>,
    /// For each value that a batch's rows share, the other rows' places that were looked up too.
    pub(crate) shared: BTreeMap<usize, Vec<usize>>,
    /// The `title` setting of the pane's own tool.
    pub(crate) title: Vec<String>,
    /// Since the Unix epoch.
    pub opened_ms: Option<u64>,
    pub age_ms: Option<u64>,
    /// The rows of a decided batch that were left out.
    pub left_out: BTreeSet<usize>,
}

impl Details {
    pub fn of(pane: &Pane, lookup: &dyn Lookup) -> Self {
        let mut shared = BTreeMap::new();
        let places = match pane.subject {
            Subject::Call { batch: true, .. } => {
                let columns = Columns::of(pane);
                let places = columns.distinct_places();
                shared = columns.shared;
                places
            }
            Subject::Call { .. } | Subject::Release { .. } => (0..pane.values.len()).collect(),
            _ => Vec::new(),
        };
        let title = tool_of(pane).map(|tool| lookup.title(tool)).unwrap_or_default();
        Self { found: records::find(pane, &places, lookup), shared, title, ..Self::default() }
    }

    /// Such as "5 minutes ago".
    pub(crate) fn age(&self) -> Option<String> {
        let minutes = self.age_ms? / 60_000;
        let (number, unit) = match minutes {
            0 => return Some("just now".into()),
            1..120 => (minutes, "minute"),
            120..2880 => (minutes / 60, "hour"),
            _ => (minutes / 1440, "day"),
        };
        Some(format!("{} ago", crate::count(number, unit)))
    }
}

/// One line that tells a pane from others like it: its first values, with an id's record in the id's
/// place if that is beyond doubt. It is somebody else's text, so it goes in a zone.
pub fn glimpse(pane: &Pane, details: &Details) -> Option<String> {
    let order = Order::of(pane, details);
    let named = |place: usize| {
        let value = pane.values.get(place).filter(|value| !value.is_key)?;
        let found = details.found.get(&place).filter(|found| found.doubt.is_none());
        let record = found.and_then(|found| found.records.first());
        Some(match record.filter(|it| it.link == Link::Id && !it.title.is_empty()) {
            Some(record) => Vec::from_iter(record.title.iter().map(|it| &*it.text)).join(", "),
            None => records::start_of(&value.datum.text, GLIMPSE_BYTES),
        })
    };
    let places = order.places.iter().copied().filter(|place| !order.is_fixed(*place));
    let mut seen = BTreeSet::new();
    let texts = places.filter_map(named).filter(|text| seen.insert(text.clone()));
    let texts = Vec::from_iter(texts.take(GLIMPSE_VALUES));
    (!texts.is_empty()).then(|| records::start_of(&texts.join(" · "), GLIMPSE_BYTES))
}
