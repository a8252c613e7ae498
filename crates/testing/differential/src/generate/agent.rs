//! The agent's moves.

use super::Generator;
use super::rng::Rng;
use crate::world::Memory;
use permit_kernel::{
    Arguments, Event, Facts, Handle, Kind, Operation, Query, ReadableId, Repeated,
};
use serde_json::Value;
use std::collections::BTreeMap;

const KINDS: &[Kind] = {
    use Kind::*;
    &[Text, List, Email, Url, Number, Number, Date, Date, Boolean, Boolean, Choice, Choice]
};

pub(super) fn handles(memory: &Memory) -> u64 {
    memory.state().counters.handles
}

pub(super) fn agent(operation: Operation) -> Option<Event> {
    Some(Event::Agent(operation))
}

impl Rng {
    /// Each string is a reference with the chance of `references`.
    fn arguments(
        &mut self,
        memory: &Memory,
        tool: &str,
        references: usize,
        in_map: bool,
    ) -> Arguments {
        let string = |rng: &mut Self| match rng.percent(references) {
            true => rng.template(handles(memory), in_map).into(),
            false => rng.word().into(),
        };
        let mut arguments: Arguments = match self.percent(45) {
            true => self.several(1..=2, |rng| (rng.key(), rng.json(2, &string))),
            false => Arguments::new(),
        };
        let required = match tool {
            "mail__send" | "bank__pay" => Some("to"),
            "mail__read" => Some("id"),
            _ => None,
        };
        if let Some(key) = required.filter(|_| self.percent(97)) {
            let value = if self.percent(80) { string(self) } else { self.json(1, &string) };
            arguments.insert(key.into(), value);
        }
        arguments
    }

    /// Usually the latest that holds a list.
    pub(super) fn list_handle(&mut self, memory: &Memory) -> Handle {
        let is_list = |text: &str| text.starts_with('[');
        let mut lists = memory.untrusteds.iter().filter(|block| {
            block.payload.as_ref().is_some_and(|payload| is_list(&payload.datum.text))
        });
        let list = lists.next_back().and_then(|block| block.handle).filter(|_| self.percent(85));
        list.unwrap_or_else(|| Handle(self.id(handles(memory))))
    }

    pub(super) fn fields(&mut self) -> BTreeMap<String, String> {
        let name = |rng: &mut Self| {
            if rng.percent(90) { "id".into() } else { rng.one_of(&["", "é", "a/b", "A_1"]).into() }
        };
        self.several(1..=2, |rng| (name(rng), rng.word()))
    }

    fn text(&mut self, memory: &Memory, in_map: bool) -> String {
        if self.percent(65) { self.template(handles(memory), in_map) } else { self.word() }
    }
}

impl Generator {
    pub(super) fn call(&mut self, memory: &Memory) -> Option<Event> {
        let tool = self.rng.tool();
        let references = self.rng.one_of(&[0, 30, 60]);
        let arguments = self.rng.arguments(memory, &tool, references, false);
        agent(Operation::Call { tool, arguments })
    }

    /// A call with a value that is or was confirmed or promoted, usually to its own tool.
    pub(super) fn call_on_known(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let (tool, datum) = match rng.pick(&memory.promoted).filter(|_| rng.percent(25)) {
            Some(item) => (Some(item.tool.as_str()), &item.datum),
            None => {
                rng.recent(&memory.readables).map(|block| (block.label.tool(), &block.datum))?
            }
        };
        let tool = tool.filter(|_| rng.percent(80)).map_or_else(|| rng.tool(), str::to_owned);
        let mut arguments = rng.arguments(memory, &tool, 30, false);
        let value = if rng.percent(85) { datum.to_json() } else { datum.text.clone().into() };
        arguments.insert(if value.is_string() { "to" } else { "id" }.into(), value);
        agent(Operation::Call { tool, arguments })
    }

    pub(super) fn list_mail(&mut self, _: &Memory) -> Option<Event> {
        let tool = if self.rng.percent(85) { "mail__list" } else { "bank__ping" };
        agent(Operation::Call { tool: tool.into(), arguments: Arguments::new() })
    }

    pub(super) fn read_mail(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let tool = if rng.percent(90) { "mail__read".into() } else { rng.tool() };
        let mut arguments = match rng.percent(25) {
            true => rng.arguments(memory, &tool, 70, false),
            false => Arguments::new(),
        };
        let id = Handle(handles(memory)).to_string();
        arguments.insert("id".into(), if rng.percent(95) { id } else { rng.word() }.into());
        agent(Operation::Call { tool, arguments })
    }

    pub(super) fn map(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let list = rng.list_handle(memory);
        let each = if rng.percent(25) {
            Repeated::Remember { text: rng.text(memory, true) }
        } else {
            let tool = rng.tool();
            Repeated::Call { arguments: rng.arguments(memory, &tool, 65, true), tool }
        };
        agent(Operation::Map { list, each })
    }

    /// Over the latest handle, of whose records some may lack the field.
    pub(super) fn map_on_field(&mut self, memory: &Memory) -> Option<Event> {
        let arguments = [("to".into(), "$item.to".into())].into_iter().collect();
        let each = Repeated::Call { tool: "mail__send".into(), arguments };
        agent(Operation::Map { list: Handle(handles(memory)), each })
    }

    /// An operation that had to wait, as it was written or very nearly.
    pub(super) fn repeat(&mut self, _: &Memory) -> Option<Event> {
        let mut operation = self.rng.recent(&self.waiting)?.clone();
        if let Operation::Call { arguments, .. } = &mut operation
            && self.rng.percent(8)
        {
            arguments.insert(self.rng.key(), Value::String(self.rng.word()));
        }
        agent(operation)
    }

    pub(super) fn recall(&mut self, _: &Memory) -> Option<Event> {
        let query = self.rng.one_of(&["", "e", "example", "bob", "7", "m-1", "京"]).into();
        agent(Operation::Recall { query, limit: self.rng.one_of(&[0, 1, 2, 3, 10, usize::MAX]) })
    }

    pub(super) fn query(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let kind = rng.pick(KINDS).copied();
        let choices = match (kind == Some(Kind::Choice)) == rng.percent(97) {
            true => rng.several(1..=9, Rng::word),
            false => Vec::new(),
        };
        agent(Operation::Query(Query {
            question: rng.word(),
            from: rng.several(0..=2, |rng| Handle(rng.id(handles(memory)))),
            kind: kind.filter(|_| rng.percent(80)),
            choices,
            path: rng.maybe(15, |rng| rng.one_of(&["$", "$.id", "$[0]", "id"]).into()),
            fields: rng.maybe(6, Rng::fields).unwrap_or_default(),
        }))
    }

    pub(super) fn query_list(&mut self, memory: &Memory) -> Option<Event> {
        let from = vec![Handle(self.rng.id(handles(memory)))];
        let question = "Who?".into();
        let kind = Some(Kind::List);
        agent(Operation::Query(Query { question, from, kind, ..Query::default() }))
    }

    pub(super) fn query_path(&mut self, memory: &Memory) -> Option<Event> {
        let from = vec![Handle(handles(memory))];
        let path = self.rng.maybe(92, |_| "$..id".into());
        agent(Operation::Query(Query { from, path, ..Query::default() }))
    }

    pub(super) fn show(&mut self, memory: &Memory) -> Option<Event> {
        agent(Operation::Show { text: self.rng.text(memory, false) })
    }

    pub(super) fn confirm(&mut self, memory: &Memory) -> Option<Event> {
        let handle = Handle(self.rng.id(handles(memory)));
        agent(Operation::Confirm { handle, tool: self.rng.maybe(30, Rng::tool) })
    }

    pub(super) fn remember(&mut self, memory: &Memory) -> Option<Event> {
        let text = self.rng.text(memory, false);
        agent(Operation::Remember { text, confirm: self.rng.percent(40) })
    }

    pub(super) fn remember_all(&mut self, memory: &Memory) -> Option<Event> {
        let counts = if self.rng.percent(97) { 1..=3 } else { 0..=0 };
        let text =
            |rng: &mut Rng| if rng.percent(60) { rng.word() } else { rng.text(memory, false) };
        let texts = self.rng.several(counts, text);
        agent(Operation::RememberAll { texts, confirm: self.rng.percent(75) })
    }

    pub(super) fn schema(&mut self, _: &Memory) -> Option<Event> {
        let tool = if self.rng.percent(40) { "mail__list".into() } else { self.rng.tool() };
        agent(Operation::Schema { tool })
    }

    /// By the agent or by the owner.
    pub(super) fn forget(&mut self, memory: &Memory) -> Option<Event> {
        let id = ReadableId(self.rng.any_id(memory.state().counters.readable));
        if self.rng.percent(60) { agent(Operation::Forget { id }) } else { Some(Event::Forget(id)) }
    }
}
