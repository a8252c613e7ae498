//! What a verdict does: endorse, freeze, or take a seat on the panel.

use crate::{Community, Dispute, Ending, Inert, Item, Member, Outcome, ToolId, Verdict, Who};

impl Community {
    #[inline]
    pub(crate) fn judge(
        &mut self,
        item: &mut Item,
        who: Who,
        tool: ToolId,
        verdict: Verdict,
    ) -> Outcome {
        let Some(&member) = self.active(who) else { return Inert::NoMember.into() };
        let is_fresh = item.decided.insert(who);
        if !item.is_present() {
            return Inert::Absent.into();
        }
        item.invited.remove(who);
        if is_fresh {
            item.stirred = self.epoch;
        }
        if !member.has_authority(&self.rules) {
            return Inert::NoAuthority.into();
        }
        let outcome = match (&item.dispute, verdict) {
            (Some(_), _) => self.seat(item, (who, member), is_fresh, tool, verdict),
            (None, Verdict::Reject) if self.rules.curated => self.evict(item),
            (None, Verdict::Reject) => self.freeze(item, who),
            (None, Verdict::Accept) if !is_fresh => Inert::Stale.into(),
            (None, Verdict::Accept) => {
                item.endorse(tool, who, &member);
                Outcome::Endorsed
            }
        };
        item.restage(&self.rules, self.epoch);
        outcome
    }

    fn freeze(&mut self, item: &mut Item, opener: Who) -> Outcome {
        if !item.disputed.insert(opener) {
            return Inert::NoAuthority.into();
        }
        let (acceptances, rejections, corroborations, pools) = Default::default();
        item.dispute = Some(Dispute { opener, acceptances, rejections, corroborations, pools });
        self.amend(opener, |member| member.open_disputes += 1);
        Outcome::Froze
    }

    /// Who gets a seat never depends on which way the verdict goes.
    #[inline]
    fn seat(
        &mut self,
        item: &mut Item,
        (who, member): (Who, Member),
        is_fresh: bool,
        tool: ToolId,
        verdict: Verdict,
    ) -> Outcome {
        let Some(panel) = &mut item.dispute else { return Inert::Absent.into() };
        let held = || panel.pools.iter().filter(|pool| **pool == member.pool).count();
        let is_full = self.rules.pool_seats.is_some_and(|most| held() >= most as usize);
        if !is_fresh || is_full {
            if verdict == Verdict::Accept {
                return if is_fresh { Inert::PoolFull } else { Inert::Stale }.into();
            }
            panel.corroborations = panel.corroborations.saturating_add(1);
            return Outcome::Corroborated;
        }
        panel.pools.extend(self.rules.pool_seats.map(|_| member.pool));
        if verdict == Verdict::Reject {
            panel.rejections += 1;
            let is_evicted = panel.rejections >= self.rules.reject_bar();
            return if is_evicted { self.evict(item) } else { Outcome::Seated };
        }
        panel.acceptances += 1;
        let is_vindicated = panel.acceptances >= self.rules.accept_bar;
        item.endorse(tool, who, &member);
        if is_vindicated { self.vindicate(item) } else { Outcome::Seated }
    }

    fn vindicate(&mut self, item: &mut Item) -> Outcome {
        if let Some(opener) = self.close_dispute(item) {
            self.amend(opener, |member| member.overturned = member.overturned.saturating_add(1));
        }
        Outcome::Vindicated
    }

    /// The publisher is not penalised: that takes a finding.
    fn evict(&mut self, item: &mut Item) -> Outcome {
        self.end(item, Ending::Evicted);
        Outcome::Evicted
    }
}
