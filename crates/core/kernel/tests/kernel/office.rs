//! A store with two servers under the default chain, and the moves that tests make on it.

use crate::world::{DIGEST, Store};
use permit_kernel::*;
use serde_json::{Value, json};

pub const PERSON: Decider = Decider::Person(Channel::Terminal);

/// `mail` has the data tool `read` and the sensitive `send`, and `bank` the data tool `list`.
pub fn office(change: impl FnOnce(&mut Settings)) -> Store {
    let schema = json!({"properties": {
        "id": {}, "to": {}, "body": {}, "amount": {}, "account": {},
        "number": {"type": "number"}, "text": {"type": "string"},
        "either": {"type": ["string", "integer"]},
        "numbers": {"items": {"anyOf": [{"type": "integer"}, {"type": "null"}]}},
    }});
    let tool = |name| json!({"name": name, "description": "", "schema": schema});
    let policy = json!({
        "settings": {
            "small_answer_bits": 128, "round_trip_all": true, "round_trip_names": true,
            "outcome": true,
            "servers": {"mail": {"data_tools": ["read"]}, "bank": {"data_tools": ["list"]}},
        },
        "pins": {
            "mail": {"definitions": {"tools": {"read": tool("read"), "send": tool("send")}}},
            "bank": {"definitions": {"tools": {"list": tool("list")}}},
        },
        "declared": {},
    });
    let mut policy: Policy = serde_json::from_value(policy).unwrap();
    change(&mut policy.settings);
    Store::with(policy)
}

/// With these settings for one tool of `mail`.
pub fn office_with(tool: &str, rules: Value) -> Store {
    office(|settings| {
        let tools = &mut settings.servers.get_mut("mail").unwrap().tools;
        tools.insert(tool.into(), serde_json::from_value(rules).unwrap());
    })
}

pub fn permit(step: Step) -> Permit {
    match step.next {
        Next::Run(permit) => permit,
        other => panic!("nothing runs, but {other:?}"),
    }
}

/// The arguments of each call that the step lets run.
pub fn calls(step: Step) -> Value {
    permit(step).calls.into_iter().map(|call| Value::Object(call.into_arguments())).collect()
}

/// As the agent gets it.
pub fn reply(step: Step) -> Value {
    match step.next {
        Next::Reply(reply) => json!(reply),
        other => panic!("no reply, but {other:?}"),
    }
}

impl Store {
    /// Calls a data tool, which gives `output` as text.
    pub fn output(&mut self, tool: &str, output: impl ToString) -> Handle {
        let job = permit(self.agent(tool, json!({}))).job;
        let handle = job.handle;
        let result =
            ToolResult { text: Some(output.to_string()), ..ToolResult::empty(Outcome::Succeeded) };
        drop(self.on(Event::Returned { job, results: vec![result] }));
        handle
    }

    /// Has the reader answer a question on `from` with `value`. Gives the handle and the reply.
    pub fn read(&mut self, from: Handle, value: Value) -> (Handle, Value) {
        let Next::Read(Reading { handle, query }) =
            self.agent("memory_query", json!({"question": "Which?", "from": [from]})).next
        else {
            panic!("the reader is not asked")
        };
        let read = vec![BlockRef::Untrusted(self.held(from).unwrap().id)];
        let finding = Ok(Finding { value, read, verbatim: true });
        (handle, reply(self.on(Event::Answered { handle, query, finding })))
    }

    /// The pane that this operation waits on.
    pub fn ask(&mut self, tool: &str, object: Value) -> Pane {
        match self.agent(tool, object).next {
            Next::Wait(id) => self.pane(id).unwrap().pane,
            other => panic!("no pane, but {other:?}"),
        }
    }

    /// A batch that sends to each of `list`.
    pub fn ask_for_each(&mut self, list: Value) -> Pane {
        let mail = self.output("read", &list);
        let (list, _) = self.read(mail, list);
        self.ask("memory_map", json!({"list": list, "tool": "send", "arguments": {"to": "$item"}}))
    }

    pub fn answer(&mut self, pane: &Pane, answer: Answer, decider: Decider) -> Option<Refusal> {
        match self.on(Event::Decide { pane: pane.id, digest: DIGEST, answer, decider }).next {
            Next::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// Whether consulting a rule or the grants decides a pane.
    pub fn decides(&mut self, event: Event) -> bool {
        !self.on(event).changes.is_empty()
    }

    pub fn collect(&mut self, pane: &Pane) -> Step {
        self.on(Event::Collect { pane: pane.id, over: false })
    }
}
