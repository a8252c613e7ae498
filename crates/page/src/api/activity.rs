//! How much attention the gate has asked for.

use super::Nothing;
use crate::problem::Result;
use jiff::Span;
use permit_display::web;
use permit_engine::Memory;
use permit_kernel::{PaneId, PaneStatus};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const DAYS: usize = 14;
/// Each is verified, so no more than these are counted.
const PANES: usize = 1000;

#[derive(Default, Serialize)]
struct Tally {
    accepted: usize,
    rejected: usize,
    undecided: usize,
}

pub(super) fn count(memory: &Memory, _: Nothing) -> Result {
    let fortnight = memory.today().series(Span::new().days(-1)).take(DAYS);
    let mut days: BTreeMap<_, _> =
        fortnight.map(|day| (day.to_string(), Tally::default())).collect();
    let first_day = days.keys().next().cloned().unwrap_or_default();
    let (mut tools, mut deciders) = (BTreeMap::new(), BTreeMap::new());
    let last = memory.pulse()?.last_pane.0;
    let mut is_cut = last > PANES as u64;
    for id in (1..=last).rev().take(PANES) {
        let Some(status) = memory.pane(PaneId(id))? else { continue };
        if status.pane.day.0 < first_day {
            is_cut = false;
            break;
        }
        let tool = web::tool(&status.pane).unwrap_or("no tool: reading and notes").to_owned();
        let decider = status.decision.as_ref().map(|decision| web::decider(&decision.decider));
        add(&mut days, status.pane.day.0.clone(), &status);
        add(&mut tools, tool, &status);
        add(&mut deciders, decider.unwrap_or("nobody".into()), &status);
    }
    Ok(json!({
        "days": rows(days),
        "tools": rows(tools),
        "deciders": rows(deciders),
        "cut_at": is_cut.then_some(PANES),
    }))
}

fn add(tallies: &mut BTreeMap<String, Tally>, name: String, status: &PaneStatus) {
    let tally = tallies.entry(name).or_default();
    match &status.decision {
        Some(decision) if decision.answer.accepts_all() => tally.accepted += 1,
        Some(_) => tally.rejected += 1,
        None => tally.undecided += 1,
    }
}

fn rows(tallies: BTreeMap<String, Tally>) -> Value {
    tallies.into_iter().map(|(name, tally)| json!({"name": name, "tally": tally})).collect()
}
