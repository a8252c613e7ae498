//! Counts of the last days: the calls that ran, and how much attention the gate asked for.

use super::Nothing;
use super::transcript::answer_of;
use crate::problem::Result;
use jiff::Span;
use permit_display::{Asked, PastCall, PastPane, Story, Verdicts, Why, web};
use permit_kernel::{Content, Entry};
use permit_owner::{HistoryItem, Owner};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const DAYS: usize = 14;
/// Each is verified, so no more panes and calls than these are counted.
const MOST: usize = 2000;

/// How many there are of each kind.
type Tally = BTreeMap<&'static str, usize>;
type Tallies = BTreeMap<String, Tally>;

#[derive(Default)]
struct Counts {
    days: Tallies,
    tools: Tallies,
    deciders: Tallies,
    /// By tool and outcome.
    calls: Tallies,
    calls_with_no_pane: usize,
    accepted_and_not_run: usize,
    reviewed: Verdicts,
}

pub(super) fn count(owner: &Owner, _: Nothing) -> Result {
    owner.upkeep()?;
    let (fortnight, zone) =
        (owner.today().series(Span::new().days(-1)).take(DAYS), owner.time_zone());
    let days: Tallies = fortnight.map(|day| (day.to_string(), Tally::new())).collect();
    let first_day = days.keys().next().cloned().unwrap_or_default();
    let (mut counts, mut counted, mut is_cut) = (Counts { days, ..Counts::default() }, 0, false);
    for item in owner.each_of_history(0..u64::MAX) {
        let HistoryItem { logged, story } = item?;
        let day = permit_store::day_in(&zone, logged.time_ms).0;
        if day < first_day {
            break;
        }
        match (&story, &logged.change.entry) {
            (Story::Call(_), _) | (Story::Pane(_), Entry::Opened { .. }) if counted == MOST => {
                is_cut = true;
                break;
            }
            (Story::Call(call), _) => counts.add_call(call),
            (Story::Pane(pane), Entry::Opened { .. }) => {
                counts.add_pane(pane, day, &logged.change.content);
            }
            _ => continue,
        }
        counted += 1;
    }
    let Verdicts { accepted, rejected, later } = counts.reviewed;
    Ok(json!({
        "days": rows(counts.days),
        "tools": rows(counts.tools),
        "deciders": rows(counts.deciders),
        "calls": rows(counts.calls),
        "calls_with_no_pane": counts.calls_with_no_pane,
        "accepted_and_not_run": counts.accepted_and_not_run,
        "reviewed": {"accepted": accepted, "rejected": rejected, "later": later},
        "cut_at": is_cut.then_some(MOST),
    }))
}

impl Counts {
    /// A batch is one, since the log has one outcome for it.
    fn add_call(&mut self, call: &PastCall) {
        add(&mut self.calls, web::tool_name(&call.tool).into(), call.outcome_name());
        self.calls_with_no_pane += usize::from(!matches!(call.why, Why::Pane(..)));
    }

    fn add_pane(&mut self, pane: &PastPane, day: String, content: &Content) {
        let kind = match answer_of(pane) {
            "once" => "accepted",
            "open" | "unanswered" => "undecided",
            kind => kind,
        };
        let tool = match content {
            Content::Pane(shown) => web::tool(shown).unwrap_or("no tool: reading and notes"),
            _ => "not known: the pane's text is gone",
        };
        let decider = pane.decision.as_ref().map(|decision| web::decider(&decision.decider));
        add(&mut self.days, day, kind);
        add(&mut self.tools, tool.into(), kind);
        add(&mut self.deciders, decider.unwrap_or("nobody".into()), kind);
        let has_not_run = pane.closing.is_none() || pane.came_to_nothing();
        self.accepted_and_not_run +=
            usize::from(pane.asked == Asked::Call && pane.grants_a_request() && has_not_run);
        let Verdicts { accepted, rejected, later } = pane.verdicts().unwrap_or_default();
        self.reviewed.accepted += accepted;
        self.reviewed.rejected += rejected;
        self.reviewed.later += later;
    }
}

fn add(tallies: &mut Tallies, name: String, kind: &'static str) {
    *tallies.entry(name).or_default().entry(kind).or_default() += 1;
}

fn rows(tallies: Tallies) -> Value {
    tallies.into_iter().map(|(name, tally)| json!({"name": name, "tally": tally})).collect()
}
