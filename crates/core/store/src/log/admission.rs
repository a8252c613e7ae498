//! The provenance policy. A commit applies it to each change, and an audit to each record.

use super::{Ruling, SourceClass};
use permit_kernel::{
    Answer, Basis, BlockRef, Content, Decider, Decision, Entry, Label, Origin, Pane, PaneId,
    PaneValue, Scope, State, Verdict, Withdrawer,
};
use std::collections::BTreeSet;

/// Why a write cannot be attested.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    #[error("its content is not what its record describes")]
    WrongContent,
    #[error("its number is not the next one")]
    OutOfSequence,
    #[error("a typed block must come from the owner alone")]
    NotTyped,
    #[error("no accepting decision backs this readable block")]
    NoAllow,
    #[error("the accepted pane showed other bytes, or another scope")]
    OtherBytes,
    #[error("the pane is not open")]
    PaneNotOpen,
    #[error("only a person makes a grant")]
    GrantNotByPerson,
    #[error("the grant does not fit the pane that it was made on")]
    GrantMisfit,
    #[error("the grant is not live")]
    GrantNotLive,
    #[error("a grant only accepts once, and keeps nothing")]
    GrantKeeps,
    #[error("an earlier write of the same transaction failed")]
    PartlyRefused,
}

/// The confirmed copies that the latest decision allows and that have not been written yet.
struct AllowedCopies {
    id: PaneId,
    decider: Decider,
    keeps: BTreeSet<usize>,
    /// `None` if its content is gone, which only an audit can meet.
    pane: Option<Pane>,
}

/// Checks a run of entries against the provenance policy, in order.
#[derive(Default)]
pub(crate) struct Admission {
    allowed: Option<AllowedCopies>,
}

/// One mutation, before it is applied to `state`.
struct Proposal<'a> {
    state: &'a State,
    entry: &'a Entry,
    parents: &'a [BlockRef],
    /// `None` if it is gone, which only an audit can meet.
    content: Option<&'a Content>,
}

impl Admission {
    /// `shown` is the pane that the entry decides, if it keeps any value or makes a grant.
    pub fn admit(
        &mut self,
        state: &State,
        entry: &Entry,
        parents: &[BlockRef],
        content: Option<&Content>,
        shown: Option<Pane>,
    ) -> Result<(SourceClass, Option<Ruling>), Violation> {
        let proposal = Proposal { state, entry, parents, content };
        proposal.check_content()?;
        proposal.check_sequence()?;
        proposal.check_grant(shown.as_ref())?;
        if let Entry::Readable { label, basis: Basis::Accepted { pane, value }, .. } = entry {
            return self.spend(&proposal, label, *pane, *value);
        }
        self.allowed = match entry {
            Entry::Decided { pane, decision } => Some(allowed_copies(*pane, decision, shown)?),
            _ => None,
        };
        proposal.class()
    }

    /// The pane that `admit` needs to see for this entry.
    pub fn needs_pane(entry: &Entry) -> Option<PaneId> {
        match entry {
            Entry::Decided { pane, decision }
                if !decision.keeps.is_empty() || decision.answer.grant().is_some() =>
            {
                Some(*pane)
            }
            _ => None,
        }
    }

    fn spend(
        &mut self,
        proposal: &Proposal<'_>,
        label: &Label,
        pane: PaneId,
        place: usize,
    ) -> Result<(SourceClass, Option<Ruling>), Violation> {
        let allowed = self.allowed.as_mut().filter(|allowed| allowed.id == pane);
        let (Some(allowed), Label::Confirmed(scope)) = (allowed, label) else {
            return Err(Violation::NoAllow);
        };
        if !allowed.keeps.remove(&place) {
            return Err(Violation::NoAllow);
        }
        if let (Some(shown), Some(Content::Readable(datum))) = (&allowed.pane, proposal.content)
            && shown.values.get(place).is_none_or(|value| {
                value.datum != *datum || announced_scope(shown, value).as_ref() != Some(scope)
            })
        {
            return Err(Violation::OtherBytes);
        }
        let source = match proposal.parents {
            [] => SourceClass::InternalAgent,
            _ => SourceClass::ExternalUntrusted,
        };
        Ok((source, Some(Ruling::Allow { pane, decider: allowed.decider.clone() })))
    }
}

/// The scope in which the pane said that it would keep this value. A call's pane of format 1 names
/// no targets, and said the whole tool.
fn announced_scope(pane: &Pane, value: &PaneValue) -> Option<Scope> {
    if value.target.is_some() { pane.kept_scope(value) } else { pane.scope() }
}

fn allowed_copies(
    id: PaneId,
    decision: &Decision,
    pane: Option<Pane>,
) -> Result<AllowedCopies, Violation> {
    let keeps: BTreeSet<usize> = decision.keeps.iter().copied().collect();
    if let Some(pane) = &pane {
        let verdicts = pane.gated().enumerate().map(|(nth, (place, _))| (nth, place));
        let accepted =
            verdicts.filter(|(nth, _)| decision.answer.verdict(*nth) == Some(Verdict::Accept));
        if !keeps.is_subset(&accepted.map(|(_, place)| place).collect()) {
            return Err(Violation::NoAllow);
        }
    }
    Ok(AllowedCopies { id, decider: decision.decider.clone(), keeps, pane })
}

impl Proposal<'_> {
    fn check_content(&self) -> Result<(), Violation> {
        let Some(content) = self.content else { return Ok(()) };
        let fits = match (self.entry, content) {
            (Entry::Readable { json_type, .. }, Content::Readable(datum)) => {
                *json_type == datum.json_type
            }
            (Entry::Untrusted { json_type, bytes, .. }, Content::Untrusted(payload)) => {
                *json_type == payload.datum.json_type && *bytes == payload.bytes() as u64
            }
            (Entry::Opened { pane }, Content::Pane(shown)) => *pane == shown.id,
            (Entry::Started { tool: Some(_), .. }, Content::Calls(_))
            | (Entry::Preview, Content::Preview(_))
            | (Entry::Notice, Content::Notice(_))
            | (Entry::Policy, Content::Policy(_)) => true,
            (
                Entry::Readable { .. }
                | Entry::Untrusted { .. }
                | Entry::Opened { .. }
                | Entry::Started { tool: Some(_), .. }
                | Entry::Preview
                | Entry::Notice
                | Entry::Policy,
                _,
            ) => false,
            (_, content) => *content == Content::None,
        };
        fits.then_some(()).ok_or(Violation::WrongContent)
    }

    /// No number is given out twice, and no pane is decided or spent twice.
    fn check_sequence(&self) -> Result<(), Violation> {
        let State { counters, live_panes, running, .. } = self.state;
        let is_undecided = |pane| live_panes.get(pane).is_some_and(|is_decided| !is_decided);
        let in_sequence = match self.entry {
            Entry::Readable { id, .. } => id.0 == counters.readable + 1,
            Entry::Untrusted { id, handle, .. } => {
                id.0 == counters.untrusted + 1
                    && handle.is_none_or(|h| h.0 == counters.handles + 1 || running.contains(&h))
            }
            Entry::Issued { handle } | Entry::Started { handle, .. } => {
                handle.0 == counters.handles + 1
            }
            Entry::Opened { pane } => pane.0 == counters.panes + 1,
            Entry::Withdrawn { id, .. } | Entry::Restored { id } | Entry::Pinned { id, .. } => {
                id.0 <= counters.readable
            }
            Entry::Decided { pane, .. } if !is_undecided(pane) => {
                return Err(Violation::PaneNotOpen);
            }
            Entry::Closed { pane, .. } if !live_panes.contains_key(pane) => {
                return Err(Violation::PaneNotOpen);
            }
            _ => true,
        };
        in_sequence.then_some(()).ok_or(Violation::OutOfSequence)
    }

    /// Only a person makes a grant, and only a live one is used or ended.
    fn check_grant(&self, shown: Option<&Pane>) -> Result<(), Violation> {
        let require = |holds: bool, violation| holds.then_some(()).ok_or(violation);
        let require_live =
            |grant| require(self.state.grants.contains_key(grant), Violation::GrantNotLive);
        let decision = match self.entry {
            Entry::Decided { decision, .. } => decision,
            Entry::GrantEnded { grant } => return require_live(grant),
            _ => return Ok(()),
        };
        match (&decision.decider, decision.answer.grant()) {
            (Decider::Person(_), Some(grant)) => {
                require(shown.is_none_or(|pane| grant.fits(pane)), Violation::GrantMisfit)
            }
            (_, Some(_)) => Err(Violation::GrantNotByPerson),
            (Decider::Grant { grant, .. }, None) => {
                require_live(grant)?;
                require(decision.answer == Answer::All(Verdict::Once), Violation::GrantKeeps)
            }
            (_, None) => Ok(()),
        }
    }

    fn class(&self) -> Result<(SourceClass, Option<Ruling>), Violation> {
        Ok(match self.entry {
            Entry::Readable { label: Label::Confirmed(_), .. } => return Err(Violation::NoAllow),
            Entry::Readable { .. } if !self.parents.is_empty() => return Err(Violation::NotTyped),
            Entry::Readable { basis: Basis::Keyboard | Basis::Conversation, .. } => {
                (SourceClass::UserTyped, None)
            }
            Entry::Untrusted { origin: Origin::Note | Origin::Notes, .. } => {
                (SourceClass::InternalAgent, Some(Ruling::Quarantine))
            }
            Entry::Untrusted { .. } => (SourceClass::ExternalUntrusted, Some(Ruling::Quarantine)),
            Entry::Withdrawn { by: Withdrawer::Agent, .. }
            | Entry::Started { .. }
            | Entry::Issued { .. }
            | Entry::Preview => (SourceClass::InternalAgent, None),
            Entry::Readable { .. }
            | Entry::Withdrawn { .. }
            | Entry::Restored { .. }
            | Entry::Pinned { .. }
            | Entry::Decided { .. }
            | Entry::Policy => (SourceClass::OperatorSigned, None),
            _ => (SourceClass::System, None),
        })
    }
}
