//! The ways by which a value of a server's output comes back to it.

use super::Generator;
use super::agent::{agent, handles};
use crate::world::Memory;
use permit_kernel::{
    Arguments, Event, Handle, Kind, Operation, Outcome, Query, Repeated, ToolResult,
};
use serde_json::{Value, json};

/// The first record of most outputs has one of these. The last goes back only under `match`.
pub const IDS: &[&str] = &["m-1", "m-1", "m-2", "7", "a/b"];

fn id(template: String) -> Arguments {
    [("id".into(), Value::String(template))].into_iter().collect()
}

impl Generator {
    /// The latest call comes back with two records, as JSON text.
    pub(super) fn listed(&mut self, _: &Memory) -> Option<Event> {
        let (job, _) = self.jobs.last()?.clone();
        let rng = &mut self.rng;
        let second = if rng.percent(70) { rng.one_of(IDS).into() } else { rng.untrusted(0) };
        let records = json!([{"id": rng.one_of(IDS), "amount": rng.digits()}, {"id": second}]);
        let text = Some(records.to_string());
        let results = vec![ToolResult { text, ..ToolResult::empty(Outcome::Succeeded) }];
        Some(Event::Returned { job, results })
    }

    /// With no query between the output and the call.
    pub(super) fn read_part(&mut self, memory: &Memory) -> Option<Event> {
        let fields =
            self.rng.one_of(&[".0.id", ".0.id", ".0.id", ".1.id", ".0.amount", ".2.id", ".0.id-x"]);
        let arguments = id(format!("$h{}{fields}", handles(memory)));
        agent(Operation::Call { tool: "mail__read".into(), arguments })
    }

    /// Passes the latest handle on: by a path, a question, fields, a guess or a note.
    pub(super) fn follow_up(&mut self, memory: &Memory) -> Option<Event> {
        let latest = Handle(handles(memory));
        let asked = Query { from: vec![latest], ..Query::default() };
        let path = Some("$..id".into());
        agent(Operation::Query(match self.rng.below(12) {
            0..5 => Query { path, ..asked },
            5 | 6 => asked,
            7 => Query { path, fields: self.rng.fields(), ..asked },
            8 | 9 => {
                Query { choices: self.rng.several(1..=2, |rng| rng.one_of(IDS).into()), ..asked }
            }
            _ => {
                let text = format!("{latest}{}", self.rng.one_of(&["", ".0.id"]));
                return agent(Operation::Remember { text, confirm: false });
            }
        }))
    }

    pub(super) fn query_records(&mut self, memory: &Memory) -> Option<Event> {
        let (from, fields) = (vec![Handle(handles(memory))], self.rng.fields());
        agent(Operation::Query(Query { from, fields, kind: Some(Kind::List), ..Query::default() }))
    }

    pub(super) fn read_each(&mut self, memory: &Memory) -> Option<Event> {
        let each = Repeated::Call { tool: "mail__read".into(), arguments: id("$item.id".into()) };
        agent(Operation::Map { list: Handle(handles(memory)), each })
    }
}
