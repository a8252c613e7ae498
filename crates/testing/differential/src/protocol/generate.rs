//! Seeded logs. Geometries are small, so that one run can hold promotions, panels and expiries.

use super::{Coverage, Run};
use crate::generate::Rng;
use permit_protocol::{Class, Event, ItemId, POOLS, Rules, ToolId, Verdict, Who};

const EVENTS: usize = 150;

pub fn generate(seed: u64, coverage: &mut Coverage) -> serde_json::Result<Run> {
    let mut rng = Rng(seed);
    let mut run = Run::found(rules(&mut rng), rng.percent(50), coverage)?;
    // A crowd takes the identities past 64 and 128, where a roster changes its form.
    let founders = if rng.percent(8) { 140 } else { between(&mut rng, 4, 20) };
    let mut generator = Generator {
        items: between(&mut rng, 1, 4),
        tools: between(&mut rng, 1, 3),
        rejections: rng.one_of(&[3, 10, 25, 50]),
        rng,
    };
    for _ in 0..founders {
        run.feed(generator.admission(&run), coverage)?;
    }
    for _ in 0..EVENTS {
        run.feed(generator.event(&run), coverage)?;
    }
    Ok(run)
}

fn between(rng: &mut Rng, least: u32, most: u32) -> u32 {
    least + rng.below((most - least + 1) as usize) as u32
}

fn rules(rng: &mut Rng) -> Rules {
    let seats = between(rng, 1, 6);
    let hostile = rng.one_of(&[0, 1, 1, 2]);
    let mut rules = Rules {
        curated: rng.percent(12),
        quorum: between(rng, 1, 5),
        class_quorums: [(); 3].map(|()| rng.maybe(25, |it| between(it, 1, 6)).unwrap_or(0)),
        pools: rng.one_of(&[1, 1, 2, 2, 3]),
        seats,
        accept_bar: between(rng, 1, seats),
        pool_seats: rng.maybe(30, |rng| between(rng, 1, 3)),
        hostile,
        hostile_seats: between(rng, hostile.min(1), hostile),
        max_weight: rng.one_of(&[1, 1, 2, 3]),
        submissions: between(rng, 1, 2),
        open_disputes: between(rng, 1, 3),
        overturns: between(rng, 1, 2),
        finalisations: rng.one_of(&[1, 1, 2]),
        expiry: rng.one_of(&[3, 4, 6, 1000]),
    };
    // Now and then one number is at the edge of its range, or past it.
    match rng.below(60) {
        0 => rules.quorum = 0,
        1 => rules.pools = rng.one_of(&[0, 64, 65]),
        2 => rules.seats = rng.one_of(&[0, 10_000, 10_001]),
        3 => rules.accept_bar = rng.one_of(&[0, seats + 1]),
        4 => rules.hostile_seats = rng.one_of(&[0, hostile + 1]),
        5 => rules.max_weight = rng.one_of(&[0, u8::MAX]),
        6 => rules.submissions = 0,
        7 => rules.open_disputes = 0,
        8 => rules.overturns = 0,
        9 => rules.finalisations = 0,
        10 => rules.expiry = between(rng, 0, 2),
        _ => {}
    }
    rules
}

struct Generator {
    rng: Rng,
    items: u32,
    tools: u32,
    /// The share of verdicts that reject, in percent.
    rejections: usize,
}

impl Generator {
    fn event(&mut self, run: &Run) -> Event {
        let item = ItemId(between(&mut self.rng, 0, self.items - 1));
        let is_present = run.items.get(&item).is_some_and(|item| item.is_present());
        let who = self.anyone(run);
        match self.rng.below(100) {
            _ if self.rng.percent(if is_present { 2 } else { 70 }) => {
                // The first few publish most, so that they meet their quota and their findings.
                let who = if self.rng.percent(60) { Who(who.0 % 2) } else { who };
                let class = self.rng.one_of(&[Class::Agent, Class::Tool, Class::File]);
                Event::Submit { who, item, class }
            }
            0..62 => self.verdict(run, item),
            62..78 => Event::Epoch,
            78..88 => self.admission(run),
            88..92 => Event::SpotCheck { who, item },
            92..94 => Event::Revoke(who),
            94 => Event::Leave(who),
            95..97 => Event::Finding(who),
            97..99 => Event::Pardon(who),
            _ => Event::Remove(item),
        }
    }

    fn verdict(&mut self, run: &Run, id: ItemId) -> Event {
        let item = run.items.get(&id);
        let wants_fresh = self.rng.percent(70);
        let mut who = self.anyone(run);
        for _ in 0..8 {
            if item.is_some_and(|item| item.is_fresh_for(who) != wants_fresh) {
                who = self.anyone(run);
            }
        }
        let is_frozen = item.is_some_and(|item| item.dispute.is_some());
        let rejects = self.rng.percent(if is_frozen { 35 } else { self.rejections });
        let verdict = if rejects { Verdict::Reject } else { Verdict::Accept };
        let tool = ToolId(between(&mut self.rng, 0, self.tools - 1));
        Event::Judge { who, item: id, tool, verdict }
    }

    fn admission(&mut self, run: &Run) -> Event {
        let most = run.community.rules().max_weight;
        let last = POOLS as u8 - 1;
        let pool = if self.rng.percent(5) { last + 1 } else { self.rng.one_of(&[0, 0, 1, last]) };
        let weight = match self.rng.below(20) {
            0 => 0,
            1 => most.saturating_add(1),
            2..10 => most,
            _ => 1,
        };
        Event::Admit { pool, weight }
    }

    /// It may be the next identity, which is not admitted yet.
    fn anyone(&mut self, run: &Run) -> Who {
        Who(self.rng.below(run.community.members().len() + 1) as u32)
    }
}
