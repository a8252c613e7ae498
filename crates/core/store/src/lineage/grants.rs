//! The live grants as the owner sees them, and how one ends.

use super::Source;
use crate::log::Record;
use crate::{Result, Transaction, View};
use permit_kernel::{
    Argument, Ceiling, Closing, Datum, Day, Decider, Entry, Facts, Grant, GrantId, Label, Pane,
    PaneId, PaneValue,
};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A grant that still accepts calls, with the pane on which the person made it.
#[derive(Debug, Clone, PartialEq)]
pub struct LiveGrant {
    pub id: GrantId,
    pub grant: Grant,
    /// It holds the exact values.
    pub pane: Pane,
    /// The places of the pane's rows that are no part of the grant.
    pub left_out: BTreeSet<usize>,
    pub used_today: u32,
    /// When the person made it.
    pub day: Day,
    pub made_ms: u64,
    /// When its lease runs out, if there is one.
    pub ends_ms: Option<u64>,
}

impl LiveGrant {
    /// The values that a call must repeat: those of any one row.
    pub fn exact_values(&self) -> impl Iterator<Item = &PaneValue> {
        self.pane.values.iter().filter(|value| {
            !self.left_out.contains(&value.call)
                && !value.argument().is_some_and(|argument| self.loosens(argument))
        })
    }

    /// Whether a source names it otherwise than through its pane: by its id, its tool, the day on which
    /// it was made or an exact value, or as a decider.
    pub(super) fn is_named_by(&self, source: &Source) -> Result<bool> {
        Ok(match source {
            Source::Grant(id) => *id == self.id,
            Source::Allowed(tool) => *tool == self.grant.tool,
            Source::Day(day) => day.to_string() == self.day.0,
            Source::Decider(name) => name == "grant" || *name == self.id.to_string(),
            _ => source.matcher()?.is_some_and(|words| {
                self.exact_values().any(|value| words.matches(&value.datum.text))
            }),
        })
    }

    /// Where it lets a value pass that was confirmed with this label, though not as an exact value.
    pub(super) fn loosely_takes(&self, label: &Label, datum: &Datum) -> Option<&Argument> {
        let is_under = |ceiling: &&Ceiling| datum.amount().is_some_and(|it| it <= ceiling.most);
        let ceilings = self.grant.ceilings.iter().filter(is_under).map(|it| &it.argument);
        let mut arguments = self.grant.free.iter().chain(ceilings);
        let argument = arguments.find(|it| label.argument().is_none_or(|own| own == *it));
        argument.filter(|_| label.tool() == Some(&self.grant.tool))
    }

    /// Whether the argument is free, or has a ceiling.
    fn loosens(&self, argument: &Argument) -> bool {
        self.grant.free.contains(argument)
            || self.grant.ceilings.iter().any(|ceiling| ceiling.argument == *argument)
    }
}

impl View<'_> {
    /// Oldest pane first. One whose pane does not verify accepts nothing, and is left out.
    pub fn grants(&self) -> Vec<LiveGrant> {
        // The state learns of a new day only with the next write.
        let is_today = self.state().day.0 >= self.day_at(permit_base::now_ms()).0;
        let live = self.state().grants.iter().filter_map(|(id, uses)| {
            let status = self.pane(id.pane())?;
            let answer = status.decision?.answer;
            let made = self.grant_record(*id)?;
            let made_ms = made.provenance.time_ms;
            Some(LiveGrant {
                id: *id,
                grant: answer.grant()?.clone(),
                pane: status.pane,
                left_out: answer.left_out().clone(),
                used_today: if is_today { uses.used_today } else { 0 },
                day: self.day_at(made_ms),
                made_ms,
                ends_ms: self.policy().settings.lease_ms.map(|it| made_ms.saturating_add(it)),
            })
        });
        live.collect()
    }

    /// The verified record of the decision that made a grant.
    pub(crate) fn grant_record(&self, grant: GrantId) -> Option<Arc<Record>> {
        let events = self.noting_all(self.tables.pane_events(grant.pane().0));
        let mut records = events.into_iter().filter_map(|index| self.noting(self.record(index)));
        records.find(|record| record.grant_made() == Some(grant))
    }

    /// The live grant that was made on this pane.
    pub(crate) fn grant_on(&self, pane: PaneId) -> Option<GrantId> {
        Some(GrantId(pane.0)).filter(|grant| self.state().grants.contains_key(grant))
    }

    /// Whether the pane is live and its call has not started, so that closing it stops something.
    pub(crate) fn can_stop(&self, pane: PaneId) -> bool {
        self.state().live_panes.contains_key(&pane) && !self.state().ran.contains_key(&pane)
    }

    /// The panes that this grant accepted, and whose calls have not started.
    pub(crate) fn waiting_uses(&self, grant: GrantId) -> Vec<PaneId> {
        let is_use = |pane: &PaneId| {
            let decider = self.pane(*pane).and_then(|status| Some(status.decision?.decider));
            matches!(decider, Some(Decider::Grant { grant: used, .. }) if used == grant)
        };
        self.state().decided_panes().filter(|pane| self.can_stop(*pane)).filter(is_use).collect()
    }
}

impl Transaction<'_> {
    /// Ends a live grant for good, and stops the calls that it accepted and that have not started.
    pub(crate) fn end_grant(&mut self, grant: GrantId) -> Result<()> {
        for pane in self.view.waiting_uses(grant) {
            self.log(Entry::Closed { pane, closing: Closing::Stale })?;
        }
        self.log(Entry::GrantEnded { grant })
    }
}
