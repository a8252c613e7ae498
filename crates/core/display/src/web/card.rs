//! A pane, laid out so that the values to judge come first.

use super::excerpt::Excerpts;
use super::pen::Pen;
use crate::names::{question, tool_of};
use crate::page::Page;
use crate::pane::{Values, draw_blocked, draw_replaced};
use crate::provenance::draw_odd_name;
use crate::{definitions, sharing};
use permit_kernel::{Pane, PaneStatus, PaneValue, Payload, Subject, UntrustedId};
use serde_json::{Value, json};

/// Gives the content of a source that is still stored.
pub type Payloads<'a> = &'a dyn Fn(UntrustedId) -> Option<Payload>;

/// How many of a pane's values are looked for in their sources.
const EXCERPTS: usize = 12;

/// `whole` is false if any of what the pane decides was cut. It must then not be accepted.
pub fn card(status: &PaneStatus, payloads: Payloads<'_>) -> Value {
    let pane = &status.pane;
    let (words, mut pen) = (Values::of(pane), Pen::for_a_pane());
    let (mut body, mut sources) = (Page::recording(), Page::recording());
    if let Some(tool) = tool_of(pane) {
        draw_odd_name(&mut body, 0, tool);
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
    let mut values: Vec<_> = listed.map(|each| value(&words, each, &mut pen)).collect();
    if !matches!(kind, "batch" | "keep") {
        let mut excerpts = Excerpts::new(&words.provenance, payloads);
        let gated = values.iter_mut().zip(&pane.values).filter(|(_, v)| v.standing.is_gated());
        for (drawn, value) in gated.take(EXCERPTS) {
            set(drawn, "excerpt", excerpts.of(value).into());
        }
    }
    json!({
        "id": pane.id.to_string(),
        "digest": hex::encode(status.digest.0),
        "day": crate::line(&pane.day.0),
        "kind": kind,
        "question": question(pane),
        "open": status.is_open(),
        "kept": crate::kept(pane),
        "each": pane.takes_each(),
        "body": pen.parts(body),
        "values": values,
        "batch": batch(pane, &words),
        "sources": Pen::for_a_pane().parts(sources),
        "instruction": pane.instruction.as_ref().map(|typed| {
            json!({"day": crate::line(&typed.day.0), "text": Pen::for_a_pane().zone(&typed.text, None)})
        }),
        "whole": pen.is_whole,
    })
}

fn batch(pane: &Pane, words: &Values<'_>) -> Option<Value> {
    let Subject::Call { batch: true, calls, .. } = &pane.subject else { return None };
    Some(super::batch::table(pane, &words.places, calls.len()))
}

fn value(words: &Values<'_>, (place, value): (usize, &PaneValue), pen: &mut Pen) -> Value {
    let (gated, mut replaces) = (value.standing.is_gated(), Page::recording());
    draw_replaced(&mut replaces, words.pane, place);
    json!({
        "name": words.places.name(place),
        "place": words.places.path(value).is_none().then(|| pen.zone(&value.at, None)),
        "type": value.datum.json_type.name(),
        "text": pen.zone(&value.datum.text, None),
        "gated": gated,
        "kept": gated && words.pane.kept_scope(value).is_some(),
        "reason": crate::line(&words.reason(value)),
        "history": gated.then(|| words.history(value).join(" ")),
        "community": sharing::standing(words.pane, value),
        "disputed": value.listing.as_ref().is_some_and(|listing| listing.disputed),
        "replaces": pen.parts(replaces),
    })
}

fn set(object: &mut Value, key: &str, value: Value) {
    if let Value::Object(members) = object {
        members.insert(key.into(), value);
    }
}
