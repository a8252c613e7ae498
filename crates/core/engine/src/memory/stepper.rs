//! Stepping the kernel inside one transaction. Every change to a memory passes through here.

use super::asking_again;
use crate::community_view::CommunityView;
use crate::conversation::Conversation;
use crate::toolset::Toolset;
use crate::validator::Schemas;
use crate::{Error, Result};
use permit_kernel::{
    Deposit, Event, Facts, Next, NoCommunity, PaneId, PaneStatus, ReadableId, Reply, Step,
    UntrustedId, World,
};
use permit_store::{MemoKey, Transaction, View};

/// The agent on whose behalf events are stepped. The default has heard nothing from the user.
#[derive(Clone, Default)]
pub(crate) struct Caller {
    pub toolset: Toolset,
    pub conversation: Conversation,
}

impl Caller {
    /// What the kernel makes of `event`. Nothing is committed.
    pub fn step(
        &self,
        view: &View<'_>,
        schemas: &Schemas,
        community_view: &CommunityView,
        event: Event,
    ) -> Step {
        let typed = self.conversation.messages(view, &event);
        let toolset = if is_agents(&event) { &self.toolset } else { &Toolset::Servers };
        toolset.with_facts(view, |facts| community_view.step(facts, schemas, &typed, event))
    }
}

/// Whether the event belongs to an agent's call. These read its tools, and none writes the policy.
fn is_agents(event: &Event) -> bool {
    matches!(
        event,
        Event::Agent(_)
            | Event::Collect { .. }
            | Event::Consult { .. }
            | Event::ConsultGrants(_)
            | Event::RunAccepted(_)
    )
}

/// What the kernel makes of an event that needs no conversation and no community.
pub fn step_alone(facts: &dyn Facts, event: Event) -> Step {
    let validator = &Schemas::default();
    permit_kernel::step(
        World { facts, validator, community: &NoCommunity, conversation: &[] },
        event,
    )
}

/// A transaction in which events are stepped.
pub struct Stepper<'a, 'b> {
    pub transaction: &'a mut Transaction<'b>,
    pub(super) schemas: &'a Schemas,
    pub(super) caller: &'a Caller,
    pub(super) community_view: &'a CommunityView,
}

impl<'b> Stepper<'_, 'b> {
    /// The store, with all that this transaction has changed so far.
    pub fn view(&self) -> &View<'b> {
        self.transaction.view()
    }

    /// Gives the kernel one event, and writes its changes. A refusal is an error, and undoes the
    /// whole transaction.
    pub fn step(&mut self, event: Event) -> Result<Next> {
        let event = self.unless_void(event);
        let event = self.unless_repeat_of_erased(event);
        let may_ask_again = is_agents(&event);
        let over = matches!(event, Event::Collect { over: true, .. });
        let Step { changes, next } =
            self.caller.step(self.view(), self.schemas, self.community_view, event);
        let stale = asking_again::stale_pane(&changes).filter(|_| may_ask_again);
        self.transaction.commit(changes)?;
        if let Some(operation) = stale.and_then(|pane| self.to_ask_again(pane)) {
            return self.ask_again(operation, over);
        }
        match next {
            Next::Refused(refusal) => Err(refusal.into()),
            next => Ok(next),
        }
    }

    /// Steps an event that always ends in a reply to the agent.
    pub(crate) fn step_to_reply(&mut self, event: Event) -> Result<Reply> {
        reply_in(self.step(event)?)
    }

    /// Steps an event that always stores a readable block.
    pub fn step_to_block(&mut self, event: Event) -> Result<ReadableId> {
        match self.step(event)? {
            Next::Stored(id) => Ok(id),
            _ => Err(Error::Internal("the kernel stored no block")),
        }
    }

    /// Steps an event that always opens a pane, or finds it open.
    pub fn step_to_pane(&mut self, event: Event) -> Result<PaneStatus> {
        match self.step(event)? {
            Next::Wait(pane) => self.opened_pane(pane),
            _ => Err(Error::Internal("the kernel opened no pane")),
        }
    }

    pub(crate) fn opened_pane(&self, id: PaneId) -> Result<PaneStatus> {
        opened_pane(self.view(), id)
    }

    /// Stores an untrusted block that no tool brought.
    pub fn deposit(&mut self, deposit: Deposit) -> Result<UntrustedId> {
        self.step(Event::Deposit(deposit))?;
        Ok(UntrustedId(self.view().state().counters.untrusted))
    }

    /// Keeps a memo, in the place of any earlier one under this key.
    pub fn keep(&mut self, key: &MemoKey, value: &str) -> Result<()> {
        Ok(self.transaction.keep(key, value)?)
    }
}

pub(super) fn reply_in(next: Next) -> Result<Reply> {
    match next {
        Next::Reply(reply) => Ok(reply),
        _ => Err(Error::Internal("the kernel gave no reply")),
    }
}

/// A pane that was opened is gone only once it is erased.
pub(super) fn opened_pane(view: &View<'_>, id: PaneId) -> Result<PaneStatus> {
    Ok(view.pane(id).ok_or(permit_kernel::Refusal::NotOpen(id))?)
}
