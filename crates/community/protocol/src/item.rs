//! What the protocol keeps of some bytes: what lasts for ever, and the attempt under way.

use crate::roster::Roster;
use crate::rules::WINDOW;
use crate::{Class, Member, Rules, ToolId, Who};
use serde::{Deserialize, Serialize};

/// The state of some shared bytes: who has judged them, their tallies and any dispute.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Who has decided on these bytes, in any attempt.
    pub(crate) decided: Roster,
    /// Who has opened a dispute on them, in any attempt.
    pub(crate) disputed: Roster,
    pub(crate) invited: Roster,
    /// `None` between attempts.
    pub publisher: Option<Who>,
    pub class: Class,
    /// How the last attempt ended.
    pub ending: Option<Ending>,
    /// The epoch of the submission, the last fresh verdict or the last suspension.
    pub(crate) stirred: u32,
    /// By tool.
    pub tallies: Vec<Tally>,
    pub dispute: Option<Dispute>,
}

/// How an attempt to promote an item ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Evicted,
    Expired,
    Removed,
}

/// The endorsements of one pair of bytes and tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub tool: ToolId,
    pub weight: u32,
    pub stage: Stage,
    /// A bit for each pool.
    pools: u64,
    endorsers: Roster,
}

/// How far a tally is on its way to promotion.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// It lacks its quorum, or its item is frozen.
    Gathering,
    /// It is finalised when this epoch begins.
    Due(u32),
    /// Since this epoch.
    Promoted(u32),
}

/// An open dispute, which freezes its item until a panel settles it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dispute {
    pub opener: Who,
    pub acceptances: u32,
    pub rejections: u32,
    /// Rejections that took no seat.
    pub corroborations: u32,
    /// The pool of each seat. It is kept only under a cap on a pool's seats.
    pub(crate) pools: Vec<u8>,
}

impl Item {
    pub fn is_present(&self) -> bool {
        self.publisher.is_some()
    }

    #[inline]
    pub fn tally(&self, tool: ToolId) -> Option<&Tally> {
        self.tallies.iter().find(|tally| tally.tool == tool)
    }

    #[inline]
    pub fn promotes(&self, tool: ToolId) -> bool {
        self.tally(tool).is_some_and(Tally::is_promoted)
    }

    #[inline]
    pub fn is_promoted(&self) -> bool {
        self.tallies.iter().any(Tally::is_promoted)
    }

    /// Whether a verdict of this identity would be its first on these bytes.
    pub fn is_fresh_for(&self, who: Who) -> bool {
        !self.decided.contains(who)
    }

    /// Who was asked for a spot check, and has not answered.
    pub fn invited(&self) -> impl Iterator<Item = Who> {
        self.invited.iter()
    }

    /// The first epoch whose beginning would change it, if nothing else does.
    pub fn due(&self, rules: &Rules) -> Option<u32> {
        let finalisations = self.tallies.iter().filter_map(|tally| match tally.stage {
            Stage::Due(epoch) => Some(epoch),
            _ => None,
        });
        finalisations.chain(self.expires(rules)).min()
    }

    pub(crate) fn expires(&self, rules: &Rules) -> Option<u32> {
        (self.is_present() && !self.is_promoted())
            .then(|| self.stirred.saturating_add(rules.expiry))
    }

    #[inline]
    pub(crate) fn endorse(&mut self, tool: ToolId, who: Who, member: &Member) {
        let place = self.tallies.partition_point(|tally| tally.tool < tool);
        if self.tallies.get(place).is_none_or(|tally| tally.tool != tool) {
            let stage = Stage::Gathering;
            let endorsers = Roster::default();
            self.tallies.insert(place, Tally { tool, weight: 0, stage, pools: 0, endorsers });
        }
        if let Some(tally) = self.tallies.get_mut(place) {
            tally.endorsers.insert(who);
            tally.count(member);
        }
    }

    /// Takes back one identity's endorsement.
    pub(crate) fn discount(&mut self, who: Who, members: &[Member]) {
        for tally in &mut self.tallies {
            if tally.endorsers.remove(who) {
                (tally.weight, tally.pools) = (0, 0);
                let rest =
                    Vec::from_iter(tally.endorsers().filter_map(|at| members.get(at.0 as usize)));
                rest.into_iter().for_each(|member| tally.count(member));
            }
        }
    }

    /// Call it after any change of a tally or of the dispute. It alone starts and ends a window.
    #[inline]
    pub(crate) fn restage(&mut self, rules: &Rules, epoch: u32) {
        let quorum = rules.quorum_for(self.class);
        let is_frozen = self.dispute.is_some();
        let was_promoted = self.is_promoted();
        for tally in &mut self.tallies {
            tally.stage = match tally.stage {
                _ if is_frozen || tally.weight < quorum || tally.pools() < rules.pools => {
                    Stage::Gathering
                }
                Stage::Gathering if rules.curated => Stage::Promoted(epoch),
                Stage::Gathering => Stage::Due(epoch.saturating_add(WINDOW)),
                stage => stage,
            };
        }
        // However quiet it was while promoted, a panel or new endorsers get their full time.
        if was_promoted && !self.is_promoted() {
            self.stirred = epoch;
        }
    }

    pub(crate) fn finalise(&mut self, rules: &Rules, epoch: u32) {
        let is_due = |tally: &&mut Tally| matches!(tally.stage, Stage::Due(due) if due <= epoch);
        for tally in self.tallies.iter_mut().filter(is_due).take(rules.finalisations as usize) {
            tally.stage = Stage::Promoted(epoch);
        }
    }
}

impl Tally {
    #[inline]
    pub fn is_promoted(&self) -> bool {
        matches!(self.stage, Stage::Promoted(_))
    }

    /// From how many pools its endorsers come.
    #[inline]
    pub fn pools(&self) -> u32 {
        self.pools.count_ones()
    }

    pub fn endorsers(&self) -> impl Iterator<Item = Who> {
        self.endorsers.iter()
    }

    #[inline]
    fn count(&mut self, member: &Member) {
        self.weight = self.weight.saturating_add(member.weight.into());
        self.pools |= 1_u64.unbounded_shl(member.pool.into());
    }
}
