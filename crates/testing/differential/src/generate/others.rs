//! The moves of deciders, tools, the reader, the owner and the clock.

use super::Generator;
use super::dice::Dice;
use super::servers::SERVERS;
use crate::input::Input;
use crate::world::{Hints, Memory, digest};
use permit_kernel::{
    Answer, BlockRef, Channel, Datum, Day, Decider, Event, Facts, Finding, Handle, Kind, Notice,
    Outcome, PaneId, Payload, Promoted, ReadableId, Reading, Rule, Standing, Subject, ToolResult,
    UntrustedId, Verdict,
};
use serde_json::{Value, json};

impl Dice {
    fn verdict(&mut self) -> Verdict {
        match self.below(10) {
            0..6 => Verdict::Accept,
            6..8 => Verdict::Once,
            _ => Verdict::Reject,
        }
    }

    fn decider(&mut self) -> Decider {
        match self.below(50) {
            0 => Decider::Rule { rule: Rule::SmallAnswers, bits: 1 },
            1..5 => Decider::Command("verify".into()),
            5..8 => Decider::Model("small".into()),
            8..16 => Decider::Person(Channel::Elicitation),
            16..24 => Decider::Person(Channel::Page),
            _ => Decider::Person(Channel::Terminal),
        }
    }

    fn result(&mut self) -> ToolResult {
        let document = |dice: &mut Self| match dice.percent(70) {
            true => json!([{"id": dice.one_of(&["m-1", "m-2", "7"])}, {"id": dice.untrusted(1)}]),
            false => dice.untrusted(2),
        };
        let text = |dice: &mut Self| {
            if dice.percent(70) { document(dice).to_string() } else { dice.word() }
        };
        ToolResult {
            outcome: match self.below(10) {
                0 => Outcome::Failed,
                1 => Outcome::Unknown,
                _ => Outcome::Succeeded,
            },
            text: self.maybe(70, text),
            structured: self.maybe(45, document),
            parts: self.maybe(12, |_| json!({"type": "image"})).into_iter().collect(),
            trouble: self.maybe(8, Self::word),
            about: self.word(),
        }
    }

    /// A value somewhere within `document`, usually a leaf.
    fn part(&mut self, document: &Value) -> Value {
        let child = match document {
            Value::Array(elements) => self.pick(elements),
            Value::Object(members) => members.values().nth(self.below(members.len())),
            _ => None,
        };
        child
            .filter(|_| self.percent(95))
            .map_or_else(|| document.clone(), |child| self.part(child))
    }
}

impl Generator {
    pub(super) fn change_world(&mut self) -> Input {
        use Hints::*;
        let dice = &mut self.dice;
        match dice.below(11) {
            0 if dice.percent(30) => Input::Undeclare,
            0 => Input::Salvage(dice.word()),
            1..4 => Input::Community(dice.several(0..=3, |dice| Promoted {
                id: format!("c{}", dice.below(9)),
                tool: dice.tool(),
                datum: Datum::of(&dice.untrusted(0)),
                day: Day("2026-12-01".into()),
            })),
            4 => dice.listings(),
            _ => Input::Hints(dice.one_of(&[Exact, Stale, Stale, AnyLabel, AnyType, AnyText])),
        }
    }

    /// Usually the pane of the story under way, and otherwise an old one or one that never was.
    fn some_pane(&mut self, memory: &Memory) -> Option<PaneId> {
        let live = &memory.state().live_panes;
        match self.dice.below(20) {
            0 => Some(PaneId(self.dice.any_id(memory.state().counters.panes))),
            1 | 2 => live.keys().nth(self.dice.below(live.len())).copied(),
            _ => self.pane,
        }
    }

    /// Work that is over is mostly left alone.
    fn worth_ending(&mut self, memory: &Memory, handle: Handle) -> Option<()> {
        (memory.state().running.contains(&handle) || self.dice.percent(5)).then_some(())
    }

    pub(super) fn decide(&mut self, memory: &Memory) -> Option<Event> {
        let (pane, dice) = (self.some_pane(memory)?, &mut self.dice);
        let status = memory.status(pane);
        if !status.is_some_and(|status| status.is_open()) && dice.percent(70) {
            return None;
        }
        let gated = status.map_or(0, |status| status.pane.gated().count());
        let blocked = status.is_some_and(|it| matches!(it.pane.subject, Subject::Blocked { .. }));
        let answer = match dice.below(30) {
            0 => Answer::Each(dice.several(0..=gated + 1, Dice::verdict)),
            1 | 2 => Answer::Dismiss,
            3..20 if blocked => Answer::Dismiss,
            3..12 if gated > 0 => Answer::Each(dice.several(gated..=gated, Dice::verdict)),
            _ => Answer::All(dice.verdict()),
        };
        let shown = if dice.percent(97) { pane } else { PaneId(dice.any_id(pane.0)) };
        Some(Event::Decide { pane, digest: digest(shown), answer, decider: dice.decider() })
    }

    /// The newest pane, as a changed definition needs.
    pub(super) fn accept(&mut self, memory: &Memory) -> Option<Event> {
        let status = memory.panes.last().filter(|status| status.is_open())?;
        let (answer, decider) = (Answer::All(Verdict::Accept), self.dice.decider());
        Some(Event::Decide { pane: status.pane.id, digest: status.digest, answer, decider })
    }

    pub(super) fn small_answer(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Consult { pane: self.some_pane(memory)?, rule: Rule::SmallAnswers })
    }

    pub(super) fn round_trip(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Consult { pane: self.some_pane(memory)?, rule: Rule::RoundTrip })
    }

    pub(super) fn collect(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Collect { pane: self.some_pane(memory)?, over: self.dice.percent(30) })
    }

    pub(super) fn wait_out(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::Collect { pane: self.pane?, over: true })
    }

    pub(super) fn unanswered(&mut self, memory: &Memory) -> Option<Event> {
        self.some_pane(memory).map(Event::Unanswered)
    }

    pub(super) fn expire(&mut self, memory: &Memory) -> Option<Event> {
        self.some_pane(memory).map(Event::Expire)
    }

    /// Takes away something that the story's pane may rest on.
    pub(super) fn disturb(&mut self, memory: &Memory) -> Option<Event> {
        let values = &memory.status(self.pane?)?.pane.values;
        let vouching = values.iter().find_map(|value| match value.standing {
            Standing::Typed(id) | Standing::Confirmed(id) | Standing::FirstUse(id) => Some(id),
            _ => None,
        });
        match (self.dice.below(11), vouching) {
            (0..3, Some(id)) => Some(Event::Forget(id)),
            (3, Some(through)) => Some(Event::Lapse { through }),
            (4, _) => self.configure(memory),
            (5, _) => self.evict(memory),
            (roll, _) => {
                let change = match roll {
                    6 | 7 => self.later(memory),
                    8 => self.dice.conversation(memory),
                    _ => Input::Community(Vec::new()),
                };
                self.script.push_back(change);
                None
            }
        }
    }

    pub(super) fn returned(&mut self, memory: &Memory) -> Option<Event> {
        let (job, calls) = self.dice.recent(&self.jobs)?.clone();
        self.worth_ending(memory, job.handle)?;
        let counts = if self.dice.percent(97) { calls..=calls } else { 0..=2 };
        Some(Event::Returned { job, results: self.dice.several(counts, Dice::result) })
    }

    pub(super) fn answered(&mut self, memory: &Memory) -> Option<Event> {
        let Reading { handle, query } = self.dice.recent(&self.readings)?.clone();
        self.worth_ending(memory, handle)?;
        let dice = &mut self.dice;
        let blocks: Vec<_> = query.from.iter().filter_map(|from| memory.held(*from)).collect();
        let payloads = blocks.iter().filter_map(|block| block.payload.as_ref());
        let documents: Vec<_> = payloads.flat_map(Payload::documents).collect();
        let value = match query.wanted() {
            _ if dice.percent(12) => dice.untrusted(2),
            Some(Kind::List) => dice.list(),
            Some(Kind::Number) => dice.number(),
            Some(Kind::Date) => dice.date(),
            Some(Kind::Boolean) => dice.percent(50).into(),
            Some(Kind::Choice) => dice.one_of(&query.choices).into(),
            None if let Some(document) = dice.pick(&documents) => dice.part(document),
            None => dice.untrusted(2),
            Some(Kind::Text | Kind::Email | Kind::Url) => dice.word().into(),
        };
        let mut read: Vec<_> = blocks.iter().map(|block| BlockRef::Untrusted(block.id)).collect();
        let counters = memory.state().counters;
        read.extend(dice.maybe(12, |dice| match dice.percent(30) {
            true => BlockRef::Readable(ReadableId(dice.any_id(counters.readable))),
            false => BlockRef::Untrusted(UntrustedId(dice.any_id(counters.untrusted))),
        }));
        let verbatim = dice.percent(50);
        let finding =
            if dice.percent(94) { Ok(Finding { value, read, verbatim }) } else { Err(dice.word()) };
        Some(Event::Answered { handle, query, finding })
    }

    pub(super) fn abandon(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Abandon(Handle(self.dice.id(memory.state().counters.handles))))
    }

    pub(super) fn pasted(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::Pasted { text: self.dice.word(), about: self.dice.word() })
    }

    pub(super) fn restore(&mut self, memory: &Memory) -> Option<Event> {
        let withdrawn =
            memory.readables.iter().rfind(|block| block.withdrawn).map(|block| block.id);
        let other = ReadableId(self.dice.any_id(memory.state().counters.readable));
        Some(Event::Restore(withdrawn.filter(|_| self.dice.percent(70)).unwrap_or(other)))
    }

    pub(super) fn configure(&mut self, memory: &Memory) -> Option<Event> {
        let (old, mut new) = (&memory.policy().settings, self.dice.settings());
        match self.dice.below(5) {
            0 => new.clone_from(old),
            1 | 2 => new.declared.extend(old.declared.iter().cloned()),
            _ => {}
        }
        Some(Event::Configure(new))
    }

    pub(super) fn offer(&mut self, memory: &Memory) -> Option<Event> {
        let server = self.dice.one_of(SERVERS);
        let pin = memory.policy().pins.get(server);
        let shown = memory.panes.iter().rev().find_map(|status| match &status.pane.subject {
            Subject::Definitions { server: of, offered, .. } if of == server => Some(offered),
            _ => None,
        });
        let known = match self.dice.below(10) {
            0 => pin.map(|pin| &pin.definitions),
            1 => pin.and_then(|pin| pin.refused.as_ref()),
            2 | 3 => shown,
            _ => None,
        };
        let definitions = known.cloned().unwrap_or_else(|| self.dice.definitions(server, 45));
        Some(Event::Offer { server: server.into(), definitions })
    }

    pub(super) fn notice(&mut self, _: &Memory) -> Option<Event> {
        let quote = self.dice.maybe(50, Dice::word);
        Some(Event::Notice(Notice { message: self.dice.word(), quote }))
    }

    pub(super) fn day(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::Day(Day(self.dice.one_of(&["2027-01-01", "2027-01-02"]).into())))
    }

    pub(super) fn lapse(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Lapse {
            through: ReadableId(self.dice.any_id(memory.state().counters.readable)),
        })
    }

    pub(super) fn evict(&mut self, memory: &Memory) -> Option<Event> {
        use permit_kernel::EvictionClass::{Notes, Output, Pastes};
        let only = self.dice.one_of(&[None, Some(Output), Some(Output), Some(Notes), Some(Pastes)]);
        let last = memory.state().counters.untrusted;
        let through =
            if self.dice.percent(25) { last.saturating_sub(1) } else { self.dice.any_id(last) };
        Some(Event::Evict {
            through: UntrustedId(through),
            bytes: self.dice.below(200) as u64,
            only,
        })
    }
}
