//! Counts of the last days: the calls that ran, and how much attention the gate asked for.

use crate::{HistoryItem, Owner, Result};
use jiff::Span;
use permit_display::{Followup, PastCall, PastPane, Verdicts, Why};
use permit_kernel::{Content, Entry};
use serde::Serialize;
use std::collections::BTreeMap;

const DAYS: usize = 14;
/// Each is verified, so no more panes and calls than these are counted.
const MOST: usize = 2000;

/// How many there are of each kind.
type Tally = BTreeMap<&'static str, usize>;
type Tallies = BTreeMap<String, Tally>;

/// The panes and the calls of the last days, counted by how each ended.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Activity {
    /// Panes by day, by tool and by decider.
    days: Tallies,
    tools: Tallies,
    deciders: Tallies,
    /// Calls by tool.
    calls: Tallies,
    calls_with_no_pane: usize,
    accepted_and_not_run: usize,
    /// The texts on the owner's own panes.
    reviewed: Tally,
    /// Whether there were too many to count them all.
    is_cut: bool,
}

impl Owner {
    pub fn activity(&self) -> Result<Activity> {
        self.upkeep()?;
        let zone = self.time_zone();
        let days = self.today().series(Span::new().days(-1)).take(DAYS);
        let days: Tallies = days.map(|day| (day.to_string(), Tally::new())).collect();
        let first_day = days.keys().next().cloned().unwrap_or_default();
        let mut activity = Activity { days, ..Activity::default() };
        let mut counted = 0;
        for item in self.each_with_settled(0..u64::MAX) {
            let HistoryItem { logged, followup } = item?;
            let day = permit_store::day_in(&zone, logged.time_ms).0;
            if day < first_day {
                break;
            }
            match (&followup, &logged.change.entry) {
                (Followup::Call(_), _) | (Followup::Pane(_), Entry::Opened { .. })
                    if counted == MOST =>
                {
                    activity.is_cut = true;
                    break;
                }
                (Followup::Call(call), _) => activity.add_call(call),
                (Followup::Pane(pane), Entry::Opened { .. }) => {
                    activity.add_pane(pane, day, &logged.change.content);
                }
                _ => continue,
            }
            counted += 1;
        }
        Ok(activity)
    }
}

impl Activity {
    /// A batch is one, since the log has one outcome for it.
    fn add_call(&mut self, call: &PastCall) {
        add(&mut self.calls, permit_display::tool(&call.tool).into(), call.outcome_name());
        self.calls_with_no_pane += usize::from(!matches!(call.why, Why::Pane(..)));
    }

    fn add_pane(&mut self, pane: &PastPane, day: String, content: &Content) {
        let kind = match pane.answer_name() {
            "once" => "accepted",
            "open" | "unanswered" => "undecided",
            kind => kind,
        };
        let tool = match content {
            Content::Pane(shown) => permit_display::tool_of(shown)
                .map_or("no tool: reading and notes", permit_display::tool),
            _ => "not known: the pane's text is gone",
        };
        let decider =
            pane.decision.as_ref().map(|decision| permit_display::decider(&decision.decider));
        add(&mut self.days, day, kind);
        add(&mut self.tools, tool.into(), kind);
        add(&mut self.deciders, decider.unwrap_or("nobody".into()), kind);
        let has_not_run = pane.closing.is_none() || pane.came_to_nothing();
        self.accepted_and_not_run += usize::from(pane.grants_a_call() && has_not_run);
        let Verdicts { accepted, rejected, later } = pane.verdicts().unwrap_or_default();
        for (kind, texts) in [("accepted", accepted), ("rejected", rejected), ("later", later)] {
            *self.reviewed.entry(kind).or_default() += texts;
        }
    }
}

fn add(tallies: &mut Tallies, name: String, kind: &'static str) {
    *tallies.entry(name).or_default().entry(kind).or_default() += 1;
}
