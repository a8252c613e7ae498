//! A store with one data tool, `tool`, the blocks that its steps leave, and their panes.

use permit_kernel::*;
use serde_json::{Value, json};

pub const DIGEST: Digest = Digest([7; 32]);

#[derive(Default)]
pub struct Store {
    state: State,
    policy: Policy,
    blocks: Vec<Untrusted>,
    readables: Vec<Readable>,
    panes: Vec<PaneStatus>,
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
        Self::with(policy(&[("server", "tool")]))
    }

    pub fn with(policy: Policy) -> Self {
        Self { policy, ..Self::default() }
    }

    pub fn on(&mut self, event: Event) -> Step {
        let world =
            World { facts: self, validator: self, community: &NoCommunity, conversation: &[] };
        let step = step(world, event);
        step.changes.iter().cloned().for_each(|change| self.commit(change));
        step
    }

    fn commit(&mut self, Change { entry, parents, content }: Change) {
        self.state.apply(&entry);
        match (entry, content) {
            (Entry::Readable { id, label, basis, day, .. }, Content::Readable(datum)) => {
                self.readables.push(Readable { id, label, basis, datum, day, withdrawn: false });
            }
            (Entry::Untrusted { id, handle, origin, day, .. }, Content::Untrusted(payload)) => {
                let payload = Some(payload);
                self.blocks.push(Untrusted { id, handle, origin, day, parents, payload });
            }
            (_, Content::Pane(pane)) => {
                self.panes.push(PaneStatus {
                    pane: *pane,
                    digest: DIGEST,
                    decision: None,
                    closing: None,
                });
            }
            (Entry::Decided { pane, decision }, _) => self.status(pane).decision = Some(decision),
            (Entry::Closed { pane, closing }, _) => self.status(pane).closing = Some(closing),
            _ => {}
        }
    }

    fn status(&mut self, id: PaneId) -> &mut PaneStatus {
        self.panes.iter_mut().find(|status| status.pane.id == id).unwrap()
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

    fn readable(&self, id: ReadableId) -> Option<Readable> {
        self.readables.iter().find(|block| block.id == id).cloned()
    }

    fn pane(&self, id: PaneId) -> Option<PaneStatus> {
        self.panes.iter().find(|status| status.pane.id == id).cloned()
    }

    fn search(&self, _: &str, _: usize) -> Vec<Readable> {
        self.readables.clone()
    }

    fn search_kept(&self, _: &str, _: usize) -> Vec<Readable> {
        Vec::new()
    }

    fn find_typed(&self, _: &str) -> Option<Readable> {
        None
    }

    fn find_confirmed(&self, _: &Scope, _: &Datum) -> Option<Readable> {
        None
    }

    fn find_pane(&self, request: &Request) -> Option<PaneStatus> {
        self.panes.iter().rfind(|status| status.pane.request == *request).cloned()
    }
}

impl Validator for Store {
    fn arguments(&self, _: &ToolDefinition, _: &Arguments) -> Result<(), String> {
        Ok(())
    }

    fn template(&self, _: &ToolDefinition, _: &Arguments) -> Result<(), String> {
        Ok(())
    }

    fn matches(&self, setting: &Match, text: &str) -> bool {
        matches!(setting, Match::Pattern(start) if text.starts_with(start))
    }

    fn path(&self, _: &str) -> Result<(), String> {
        Ok(())
    }
}
