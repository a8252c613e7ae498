//! A home with a mailbox, a model that answers from a queue, and a person who answers panes.

use futures::future::{BoxFuture, FutureExt};
use permit_chat::{Asked, Chat, Conversation, Ending, Event, Part, Result, Screen};
use permit_engine::{Runner, Tools};
use permit_kernel::{Call, Channel, Definitions, Outcome, ToolDefinition, ToolResult, Verdict};
use permit_mock_model::{Answer, MockModel};
use permit_owner::{Home, Owner};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use tokio_util::sync::CancellationToken;

pub const MAX_STEPS: usize = 6;

pub struct Rig {
    pub owner: Owner,
    pub runner: Runner,
    pub model: MockModel,
    pub mailbox: Arc<Mailbox>,
    pub person: Person,
    answers: Arc<Mutex<VecDeque<Answer>>>,
    _folder: tempfile::TempDir,
}

#[derive(Default)]
pub struct Mailbox {
    pub inbox: Mutex<String>,
    pub sent: Mutex<Vec<Value>>,
    /// Cancelled by `mail__hang`, which never returns.
    pub hanging: CancellationToken,
}

impl Tools for Mailbox {
    fn run(&self, call: Call) -> BoxFuture<'_, ToolResult> {
        async {
            let arguments = call.into_arguments();
            if arguments.contains_key("forever") {
                self.hanging.cancel();
                std::future::pending::<()>().await;
            }
            if !arguments.is_empty() {
                self.sent.lock().unwrap().push(arguments.into());
            }
            let text = Some(self.inbox.lock().unwrap().clone());
            ToolResult { text, ..ToolResult::empty(Outcome::Succeeded) }
        }
        .boxed()
    }
}

pub struct Person {
    owner: Owner,
    pub verdict: Option<Verdict>,
    pub asked: Asked,
    pub stop: CancellationToken,
    /// Presses Ctrl-C at the first event whose text holds this.
    pub stops_at: Option<&'static str>,
    pub seen: Vec<String>,
}

impl Screen for Person {
    fn tell(&mut self, event: Event<'_>) {
        let event = format!("{event:?}");
        if self.stops_at.take_if(|words| event.contains(*words)).is_some() {
            self.stop.cancel();
        }
        self.seen.push(event);
    }

    fn ask(&mut self, ticket: &permit_engine::Ticket) -> Asked {
        let status = self.owner.dialog().pane(ticket);
        if let Some(answer) = self.verdict.map(permit_kernel::Answer::All) {
            self.owner.decide(status.pane.id, status.digest, answer, Channel::Terminal).unwrap();
        }
        self.seen.push(format!("Asked {}", status.pane.id));
        self.asked
    }
}

impl Rig {
    pub fn new() -> Self {
        Self::with_model("context_tokens = 100000")
    }

    pub fn with_model(settings: &str) -> Self {
        let answers = Arc::new(Mutex::new(VecDeque::new()));
        let queue = answers.clone();
        let model = MockModel::start(move |_| {
            queue.lock().unwrap().pop_front().unwrap_or_else(|| Answer::text("Done."))
        });
        let folder = tempfile::tempdir().unwrap();
        let home = Home::locate(Some(folder.path().into())).unwrap();
        let config = format!(
            "[servers.mail]\ncommand = 'unused'\ndata_tools = ['read', 'hang']\n[gate]\nwait = '1h'\n\
             [models.agent]\nprovider = 'openai'\nmodel = 'm'\nbase_url = '{}'\n{settings}",
            model.base_url()
        );
        std::fs::write(home.config_path(), config).unwrap();
        let owner = Owner::open(&home, "test").unwrap();
        let tools = ["hang", "read", "send"].map(|name| {
            let schema = json!({"type": "object", "properties": {"body": {}, "to": {}}});
            let tool = ToolDefinition {
                name: name.into(),
                description: String::new(),
                schema,
                output: None,
            };
            (format!("mail__{name}"), tool)
        });
        owner
            .agent()
            .upstream()
            .offer("mail", Definitions { instructions: None, tools: tools.into() })
            .unwrap();
        let mailbox = Arc::new(Mailbox::default());
        let runner = Runner::new(owner.agent(), mailbox.clone());
        let person = Person {
            owner: owner.clone(),
            verdict: None,
            asked: Asked::Here,
            stop: CancellationToken::new(),
            stops_at: None,
            seen: Vec::new(),
        };
        Self { owner, runner, model, mailbox, person, answers, _folder: folder }
    }

    /// The model's next answers. After them it says "Done."
    pub fn script(&self, answers: impl IntoIterator<Item = Answer>) {
        self.answers.lock().unwrap().extend(answers);
    }

    pub fn conversation(&self) -> Conversation {
        Conversation::new(&self.owner.agent().memos())
    }

    /// As another process finds it.
    pub fn resume(&self, id: &str) -> Conversation {
        let owner = Owner::open(self.owner.home(), "test").unwrap();
        Conversation::resume(&owner.agent().memos(), id.parse().unwrap()).unwrap()
    }

    pub async fn turn(&mut self, talk: &mut Conversation, parts: Vec<Part>) -> Result<Ending> {
        let agent = Chat::new(self.owner.config(), MAX_STEPS.try_into().unwrap()).unwrap();
        let stop = self.person.stop.clone();
        let ending = agent.turn(&self.runner, talk, parts, &mut self.person, &stop).await;
        self.person.stop = CancellationToken::new();
        ending
    }

    pub async fn say(&mut self, talk: &mut Conversation, text: &str) -> Ending {
        self.turn(talk, vec![typed(text)]).await.unwrap()
    }

    /// The messages of the last request, without the system's, as "role: text".
    pub fn last_request(&self) -> Vec<String> {
        let request = self.model.requests().pop().unwrap();
        let line = |message: &Value| {
            let text = |key: &str| message[key].as_str().unwrap_or_default().to_owned();
            format!("{}: {}", text("role"), text("content"))
        };
        request["messages"].as_array().unwrap().iter().skip(1).map(line).collect()
    }

    pub fn sent(&self) -> Vec<Value> {
        self.mailbox.sent.lock().unwrap().clone()
    }

    pub fn saw(&self, words: &str) -> bool {
        self.person.seen.iter().any(|event| event.contains(words))
    }
}

pub fn typed(text: &str) -> Part {
    Part::Typed(text.into())
}

pub fn pasted(text: &str) -> Part {
    Part::Pasted { text: text.into(), about: "a paste".into() }
}

pub fn call(tool: &str, arguments: Value) -> Answer {
    Answer::calls(&[(tool, arguments)])
}

#[track_caller]
pub fn start_with(lines: &[String], starts: &[&str]) {
    let agree = lines.iter().zip(starts).all(|(line, start)| line.starts_with(start));
    assert!(agree && lines.len() == starts.len(), "{lines:#?}");
}
