//! The moves of deciders, tools, the reader, the owner and the clock.

use super::Generator;
use super::rng::Rng;
use super::round_trips::IDS;
use super::servers::SERVERS;
use crate::input::Input;
use crate::world::{Hints, Memory, digest};
use permit_kernel::{
    Answer, BlockRef, Channel, Datum, Day, Decider, Event, Facts, Finding, GrantId, Handle, Kind,
    Notice, Outcome, PaneId, Payload, Promoted, ReadableId, Reading, Rule, Standing, Subject,
    ToolResult, UntrustedId, Verdict,
};
use serde_json::{Value, json};

impl Rng {
    fn verdict(&mut self) -> Verdict {
        match self.below(10) {
            0..6 => Verdict::Accept,
            6..8 => Verdict::Once,
            _ => Verdict::Reject,
        }
    }

    pub(super) fn decider(&mut self) -> Decider {
        match self.below(50) {
            0 if self.percent(50) => Decider::Grant { grant: GrantId(1), uses: 1 },
            0 => Decider::Rule { rule: Rule::SmallAnswers, bits: 1 },
            1..5 => Decider::Command("verify".into()),
            5..8 => Decider::Model("small".into()),
            8..16 => Decider::Person(Channel::Elicitation),
            16..24 => Decider::Person(Channel::Page),
            _ => Decider::Person(Channel::Terminal),
        }
    }

    fn result(&mut self) -> ToolResult {
        let document = |rng: &mut Self| match rng.percent(70) {
            true => json!([
                {"id": rng.one_of(IDS), "amount": rng.digits()},
                {"id": if rng.percent(30) { "m-3".into() } else { rng.untrusted(1) }},
            ]),
            false => rng.untrusted(2),
        };
        let text = |rng: &mut Self| {
            if rng.percent(70) { document(rng).to_string() } else { rng.word() }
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
            loss: self.maybe(8, Self::word),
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
        let rng = &mut self.rng;
        match rng.below(11) {
            0 if rng.percent(30) => Input::Undeclare,
            0 => Input::Salvage(rng.word()),
            1..4 => Input::Community(rng.several(0..=3, |rng| Promoted {
                id: format!("c{}", rng.below(9)),
                tool: rng.tool(),
                datum: Datum::of(&rng.untrusted(0)),
                day: Day("2026-12-01".into()),
            })),
            4 => rng.listings(),
            _ => Input::Hints(rng.one_of(&[Exact, Stale, Stale, AnyLabel, AnyType, AnyText])),
        }
    }

    /// Usually the pane of the story under way, and otherwise an old one or one that never was.
    pub(super) fn some_pane(&mut self, memory: &Memory) -> Option<PaneId> {
        let live = &memory.state().live_panes;
        match self.rng.below(20) {
            0 => Some(PaneId(self.rng.any_id(memory.state().counters.panes))),
            1 | 2 => live.keys().nth(self.rng.below(live.len())).copied(),
            _ => self.pane,
        }
    }

    /// Work that is over is mostly left alone.
    fn worth_ending(&mut self, memory: &Memory, handle: Handle) -> Option<()> {
        (memory.state().running.contains(&handle) || self.rng.percent(5)).then_some(())
    }

    pub(super) fn decide(&mut self, memory: &Memory) -> Option<Event> {
        let pane = self.some_pane(memory)?;
        let rng = &mut self.rng;
        let status = memory.status(pane);
        if !status.is_some_and(|status| status.is_open()) && rng.percent(70) {
            return None;
        }
        let gated = status.map_or(0, |status| status.pane.gated().count());
        let blocked = status.is_some_and(|it| matches!(it.pane.subject, Subject::Blocked { .. }));
        let answer = match rng.below(30) {
            0 => Answer::Each(rng.several(0..=gated + 1, Rng::verdict)),
            1 | 2 => Answer::Dismiss,
            3..20 if blocked => Answer::Dismiss,
            3..12 if gated > 0 => Answer::Each(rng.several(gated..=gated, Rng::verdict)),
            _ => Answer::All(rng.verdict()),
        };
        let shown = if rng.percent(97) { pane } else { PaneId(rng.any_id(pane.0)) };
        Some(Event::Decide { pane, digest: digest(shown), answer, decider: rng.decider() })
    }

    /// The newest pane, as a changed definition needs.
    pub(super) fn accept(&mut self, memory: &Memory) -> Option<Event> {
        let status = memory.panes.last().filter(|status| status.is_open())?;
        let answer = Answer::All(Verdict::Accept);
        let decider = self.rng.decider();
        Some(Event::Decide { pane: status.pane.id, digest: status.digest, answer, decider })
    }

    pub(super) fn small_answer(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Consult { pane: self.some_pane(memory)?, rule: Rule::SmallAnswers })
    }

    pub(super) fn round_trip(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Consult { pane: self.some_pane(memory)?, rule: Rule::RoundTrip })
    }

    pub(super) fn collect(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Collect { pane: self.some_pane(memory)?, over: self.rng.percent(30) })
    }

    pub(super) fn wait_out(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::Collect { pane: self.pane?, over: true })
    }

    pub(super) fn run_accepted(&mut self, memory: &Memory) -> Option<Event> {
        self.some_pane(memory).map(Event::RunAccepted)
    }

    /// Any of the things that can befall a call that started when it was accepted.
    pub(super) fn race(&mut self, memory: &Memory) -> Option<Event> {
        match self.rng.below(14) {
            0..4 => self.returned(memory),
            4..7 => self.repeat(memory),
            7..10 => self.collect(memory),
            10 | 11 => self.run_accepted(memory),
            12 => self.expire(memory),
            _ => self.abandon(memory),
        }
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
        match (self.rng.below(11), vouching) {
            (0..3, Some(id)) => Some(Event::Forget(id)),
            (3, Some(through)) => Some(Event::Lapse { through }),
            (4, _) => self.configure(memory),
            (5, _) => self.evict(memory),
            (roll, _) => {
                let change = match roll {
                    6 | 7 => self.later(memory),
                    8 => self.rng.conversation(memory),
                    _ => Input::Community(Vec::new()),
                };
                self.script.push_back(change);
                None
            }
        }
    }

    pub(super) fn returned(&mut self, memory: &Memory) -> Option<Event> {
        let (job, calls) = self.rng.recent(&self.jobs)?.clone();
        self.worth_ending(memory, job.handle)?;
        let counts = if self.rng.percent(97) { calls..=calls } else { 0..=2 };
        Some(Event::Returned { job, results: self.rng.several(counts, Rng::result) })
    }

    pub(super) fn answered(&mut self, memory: &Memory) -> Option<Event> {
        let Reading { handle, query } = self.rng.recent(&self.readings)?.clone();
        self.worth_ending(memory, handle)?;
        let rng = &mut self.rng;
        let blocks: Vec<_> = query.from.iter().filter_map(|from| memory.held(*from)).collect();
        let payloads = blocks.iter().filter_map(|block| block.payload.as_ref());
        let mut documents: Vec<_> = payloads.clone().flat_map(Payload::documents).collect();
        if documents.is_empty() {
            documents.extend(payloads.map(|payload| payload.datum.to_json()));
        }
        let value = match query.wanted() {
            _ if rng.percent(12) => rng.untrusted(2),
            Some(Kind::List) if !query.fields.is_empty() => rng.one_of(&documents),
            Some(Kind::List) => rng.list(),
            None if !query.fields.is_empty() => json!({"id": rng.one_of(IDS)}),
            Some(Kind::Number) => rng.number(),
            Some(Kind::Date) => rng.date(),
            Some(Kind::Boolean) => rng.percent(50).into(),
            Some(Kind::Choice) => rng.one_of(&query.choices).into(),
            None if let Some(document) = rng.pick(&documents) => rng.part(document),
            None => rng.untrusted(2),
            Some(Kind::Text | Kind::Email | Kind::Url) => rng.word().into(),
        };
        let mut read: Vec<_> = blocks.iter().map(|block| BlockRef::Untrusted(block.id)).collect();
        let counters = memory.state().counters;
        read.extend(rng.maybe(12, |rng| match rng.percent(30) {
            true => BlockRef::Readable(ReadableId(rng.any_id(counters.readable))),
            false => BlockRef::Untrusted(UntrustedId(rng.any_id(counters.untrusted))),
        }));
        let verbatim = rng.percent(50);
        let finding =
            if rng.percent(94) { Ok(Finding { value, read, verbatim }) } else { Err(rng.word()) };
        Some(Event::Answered { handle, query, finding })
    }

    pub(super) fn abandon(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Abandon(Handle(self.rng.id(memory.state().counters.handles))))
    }

    pub(super) fn pasted(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::Pasted { text: self.rng.word(), about: self.rng.word() })
    }

    pub(super) fn restore(&mut self, memory: &Memory) -> Option<Event> {
        let withdrawn =
            memory.readables.iter().rfind(|block| block.withdrawn).map(|block| block.id);
        let other = ReadableId(self.rng.any_id(memory.state().counters.readable));
        Some(Event::Restore(withdrawn.filter(|_| self.rng.percent(70)).unwrap_or(other)))
    }

    pub(super) fn configure(&mut self, memory: &Memory) -> Option<Event> {
        let old = &memory.policy().settings;
        let mut new = self.rng.settings();
        match self.rng.below(5) {
            0 => new.clone_from(old),
            1 | 2 => new.declared.extend(old.declared.iter().cloned()),
            _ => {}
        }
        Some(Event::Configure(new))
    }

    pub(super) fn offer(&mut self, memory: &Memory) -> Option<Event> {
        let server = self.rng.one_of(SERVERS);
        let pin = memory.policy().pins.get(server);
        let shown = memory.panes.iter().rev().find_map(|status| match &status.pane.subject {
            Subject::Definitions { server: of, offered, .. } if of == server => Some(offered),
            _ => None,
        });
        let known = match self.rng.below(10) {
            0 => pin.map(|pin| &pin.definitions),
            1 => pin.and_then(|pin| pin.refused.as_ref()),
            2 | 3 => shown,
            _ => None,
        };
        let definitions = known.cloned().unwrap_or_else(|| self.rng.definitions(server, 45));
        Some(Event::Offer { server: server.into(), definitions })
    }

    pub(super) fn notice(&mut self, _: &Memory) -> Option<Event> {
        let quote = self.rng.maybe(50, Rng::word);
        Some(Event::Notice(Notice { message: self.rng.word(), quote }))
    }

    pub(super) fn day(&mut self, _: &Memory) -> Option<Event> {
        Some(Event::Day(Day(self.rng.one_of(&["2027-01-01", "2027-01-02"]).into())))
    }

    pub(super) fn lapse(&mut self, memory: &Memory) -> Option<Event> {
        Some(Event::Lapse {
            through: ReadableId(self.rng.any_id(memory.state().counters.readable)),
        })
    }

    pub(super) fn evict(&mut self, memory: &Memory) -> Option<Event> {
        use permit_kernel::EvictionClass::{Notes, Output, Pastes};
        let only = self.rng.one_of(&[None, Some(Output), Some(Output), Some(Notes), Some(Pastes)]);
        let last = memory.state().counters.untrusted;
        let through =
            if self.rng.percent(25) { last.saturating_sub(1) } else { self.rng.any_id(last) };
        Some(Event::Evict {
            through: UntrustedId(through),
            bytes: self.rng.below(200) as u64,
            only,
        })
    }
}
