//! Conversations, kept as attested memos: one for each message, written before it has any effect.

use crate::history::{Entry, History};
use crate::{Error, Result};
use permit_engine::SurfaceKey::{ChatCount, ChatLatest};
use permit_engine::{Memos, SurfaceKey};
use permit_kernel::Handle;
use permit_models::Message;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{fmt, str::FromStr};

const TITLE_CHARS: usize = 60;
/// Memos read at a time.
const PAGE: usize = 64;

/// A conversation's number, written as `c12`.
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
    fn summary_key(self) -> SurfaceKey {
        SurfaceKey::Chat(self.0)
    }

    fn entry_key(self, place: usize) -> SurfaceKey {
        SurfaceKey::ChatMessage(self.0, place)
    }
}

/// What a list of conversations shows of one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: ConversationId,
    /// The start of the first message.
    pub title: String,
    pub turns: u64,
    /// When the last turn began.
    pub time_ms: u64,
}

/// A part of a conversation as plain text, to learn from.
pub struct Transcript {
    /// The number of the message after its last.
    pub end: u64,
    pub text: String,
    /// What the user pasted, and what the calls returned.
    pub handles: Vec<Handle>,
}

/// One conversation, as it is stored and as the model is shown it.
pub struct Conversation {
    memos: Memos,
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
    pub fn new(memos: &Memos) -> Self {
        Self {
            memos: memos.clone(),
            summary: None,
            is_bookmarked: false,
            length: 0,
            history: History::default(),
            typed: permit_engine::Conversation::default(),
        }
    }

    /// Loads a conversation, up to the first message that is missing or does not verify.
    pub fn resume(memos: &Memos, id: ConversationId) -> Result<Self> {
        let summary = memo(memos, &id.summary_key())?.ok_or(Error::NoConversation(id))?;
        let mut resumed = Self { summary: Some(summary), ..Self::new(memos) };
        loop {
            let keys: Vec<_> = (resumed.length..).take(PAGE).map(|at| id.entry_key(at)).collect();
            for text in memos.read(&keys)? {
                let Some(text) = text else { return Ok(resumed) };
                let entry: Entry = serde_json::from_str(&text)?;
                entry.typed.into_iter().for_each(|id| resumed.typed.push(id));
                resumed.history.push(entry);
                resumed.length += 1;
            }
        }
    }

    /// That conversation, or a new one.
    pub fn open(memos: &Memos, id: Option<ConversationId>) -> Result<Self> {
        id.map_or_else(|| Ok(Self::new(memos)), |id| Self::resume(memos, id))
    }

    /// Each turn from now on makes this the [`Conversation::latest`].
    pub fn bookmarked(self) -> Self {
        Self { is_bookmarked: true, ..self }
    }

    pub fn latest(memos: &Memos) -> Result<Option<ConversationId>> {
        memo(memos, &ChatLatest)
    }

    /// The last ones to be started, newest first.
    pub fn list(memos: &Memos, limit: usize) -> Result<Vec<Summary>> {
        let ids = (1..=memo(memos, &ChatCount)?.unwrap_or(0)).rev().map(ConversationId);
        ids.take(limit).filter_map(|id| memo(memos, &id.summary_key()).transpose()).collect()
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

    /// A conversation from its message number `start` on.
    pub fn transcript(memos: &Memos, id: ConversationId, start: u64) -> Result<Transcript> {
        memo::<Summary>(memos, &id.summary_key())?.ok_or(Error::NoConversation(id))?;
        let mut transcript = Transcript { end: start, text: String::new(), handles: Vec::new() };
        while let Some(Entry { message, .. }) = memo(memos, &id.entry_key(transcript.end as usize))?
        {
            transcript.end += 1;
            transcript.text += &match message {
                Message::User { text } => {
                    transcript.handles.extend(text.lines().filter_map(handle_in_legend));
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
                    transcript.handles.extend(
                        reply.get("handle").and_then(|it| it.as_str()?.parse::<Handle>().ok()),
                    );
                    format!("Result: {text}\n")
                }
            };
        }
        Ok(transcript)
    }

    /// `words` name the conversation, if it has no name yet.
    pub(crate) fn begin_turn(&mut self, words: &str, entry: Entry) -> Result<()> {
        let _lock = self.lock()?;
        let mut batch = Vec::new();
        let mut summary = match &self.summary {
            Some(summary) => summary.clone(),
            None => {
                let id = self.unused_id()?;
                batch.push((ChatCount, serde_json::to_string(&id)?));
                let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
                let title = words.chars().take(TITLE_CHARS).collect();
                Summary { id, title, turns: 0, time_ms: 0 }
            }
        };
        summary.turns += 1;
        summary.time_ms = permit_base::now_ms();
        batch.push((summary.id.summary_key(), serde_json::to_string(&summary)?));
        if self.is_bookmarked {
            batch.push((ChatLatest, serde_json::to_string(&summary.id)?));
        }
        self.store(summary.id, entry, batch)?;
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
        mut batch: Vec<(SurfaceKey, String)>,
    ) -> Result<()> {
        let key = id.entry_key(self.length);
        if self.is_taken(&key)? {
            return Err(Error::Overtaken(id));
        }
        batch.push((key, serde_json::to_string(&entry)?));
        self.memos.keep(&batch)?;
        self.history.push(entry);
        self.length += 1;
        Ok(())
    }

    /// The count alone will not do, since it may have been hidden.
    fn unused_id(&self) -> Result<ConversationId> {
        let mut id = ConversationId(memo(&self.memos, &ChatCount)?.unwrap_or(0) + 1);
        while self.is_taken(&id.summary_key())? {
            id.0 += 1;
        }
        Ok(id)
    }

    fn is_taken(&self, key: &SurfaceKey) -> Result<bool> {
        Ok(self.memos.read(std::slice::from_ref(key))?.iter().any(Option::is_some))
    }

    /// Makes a read of memos and the write after it one step, among processes.
    fn lock(&self) -> Result<impl Sized + use<>> {
        Ok(self.memos.lock("chat")?)
    }
}

/// The handle that a line such as `[$h1 is text that the user pasted.]` explains.
fn handle_in_legend(line: &str) -> Option<Handle> {
    line.strip_prefix('[')?.split_once(" is text")?.0.parse().ok()
}

fn memo<T: DeserializeOwned>(memos: &Memos, key: &SurfaceKey) -> Result<Option<T>> {
    let text = memos.read(std::slice::from_ref(key))?.pop().flatten();
    Ok(text.map(|text| serde_json::from_str(&text)).transpose()?)
}
