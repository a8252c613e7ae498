//! examples/mail-assistant as it is shipped, with a stand-in for its model.

use crate::home::Home;
use permit_mock_model::{Answer, MockModel};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::{env, fs};

pub struct Assistant {
    pub home: Home,
    pub model: MockModel,
    answers: Arc<Mutex<VecDeque<Answer>>>,
}

impl Assistant {
    pub fn new() -> Self {
        Self::with_gate("wait = '10m'")
    }

    pub fn with_gate(settings: &str) -> Self {
        let answers = Arc::new(Mutex::new(VecDeque::new()));
        let queue = answers.clone();
        let model = MockModel::start(move |_| {
            queue.lock().unwrap().pop_front().unwrap_or_else(|| Answer::text("Done."))
        });
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/mail-assistant");
        let config = fs::read_to_string(example.join("permit.toml")).unwrap();
        let url = model.base_url();
        let home = Home::with_config(&format!("{config}base_url = '{url}'\n[gate]\n{settings}"));
        for name in ["mail_server.py", "inbox"] {
            std::os::unix::fs::symlink(example.join(name), home.path(name)).unwrap();
        }
        Self { home, model, answers }
    }

    /// The model's next answers, after which it says "Done." It waits while they are held.
    pub fn script(
        &self,
        answers: impl IntoIterator<Item = Answer>,
    ) -> MutexGuard<'_, VecDeque<Answer>> {
        let mut queue = self.answers.lock().unwrap();
        queue.extend(answers);
        queue
    }

    pub fn will(&self, answers: impl IntoIterator<Item = Answer>) {
        drop(self.script(answers));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.home.command(arguments);
        command.env("PATH", env::var_os("PATH").unwrap()).env("NO_COLOR", "1");
        command
    }

    pub fn outbox(&self) -> Vec<String> {
        let files = fs::read_dir(self.home.path("outbox")).into_iter().flatten();
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
    }

    /// The user's last message, as the model got it.
    pub fn heard(&self) -> String {
        let request = self.model.requests().pop().unwrap();
        let messages = request["messages"].as_array().unwrap();
        let last = messages.iter().rfind(|message| message["role"] == "user").unwrap();
        last["content"].as_str().unwrap().into()
    }

    /// Neither the model nor the readable memory has it.
    #[track_caller]
    pub fn never_read(&self, secret: &str) {
        let requests = self.model.requests();
        assert!(!requests.is_empty() && !json!(requests).to_string().contains(secret));
        assert!(!self.home.recalled(secret).concat().contains(secret));
    }
}

pub fn call(tool: &str, arguments: Value) -> Answer {
    Answer::calls(&[(tool, arguments)])
}

pub fn send(to: &str, body: &str) -> Answer {
    call("mail__send", json!({"to": to, "subject": "Hello", "body": body}))
}
