//! The history, newest first. A call is one row, and so is a pane that started none.

use crate::problem::Result;
use permit_display::{Asked as For, PastPane, Story, Verdicts, web};
use permit_kernel::{Answer, Closing, Content, Entry, Verdict};
use permit_owner::{HistoryItem, Owner};
use serde::Deserialize;
use serde_json::{Value, json};

/// A pane has about three entries.
const ENTRIES: usize = 90;
const GLIMPSE_BYTES: usize = 120;

#[derive(Deserialize)]
pub(super) struct Asked {
    before: Option<u64>,
    limit: Option<usize>,
    #[serde(default)]
    calls_only: bool,
}

pub(super) fn page(owner: &Owner, Asked { before, limit, calls_only }: Asked) -> Result {
    let limit = limit.unwrap_or(ENTRIES).clamp(1, ENTRIES);
    owner.upkeep()?;
    let page = owner.history_in(0..before.unwrap_or(u64::MAX), limit)?;
    let wanted = page.items.iter().filter(|it| !calls_only || matches!(it.story, Story::Call(_)));
    let items = wanted.filter_map(|item| {
        let (kind, what) = row(item)?;
        Some(json!({"index": item.logged.index, "time": item.logged.time_ms, kind: what}))
    });
    Ok(json!({"items": items.collect::<Value>(), "next": page.next}))
}

/// How a pane was answered, in one word.
pub(super) fn answer_of(pane: &PastPane) -> &'static str {
    let Some(answer) = pane.decision.as_ref().map(|decision| &decision.answer) else {
        return if pane.closing.is_none() { "open" } else { "unanswered" };
    };
    match (answer, pane.verdicts()) {
        (Answer::Dismiss, _) => "dismissed",
        (_, Some(Verdicts { rejected: 0, later: 0, .. })) => "accepted",
        (_, Some(Verdicts { accepted: 0, rejected: 0, .. })) => "later",
        (_, Some(Verdicts { accepted: 0, later: 0, .. })) => "rejected",
        (_, Some(_)) => "mixed",
        (Answer::All(Verdict::Once), _) => "once",
        (answer, _) if answer.accepts_all() => "accepted",
        _ => "rejected",
    }
}

fn row(HistoryItem { logged, story }: &HistoryItem) -> Option<(&'static str, Value)> {
    let content = &logged.change.content;
    Some(match (&logged.change.entry, story, content) {
        (_, Story::Call(call), _) => ("call", web::call(call, content)),
        (_, Story::Pane(PastPane { closing: Some(Closing::Ran(_)), .. }), _) => return None,
        (Entry::Opened { .. }, Story::Pane(pane), _) => ("pane", summary(pane, content)),
        (Entry::Decided { .. } | Entry::Pending { .. } | Entry::Closed { .. }, ..) => return None,
        (_, _, Content::Preview(text)) => ("preview", web::zone(text, 64 << 10)),
        _ => ("parts", web::entry(&logged.change)),
    })
}

fn summary(past: &PastPane, content: &Content) -> Value {
    let shown = if let Content::Pane(pane) = content { Some(pane) } else { None };
    let mut gated = shown.into_iter().flat_map(|pane| pane.gated());
    let outcome = match (past.asked == For::Call && past.grants_a_request(), past.closing) {
        (true, None) => "unrun",
        (true, Some(_)) => "lapsed",
        _ => answer_of(past),
    };
    json!({
        "id": past.id.to_string(),
        "question": shown.map(|pane| web::question(pane)),
        "outcome": outcome,
        "fate": past.fate(),
        "glimpse": gated.next().map(|(_, value)| web::zone(&value.datum.text, GLIMPSE_BYTES)),
        "more": gated.count(),
    })
}
