//! The real engine and store in a throwaway home, in front of a mail server that the test scripts.

pub use crate::database::Folder;
use futures::future::BoxFuture;
use permit_engine::{Conversation, Runner, Tools, agent_name};
use permit_kernel::{
    Answer, Call, Change, Channel, Content, Definitions, Outcome, PaneStatus, ReadableId,
    ToolDefinition, ToolResult, Verdict,
};
pub use permit_owner::Credentials;
use permit_owner::Secret;
use permit_owner::{Home, Owner, audit};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;

pub const ACCEPT: Answer = Answer::All(Verdict::Accept);
pub const ONCE: Answer = Answer::All(Verdict::Once);
pub const REJECT: Answer = Answer::All(Verdict::Reject);
/// The paper's gate, with no rule.
pub const PERSON_ALONE: &str = "deciders = [{ kind = \"person\" }]";
pub const SEND: &str = "mail__send";

const SERVERS: &str = r#"
[servers.mail]
command = "mail"
data_tools = ["read_inbox", "read_message", "fetch"]
confirm_call = ["reply"]
danger_allow_empty_calls = ["ping"]

[servers.bank]
command = "bank"
data_tools = ["statement"]
"#;

#[derive(Default)]
pub struct Upstream {
    pub calls: Mutex<Vec<(String, Value)>>,
    pub outputs: Mutex<VecDeque<ToolResult>>,
    /// Calls wait for it, so a test that holds it makes them hang.
    pub brake: tokio::sync::Mutex<()>,
    /// The servers whose calls it runs on acceptance.
    pub started: Vec<&'static str>,
}

impl Tools for Upstream {
    fn servers(&self) -> std::collections::BTreeSet<String> {
        self.started.iter().map(|name| name.to_string()).collect()
    }

    fn run(&self, call: Call) -> BoxFuture<'_, ToolResult> {
        let name = agent_name(call.server(), call.name());
        self.calls.lock().unwrap().push((name, call.into_arguments().into()));
        Box::pin(async {
            drop(self.brake.lock().await);
            self.outputs.lock().unwrap().pop_front().unwrap_or_else(|| text("done"))
        })
    }
}

pub fn text(text: &str) -> ToolResult {
    ToolResult { text: Some(text.into()), ..ToolResult::empty(Outcome::Succeeded) }
}

pub fn structured(value: Value) -> ToolResult {
    ToolResult { structured: Some(value), ..ToolResult::empty(Outcome::Succeeded) }
}

pub fn definitions(server: &str, tools: &[(&str, Value)]) -> Definitions {
    let define = |(name, schema): &(&str, Value)| {
        let (name, description) = (name.to_string(), format!("Does {name}."));
        (
            agent_name(server, &name),
            ToolDefinition { name, description, schema: schema.clone(), output: None },
        )
    };
    Definitions { instructions: None, tools: tools.iter().map(define).collect() }
}

pub fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

pub fn mail() -> Definitions {
    let string = json!({"type": "string"});
    let send = object(json!({"to": string, "body": string, "cc": {"type": "array"}, "meta": {}}));
    let tools = [
        ("read_inbox", object(json!({"folder": string}))),
        ("read_message", object(json!({"id": string}))),
        ("fetch", object(json!({"url": string}))),
        ("send", send.clone()),
        ("forward", send),
        ("reply", object(json!({"body": string}))),
        ("empty_bin", object(json!({}))),
        ("ping", object(json!({}))),
    ];
    definitions("mail", &tools)
}

pub struct Rig {
    pub owner: Owner,
    pub runner: Runner,
    pub conversation: Conversation,
    pub upstream: Arc<Upstream>,
    pub runtime: Runtime,
    pub home: Home,
    pub folder: Arc<Folder>,
}

impl Rig {
    pub fn new() -> Self {
        Self::with("")
    }

    /// `gate` goes under `[gate]`. Unless it says otherwise, nothing waits for a decision.
    pub fn with(gate: &str) -> Self {
        Self::within(Folder::new(), gate)
    }

    /// For what only a file can suffer.
    pub fn on_file() -> Self {
        Self::within(Folder::on_file(), "")
    }

    fn within(folder: Folder, gate: &str) -> Self {
        let folder = Arc::new(folder);
        let home = Home::locate(Some(folder.path().join("home"))).unwrap();
        configure(&home, &folder, gate);
        let rig = Self::open(home, folder);
        rig.owner().agent().upstream().offer("mail", mail()).unwrap();
        let pay = object(json!({"to": {"type": "string"}, "amount": {"type": "number"}}));
        let bank = definitions("bank", &[("pay", pay), ("statement", object(json!({})))]);
        rig.owner().agent().upstream().offer("bank", bank).unwrap();
        rig
    }

    /// Another engine on the same home, with a connection of its own, as a second process has, in
    /// another conversation.
    pub fn second(&self) -> Self {
        Self::open(self.home.clone(), self.folder.clone())
    }

    /// The conversation goes on.
    pub fn restart(self) -> Self {
        let (home, folder, ids) = (self.home.clone(), self.folder.clone(), self.conversation.ids());
        drop(self);
        let resumed = Self::open(home, folder);
        ids.into_iter().for_each(|id| resumed.conversation.push(id));
        resumed
    }

    pub fn reconfigure(self, gate: &str) -> Self {
        configure(&self.home, &self.folder, gate);
        self.restart()
    }

    pub fn open(home: Home, folder: Arc<Folder>) -> Self {
        let upstream = Arc::new(Upstream::default());
        let owner = Owner::open(&home, "test").unwrap();
        let runner = Runner::new(owner.agent(), upstream.clone());
        let conversation = Conversation::default();
        let runner = runner.within(&conversation);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Self { owner, runner, conversation, upstream, runtime, home, folder }
    }

    /// As a gateway is: it claims the pending calls of the mail server.
    pub fn running_mail(self) -> Self {
        let upstream = Arc::new(Upstream { started: vec!["mail"], ..Upstream::default() });
        let runner = Runner::new(self.owner.agent(), upstream.clone()).within(&self.conversation);
        Self { runner, upstream, ..self }
    }

    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    pub fn try_op(&self, tool: &str, arguments: Value) -> permit_engine::Result<Value> {
        let arguments = arguments.as_object().unwrap().clone();
        Ok(json!(self.runtime.block_on(self.runner.call(tool, arguments))?))
    }

    pub fn op(&self, tool: &str, arguments: Value) -> Value {
        self.try_op(tool, arguments).unwrap()
    }

    pub fn status(&self, tool: &str, arguments: Value) -> String {
        self.op(tool, arguments)["status"].as_str().unwrap().into()
    }

    pub fn handle(&self, tool: &str, arguments: Value) -> String {
        self.op(tool, arguments)["handle"].as_str().unwrap().into()
    }

    /// Whether the call runs with no pane. A pane that it opens is dismissed.
    pub fn passes(&self, tool: &str, arguments: Value) -> bool {
        let before = self.calls().len();
        let status = self.status(tool, arguments.clone());
        if status == "pending" {
            self.answer(Answer::Dismiss);
            assert_eq!(self.status(tool, arguments), "declined");
        }
        assert_ne!(status, "invalid");
        assert_eq!(self.calls().len() - before, usize::from(status == "ok"));
        status == "ok"
    }

    /// Makes the operation, answers its pane, and repeats it.
    pub fn answered(&self, tool: &str, arguments: Value, answer: Answer) -> Value {
        assert_eq!(self.status(tool, arguments.clone()), "pending");
        self.answer(answer);
        self.op(tool, arguments)
    }

    /// The handle of a data tool's call that gives this.
    pub fn receive(&self, result: ToolResult) -> String {
        self.upstream.outputs.lock().unwrap().push_back(result);
        self.handle("mail__read_inbox", json!({}))
    }

    pub fn hold(&self, value: Value) -> String {
        self.receive(structured(value))
    }

    pub fn add(&self, text: &str) -> ReadableId {
        self.owner().add(&[text.into()]).unwrap()[0]
    }

    /// The user types this to the agent.
    pub fn hear(&self, text: &str) -> ReadableId {
        self.owner().agent().within(&self.conversation).hear(text).unwrap()
    }

    pub fn recall(&self, query: &str) -> Vec<String> {
        let reply = self.op("memory_recall", json!({"query": query}));
        let blocks = reply["blocks"].as_array().unwrap();
        blocks.iter().map(|block| block["text"].as_str().unwrap().into()).collect()
    }

    /// What the user sees of a handle; `None` if it holds nothing.
    pub fn shown(&self, handle: &str) -> Option<String> {
        assert_eq!(self.op("memory_show", json!({"text": handle})), json!({"status": "ok"}));
        match self.transcript().pop().unwrap().content {
            Content::Preview(text) => Some(text),
            _ => None,
        }
    }

    pub fn panes(&self) -> Vec<PaneStatus> {
        self.owner().open_panes().unwrap().map(Result::unwrap).collect()
    }

    /// The one open pane.
    pub fn pane(&self) -> PaneStatus {
        let [pane] = self.panes().try_into().unwrap();
        pane
    }

    pub fn gated(&self) -> Vec<String> {
        self.pane().pane.gated().map(|(_, value)| value.datum.text.clone()).collect()
    }

    pub fn answer(&self, answer: Answer) {
        self.decide(&self.pane(), answer).unwrap();
    }

    pub fn decide(&self, status: &PaneStatus, answer: Answer) -> permit_owner::Result<()> {
        self.owner().decide(status.pane.id, status.digest, answer, Channel::Terminal).map(drop)
    }

    pub fn calls(&self) -> Vec<(String, Value)> {
        self.upstream.calls.lock().unwrap().clone()
    }

    pub fn calls_to(&self, tool: &str) -> Vec<Value> {
        self.calls().into_iter().filter(|(name, _)| name == tool).map(|call| call.1).collect()
    }

    pub fn transcript(&self) -> Vec<Change> {
        let history = self.owner().history(0, usize::MAX, false).unwrap();
        history.into_iter().map(|logged| logged.change).collect()
    }

    /// The text of every notice, one on each line.
    pub fn notices(&self) -> String {
        let line = |change: Change| match change.content {
            Content::Notice(n) => Some(format!("{} {}\n", n.message, n.quote.unwrap_or_default())),
            _ => None,
        };
        self.transcript().into_iter().filter_map(line).collect()
    }

    pub fn audit(&self) -> audit::Audit {
        audit::verify(&self.home, &mut |_, _| {}).unwrap()
    }

    pub fn assert_sound(&self) {
        let audit = self.audit();
        assert!(audit.passed(), "{audit:#?}");
        assert_eq!(self.alarms(), "");
    }

    pub fn alarms(&self) -> String {
        audit::alarms(&self.home).unwrap().into_iter().map(|alarm| alarm.message + "\n").collect()
    }

    /// In another process: closing a file here would drop this one's SQLite locks on it.
    pub fn files_with(&self, traces: &[&str]) -> String {
        let mut grep = std::process::Command::new("grep");
        let output =
            grep.args(["-rlaF", &traces.join("\n")]).args(self.folders()).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Lets the engine's tasks run until the condition holds.
    pub fn until(&self, mut condition: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !condition() {
            assert!(Instant::now() < deadline, "the condition never came to hold");
            self.runtime.block_on(async { tokio::time::sleep(Duration::from_millis(10)).await });
        }
    }

    /// Starts an operation that goes on whenever the runtime runs.
    pub fn spawn(&self, tool: &'static str, arguments: Value) -> tokio::task::JoinHandle<Value> {
        let (runner, arguments) = (self.runner.clone(), arguments.as_object().unwrap().clone());
        self.runtime.spawn(async move { json!(runner.call(tool, arguments).await.unwrap()) })
    }
}

pub fn configure(home: &Home, folder: &Folder, gate: &str) {
    let store = folder.store_table();
    let wait = if gate.contains("wait =") { "" } else { "wait = \"0s\"" };
    std::fs::write(home.config_path(), format!("{SERVERS}\n{store}\n[gate]\n{wait}\n{gate}\n"))
        .unwrap();
}

/// Whether this is a token of the home's user.
pub fn accepts_token(home: &Home, offered: &str) -> bool {
    let holder = Credentials::of(home).holder(Secret::Token, offered);
    holder.is_ok_and(|holder| holder.as_ref() == Some(home))
}

pub fn to(address: &str) -> Value {
    json!({"to": address})
}
