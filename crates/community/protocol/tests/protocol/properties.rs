//! Seeded runs, judged by an observer who keeps books of their own from the events alone.

use crate::fixture::Fixture;
use permit_protocol::*;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use std::collections::{BTreeMap, BTreeSet};

const MEMBERS: u32 = 24;

fn rules(rng: &mut ChaCha8Rng) -> Rules {
    let seats = rng.random_range(3..=5);
    Rules {
        quorum: rng.random_range(3..=4),
        class_quorums: [0, 5, 1],
        pools: rng.random_range(1..=3),
        seats,
        accept_bar: rng.random_range(2..seats),
        pool_seats: None,
        max_weight: 2,
        submissions: 2,
        open_disputes: rng.random_range(1..=2),
        overturns: 2,
        finalisations: 1,
        expiry: 6,
        ..Rules::default()
    }
}

fn events(rng: &mut ChaCha8Rng) -> Vec<Event> {
    let admit = |_| Event::Admit { pool: rng.random_range(0..3), weight: rng.random_range(0..=2) };
    let mut events = Vec::from_iter((0..MEMBERS).map(admit));
    for step in 0..400 {
        let who = Who(rng.random_range(0..=MEMBERS));
        let item = ItemId(rng.random_range(0..3) + step / 100);
        let judge = |verdict, tool| Event::Judge { who, item, tool: ToolId(tool), verdict };
        let tool = u32::from(rng.random_ratio(1, 4));
        events.push(match rng.random_range(0..200) {
            0..120 => judge(Verdict::Accept, tool),
            120..140 => judge(Verdict::Reject, tool),
            140..160 => {
                let class = *[Class::Agent, Class::Tool, Class::File].choose(rng).unwrap();
                Event::Submit { who, item, class }
            }
            160..193 => Event::Epoch,
            193 => Event::Revoke(who),
            194 => Event::Leave(who),
            195 => Event::Finding(who),
            196 => Event::Pardon(who),
            197 => Event::Remove(item),
            _ => Event::SpotCheck { who, item },
        });
    }
    events
}

#[derive(Default)]
struct Books {
    epoch: u32,
    decided: BTreeSet<(ItemId, Who)>,
    /// First decisions that accepted, in the attempt under way, with their tool and epoch.
    acceptances: BTreeMap<(ItemId, Who), (ToolId, u32)>,
    /// When each item was last frozen.
    frozen: BTreeMap<ItemId, u32>,
    reached: BTreeSet<String>,
}

impl Books {
    fn note(&mut self, before: &Fixture, event: Event) {
        match event {
            Event::Epoch => self.epoch += 1,
            Event::Revoke(gone) => self.acceptances.retain(|(_, who), _| *who != gone),
            Event::Judge { who, item, tool, verdict } => {
                let mut other = before.clone();
                let rejection =
                    other.on(Event::Judge { who, item, tool, verdict: Verdict::Reject });
                let has_effect =
                    matches!(rejection, Outcome::Froze | Outcome::Seated | Outcome::Evicted);
                if self.decided.insert((item, who)) && verdict == Verdict::Accept && has_effect {
                    self.acceptances.insert((item, who), (tool, self.epoch));
                }
            }
            _ => {}
        }
        for (id, _) in before.items.iter().filter(|(_, item)| item.dispute.is_some()) {
            self.frozen.insert(*id, self.epoch);
        }
    }

    fn audit(&mut self, before: &Fixture, fixture: &Fixture) {
        self.acceptances.retain(|(id, _), _| fixture.items[id].is_present());
        let rules = fixture.community.rules();
        for (id, item) in &fixture.items {
            for tool in [0, 1].map(ToolId) {
                let since = |epoch: u32| -> Vec<Who> {
                    let of_pair = |((at, who), (used, when)): (&(ItemId, Who), &(ToolId, u32))| {
                        (at == id && *used == tool && *when <= epoch).then_some(*who)
                    };
                    self.acceptances.iter().filter_map(of_pair).collect()
                };
                let weight = |all: &[Who]| {
                    all.iter().map(|who| u32::from(fixture.member(who.0).weight)).sum()
                };
                let has_quorum = |all: &[Who]| {
                    let pools =
                        BTreeSet::from_iter(all.iter().map(|who| fixture.member(who.0).pool));
                    rules.quorum_for(item.class) <= weight(all) && pools.len() as u32 >= rules.pools
                };
                let all = since(self.epoch);
                assert_eq!(item.tally(tool).map_or(0, |tally| tally.weight), weight(&all));
                if item.promotes(tool) {
                    assert!(has_quorum(&all) && item.dispute.is_none());
                    assert!(self.frozen.get(id).is_none_or(|last| last + 2 <= self.epoch));
                    let is_new = !before.items[id].promotes(tool);
                    let had_revocation =
                        fixture.community.members().iter().any(|it| it.status == Status::Revoked);
                    assert!(!is_new || had_revocation || has_quorum(&since(self.epoch - 2)));
                    self.reached.insert("Promoted".into());
                }
            }
        }
        for (who, member) in (0..).map(Who).zip(fixture.community.members()) {
            let disputes = fixture.items.values().filter_map(|item| item.dispute.as_ref());
            let open = disputes.filter(|dispute| dispute.opener == who).count() as u32;
            assert!(member.open_disputes == open && open <= rules.open_disputes);
        }
    }
}

#[test]
fn every_promotion_has_its_fresh_quorum_its_pools_its_window_and_its_tool() {
    let mut reached = BTreeSet::new();
    for seed in 0..60 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (mut fixture, mut books) = (Fixture::empty(rules(rng)), Books::default());
        for event in events(rng) {
            let before = fixture.clone();
            books.note(&before, event);
            books.reached.insert(format!("{:?}", fixture.on(event)));
            books.audit(&before, &fixture);
        }
        reached.extend(books.reached);
    }
    let expected = "Corroborated Done Endorsed Evicted Froze Inert(Absent) Inert(Barred) Inert(Duplicate) \
        Inert(NoAuthority) Inert(NoMember) Inert(NotPromoted) Inert(Stale) Promoted Seated Vindicated";
    assert_eq!(
        Vec::from_iter(expected.split(' ').filter(|name| !reached.contains(*name))),
        [""; 0]
    );
}

/// Shows the protocol only the items that it says are due or present, as a database would.
struct Indexed(Rules, BTreeMap<ItemId, Item>);

impl Items for Indexed {
    type Error = std::convert::Infallible;

    fn item(&mut self, id: ItemId) -> Result<&mut Item, Self::Error> {
        self.1.item(id)
    }

    fn due(&mut self, epoch: u32) -> Result<Vec<ItemId>, Self::Error> {
        let due =
            self.1.iter().rev().filter(|(_, item)| item.due(&self.0).is_some_and(|at| at <= epoch));
        Ok(due.map(|(id, _)| *id).collect())
    }

    fn present(&mut self) -> Result<Vec<ItemId>, Self::Error> {
        Ok(self.1.iter().rev().filter(|(_, item)| item.is_present()).map(|(id, _)| *id).collect())
    }
}

#[test]
fn a_replay_gives_the_same_state_however_the_items_are_kept() {
    for seed in 0..200 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut fixture = Fixture::empty(rules(rng));
        let mut community = fixture.community.clone();
        let mut items = Indexed(community.rules().clone(), BTreeMap::new());
        for event in events(rng) {
            assert_eq!(community.apply(&mut items, event).unwrap(), fixture.on(event));
        }
        assert_eq!(Fixture { community, items: items.1 }, fixture);
    }
}
