//! How often each outcome of the protocol was reached.

use permit_protocol::{
    Community, Ending, Event, Inert, Item, Member, Outcome, Stage, Status, Verdict,
};
use std::fmt;

/// A step, with the community before it, and each item that it changed, before and after.
pub struct Seen<'a> {
    pub community: &'a Community,
    pub event: Event,
    pub outcome: Outcome,
    pub changes: Vec<(&'a Item, &'a Item)>,
}

impl Seen<'_> {
    fn verdict(&self, verdict: Verdict, outcome: impl Into<Outcome>) -> bool {
        matches!(self.event, Event::Judge { verdict: its, .. } if its == verdict)
            && self.outcome == outcome.into()
    }

    fn judged(&self, outcome: impl Into<Outcome>) -> bool {
        matches!(self.event, Event::Judge { .. }) && self.outcome == outcome.into()
    }

    fn submitted(&self, outcome: impl Into<Outcome>) -> bool {
        matches!(self.event, Event::Submit { .. }) && self.outcome == outcome.into()
    }

    fn done(&self, test: fn(Event) -> bool) -> bool {
        test(self.event) && self.outcome == Outcome::Done
    }

    fn lacks_authority(&self, test: impl Fn(&Member) -> bool) -> bool {
        let Event::Judge { who, .. } = self.event else { return false };
        self.judged(Inert::NoAuthority) && self.community.member(who).is_some_and(test)
    }

    fn change(&self, test: impl Fn(&Item, &Item) -> bool) -> bool {
        self.changes.iter().any(|(before, after)| test(before, after))
    }

    fn promotes(&self) -> bool {
        self.change(|old, new| {
            new.tallies.iter().any(|it| it.is_promoted() && !old.promotes(it.tool))
        })
    }

    fn suspends(&self) -> bool {
        self.change(|old, new| old.is_promoted() && !new.is_promoted())
    }

    fn ends(&self, ending: Ending, was_frozen: bool) -> bool {
        self.change(|old, new| {
            let has_ended = old.is_present() && !new.is_present() && new.ending == Some(ending);
            has_ended && old.dispute.is_some() == was_frozen
        })
    }

    fn defers(&self) -> bool {
        let is_due = |stage| matches!(stage, Stage::Due(due) if due <= self.community.epoch() + 1);
        self.event == Event::Epoch
            && self.promotes()
            && self.change(|_, new| new.tallies.iter().any(|tally| is_due(tally.stage)))
    }

    fn lacks_pools(&self) -> bool {
        let rules = self.community.rules();
        self.change(|_, new| {
            let mut heavy =
                new.tallies.iter().filter(|it| it.weight >= rules.quorum_for(new.class));
            heavy.any(|tally| tally.pools() < rules.pools)
        })
    }

    fn lacks_class_quorum(&self) -> bool {
        let rules = self.community.rules();
        self.change(|_, new| {
            let between = rules.quorum..rules.quorum_for(new.class);
            new.tallies.iter().any(|tally| between.contains(&tally.weight))
        })
    }
}

type Test = fn(&Seen<'_>) -> bool;

const FOUNDINGS: [Option<&str>; 6] = [
    None,
    Some("OutOfRange"),
    Some("HostilePromote"),
    Some("HostileVindicate"),
    Some("HostileEvict"),
    Some("PanelUnfillable"),
];

const OUTCOMES: &[(&str, Test)] = &[
    ("admit: done", |it| it.done(|event| matches!(event, Event::Admit { .. }))),
    ("admit: out of bounds", |it| it.outcome == Inert::OutOfBounds.into()),
    ("submit: done", |it| it.submitted(Outcome::Done)),
    ("submit: again", |it| it.submitted(Outcome::Done) && it.change(|old, _| old.ending.is_some())),
    ("submit: no member", |it| it.submitted(Inert::NoMember)),
    ("submit: barred", |it| it.submitted(Inert::Barred)),
    ("submit: duplicate", |it| it.submitted(Inert::Duplicate)),
    ("submit: over quota", |it| it.submitted(Inert::OverQuota)),
    ("verdict: no member", |it| it.judged(Inert::NoMember)),
    ("verdict: absent item", |it| it.judged(Inert::Absent)),
    ("verdict: no weight", |it| it.lacks_authority(|member| member.weight == 0)),
    ("verdict: no dispute slot", |it| {
        it.lacks_authority(|member| member.open_disputes >= it.community.rules().open_disputes)
    }),
    ("verdict: overturned too often", |it| {
        it.lacks_authority(|member| member.overturned >= it.community.rules().overturns)
    }),
    ("verdict: answers a spot check", |it| {
        let answers = |old: &Item, new: &Item| new.invited().count() < old.invited().count();
        it.change(|old, new| new.is_present() && answers(old, new))
    }),
    ("accept: endorsed", |it| it.judged(Outcome::Endorsed)),
    ("accept: endorsed, by identity 128 or later", |it| {
        it.judged(Outcome::Endorsed) && matches!(it.event, Event::Judge { who, .. } if who.0 >= 128)
    }),
    ("accept: short of pools only", |it| it.judged(Outcome::Endorsed) && it.lacks_pools()),
    ("accept: short of its class's quorum", |it| {
        it.judged(Outcome::Endorsed) && it.lacks_class_quorum()
    }),
    ("accept: stale", |it| it.judged(Inert::Stale)),
    ("accept: seated", |it| it.verdict(Verdict::Accept, Outcome::Seated)),
    ("accept: pool full", |it| it.judged(Inert::PoolFull)),
    ("accept: vindicated", |it| it.judged(Outcome::Vindicated)),
    ("accept: promoted, curated", |it| it.judged(Outcome::Endorsed) && it.promotes()),
    ("reject: froze", |it| it.judged(Outcome::Froze)),
    ("reject: froze, not fresh", |it| {
        let Event::Judge { who, .. } = it.event else { return false };
        it.judged(Outcome::Froze) && it.change(|old, _| !old.is_fresh_for(who))
    }),
    ("reject: suspended a promotion", |it| it.judged(Outcome::Froze) && it.suspends()),
    ("reject: disputed before", |it| {
        it.lacks_authority(|member| member.has_authority(it.community.rules()))
    }),
    ("reject: seated", |it| it.verdict(Verdict::Reject, Outcome::Seated)),
    ("reject: corroborated", |it| it.judged(Outcome::Corroborated)),
    ("reject: evicted by a panel", |it| it.ends(Ending::Evicted, true)),
    ("reject: withdrawn, curated", |it| it.ends(Ending::Evicted, false)),
    ("epoch: promoted", |it| it.event == Event::Epoch && it.promotes()),
    ("epoch: promotion deferred", |it| it.defers()),
    ("epoch: expired", |it| it.ends(Ending::Expired, false)),
    ("epoch: expired in dispute", |it| it.ends(Ending::Expired, true)),
    ("leave: done", |it| it.done(|event| matches!(event, Event::Leave(_)))),
    ("leave: gone already", |it| {
        let Event::Leave(who) = it.event else { return false };
        it.community.member(who).is_some_and(|member| member.status != Status::Active)
    }),
    ("revoke: took back an endorsement", |it| {
        matches!(it.event, Event::Revoke(_)) && !it.changes.is_empty()
    }),
    ("revoke: suspended a promotion", |it| matches!(it.event, Event::Revoke(_)) && it.suspends()),
    ("finding: done", |it| it.done(|event| matches!(event, Event::Finding(_)))),
    ("pardon: done", |it| it.done(|event| matches!(event, Event::Pardon(_)))),
    ("operator: no such identity", |it| {
        matches!(it.event, Event::Revoke(_) | Event::Finding(_) | Event::Pardon(_))
            && it.outcome == Inert::NoMember.into()
    }),
    ("remove: done", |it| it.ends(Ending::Removed, false)),
    ("remove: in dispute", |it| it.ends(Ending::Removed, true)),
    ("remove: absent", |it| {
        matches!(it.event, Event::Remove(_)) && it.outcome == Inert::Absent.into()
    }),
    ("spot check: done", |it| it.done(|event| matches!(event, Event::SpotCheck { .. }))),
    ("spot check: not promoted", |it| it.outcome == Inert::NotPromoted.into()),
];

/// A count for each outcome that a comparison must reach.
pub struct Coverage {
    pub steps: u64,
    foundings: [u64; FOUNDINGS.len()],
    outcomes: [u64; OUTCOMES.len()],
}

impl Coverage {
    pub fn new() -> Self {
        Self { steps: 0, foundings: [0; _], outcomes: [0; _] }
    }

    pub fn count_founding(&mut self, flaw: Option<&str>) {
        for (count, kind) in self.foundings.iter_mut().zip(FOUNDINGS) {
            *count += u64::from(kind == flaw);
        }
    }

    pub fn count(&mut self, seen: &Seen<'_>) {
        self.steps += 1;
        for (count, (_, test)) in self.outcomes.iter_mut().zip(OUTCOMES) {
            *count += u64::from(test(seen));
        }
    }

    pub fn missed(&self) -> Vec<String> {
        self.rows().filter(|(_, count)| *count == 0).map(|(name, _)| name).collect()
    }

    fn rows(&self) -> impl Iterator<Item = (String, u64)> {
        let foundings = FOUNDINGS.map(|flaw| format!("rules: {}", flaw.unwrap_or("sound")));
        let outcomes = OUTCOMES.iter().map(|(name, _)| (*name).to_owned());
        foundings.into_iter().zip(self.foundings).chain(outcomes.zip(self.outcomes))
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().try_for_each(|(name, count)| writeln!(f, "{count:>10}  {name}"))
    }
}
