//! Grants, the calls that they cover or nearly cover, and rows that are left out.

use super::Generator;
use super::agent::{agent, handles};
use super::rng::Rng;
use crate::input::Input;
use crate::world::{Memory, digest};
use permit_kernel::{
    Answer, Argument, Arguments, Ceiling, Channel, DEFAULT_USES, Decider, Event, Facts, Grant,
    GrantId, Handle, Operation, Pane, PaneStatus, Repeated, Request, Subject,
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Most ceilings are this, and most amounts are near it.
const MOST: u64 = 50;

/// It loosens nothing.
pub fn exact_grant(tool: &str) -> Grant {
    let (free, servers, ceilings) = Default::default();
    Grant { tool: tool.into(), per_day: DEFAULT_USES, free, servers, ceilings }
}

fn call_of(pane: &Pane) -> Option<(&String, &[Arguments])> {
    if let Subject::Call { tool, calls, .. } = &pane.subject { Some((tool, calls)) } else { None }
}

impl Rng {
    fn amount(&mut self) -> Value {
        match self.below(10) {
            0..6 => {
                self.one_of(&[json!(20), json!(MOST), json!(MOST + 1), json!(49.5), json!(50.5)])
            }
            6 => self.one_of(&[json!(0), json!(-1), json!(50.0), json!(1e21), json!(u64::MAX)]),
            7 | 8 => self.one_of(&["20", "50", "50.00", "50.01", "051"]).into(),
            _ => {
                self.one_of(&["18446744073709551615.5", "18446744073709551616", "5.", "+5"]).into()
            }
        }
    }

    /// The agent's words, or a reference to any block, so that every origin is met.
    fn content(&mut self, memory: &Memory) -> Value {
        let reference = |rng: &mut Self| {
            let held: Vec<_> = memory.untrusteds.iter().filter_map(|block| block.handle).collect();
            rng.pick(&held).map(Handle::to_string).unwrap_or_default()
        };
        match self.below(10) {
            0..4 => self.word(),
            4..9 => reference(self),
            _ => format!("{} {}", reference(self), reference(self)),
        }
        .into()
    }

    fn letter(&mut self, memory: &Memory, to: Value) -> Arguments {
        let mut arguments = Arguments::from_iter([("to".into(), to)]);
        arguments.extend(self.maybe(75, |rng| ("body".into(), rng.content(memory))));
        arguments.extend(self.maybe(45, |rng| ("amount".into(), rng.amount())));
        arguments.extend(self.maybe(20, |rng| ("id".into(), rng.amount())));
        arguments.extend(self.maybe(15, |rng| ("cc".into(), json!([{"to": rng.word()}]))));
        arguments.extend(self.maybe(10, |rng| ("note".into(), rng.word().into())));
        arguments
    }

    /// Usually some of its rows. Now and then all, or one that it does not have.
    fn rows(&mut self, pane: &Pane) -> BTreeSet<usize> {
        match self.percent(90) {
            true => self.several(0..=pane.rows().saturating_sub(1), |rng| rng.below(pane.rows())),
            false => self.several(1..=pane.rows() + 1, |rng| rng.below(pane.rows() + 1)),
        }
    }

    /// The one that is offered, often with more loosened, and now and then with too much.
    fn grant(&mut self, pane: &Pane) -> Grant {
        let tool = call_of(pane).map_or("mail__send", |(tool, _)| tool);
        let mut grant = pane.default_grant().unwrap_or_else(|| exact_grant(tool));
        let shown: Vec<_> = pane.values.iter().filter_map(|it| it.argument().cloned()).collect();
        let any = |rng: &mut Self| match rng.percent(75) {
            true => rng.one_of(&shown),
            false => Argument(vec![rng.key()]),
        };
        grant.per_day = self.one_of(&[1, 2, 2, 3, 3, DEFAULT_USES, DEFAULT_USES, u32::MAX]);
        grant.free.extend(self.maybe(15, any));
        grant.servers.extend(self.maybe(40, |rng| rng.one_of(&["mail", "mail", "bank"]).into()));
        let amounts = pane.values.iter().filter(|it| it.call == 0 && it.datum.amount().is_some());
        let mut capped: Vec<_> = amounts.filter_map(|it| it.argument().cloned()).collect();
        capped.retain(|_| self.percent(80));
        capped.extend(self.maybe(8, any));
        let most = |rng: &mut Self| rng.one_of(&[MOST, MOST, MOST, MOST, 0, u64::MAX]);
        grant.ceilings =
            capped.into_iter().map(|argument| Ceiling { argument, most: most(self) }).collect();
        match self.below(50) {
            0 => grant.per_day = 0,
            1 => grant.tool = self.tool(),
            _ => {}
        }
        grant
    }

    /// The pane of a grant, usually a live one.
    fn granting<'a>(&mut self, memory: &'a Memory) -> Option<&'a Pane> {
        let may_have_ended = self.percent(10);
        let is_grant = |status: &&PaneStatus| {
            status.decision.as_ref().is_some_and(|decision| decision.answer.grant().is_some())
                && (may_have_ended
                    || memory.state().grants.contains_key(&GrantId(status.pane.id.0)))
        };
        let made: Vec<_> = memory.panes.iter().filter(is_grant).collect();
        self.recent(&made).map(|status| &status.pane)
    }

    /// A row of the pane as the agent could write it, with one term changed or none.
    fn like(&mut self, memory: &Memory, pane: &Pane) -> Option<(String, Arguments)> {
        let (tool, calls) = call_of(pane)?;
        let mut row = self.pick(calls)?.clone();
        let pinned = memory.policy().tool(tool);
        row.retain(|name, _| !pinned.is_some_and(|tool| tool.is_fixed(name)));
        let name = row.keys().nth(self.below(row.len())).cloned().unwrap_or_default();
        let capped = if row.contains_key("id") { "id" } else { "amount" };
        match self.below(20) {
            0..5 => drop(row.insert("body".into(), self.content(memory))),
            5..10 if row.contains_key(capped) => drop(row.insert(capped.into(), self.amount())),
            10 => drop(row.remove(&name)),
            11 => drop(row.insert(self.key(), self.word().into())),
            12 => drop(row.insert(name, self.word().into())),
            13 => row.get_mut(&name).into_iter().for_each(|value| *value = json!([value.take()])),
            14 => drop(row.insert("body".into(), json!({"to": self.word()}))),
            // The same bytes as the other type, and from a handle.
            15 => row.get_mut(capped).into_iter().for_each(|it| *it = it.to_string().into()),
            16 => {
                let to = row.get("to").and_then(Value::as_str);
                let mut holding = memory.untrusteds.iter().filter(|block| {
                    block.payload.as_ref().is_some_and(|it| Some(it.datum.text.as_str()) == to)
                });
                let handle = holding.find_map(|block| block.handle);
                row.extend(handle.map(|handle| ("to".into(), handle.to_string().into())));
            }
            17 => return Some((self.tool(), row)),
            _ => {}
        }
        Some((tool.clone(), row))
    }
}

impl Generator {
    pub(super) fn call_to_grant(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let to = if rng.percent(80) { rng.word().into() } else { rng.content(memory) };
        let tool = if rng.percent(90) { "mail__send" } else { "bank__pay" };
        agent(Operation::Call { tool: tool.into(), arguments: rng.letter(memory, to) })
    }

    /// Over the latest handle.
    pub(super) fn map_to_grant(&mut self, memory: &Memory) -> Option<Event> {
        let arguments = self.rng.letter(memory, "To $item".into());
        let each = Repeated::Call { tool: "mail__send".into(), arguments };
        agent(Operation::Map { list: Handle(handles(memory)), each })
    }

    pub(super) fn always(&mut self, memory: &Memory) -> Option<Event> {
        let status = memory.status(self.some_pane(memory)?).filter(|status| status.is_open())?;
        let (rng, pane) = (&mut self.rng, &status.pane);
        let answer = Answer::Always { grant: rng.grant(pane), left_out: rng.rows(pane) };
        let decider = if rng.percent(75) { Decider::Person(Channel::Page) } else { rng.decider() };
        Some(Event::Decide { pane: pane.id, digest: status.digest, answer, decider })
    }

    pub(super) fn leave_out(&mut self, memory: &Memory) -> Option<Event> {
        let pane = &memory.status(self.some_pane(memory)?)?.pane;
        let (answer, decider) = (Answer::Except(self.rng.rows(pane)), self.rng.decider());
        Some(Event::Decide { pane: pane.id, digest: digest(pane.id), answer, decider })
    }

    pub(super) fn call_like_grant(&mut self, memory: &Memory) -> Option<Event> {
        self.pane = None;
        let shown = self.rng.granting(memory)?;
        let (tool, arguments) = self.rng.like(memory, shown)?;
        agent(Operation::Call { tool, arguments })
    }

    /// The batch on which a grant was made, or one of its rows for each of the latest list.
    pub(super) fn map_like_grant(&mut self, memory: &Memory) -> Option<Event> {
        let shown = self.rng.granting(memory)?;
        if let Request::Agent(batch @ Operation::Map { .. }) = &shown.request
            && self.rng.percent(50)
        {
            return agent(batch.clone());
        }
        let (tool, arguments) = self.rng.like(memory, shown)?;
        agent(Operation::Map {
            list: self.rng.list_handle(memory),
            each: Repeated::Call { tool, arguments },
        })
    }

    pub(super) fn consult_grants(&mut self, memory: &Memory) -> Option<Event> {
        self.some_pane(memory).map(Event::ConsultGrants)
    }

    pub(super) fn end_grant(&mut self, memory: &Memory) -> Option<Event> {
        let made = self.rng.granting(memory).map(|pane| pane.id).filter(|_| self.rng.percent(85));
        Some(Event::EndGrant(GrantId(made.or(self.pane)?.0)))
    }

    /// Changes what a grant rests on, and then gives the grants their turn. Settings change back.
    pub(super) fn upset_grant(&mut self, memory: &Memory) -> Option<Event> {
        let pane = &memory.status(self.pane?)?.pane;
        let tool = memory.policy().tool(call_of(pane)?.0)?;
        let before = &memory.policy().settings;
        let mut settings = before.clone();
        let upset = match self.rng.below(6) {
            0 => self.end_grant(memory)?,
            1 => self.day(memory)?,
            2 | 3 => {
                let left = self.rng.one_of(&[0, 1]);
                settings.small_answer_bits = Some(memory.state().bits_spent + left);
                Event::Configure(settings)
            }
            _ => {
                let rules = settings.servers.get_mut(tool.server)?;
                rules.confirm_call.insert(tool.definition.name.clone());
                Event::Configure(settings)
            }
        };
        let then = [Event::ConsultGrants(pane.id), Event::Configure(before.clone())];
        self.script.extend(then.map(Input::Event));
        Some(upset)
    }
}
