//! A community with its items, and short ways to act in it.

use permit_protocol::*;
use std::collections::BTreeMap;

pub const ITEM: ItemId = ItemId(0);
pub const TOOL: ToolId = ToolId(1);

#[derive(Debug, Clone, PartialEq)]
pub struct Fixture {
    pub community: Community,
    pub items: BTreeMap<ItemId, Item>,
}

/// Three promote. Of five seats, three vindicate and three evict.
pub fn small() -> Rules {
    Rules { quorum: 3, seats: 5, accept_bar: 3, ..Rules::default() }
}

impl Fixture {
    pub fn empty(rules: Rules) -> Self {
        rules.check().unwrap();
        Self { community: Community::new(rules), items: BTreeMap::new() }
    }

    /// The even members are in one pool and the odd in another. Member 99 has submitted `ITEM`.
    pub fn new(rules: Rules) -> Self {
        let mut fixture = Self::empty(rules);
        for number in 0..100 {
            fixture.on(Event::Admit { pool: number % 2, weight: 1 });
        }
        assert_eq!(fixture.submit(99, 0), Outcome::Done);
        fixture
    }

    pub fn promoted(rules: Rules) -> Self {
        let mut fixture = Self::new(rules);
        fixture.accept(0..3);
        fixture.pass(2);
        assert!(fixture.promotes());
        fixture
    }

    pub fn on(&mut self, event: Event) -> Outcome {
        self.community.apply(&mut self.items, event).unwrap()
    }

    pub fn submit(&mut self, who: u32, item: u32) -> Outcome {
        self.on(Event::Submit { who: Who(who), item: ItemId(item), class: Class::Agent })
    }

    pub fn judge(&mut self, who: u32, item: u32, tool: ToolId, verdict: Verdict) -> Outcome {
        self.on(Event::Judge { who: Who(who), item: ItemId(item), tool, verdict })
    }

    /// What came of the last.
    pub fn accept(&mut self, all: impl IntoIterator<Item = u32>) -> Outcome {
        let each =
            Vec::from_iter(all.into_iter().map(|who| self.judge(who, 0, TOOL, Verdict::Accept)));
        each[each.len() - 1]
    }

    pub fn reject(&mut self, all: impl IntoIterator<Item = u32>) -> Outcome {
        let each =
            Vec::from_iter(all.into_iter().map(|who| self.judge(who, 0, TOOL, Verdict::Reject)));
        each[each.len() - 1]
    }

    pub fn pass(&mut self, epochs: u32) {
        for _ in 0..epochs {
            self.on(Event::Epoch);
        }
    }

    pub fn item(&self) -> &Item {
        &self.items[&ITEM]
    }

    pub fn member(&self, who: u32) -> Member {
        *self.community.member(Who(who)).unwrap()
    }

    pub fn promotes(&self) -> bool {
        self.item().promotes(TOOL)
    }

    pub fn weight(&self) -> u32 {
        self.item().tally(TOOL).map_or(0, |tally| tally.weight)
    }
}
