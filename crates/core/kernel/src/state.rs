//! The part of a user's state that is small enough to sign with every commit.

use crate::budget::ONE_OF_SEVERAL;
use crate::{
    Basis, Charge, Day, Decider, Decision, Entry, GrantId, GrantUse, Handle, Label, Outcome,
    PaneId, Readable, ReadableId, Refusal,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The last number given out of each kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    pub handles: u64,
    pub readable: u64,
    pub untrusted: u64,
    pub panes: u64,
}

/// An accepted call that has started, and whose handle the agent has yet to collect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ran {
    pub handle: Handle,
    /// What the `outcome` rule will tell the agent.
    pub outcome: Option<Outcome>,
}

/// A fold over the log's entries.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub day: Day,
    pub counters: Counters,
    /// The panes that are not spent, and whether each is decided.
    pub live_panes: BTreeMap<PaneId, bool>,
    /// The handles whose tool or reader has not come back.
    pub running: BTreeSet<Handle>,
    /// What the user last typed, in any conversation or none.
    pub instruction: Option<ReadableId>,
    /// The blocks that open every conversation, while they are live.
    pub pinned: BTreeSet<ReadableId>,
    /// Of the budget, since the person's last message or decision, or the new day.
    pub bits_spent: u64,
    pub lapsed_through: u64,
    /// Up to here, the untrusted blocks of every class are gone.
    pub evicted_through: u64,
    pub untrusted_bytes: u64,
    /// The live panes whose calls have started.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub ran: BTreeMap<PaneId, Ran>,
    /// The live grants.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub grants: BTreeMap<GrantId, GrantUse>,
}

impl State {
    /// Whether the pane still awaits a decision.
    pub fn is_undecided(&self, pane: PaneId) -> bool {
        self.live_panes.get(&pane) == Some(&false)
    }

    /// The panes that await a decision, oldest first.
    pub fn undecided_panes(&self) -> impl Iterator<Item = PaneId> {
        self.live_panes.iter().filter(|(_, is_decided)| !**is_decided).map(|(id, _)| *id)
    }

    /// The panes whose decision the agent has not collected, oldest first.
    pub fn decided_panes(&self) -> impl Iterator<Item = PaneId> {
        self.live_panes.iter().filter(|(_, is_decided)| **is_decided).map(|(id, _)| *id)
    }

    pub fn apply(&mut self, entry: &Entry) {
        match entry {
            Entry::Readable { id, basis, .. } => {
                self.counters.readable = id.0;
                if matches!(basis, Basis::Keyboard | Basis::Conversation) {
                    self.instruction = Some(*id);
                    self.bits_spent = 0;
                }
            }
            Entry::Pinned { id, pinned: true } => {
                self.pinned.insert(*id);
            }
            Entry::Pinned { id, pinned: false } | Entry::Withdrawn { id, .. } => {
                self.pinned.remove(id);
            }
            Entry::Lapsed { through } => self.lapsed_through = through.0,
            Entry::Untrusted { id, handle, bytes, .. } => {
                self.counters.untrusted = id.0;
                self.untrusted_bytes = self.untrusted_bytes.saturating_add(*bytes);
                if let Some(handle) = handle {
                    self.counters.handles = self.counters.handles.max(handle.0);
                }
            }
            Entry::Evicted { through, bytes, only } => {
                if only.is_none() {
                    self.evicted_through = through.0;
                }
                self.untrusted_bytes = self.untrusted_bytes.saturating_sub(*bytes);
            }
            Entry::Issued { handle } => self.counters.handles = handle.0,
            Entry::Started { handle, pane, .. } => {
                self.counters.handles = handle.0;
                self.running.insert(*handle);
                if let Some(pane) = pane.filter(|pane| self.live_panes.contains_key(pane)) {
                    self.ran.insert(pane, Ran { handle: *handle, outcome: None });
                }
            }
            Entry::Ended { handle, outcome, told, bits } => {
                self.running.remove(handle);
                self.spend(*bits);
                for ran in self.ran.values_mut().filter(|ran| ran.handle == *handle) {
                    ran.outcome = told.then_some(*outcome);
                }
            }
            Entry::Stopped { .. } => self.spend(ONE_OF_SEVERAL),
            Entry::GrantEnded { grant } => {
                self.grants.remove(grant);
            }
            Entry::Opened { pane } => {
                self.counters.panes = pane.0;
                self.live_panes.insert(*pane, false);
            }
            Entry::Decided { pane, decision } => self.apply_decision(*pane, decision),
            Entry::Closed { pane, .. } => {
                self.live_panes.remove(pane);
                self.ran.remove(pane);
            }
            Entry::Day(day) => {
                self.day = day.clone();
                self.grants.values_mut().for_each(|grant| grant.used_today = 0);
                self.bits_spent = 0;
            }
            Entry::Restored { .. }
            | Entry::Pending { .. }
            | Entry::Preview
            | Entry::Notice
            | Entry::Policy => {}
        }
    }

    fn apply_decision(&mut self, pane: PaneId, decision: &Decision) {
        self.live_panes.insert(pane, true);
        match decision.effective_charge() {
            Charge::Spends(bits) => self.spend(bits),
            Charge::Refills => self.bits_spent = 0,
        }
        if let Some(grant) = decision.answer.grant() {
            let unused = GrantUse { tool: grant.tool.clone(), used_today: 0 };
            self.grants.insert(GrantId(pane.0), unused);
        }
        if let Decider::Grant { grant, uses } = decision.decider
            && let Some(grant) = self.grants.get_mut(&grant)
        {
            grant.used_today = grant.used_today.saturating_add(uses);
        }
    }

    fn spend(&mut self, bits: u64) {
        self.bits_spent = self.bits_spent.saturating_add(bits);
    }

    pub fn has_lapsed(&self, id: ReadableId, label: &Label) -> bool {
        matches!(label, Label::Confirmed(_)) && id.0 <= self.lapsed_through
    }

    /// Like [`State::is_live`], with the reason for the owner.
    pub fn require_live(&self, block: &Readable) -> Result<(), Refusal> {
        if self.has_lapsed(block.id, &block.label) {
            return Err(Refusal::Lapsed(block.id));
        }
        if block.withdrawn { Err(Refusal::Forgotten(block.id)) } else { Ok(()) }
    }

    /// Whether a block may reach the agent or let a value through the gate.
    pub fn is_live(&self, block: &Readable) -> bool {
        !block.withdrawn && !self.has_lapsed(block.id, &block.label)
    }
}
