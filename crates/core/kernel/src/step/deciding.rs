//! Recording a decision, and the confirmed copies that it leaves.

use super::{Turn, untrusted_refs};
use crate::limits::GRANTS;
use crate::{
    Answer, Basis, Charge, Closing, Decider, Decision, Digest, Entry, GrantId, Label, Next, Origin,
    Pane, PaneId, PaneStatus, Refusal, Request, Rule, Subject, Verdict, rules,
};
use std::collections::BTreeSet;

impl Turn<'_> {
    pub(super) fn decide(
        &mut self,
        id: PaneId,
        digest: Digest,
        answer: Answer,
        decider: Decider,
    ) -> Next {
        let Some(status) = self.world.facts.pane(id).filter(PaneStatus::is_open) else {
            return Next::Refused(Refusal::NotOpen(id));
        };
        match admit(&status, digest, answer, &decider) {
            Ok(Answer::Always { .. }) if self.state.grants.len() >= GRANTS => {
                return Next::Refused(Refusal::TooManyGrants);
            }
            Ok(answer) => {
                let is_person = matches!(decider, Decider::Person(_));
                let charge = if is_person { Charge::Refills } else { Charge::Spends(0) };
                self.record(status.pane, answer, decider, charge);
            }
            Err(refusal) => return Next::Refused(refusal),
        }
        Next::Done
    }

    /// A rule accepts once, or passes and leaves no trace.
    pub(super) fn consult(&mut self, id: PaneId, rule: Rule) {
        if let Some(status) = self.world.facts.pane(id).filter(PaneStatus::is_open)
            && let Some((decider, charge)) = rules::accepts(self.world, rule, &status.pane)
        {
            self.record(status.pane, Answer::All(Verdict::Once), decider, charge);
        }
    }

    /// So does a grant.
    pub(super) fn consult_grants(&mut self, id: PaneId) {
        if let Some(status) = self.world.facts.pane(id).filter(PaneStatus::is_open)
            && let Some((decider, charge)) = rules::granted(self.world, &status.pane)
        {
            self.record(status.pane, Answer::All(Verdict::Once), decider, charge);
        }
    }

    pub(super) fn end_grant(&mut self, grant: GrantId) -> Next {
        if !self.state.grants.contains_key(&grant) {
            return Next::Refused(Refusal::NoSuchGrant(grant));
        }
        self.log(Entry::GrantEnded { grant });
        Next::Done
    }

    fn record(&mut self, pane: Pane, answer: Answer, decider: Decider, charge: Charge) {
        let keeps = self.keeps(&pane, &answer);
        let decision = Decision {
            answer: answer.clone(),
            decider,
            keeps: keeps.clone(),
            charge: Some(charge),
        };
        self.log(Entry::Decided { pane: pane.id, decision });
        for place in keeps {
            if let Some(value) = pane.values.get(place)
                && let Some(scope) = pane.kept_scope(value)
            {
                let basis = Basis::Accepted { pane: pane.id, value: place };
                let parents = untrusted_refs(&value.from);
                self.store_readable(Label::Confirmed(scope), basis, value.datum.clone(), parents);
            }
        }
        self.withdraw_replaced(&pane, &answer);
        if !matches!(pane.request, Request::Agent(_)) {
            self.close(pane.id, Closing::Settled);
        }
        if let Subject::Definitions { server, offered, .. } = pane.subject {
            self.settle_definitions(&server, offered, &answer);
        }
    }

    /// An accepted value that the pane keeps gets a copy, unless it has a live one. Under a lease it
    /// always gets one, which starts the lease anew. An agent's request stands or falls whole,
    /// unless it is for several notes.
    fn keeps(&self, pane: &Pane, answer: &Answer) -> Vec<usize> {
        let is_one_whole = matches!(pane.request, Request::Agent(_))
            && !matches!(pane.subject, Subject::Keep { .. });
        if is_one_whole && !answer.accepts_all() {
            return Vec::new();
        }
        let leased = self.policy().settings.lease_ms.is_some();
        let mut seen = BTreeSet::new();
        let kept = pane.gated().enumerate().filter(|(nth, (_, value))| {
            let Some(scope) = pane.kept_scope(value) else { return false };
            answer.verdict(*nth) == Some(Verdict::Accept)
                && seen.insert((scope.clone(), &value.datum))
                && (leased || self.world.confirmed(&scope, &value.datum).is_none())
                && !self.stays(pane, &value.datum)
        });
        kept.map(|(_, (place, _))| place).collect()
    }
}

/// What the agent could have asked these deciders for itself. Imports, edits and replacements are
/// the person's alone.
fn is_one_lesson(pane: &Pane) -> bool {
    let [value] = pane.values.as_slice() else { return false };
    let source = value.from.first().and_then(|id| pane.source(*id));
    pane.replaces().is_empty()
        && source.is_some_and(|it| {
            matches!(it.origin, Origin::Note | Origin::Lesson | Origin::Community)
        })
}

/// The answer to record, if this decider may give it on this pane.
fn admit(
    status: &PaneStatus,
    digest: Digest,
    answer: Answer,
    decider: &Decider,
) -> Result<Answer, Refusal> {
    let pane = &status.pane;
    if digest != status.digest {
        return Err(Refusal::WrongDigest(pane.id));
    }
    match (decider, &pane.request) {
        (Decider::Person(_), _)
        | (Decider::Command(_) | Decider::Model(_), Request::Agent(_) | Request::Publish(_)) => {}
        (Decider::Command(_) | Decider::Model(_), Request::Review(_)) if is_one_lesson(pane) => {}
        _ => return Err(Refusal::WrongDecider(pane.id)),
    }
    if let Some(grant) = answer.grant() {
        if !matches!(decider, Decider::Person(_)) {
            return Err(Refusal::WrongDecider(pane.id));
        }
        if !grant.fits(pane) {
            return Err(Refusal::WrongGrant(pane.id));
        }
    }
    match (&pane.subject, answer) {
        (_, Answer::Except(rows) | Answer::Always { left_out: rows, .. })
            if rows.len() >= pane.rows() || rows.iter().any(|row| *row >= pane.rows()) =>
        {
            Err(Refusal::WrongAnswer(pane.id))
        }
        (_, Answer::Each(verdicts))
            if !pane.takes_each() || verdicts.len() != pane.gated().count() =>
        {
            Err(Refusal::WrongAnswer(pane.id))
        }
        (Subject::Blocked { .. }, answer) if answer.accepts_all() => {
            Err(Refusal::OnlyDismiss(pane.id))
        }
        (Subject::Blocked { .. }, _) => Ok(Answer::Dismiss),
        // Definitions stay pinned, so they cannot be accepted for one request.
        (Subject::Definitions { .. }, Answer::All(Verdict::Once)) => {
            Err(Refusal::WrongAnswer(pane.id))
        }
        (_, answer) => Ok(answer),
    }
}
