//! A pane, laid out so that the values to judge come first.

use super::batch::{self, Batch};
use super::excerpt::{Excerpts, Finder};
use super::zones::{Part, Zone, ZoneWriter};
use crate::canvas::Canvas;
use crate::names::{question, tool_of};
use crate::pane::{Values, draw_blocked, draw_replaced};
use crate::provenance::draw_unusual_name;
use crate::{definitions, sharing};
use permit_kernel::{PaneStatus, PaneValue, Payload, Subject, UntrustedId};
use serde::Serialize;

/// Gives the content of a source that is still stored.
pub type Payloads<'a> = &'a dyn Fn(UntrustedId) -> Option<Payload>;

/// How many of a pane's values are looked for in their sources.
const EXCERPTS: usize = 12;

/// A pane, as the page lays it out.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Card {
    id: String,
    digest: String,
    day: String,
    kind: &'static str,
    question: String,
    open: bool,
    /// What accepting it keeps, if an agent asks and there is anything to keep.
    kept: Option<String>,
    /// Whether its values may be answered one by one.
    each: bool,
    body: Vec<Part>,
    values: Vec<CardValue>,
    batch: Option<Batch>,
    sources: Vec<Part>,
    /// What the user last typed, and on which day.
    instruction: Option<(Zone, String)>,
    /// False if any of what the pane decides was cut. It must then not be accepted.
    pub whole: bool,
}

/// One value of a pane.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct CardValue {
    name: String,
    /// Its JSON Pointer, if `name` cannot say where it is.
    place: Option<Zone>,
    r#type: &'static str,
    text: Zone,
    gated: bool,
    /// Whether accepting it leaves a confirmed copy.
    kept: bool,
    reason: String,
    history: Option<String>,
    /// How it stands in the community, and whether the answer is shared.
    community: Option<String>,
    disputed: bool,
    replaces: Vec<Part>,
    excerpt: Option<Excerpts>,
}

pub fn card(status: &PaneStatus, payloads: Payloads<'_>) -> Card {
    let pane = &status.pane;
    let (words, mut writer) = (Values::of(pane), ZoneWriter::for_a_pane());
    let (mut body, mut sources) = (Canvas::recording(), Canvas::recording());
    if let Some(tool) = tool_of(pane) {
        draw_unusual_name(&mut body, 0, tool);
    }
    let kind = match &pane.subject {
        Subject::Call { batch: true, .. } => "batch",
        Subject::Call { .. } => "call",
        Subject::Definitions { server, pinned, offered } => {
            definitions::draw(&mut body, server, pinned, offered);
            "definitions"
        }
        Subject::Blocked { obstacle, .. } => {
            draw_blocked(&mut body, &pane.request, obstacle);
            "blocked"
        }
        Subject::Publish { warnings } => {
            sharing::draw_consent(&mut body, pane, warnings);
            "publish"
        }
        Subject::Keep { .. } => "keep",
        Subject::Release { .. } => "release",
    };
    words.provenance.draw(&mut sources);
    // A consent's value is in its body.
    let listed = pane.values.iter().enumerate().filter(|_| kind != "publish");
    let mut values: Vec<_> = listed.map(|each| value(&words, each, &mut writer)).collect();
    if !matches!(kind, "batch" | "keep") {
        let mut finder = Finder::new(&words.provenance, payloads);
        let gated = values.iter_mut().zip(&pane.values).filter(|(_, v)| v.standing.is_gated());
        for (drawn, value) in gated.take(EXCERPTS) {
            drawn.excerpt = finder.of(value);
        }
    }
    let batch = match &pane.subject {
        Subject::Call { batch: true, calls, .. } => {
            Some(batch::table(pane, &words.places, calls.len()))
        }
        _ => None,
    };
    Card {
        id: pane.id.to_string(),
        digest: hex::encode(status.digest.0),
        day: crate::line(&pane.day.0),
        kind,
        question: question(pane),
        open: status.is_open(),
        kept: crate::kept(pane),
        each: pane.takes_each(),
        body: writer.parts(body),
        values,
        batch,
        sources: ZoneWriter::for_a_pane().parts(sources),
        instruction: pane.instruction.as_ref().map(|typed| {
            (ZoneWriter::for_a_pane().zone(&typed.text, None), crate::line(&typed.day.0))
        }),
        whole: writer.is_whole,
    }
}

fn value(
    words: &Values<'_>,
    (place, value): (usize, &PaneValue),
    writer: &mut ZoneWriter,
) -> CardValue {
    let gated = value.standing.is_gated();
    let mut replaces = Canvas::recording();
    draw_replaced(&mut replaces, words.pane, place);
    CardValue {
        name: words.places.name(place),
        place: words.places.path(value).is_none().then(|| writer.zone(&value.at, None)),
        r#type: value.datum.json_type.name(),
        text: writer.zone(&value.datum.text, None),
        gated,
        kept: gated && words.pane.kept_scope(value).is_some(),
        reason: crate::line(&words.reason(value)),
        history: gated.then(|| words.history(value).join(" ")),
        community: sharing::standing(words.pane, value),
        disputed: value.listing.as_ref().is_some_and(|listing| listing.disputed),
        replaces: writer.parts(replaces),
        excerpt: None,
    }
}
