//! What a comparison must reach of grants, and of rows that are left out.

use super::Seen;
use super::outcomes::{Test, when};
use permit_kernel::{
    Answer, Decider, Decision, Entry, Event, Facts, Grant, GrantId, JsonType, Next, Pane,
    PaneValue, Refusal, Standing, Subject,
};
use std::collections::BTreeSet;

#[rustfmt::skip]
pub(super) const GRANTS: &[(&str, Test)] = &[
    ("rows: left out", when!(decision: Decision { answer: Answer::Except(rows), .. } if !rows.is_empty())),
    ("rows: the others run", |seen| seen.runs_fewer_rows()),
    ("rows: the others run on acceptance", |seen| seen.runs_fewer_rows() && matches!(seen.event, Event::RunAccepted(_))),
    ("rows: refused", when!(event: Event::Decide { answer: Answer::Except(_), .. }, refusal: Refusal::WrongAnswer(_))),
    ("grant: made", when!(decision: Decision { answer: Answer::Always { .. }, .. })),
    ("grant: made with rows left out", when!(decision: Decision { answer: Answer::Always { left_out, .. }, .. } if !left_out.is_empty())),
    ("grant: not by a program", when!(event: Event::Decide { answer: Answer::Always { .. }, decider: Decider::Command(_) | Decider::Model(_), .. }, refusal: Refusal::WrongDecider(_))),
    ("grant: not on this pane", when!(refusal: Refusal::WrongGrant(_))),
    ("grant: not with no row", when!(event: Event::Decide { answer: Answer::Always { .. }, .. }, refusal: Refusal::WrongAnswer(_))),
    ("grant: not offered under confirm_call", when!(pane: Pane { subject: Subject::Call { .. }, takes_grant: false, .. })),
    ("grant: one too many", when!(refusal: Refusal::TooManyGrants)),
    ("grant: ended", when!(entry: Entry::GrantEnded { .. })),
    ("grant: none to end", when!(refusal: Refusal::NoSuchGrant(_))),
    ("grant: a new day gives its uses back", when!(entry: Entry::Day(_), memory: it if it.state().grants.values().any(|live| live.used_today > 0))),
    ("covered: the same call", |seen| seen.covered(|it| it.differences().is_empty())),
    ("covered: a batch", |seen| seen.covered(|it| it.asked.rows() > 1)),
    ("covered: like a later row", |seen| seen.covered(|it| it.shown.rows() > 1 && it.grant.ceilings.is_empty() && !it.differences().is_empty())),
    ("covered: by its last use", |seen| seen.covered(|it| it.uses_after() == u64::from(it.grant.per_day))),
    ("covered: by a later grant than the first", |seen| seen.covered(|it| seen.memory.state().grants.keys().next() != Some(&it.id))),
    ("covered: an exact value from a handle", |seen| seen.covered(|it| it.asked.values.iter().any(|value| !it.frees(value) && value.standing == Standing::FromHandle))),
    ("covered: free, from a listed server", |seen| seen.covered(|it| it.free().any(|value| value.servers().is_some_and(|it| !it.is_empty())))),
    ("covered: at the ceiling", |seen| seen.covered(|it| it.only_amount(|_, asked, most| asked.datum.amount() == Some(most)))),
    ("covered: a fraction below the ceiling", |seen| seen.covered(|it| it.only_amount(|_, asked, _| asked.datum.text == "49.5"))),
    ("not covered: another exact value", |seen| seen.missed(|it| matches!(it.differences()[..], [(Some(shown), Some(_))] if it.ceiling(shown).is_none()))),
    ("not covered: the same bytes of another type", |seen| seen.missed(|it| matches!(it.differences()[..], [(Some(shown), Some(asked))] if shown.datum.text == asked.datum.text))),
    ("not covered: one more argument", |seen| seen.missed(|it| matches!(it.differences()[..], [(None, Some(_))]))),
    ("not covered: one argument less", |seen| seen.missed(|it| matches!(it.differences()[..], [(Some(_), None)]))),
    ("not covered: over the ceiling", |seen| seen.missed(|it| it.only_amount(|_, asked, most| asked.datum.amount() > Some(most)))),
    ("not covered: a fraction over the ceiling", |seen| seen.missed(|it| it.only_amount(|_, asked, most| asked.datum.text == format!("{most}.5")))),
    ("not covered: a number that is no amount", |seen| seen.missed(|it| it.only_amount(|_, asked, _| asked.datum.json_type == JsonType::Number && asked.datum.amount().is_none()))),
    ("not covered: an amount of another type", |seen| seen.missed(|it| it.only_amount(|shown, asked, most| asked.datum.json_type != shown.datum.json_type && asked.datum.amount().is_some_and(|it| it <= most)))),
    ("not covered: free, from another server", |seen| seen.missed(|it| it.differences().is_empty() && it.free().any(|value| value.servers().is_some_and(|from| !from.is_subset(&it.grant.servers))))),
    ("not covered: free, from no server", |seen| seen.missed(|it| it.differences().is_empty() && it.free().any(|value| value.servers().is_none()))),
    ("not covered: a row that was left out", |seen| seen.missed(|it| it.left_out.contains(&0) && it.is_alike())),
    ("not covered: a batch, by a later row", |seen| seen.missed(|it| it.asked.rows() > 1 && it.differences().is_empty() && !it.left_out.is_empty() && !it.left_out.contains(&0))),
    ("not covered: no uses left", |seen| seen.passed_over(|it| it.is_alike() && it.uses_after() == u64::from(it.grant.per_day) + 1)),
    ("not covered: the budget is spent", |seen| !seen.affords(1) && seen.passed_over(|it| it.is_alike())),
    ("not covered: under confirm_call", |seen| seen.passed_over(|it| it.is_alike() && seen.confirms_every_call(&it.grant.tool))),
];

/// A live grant, and an open pane for its tool that is put to the grants.
struct Trial<'a> {
    id: GrantId,
    grant: &'a Grant,
    left_out: &'a BTreeSet<usize>,
    used_today: u32,
    shown: &'a Pane,
    asked: &'a Pane,
}

/// What the shown and the asked call hold at one place.
type Difference<'a> = (Option<&'a PaneValue>, Option<&'a PaneValue>);

impl Trial<'_> {
    fn frees(&self, value: &PaneValue) -> bool {
        value.argument().is_some_and(|argument| self.grant.free.contains(argument))
    }

    fn free(&self) -> impl Iterator<Item = &PaneValue> {
        self.asked.values.iter().filter(|value| self.frees(value))
    }

    fn ceiling(&self, value: &PaneValue) -> Option<u64> {
        let found = self.grant.ceilings.iter().find(|it| value.argument() == Some(&it.argument));
        found.map(|ceiling| ceiling.most)
    }

    fn uses_after(&self) -> u64 {
        u64::from(self.used_today) + self.asked.rows() as u64
    }

    /// Between the first rows of the two panes, at the arguments that are not free.
    fn differences(&self) -> Vec<Difference<'_>> {
        let is_bound = |value: &&PaneValue| value.call == 0 && !self.frees(value);
        let bound = [self.shown, self.asked].map(|pane| pane.values.iter().filter(is_bound));
        let places: BTreeSet<_> =
            bound.clone().into_iter().flatten().map(|it| (&it.at, it.is_key)).collect();
        let pairs = places.into_iter().map(|place| {
            bound.clone().map(|mut values| values.find(|it| (&it.at, it.is_key) == place)).into()
        });
        let differs = |(shown, asked): &Difference<'_>| {
            shown.map(|it| &it.datum) != asked.map(|it| &it.datum)
        };
        pairs.filter(differs).collect()
    }

    /// Whether one call is asked that equals the first row, and whose free values are the agent's own.
    fn is_alike(&self) -> bool {
        self.asked.rows() == 1
            && self.differences().is_empty()
            && self.free().all(|value| value.from.is_empty())
    }

    /// Whether the two differ in just one value, which has a ceiling.
    fn only_amount(&self, test: fn(&PaneValue, &PaneValue, u64) -> bool) -> bool {
        matches!(self.differences()[..], [(Some(shown), Some(asked))]
            if self.ceiling(shown).is_some_and(|most| test(shown, asked, most)))
    }
}

impl Seen<'_> {
    fn trials(&self) -> impl Iterator<Item = Trial<'_>> {
        self.memory.state().grants.iter().filter_map(|(id, live)| {
            let Event::ConsultGrants(pane) = self.event else { return None };
            let asked = &self.memory.status(*pane).filter(|status| status.is_open())?.pane;
            let shown = self.memory.status(id.pane())?;
            let answer = &shown.decision.as_ref()?.answer;
            let trial = Trial {
                id: *id,
                grant: answer.grant()?,
                left_out: answer.left_out(),
                used_today: live.used_today,
                shown: &shown.pane,
                asked,
            };
            matches!(&asked.subject, Subject::Call { tool, .. } if *tool == live.tool)
                .then_some(trial)
        })
    }

    fn covered(&self, test: impl Fn(&Trial<'_>) -> bool) -> bool {
        let first = self.step.changes.first().map(|change| &change.entry);
        let Some(Entry::Decided { decision, .. }) = first else { return false };
        let Decider::Grant { grant, .. } = decision.decider else { return false };
        self.trials().any(|trial| trial.id == grant && test(&trial))
    }

    fn passed_over(&self, test: impl Fn(&Trial<'_>) -> bool) -> bool {
        self.step.changes.is_empty() && self.trials().any(|trial| test(&trial))
    }

    /// Likewise, though the grant has the uses and the budget has the bit.
    fn missed(&self, test: fn(&Trial<'_>) -> bool) -> bool {
        self.passed_over(|it| {
            self.affords(1) && it.uses_after() <= u64::from(it.grant.per_day) && test(it)
        })
    }

    fn confirms_every_call(&self, tool: &str) -> bool {
        let policy = self.memory.policy();
        policy.tool(tool).is_some_and(|tool| {
            let rules = policy.settings.servers.get(tool.server);
            rules.is_some_and(|rules| rules.confirm_call.contains(&tool.definition.name))
        })
    }

    fn runs_fewer_rows(&self) -> bool {
        let Next::Run(permit) = &self.step.next else { return false };
        self.step.changes.iter().any(|change| {
            matches!(change.entry, Entry::Started { pane: Some(pane), .. }
                if self.memory.status(pane).is_some_and(|it| it.pane.rows() > permit.calls.len()))
        })
    }
}
