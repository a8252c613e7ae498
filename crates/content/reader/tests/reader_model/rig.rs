//! The real engine, store and sandbox, with a scripted model.

use futures::future::BoxFuture;
use permit_engine::{Runner, Tools};
use permit_kernel::{Call, Change, Content, Entry, Origin, Outcome, ToolResult};
use permit_mock_model::{Answer, MockModel};
use permit_owner::{Home, Owner};
use serde_json::{Value, json};
use std::sync::Arc;
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub const CONTEXT: usize = 4096;

/// One request to the model.
pub struct Prompt {
    pub wants_program: bool,
    /// The last message.
    pub last: String,
    /// How many of the model's own programs it holds.
    pub tries: usize,
}

impl Prompt {
    fn of(body: &Value) -> Self {
        let messages = body["messages"].as_array().unwrap();
        let last = messages.last().unwrap()["content"].as_str().unwrap().to_owned();
        let tries = (messages.len() / 2).saturating_sub(2);
        Self { wants_program: body.get("response_format").is_none(), last, tries }
    }

    /// The word after `mark`, as a model that can read would answer.
    pub fn word_after(&self, mark: &str) -> Answer {
        says(json!(self.last.split_once(mark).and_then(|(_, rest)| rest.split_whitespace().next())))
    }
}

pub fn says(answer: Value) -> Answer {
    Answer::text(json!({"answer": answer}).to_string())
}

pub fn program(source: &str) -> Answer {
    Answer::text(format!("Here it is:\n```javascript\n{source}\n```\nThat should do."))
}

/// About `bytes` of text that answers nothing.
pub fn filler(bytes: usize) -> String {
    (0..bytes / 40).map(|line| format!("Line {line:05} tells of nothing much here.\n")).collect()
}

/// A tool that returns what it is given.
struct Echo;

impl Tools for Echo {
    fn run(&self, call: Call) -> BoxFuture<'_, ToolResult> {
        let mut arguments = call.into_arguments();
        let text = arguments["text"].as_str().map(String::from);
        let structured = arguments.remove("structured");
        Box::pin(async { ToolResult { text, structured, ..ToolResult::empty(Outcome::Succeeded) } })
    }
}

pub struct Rig {
    pub owner: Owner,
    pub runner: Runner,
    pub model: MockModel,
    runtime: Runtime,
    _folder: TempDir,
}

impl Rig {
    pub fn new(script: impl Fn(&Prompt) -> Answer + Send + Sync + 'static) -> Self {
        Self::with("", script)
    }

    /// `settings` go under `[models.reader]`.
    pub fn with(
        settings: &str,
        script: impl Fn(&Prompt) -> Answer + Send + Sync + 'static,
    ) -> Self {
        permit_engine::sandbox::use_executable(env!("CARGO_BIN_EXE_permit-sandbox").into());
        let model = MockModel::start(move |body| script(&Prompt::of(body)));
        let folder = TempDir::new().unwrap();
        let home = Home::locate(Some(folder.path().join("home"))).unwrap();
        let config = format!(
            "[servers.mail]\ncommand = 'mail'\ndata_tools = ['echo']\n[gate]\nwait = '0s'\n\
             [models.reader]\nprovider = 'openai'\nmodel = 'm'\nbase_url = '{}'\n{settings}",
            model.base_url()
        );
        std::fs::write(home.config_path(), config).unwrap();
        let owner = Owner::open(&home, "test").unwrap();
        let schema = json!({"type": "object", "properties": {"text": {}}});
        let echo = json!({"name": "echo", "description": "", "schema": schema});
        let tools = json!({"instructions": null, "tools": {"mail__echo": echo}});
        owner.agent().upstream().offer("mail", serde_json::from_value(tools).unwrap()).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Self {
            runner: Runner::new(owner.agent(), Arc::new(Echo)),
            owner,
            model,
            runtime,
            _folder: folder,
        }
    }

    pub fn op(&self, tool: &str, arguments: Value) -> Value {
        let arguments = serde_json::from_value(arguments).unwrap();
        json!(self.runtime.block_on(self.runner.call(tool, arguments)).unwrap())
    }

    /// The handle of a tool's output. Blocks are numbered u1, u2, … in this order.
    pub fn receive(&self, text: &str) -> Value {
        self.op("mail__echo", json!({"text": text}))["handle"].clone()
    }

    /// What the user sees of the answer; `None` if there is none. The agent learns only which.
    pub fn query(&self, query: Value) -> Option<String> {
        let reply = self.op("memory_query", query);
        let (handle, found) = (reply["handle"].as_str().unwrap(), reply["found"].as_bool());
        assert_eq!(reply, json!({"status": "ok", "handle": handle, "found": found}));
        assert_eq!(
            self.op("memory_show", json!({"text": reply["handle"]})),
            json!({"status": "ok"})
        );
        self.assert_prompts_fit();
        let shown = match self.log().pop().unwrap().content {
            Content::Preview(text) => Some(text),
            _ => None,
        };
        assert_eq!(found, Some(shown.is_some()));
        shown
    }

    /// The blocks behind the latest answer, and whether it is verbatim.
    pub fn provenance(&self) -> (Vec<String>, bool) {
        let of_answer = |change: Change| match change.entry {
            Entry::Untrusted { origin: Origin::Reader { verbatim, .. }, .. } => {
                Some((change.parents.iter().map(ToString::to_string).collect(), verbatim))
            }
            _ => None,
        };
        self.log().into_iter().rev().find_map(of_answer).unwrap()
    }

    /// Why the latest query that failed did so.
    pub fn notice(&self) -> String {
        let quote = |change: Change| match change.content {
            Content::Notice(notice) if notice.message.contains("no answer") => notice.quote,
            _ => None,
        };
        self.log().into_iter().rev().find_map(quote).unwrap()
    }

    pub fn prompts(&self) -> Vec<Prompt> {
        self.model.requests().iter().map(Prompt::of).collect()
    }

    pub fn log(&self) -> Vec<Change> {
        let history = self.owner.history(0, usize::MAX, true).unwrap();
        history.into_iter().map(|logged| logged.change).collect()
    }

    /// Even at one token to a byte.
    fn assert_prompts_fit(&self) {
        for body in self.model.requests() {
            let messages = body["messages"].as_array().unwrap().iter();
            let bytes: usize = messages.map(|it| it["content"].as_str().unwrap().len()).sum();
            let answer = body.get("max_tokens").or(body.get("max_completion_tokens")).unwrap();
            assert!(bytes + answer.as_u64().unwrap() as usize <= CONTEXT, "{bytes} bytes");
        }
    }
}
