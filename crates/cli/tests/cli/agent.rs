//! An agent on the real engine, in this process, sharing a home with the command under test.

use crate::home::Home;
use futures::future::{BoxFuture, FutureExt, ready};
use permit_engine::{Runner, Step, Tools};
use permit_kernel::{Call, Definitions, Outcome, Status, ToolDefinition, ToolResult};
use permit_owner::Owner;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

/// A mail to this address fails.
pub const UNREACHABLE: &str = "nobody@example.invalid";

pub struct Agent {
    pub home: Home,
    pub owner: Owner,
    pub runner: Runner,
    outbox: Arc<Outbox>,
    runtime: tokio::runtime::Runtime,
}

#[derive(Default)]
struct Outbox {
    sent: Mutex<Vec<Value>>,
    /// What `mail__read` gives, once it is set.
    inbox: Mutex<Option<String>>,
}

impl Tools for Outbox {
    fn run(&self, call: Call) -> BoxFuture<'_, ToolResult> {
        if let ("read", text @ Some(_)) = (call.name(), self.inbox.lock().unwrap().clone()) {
            return ready(ToolResult { text, ..ToolResult::empty(Outcome::Succeeded) }).boxed();
        }
        let arguments = Value::from(call.into_arguments());
        if arguments["to"] == UNREACHABLE {
            return ready(ToolResult::empty(Outcome::Failed)).boxed();
        }
        self.sent.lock().unwrap().push(arguments);
        ready(ToolResult::empty(Outcome::Succeeded)).boxed()
    }
}

impl Agent {
    pub fn new() -> Self {
        Self::with_gate("")
    }

    pub fn with_gate(settings: &str) -> Self {
        let home = Home::with_config(&format!(
            "[servers.mail]\ncommand = 'unused'\ndata_tools = ['read', 'raed']\n[gate]\n{settings}"
        ));
        let located = permit_owner::Home::locate(Some(home.path("home"))).unwrap();
        let owner = Owner::open(&located, "test").unwrap();
        let tools = ["read", "send"].map(|name| {
            let properties =
                json!({"amount": {}, "body": {}, "email_id": {"type": "string"}, "to": {}});
            let schema = json!({"type": "object", "properties": properties});
            (
                format!("mail__{name}"),
                ToolDefinition {
                    name: name.into(),
                    description: String::new(),
                    schema,
                    output: None,
                },
            )
        });
        owner
            .agent()
            .upstream()
            .offer("mail", Definitions { instructions: None, tools: tools.into() })
            .unwrap();
        let (outbox, runtime) =
            (Arc::new(Outbox::default()), tokio::runtime::Runtime::new().unwrap());
        let runner = runtime.block_on(async { Runner::new(owner.agent(), outbox.clone()) });
        Self { home, owner, runner, outbox, runtime }
    }

    /// The reply's status, or `None` if a pane waits for the person.
    pub fn call(&self, tool: &str, arguments: Value) -> Option<Status> {
        self.runtime.block_on(async {
            let begun = self.runner.agent().begin(tool, arguments.as_object().unwrap().clone());
            match begun.await.unwrap() {
                Step::Ask(_) => None,
                step => Some(self.runner.finish(step, async {}).await.unwrap().status()),
            }
        })
    }

    pub fn mail(&self, to: &str) -> Option<Status> {
        self.call("mail__send", json!({ "to": to }))
    }

    pub fn receive(&self, inbox: &Value) {
        *self.outbox.inbox.lock().unwrap() = Some(inbox.to_string());
    }

    pub fn sent(&self) -> Vec<Value> {
        self.outbox.sent.lock().unwrap().clone()
    }
}
