//! Looks up what is shown beside a pane.

use crate::Result;
use crate::memory::Memory;
use permit_base::now_ms;
use permit_display::{Details, Lookup};
use permit_kernel::{Entry, Facts, Handle, Pane, Payload, UntrustedId};
use serde_json::Value;

/// A pane's age, its rows that were left out, and the records behind its values.
pub fn details(memory: &Memory, pane: &Pane) -> Result<Details> {
    let mut details = Details::of(pane, &Stored(memory));
    for logged in memory.read(|view| view.pane_records(pane.id))? {
        match logged.change.entry {
            Entry::Opened { .. } => {
                details.opened_ms = Some(logged.time_ms);
                details.age_ms = Some(now_ms().saturating_sub(logged.time_ms));
            }
            Entry::Decided { decision, .. } => {
                details.left_out = decision.answer.left_out().clone()
            }
            _ => {}
        }
    }
    Ok(details)
}

/// A source that cannot be read leaves its value without a record, and raises its own alarm.
struct Stored<'a>(&'a Memory);

impl Lookup for Stored<'_> {
    fn payload(&self, id: UntrustedId) -> Option<Payload> {
        self.0.read(|view| view.untrusted(id)).ok()??.payload
    }

    fn block(&self, handle: Handle) -> Option<UntrustedId> {
        Some(self.0.read(|view| view.held(handle)).ok()??.id)
    }

    fn title(&self, tool: &str) -> Vec<String> {
        let title = self.0.read(|view| view.policy().tool(tool).map(|tool| tool.title().to_vec()));
        title.ok().flatten().unwrap_or_default()
    }

    fn select<'a>(&self, path: &str, document: &'a Value) -> Vec<&'a Value> {
        permit_reader::select_path(path, document)
    }
}
