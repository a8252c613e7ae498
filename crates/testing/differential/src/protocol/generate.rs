//! Seeded logs. Geometries are small, so that one run can hold promotions, panels and expiries.

use super::{Coverage, Run};
use crate::generate::Dice;
use permit_protocol::{Class, Event, ItemId, POOLS, Rules, ToolId, Verdict, Who};

const EVENTS: usize = 150;

pub fn generate(seed: u64, coverage: &mut Coverage) -> serde_json::Result<Run> {
    let mut dice = Dice(seed);
    let mut run = Run::found(rules(&mut dice), dice.percent(50), coverage)?;
    // A crowd takes the identities past 64 and 128, where a roster changes its form.
    let founders = if dice.percent(8) { 140 } else { between(&mut dice, 4, 20) };
    let mut generator = Generator {
        items: between(&mut dice, 1, 4),
        tools: between(&mut dice, 1, 3),
        rejections: dice.one_of(&[3, 10, 25, 50]),
        dice,
    };
    for _ in 0..founders {
        run.feed(generator.admission(&run), coverage)?;
    }
    for _ in 0..EVENTS {
        run.feed(generator.event(&run), coverage)?;
    }
    Ok(run)
}

fn between(dice: &mut Dice, least: u32, most: u32) -> u32 {
    least + dice.below((most - least + 1) as usize) as u32
}

fn rules(dice: &mut Dice) -> Rules {
    let (seats, hostile) = (between(dice, 1, 6), dice.one_of(&[0, 1, 1, 2]));
    let mut rules = Rules {
        curated: dice.percent(12),
        quorum: between(dice, 1, 5),
        class_quorums: [(); 3].map(|()| dice.maybe(25, |it| between(it, 1, 6)).unwrap_or(0)),
        pools: dice.one_of(&[1, 1, 2, 2, 3]),
        seats,
        accept_bar: between(dice, 1, seats),
        pool_seats: dice.maybe(30, |dice| between(dice, 1, 3)),
        hostile,
        hostile_seats: between(dice, hostile.min(1), hostile),
        max_weight: dice.one_of(&[1, 1, 2, 3]),
        submissions: between(dice, 1, 2),
        open_disputes: between(dice, 1, 3),
        overturns: between(dice, 1, 2),
        finalisations: dice.one_of(&[1, 1, 2]),
        expiry: dice.one_of(&[3, 4, 6, 1000]),
    };
    // Now and then one number is at the edge of its range, or past it.
    match dice.below(60) {
        0 => rules.quorum = 0,
        1 => rules.pools = dice.one_of(&[0, 64, 65]),
        2 => rules.seats = dice.one_of(&[0, 10_000, 10_001]),
        3 => rules.accept_bar = dice.one_of(&[0, seats + 1]),
        4 => rules.hostile_seats = dice.one_of(&[0, hostile + 1]),
        5 => rules.max_weight = dice.one_of(&[0, u8::MAX]),
        6 => rules.submissions = 0,
        7 => rules.open_disputes = 0,
        8 => rules.overturns = 0,
        9 => rules.finalisations = 0,
        10 => rules.expiry = between(dice, 0, 2),
        _ => {}
    }
    rules
}

struct Generator {
    dice: Dice,
    items: u32,
    tools: u32,
    /// The share of verdicts that reject, in percent.
    rejections: usize,
}

impl Generator {
    fn event(&mut self, run: &Run) -> Event {
        let item = ItemId(between(&mut self.dice, 0, self.items - 1));
        let is_present = run.items.get(&item).is_some_and(|item| item.is_present());
        let who = self.anyone(run);
        match self.dice.below(100) {
            _ if self.dice.percent(if is_present { 2 } else { 70 }) => {
                // The first few publish most, so that they meet their quota and their findings.
                let who = if self.dice.percent(60) { Who(who.0 % 2) } else { who };
                let class = self.dice.one_of(&[Class::Agent, Class::Tool, Class::File]);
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
        let wants_fresh = self.dice.percent(70);
        let mut who = self.anyone(run);
        for _ in 0..8 {
            if item.is_some_and(|item| item.is_fresh_for(who) != wants_fresh) {
                who = self.anyone(run);
            }
        }
        let is_frozen = item.is_some_and(|item| item.dispute.is_some());
        let rejects = self.dice.percent(if is_frozen { 35 } else { self.rejections });
        let verdict = if rejects { Verdict::Reject } else { Verdict::Accept };
        let tool = ToolId(between(&mut self.dice, 0, self.tools - 1));
        Event::Judge { who, item: id, tool, verdict }
    }

    fn admission(&mut self, run: &Run) -> Event {
        let (most, last) = (run.community.rules().max_weight, POOLS as u8 - 1);
        let pool = if self.dice.percent(5) { last + 1 } else { self.dice.one_of(&[0, 0, 1, last]) };
        let weight = match self.dice.below(20) {
            0 => 0,
            1 => most.saturating_add(1),
            2..10 => most,
            _ => 1,
        };
        Event::Admit { pool, weight }
    }

    /// It may be the next identity, which is not admitted yet.
    fn anyone(&mut self, run: &Run) -> Who {
        Who(self.dice.below(run.community.members().len() + 1) as u32)
    }
}
