//! A store that holds one data tool, `tool`, and the blocks and work that its steps leave.

use permit_kernel::*;
use serde_json::{Value, json};

pub struct Store {
    state: State,
    policy: Policy,
    blocks: Vec<Untrusted>,
}

pub fn arguments(object: Value) -> Arguments {
    serde_json::from_value(object).unwrap()
}

pub fn policy(servers: &[(&str, &str)]) -> Policy {
    let mut policy = Policy::default();
    for (server, tool) in servers {
        let definition =
            json!({"name": tool, "description": "", "schema": {"properties": {"a": {}}}});
        let pin = json!({"definitions": {"tools": {*tool: definition}}});
        policy.pins.insert(server.to_string(), serde_json::from_value(pin).unwrap());
        let rules = ServerRules { data_tools: [tool.to_string()].into(), ..ServerRules::default() };
        policy.settings.servers.insert(server.to_string(), rules);
    }
    policy
}

impl Store {
    pub fn new() -> Self {
        Self { state: State::default(), policy: policy(&[("server", "tool")]), blocks: Vec::new() }
    }

    pub fn on(&mut self, event: Event) -> Step {
        let step = step(World { facts: self, validator: self, community: &NoCommunity }, event);
        for change in &step.changes {
            self.state.apply(&change.entry);
            if let (Entry::Untrusted { id, handle, origin, day, .. }, Content::Untrusted(payload)) =
                (change.entry.clone(), &change.content)
            {
                let (parents, payload) = (change.parents.clone(), Some(payload.clone()));
                self.blocks.push(Untrusted { id, handle, origin, day, parents, payload });
            }
        }
        step
    }

    pub fn agent(&mut self, tool: &str, object: Value) -> Step {
        self.on(Event::Agent(Operation::parse(tool, arguments(object)).unwrap()))
    }

    pub fn reply(&mut self, tool: &str, object: Value) -> Reply {
        match self.agent(tool, object).next {
            Next::Reply(reply) => reply,
            other => panic!("no reply, but {other:?}"),
        }
    }

    /// Calls `tool`, and gives the call's handle and the step that takes its `result`.
    pub fn run(&mut self, result: ToolResult) -> (Handle, Step) {
        let Next::Run(Permit { job, .. }) = self.agent("tool", json!({})).next else {
            panic!("a data tool runs with no pane")
        };
        (job.handle, self.on(Event::Returned { job, results: vec![result] }))
    }
}

impl Facts for Store {
    fn state(&self) -> &State {
        &self.state
    }

    fn policy(&self) -> &Policy {
        &self.policy
    }

    fn untrusted(&self, id: UntrustedId) -> Option<Untrusted> {
        self.blocks.iter().find(|block| block.id == id).cloned()
    }

    fn held(&self, handle: Handle) -> Option<Untrusted> {
        self.blocks.iter().find(|block| block.handle == Some(handle)).cloned()
    }

    fn readable(&self, _: ReadableId) -> Option<Readable> {
        None
    }

    fn pane(&self, _: PaneId) -> Option<PaneStatus> {
        None
    }

    fn search(&self, _: &str, _: usize) -> Vec<Readable> {
        Vec::new()
    }

    fn find_typed(&self, _: &str) -> Option<Readable> {
        None
    }

    fn find_confirmed(&self, _: &Scope, _: &Datum) -> Option<Readable> {
        None
    }

    fn find_pane(&self, _: &Request) -> Option<PaneStatus> {
        None
    }
}

impl Validator for Store {
    fn arguments(&self, _: &ToolDefinition, _: &Arguments) -> Result<(), String> {
        Ok(())
    }

    fn template(&self, _: &ToolDefinition, _: &Arguments) -> Result<(), String> {
        Ok(())
    }

    fn path(&self, _: &str) -> Result<(), String> {
        Ok(())
    }
}
