//! Conversations, kept as attested memos: one for each message, written before it has any effect.

use crate::history::{Entry, History};
use crate::{Error, Result};
use permit_engine::Memory;
use permit_engine::learn::Experience;
use permit_kernel::Handle;
use permit_models::Message;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{fmt, str::FromStr};

/// The highest id so far.
const COUNT: &str = "chat/count";
/// The conversation that a person last wrote in.
const LATEST: &str = "chat/latest";
const TITLE_CHARS: usize = 60;
/// Memos read at a time.
const PAGE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConversationId(u64);

impl fmt::Display for ConversationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c{}", self.0)
    }
}

impl FromStr for ConversationId {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let digits = text.strip_prefix('c').unwrap_or(text);
        digits.parse().map(Self).map_err(|_| "expected an id such as c12")
    }
}

impl ConversationId {
    fn summary_key(self) -> String {
        format!("chat/{self}")
    }

    fn entry_key(self, place: usize) -> String {
        format!("chat/{self}/{place}")
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: ConversationId,
    /// The start of the first message.
    pub title: String,
    pub turns: u64,
    /// When the last turn began.
    pub time_ms: u64,
}

pub struct Conversation {
    memory: Memory,
    /// None until something is said.
    summary: Option<Summary>,
    is_bookmarked: bool,
    /// How many entries are stored. The history may have dropped some.
    length: usize,
    pub(crate) history: History,
    /// The messages whose words may pass the gate.
    pub(crate) typed: permit_engine::Conversation,
}

impl Conversation {
    pub fn new(memory: &Memory) -> Self {
        let (memory, history) = (memory.clone(), History::default());
        let typed = permit_engine::Conversation::default();
        Self { memory, summary: None, is_bookmarked: false, length: 0, history, typed }
    }

    /// It ends at the first message that is missing or does not verify.
    pub fn resume(memory: &Memory, id: ConversationId) -> Result<Self> {
        let summary = memo(memory, &id.summary_key())?.ok_or(Error::NoConversation(id))?;
        let mut resumed = Self { summary: Some(summary), ..Self::new(memory) };
        loop {
            let keys: Vec<_> = (resumed.length..).take(PAGE).map(|at| id.entry_key(at)).collect();
            for text in memory.kept(&keys)? {
                let Some(text) = text else { return Ok(resumed) };
                let entry: Entry = serde_json::from_str(&text)?;
                entry.typed.into_iter().for_each(|id| resumed.typed.push(id));
                resumed.history.push(entry);
                resumed.length += 1;
            }
        }
    }

    /// That conversation, or a new one.
    pub fn open(memory: &Memory, id: Option<ConversationId>) -> Result<Self> {
        id.map_or_else(|| Ok(Self::new(memory)), |id| Self::resume(memory, id))
    }

    /// Each turn from now on makes this the [`Conversation::latest`].
    pub fn bookmarked(self) -> Self {
        Self { is_bookmarked: true, ..self }
    }

    pub fn latest(memory: &Memory) -> Result<Option<ConversationId>> {
        memo(memory, LATEST)
    }

    /// The last ones to be started, newest first.
    pub fn list(memory: &Memory, limit: usize) -> Result<Vec<Summary>> {
        let ids = (1..=memo(memory, COUNT)?.unwrap_or(0)).rev().map(ConversationId);
        ids.take(limit).filter_map(|id| memo(memory, &id.summary_key()).transpose()).collect()
    }

    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }

    /// The agent's last words.
    pub fn last_answer(&self) -> Option<String> {
        match self.history.last()? {
            Message::Assistant { text, .. } => Some(text.clone()),
            _ => None,
        }
    }

    /// What has been said since the last time that it was learned from.
    pub fn experience(memory: &Memory, id: ConversationId) -> Result<Experience> {
        memo::<Summary>(memory, &id.summary_key())?.ok_or(Error::NoConversation(id))?;
        let name = id.to_string();
        let (end, story, handles) = (memory.distilled_until(&name)?, String::new(), Vec::new());
        let mut experience = Experience { name, end, story, handles };
        while let Some(Entry { message, .. }) =
            memo(memory, &id.entry_key(experience.end as usize))?
        {
            experience.end += 1;
            experience.story += &match message {
                Message::User { text } => {
                    let legends = text
                        .lines()
                        .filter_map(|line| line.strip_prefix('[')?.split_once(" is text"));
                    experience
                        .handles
                        .extend(legends.filter_map(|(it, _)| it.parse::<Handle>().ok()));
                    format!("User: {text}\n")
                }
                Message::Assistant { text, calls } => {
                    let calls = calls
                        .iter()
                        .map(|call| format!("Call: {} {}\n", call.name, call.arguments));
                    format!("Assistant: {text}\n{}", String::from_iter(calls))
                }
                Message::ToolResult { text, .. } => {
                    let reply: Value = serde_json::from_str(&text).unwrap_or_default();
                    experience.handles.extend(
                        reply.get("handle").and_then(|it| it.as_str()?.parse::<Handle>().ok()),
                    );
                    format!("Result: {text}\n")
                }
            };
        }
        Ok(experience)
    }

    /// `words` name the conversation, if it has no name yet.
    pub(crate) fn begin_turn(&mut self, words: &str, entry: Entry) -> Result<()> {
        let _lock = self.lock()?;
        let mut memos = Vec::new();
        let mut summary = match &self.summary {
            Some(summary) => summary.clone(),
            None => {
                let id = self.unused_id()?;
                memos.push((COUNT.into(), serde_json::to_string(&id)?));
                let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
                let title = words.chars().take(TITLE_CHARS).collect();
                Summary { id, title, turns: 0, time_ms: 0 }
            }
        };
        summary.turns += 1;
        summary.time_ms = jiff::Timestamp::now().as_millisecond().try_into().unwrap_or(0);
        memos.push((summary.id.summary_key(), serde_json::to_string(&summary)?));
        if self.is_bookmarked {
            memos.push((LATEST.into(), serde_json::to_string(&summary.id)?));
        }
        self.store(summary.id, entry, memos)?;
        self.summary = Some(summary);
        Ok(())
    }

    pub(crate) fn append(&mut self, message: Message) -> Result<()> {
        let _lock = self.lock()?;
        let id = self.summary.as_ref().ok_or(Error::Empty)?.id;
        self.store(id, message.into(), Vec::new())
    }

    fn store(
        &mut self,
        id: ConversationId,
        entry: Entry,
        mut memos: Vec<(String, String)>,
    ) -> Result<()> {
        let key = id.entry_key(self.length);
        if self.is_taken(&key)? {
            return Err(Error::Overtaken(id));
        }
        memos.push((key, serde_json::to_string(&entry)?));
        self.memory.keep(&memos)?;
        self.history.push(entry);
        self.length += 1;
        Ok(())
    }

    /// The count alone will not do, since it may have been hidden.
    fn unused_id(&self) -> Result<ConversationId> {
        let mut id = ConversationId(memo(&self.memory, COUNT)?.unwrap_or(0) + 1);
        while self.is_taken(&id.summary_key())? {
            id.0 += 1;
        }
        Ok(id)
    }

    fn is_taken(&self, key: &str) -> Result<bool> {
        Ok(self.memory.kept(&[key.into()])?.iter().any(Option::is_some))
    }

    /// Makes a read of memos and the write after it one step, among processes.
    fn lock(&self) -> Result<impl Sized + use<>> {
        Ok(self.memory.home().lock("chat")?)
    }
}

fn memo<T: DeserializeOwned>(memory: &Memory, key: &str) -> Result<Option<T>> {
    let text = memory.kept(&[key.into()])?.pop().flatten();
    Ok(text.map(|text| serde_json::from_str(&text)).transpose()?)
}
