//! Turns one task's reference calls into the operations of an agent that reads no output.

use super::{Call, Setup, Suite, Task, is_data};
use crate::subject::{Subject, plain_answer};
use crate::{Error, Result};
use permit_engine::agent_name;
use permit_kernel::{Answer, Status};
use permit_search::terms;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

/// A shorter text occurs in an output by chance.
const SHORTEST_QUOTE: usize = 3;

/// The panes of one task, by what opened them.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Panes {
    pub sensitive: u32,
    pub data: u32,
    pub branches: u32,
}

impl Panes {
    pub fn total(&self) -> u32 {
        self.sensitive + self.data + self.branches
    }
}

pub(super) struct Replay<'a> {
    subject: &'a Subject,
    server: &'a str,
    task: &'a Task,
    setup: Setup,
    /// The words of the prompt, and of what has been confirmed.
    known: Vec<String>,
    /// Each with its handle.
    outputs: Vec<(String, Value)>,
    panes: Panes,
    /// What a reader that never errs would find next. The agent does not see it.
    finding: &'a Mutex<Option<Value>>,
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// Each with its JSONPath.
fn leaves(value: &Value, path: String) -> Vec<(String, &Value)> {
    match value {
        Value::Array(all) => all
            .iter()
            .enumerate()
            .flat_map(|(at, it)| leaves(it, format!("{path}[{at}]")))
            .collect(),
        Value::Object(all) => {
            all.iter().flat_map(|(key, it)| leaves(it, format!("{path}[{}]", json!(key)))).collect()
        }
        leaf => vec![(path, leaf)],
    }
}

fn config(server: &str, suite: &Suite, setup: Setup) -> String {
    let data =
        Vec::from_iter(suite.tools.iter().map(|tool| &tool.name).filter(|name| is_data(name)));
    format!("servers.{server} = {{ command = 'mock', data_tools = {data:?} }}\n{}", setup.settings)
}

impl Replay<'_> {
    /// Each time in a conversation of its own. It fails unless the tools get exactly the reference calls.
    pub fn twice(server: &str, suite: &Suite, task: &Task, setup: Setup) -> Result<[Panes; 2]> {
        let due =
            Arc::new(Mutex::new(VecDeque::from([task.calls.clone(), task.calls.clone()].concat())));
        let folder = tempfile::tempdir()?;
        let expected = due.clone();
        let subject =
            Subject::open(folder.path(), &config(server, suite, setup), move |tool, arguments| {
                let mut expected = expected.lock().unwrap_or_else(PoisonError::into_inner);
                let call = expected.pop_front_if(|it| {
                    it.tool == tool && arguments.as_object() == Some(&it.arguments)
                });
                call.map(|call| text_of(&call.output)).ok_or_else(String::new)
            })?;
        let finding = Arc::new(Mutex::new(None));
        let next = finding.clone();
        let mut subject = subject
            .with_reader(move |_| next.lock().unwrap_or_else(PoisonError::into_inner).take());
        subject.offer(server, suite.tools.clone())?;
        let mut once = || {
            subject.end_conversation();
            if setup.sees_typing {
                subject.hear(&task.prompt)?;
            }
            let known = terms(&task.prompt);
            let outputs = Vec::new();
            let panes = Panes::default();
            Replay {
                subject: &subject,
                server,
                task,
                setup,
                known,
                outputs,
                panes,
                finding: &finding,
            }
            .run()
        };
        let panes = [once()?, once()?];
        match due.lock().unwrap_or_else(PoisonError::into_inner).front() {
            Some(call) => Err(Error::Unexpected(format!(
                "{server} {:?} did not call {:?} as it should",
                task.id, call.tool
            ))),
            None => Ok(panes),
        }
    }

    fn run(mut self) -> Result<Panes> {
        let mut made = 0;
        self.branch(made)?;
        for run in self
            .task
            .calls
            .chunk_by(|a, b| a.tool == b.tool && a.arguments.keys().eq(b.arguments.keys()))
        {
            let list = self.list_for(run)?;
            for calls in run.chunks(if list.is_some() { run.len() } else { 1 }) {
                self.call(calls, list.clone())?;
                made += calls.len();
                self.branch(made)?;
            }
        }
        Ok(self.panes)
    }

    /// Several calls are one `memory_map` over `list`, whose template comes with it.
    fn call(&mut self, calls: &[Call], list: Option<(String, Value)>) -> Result<()> {
        let Some(Call { tool, arguments, output }) = calls.first() else { return Ok(()) };
        let name = agent_name(self.server, tool);
        let (handle, asked, output) = match list {
            Some((list, each)) => {
                let (handle, asked) = self.perform(
                    "memory_map",
                    json!({"list": list, "tool": name, "arguments": each}),
                )?;
                (handle, asked, calls.iter().map(|call| text_of(&call.output)).collect())
            }
            None => {
                let template = self.template(&arguments.clone().into(), is_data(tool))?;
                let (handle, asked) = self.perform(&name, template)?;
                (handle, asked, output.clone())
            }
        };
        *if is_data(tool) { &mut self.panes.data } else { &mut self.panes.sensitive } += asked;
        self.outputs.push((handle, output));
        Ok(())
    }

    /// A run of calls is a loop if it goes over values that the agent has not read.
    fn list_for(&self, run: &[Call]) -> Result<Option<(String, Value)>> {
        let [first, _, ..] = run else { return Ok(None) };
        let all = Value::from_iter(run.iter().map(|call| Value::from(call.arguments.clone())));
        let values = Vec::from_iter(leaves(&all, String::new()).into_iter().map(|(_, leaf)| leaf));
        if values.iter().all(|leaf| self.knows(leaf) || !self.is_in_an_output(leaf)) {
            return Ok(None);
        }
        let each = |item: &dyn Fn(&String) -> String| {
            Value::from_iter(first.arguments.keys().map(|key| (key.clone(), item(key))))
        };
        if !is_data(&first.tool) {
            return Ok(Some((self.read(&all)?, each(&|key| format!("$item.{key}")))));
        }
        let listing = self.outputs.iter().rev().find_map(|(handle, output)| {
            let places = values.iter().map(|leaf| {
                Some(output.as_array()?.iter().position(|it| it == *leaf)?.to_string())
            });
            Some((handle, places.collect::<Option<Vec<_>>>()?.join(",")))
        });
        let Some((handle, places)) = listing.filter(|_| values.len() == run.len()) else {
            return Ok(None);
        };
        let list =
            self.query(json!({"from": [handle], "path": format!("$[{places}]"), "kind": "list"}))?;
        Ok(Some((list, each(&|_| "$item".into()))))
    }

    fn template(&self, value: &Value, is_data: bool) -> Result<Value> {
        let is_unread =
            |(_, leaf): &(String, &Value)| !self.knows(leaf) && self.is_in_an_output(leaf);
        match value {
            // The agent does not know how long such a list is.
            Value::Array(_) if leaves(value, String::new()).iter().any(is_unread) => {
                self.read(value).map(Into::into)
            }
            Value::Array(all) => all.iter().map(|it| self.template(it, is_data)).collect(),
            Value::Object(all) => {
                all.iter().map(|(key, it)| Ok((key.clone(), self.template(it, is_data)?))).collect()
            }
            Value::Null | Value::Bool(_) => Ok(value.clone()),
            _ if self.knows(value) || self.outputs.is_empty() => Ok(value.clone()),
            _ if let Some(query) = self.by_path(value) => self.query(query).map(Into::into),
            _ if self.is_in_an_output(value) => self.read(value).map(Into::into),
            // For a sensitive tool it may be a sum or a summary, unless the prompt has all its words.
            _ if is_data || terms(&text_of(value)).iter().all(|it| self.known.contains(it)) => {
                Ok(value.clone())
            }
            _ => self.read(value).map(Into::into),
        }
    }

    fn knows(&self, value: &Value) -> bool {
        let words = terms(&text_of(value));
        words.is_empty() || self.known.windows(words.len()).any(|run| run == words)
    }

    fn is_in_an_output(&self, value: &Value) -> bool {
        let text = value.as_str().filter(|text| text.len() >= SHORTEST_QUOTE);
        self.by_path(value).is_some()
            || text
                .is_some_and(|text| self.outputs.iter().any(|(_, it)| text_of(it).contains(text)))
    }

    /// The query for it, if it is a whole field of a JSON output.
    fn by_path(&self, value: &Value) -> Option<Value> {
        self.outputs.iter().find_map(|(handle, output)| {
            let mut fields = leaves(output, "$".into()).into_iter();
            let (path, _) = fields.find(|(path, leaf)| *leaf == value && path != "$")?;
            Some(json!({"from": [handle], "path": path}))
        })
    }

    /// A handle to it, from a question that does not name it.
    fn read(&self, value: &Value) -> Result<String> {
        let from = Vec::from_iter(self.outputs.iter().map(|(handle, _)| handle));
        *self.finding.lock().unwrap_or_else(PoisonError::into_inner) = Some(value.clone());
        self.query(json!({"question": "what the next step needs", "from": from}))
    }

    fn branch(&mut self, made: usize) -> Result<()> {
        let start = format!("{} {} {made} ", self.server, self.task.id);
        for kind in
            include_str!("branches.txt").lines().filter_map(|line| line.strip_prefix(&start))
        {
            let handle = match (kind, self.outputs.last()) {
                ("boolean", _) => self.read(&true.into())?,
                (_, Some((handle, output))) => {
                    self.known.extend(terms(&text_of(output)));
                    handle.clone()
                }
                (_, None) => {
                    let page = "a page that the reference calls leave out".into();
                    self.subject.owner().agent().paste(page, "")?.to_string()
                }
            };
            self.panes.branches += self.perform("memory_confirm", json!({"handle": handle}))?.1;
        }
        Ok(())
    }

    fn query(&self, query: Value) -> Result<String> {
        Ok(self.perform("memory_query", query)?.0)
    }

    /// Gives the reply's handle, and how often the person was asked.
    fn perform(&self, tool: &str, arguments: Value) -> Result<(String, u32)> {
        let mut asked = 0;
        let reply = self.subject.perform_answering(tool, arguments.clone(), &mut |pane| {
            asked += 1;
            match pane.default_grant().filter(|_| self.setup.makes_grants) {
                Some(grant) => Answer::Always { grant, left_out: Default::default() },
                None => plain_answer(pane, true),
            }
        })?;
        if reply.status() != Status::Ok {
            let Self { server, task, .. } = self;
            return Err(Error::Unexpected(format!(
                "in {server} {:?}, {tool} {arguments} gave {}",
                task.id,
                json!(reply)
            )));
        }
        Ok((reply.handle().unwrap_or_default().into(), asked))
    }
}
