//! The step function. Items are kept apart, so that each follower can store them its own way.

use crate::{
    Class, Ending, Event, Inert, Item, ItemId, Member, Outcome, POOLS, Rules, Status, Who,
};
use serde::{Deserialize, Serialize};
use std::convert::Infallible;

/// A community's rules, epoch and members: all of its state but the items.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Community {
    pub(crate) rules: Rules,
    pub(crate) epoch: u32,
    pub(crate) members: Vec<Member>,
}

impl Clone for Community {
    fn clone(&self) -> Self {
        Self { rules: self.rules.clone(), epoch: self.epoch, members: self.members.clone() }
    }

    /// Keeps the allocation, since a simulator starts afresh millions of times a second.
    fn clone_from(&mut self, Self { rules, epoch, members }: &Self) {
        (self.rules, self.epoch) = (rules.clone(), *epoch);
        self.members.clone_from(members);
    }
}

/// Where the items are kept. An id that was never used stands for `Item::default()`.
pub trait Items {
    type Error;

    fn item(&mut self, id: ItemId) -> Result<&mut Item, Self::Error>;
    /// At least those whose [`Item::due`] is `epoch` or earlier, each once.
    fn due(&mut self, epoch: u32) -> Result<Vec<ItemId>, Self::Error>;
    /// At least those that are present, each once.
    fn present(&mut self) -> Result<Vec<ItemId>, Self::Error>;
}

impl Items for std::collections::BTreeMap<ItemId, Item> {
    type Error = Infallible;

    fn item(&mut self, id: ItemId) -> Result<&mut Item, Infallible> {
        Ok(self.entry(id).or_default())
    }

    fn due(&mut self, _: u32) -> Result<Vec<ItemId>, Infallible> {
        self.present()
    }

    fn present(&mut self) -> Result<Vec<ItemId>, Infallible> {
        Ok(self.keys().copied().collect())
    }
}

impl Community {
    pub fn new(rules: Rules) -> Self {
        Self { rules, epoch: 0, members: Vec::new() }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn epoch(&self) -> u32 {
        self.epoch
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn member(&self, who: Who) -> Option<&Member> {
        self.members.get(who.0 as usize)
    }

    // Inlined, so that a caller which knows the event pays for that arm alone.
    #[inline(always)]
    pub fn apply<S: Items>(&mut self, items: &mut S, event: Event) -> Result<Outcome, S::Error> {
        Ok(match event {
            Event::Judge { who, item, tool, verdict } => {
                self.judge(items.item(item)?, who, tool, verdict)
            }
            Event::Submit { who, item, class } => self.submit(items.item(item)?, who, class),
            Event::Admit { pool, weight } => self.admit(pool, weight),
            Event::Epoch => {
                self.epoch = self.epoch.saturating_add(1);
                for id in items.due(self.epoch)? {
                    self.age(items.item(id)?);
                }
                Outcome::Done
            }
            Event::Revoke(who) => {
                for id in items.present()? {
                    let item = items.item(id)?;
                    item.discount(who, &self.members);
                    item.restage(&self.rules, self.epoch);
                }
                self.amend(who, |member| member.status = Status::Revoked)
            }
            Event::Leave(who) if self.active(who).is_none() => Inert::NoMember.into(),
            Event::Leave(who) => self.amend(who, |member| member.status = Status::Left),
            Event::Finding(who) => self.amend(who, |member| member.barred = true),
            Event::Pardon(who) => self.amend(who, |it| (it.barred, it.overturned) = (false, 0)),
            Event::Remove(item) => self.end(items.item(item)?, Ending::Removed),
            Event::SpotCheck { who, item } => self.invite(items.item(item)?, who),
        })
    }

    /// Why a submission would have no effect now, if it would have none.
    pub fn obstacle(&self, item: &Item, who: Who) -> Option<Inert> {
        match self.active(who) {
            None => Some(Inert::NoMember),
            Some(member) if member.barred => Some(Inert::Barred),
            Some(_) if item.is_present() => Some(Inert::Duplicate),
            Some(member) => {
                let is_over = member.submissions_in(self.epoch) >= self.rules.submissions;
                is_over.then_some(Inert::OverQuota)
            }
        }
    }

    #[inline]
    pub(crate) fn active(&self, who: Who) -> Option<&Member> {
        self.member(who).filter(|member| member.status == Status::Active)
    }

    pub(crate) fn amend(&mut self, who: Who, change: impl FnOnce(&mut Member)) -> Outcome {
        let changed = self.members.get_mut(who.0 as usize).map(change);
        changed.map_or(Inert::NoMember.into(), |()| Outcome::Done)
    }

    /// Every tally is zeroed, and freshness stays spent.
    pub(crate) fn end(&mut self, item: &mut Item, ending: Ending) -> Outcome {
        if item.publisher.take().is_none() {
            return Inert::Absent.into();
        }
        self.close_dispute(item);
        item.tallies.clear();
        item.invited.clear();
        item.ending = Some(ending);
        Outcome::Done
    }

    /// Frees the opener's slot, and says who that was.
    pub(crate) fn close_dispute(&mut self, item: &mut Item) -> Option<Who> {
        let opener = item.dispute.take()?.opener;
        self.amend(opener, |member| member.open_disputes = member.open_disputes.saturating_sub(1));
        Some(opener)
    }

    #[inline]
    fn admit(&mut self, pool: u8, weight: u8) -> Outcome {
        if usize::from(pool) >= POOLS || weight > self.rules.max_weight {
            return Inert::OutOfBounds.into();
        }
        self.members.push(Member { pool, weight, ..Member::default() });
        Outcome::Done
    }

    fn submit(&mut self, item: &mut Item, who: Who, class: Class) -> Outcome {
        if let Some(why) = self.obstacle(item, who) {
            return why.into();
        }
        let epoch = self.epoch;
        (item.publisher, item.class, item.stirred) = (Some(who), class, epoch);
        self.amend(who, |member| member.submitted = (epoch, member.submissions_in(epoch) + 1))
    }

    fn age(&mut self, item: &mut Item) {
        item.finalise(&self.rules, self.epoch);
        if item.expires(&self.rules).is_some_and(|end| end <= self.epoch) {
            self.end(item, Ending::Expired);
        }
    }

    fn invite(&self, item: &mut Item, who: Who) -> Outcome {
        match self.active(who) {
            None => Inert::NoMember.into(),
            Some(_) if !item.is_promoted() => Inert::NotPromoted.into(),
            Some(_) => {
                item.invited.insert(who);
                Outcome::Done
            }
        }
    }
}
