//! The transcript, newest first. A pane is one row, with what became of it.

use crate::problem::Result;
use permit_display::web;
use permit_engine::{Logged, Memory};
use permit_kernel::{Answer, Content, Entry, PaneStatus, Subject, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

/// A pane has about three entries.
const ENTRIES: usize = 90;
const GLIMPSE_BYTES: usize = 120;

#[derive(Deserialize)]
pub(super) struct Asked {
    before: Option<u64>,
    limit: Option<usize>,
}

pub(super) fn page(memory: &Memory, Asked { before, limit }: Asked) -> Result {
    let limit = limit.unwrap_or(ENTRIES).clamp(1, ENTRIES);
    let page = memory.transcript_before(before.unwrap_or(u64::MAX), limit)?;
    let mut items = Vec::new();
    for logged in &page.items {
        if let Some((kind, what)) = row(memory, logged)? {
            items.push(json!({"index": logged.index, "time": logged.time_ms, kind: what}));
        }
    }
    Ok(json!({"items": items, "next": page.next}))
}

fn row(memory: &Memory, Logged { change, .. }: &Logged) -> Result<Option<(&'static str, Value)>> {
    Ok(Some(match (&change.entry, &change.content) {
        (Entry::Decided { .. } | Entry::Pending { .. } | Entry::Closed { .. }, _) => {
            return Ok(None);
        }
        (Entry::Opened { pane }, _) => match memory.pane(*pane)? {
            Some(status) => ("pane", summary(&status)),
            None => ("erased", pane.to_string().into()),
        },
        (_, Content::Preview(text)) => ("preview", web::zone(text, 64 << 10)),
        _ => ("parts", web::entry(change)),
    }))
}

fn summary(status: &PaneStatus) -> Value {
    let is_review = matches!(status.pane.subject, Subject::Keep { .. });
    let outcome = match status.decision.as_ref().map(|decision| &decision.answer) {
        None if status.is_open() => "open",
        None => "unanswered",
        Some(Answer::Dismiss) => "dismissed",
        Some(Answer::All(Verdict::Once)) if is_review => "later",
        Some(Answer::All(Verdict::Once)) => "once",
        Some(Answer::Each(each)) if is_review && each.contains(&Verdict::Once) => "mixed",
        Some(answer) if answer.accepts_all() => "accepted",
        Some(Answer::Each(each)) if each.iter().any(|one| *one != Verdict::Reject) => "mixed",
        Some(_) => "rejected",
    };
    let mut gated = status.pane.gated();
    json!({
        "id": status.pane.id.to_string(),
        "question": web::question(&status.pane),
        "outcome": outcome,
        "glimpse": gated.next().map(|(_, value)| web::zone(&value.datum.text, GLIMPSE_BYTES)),
        "more": gated.count(),
    })
}
