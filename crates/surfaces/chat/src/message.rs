//! The user's message: typed words are stored as such, and all else is exchanged for a handle.

use crate::history::{Entry, History};
use crate::{Error, Result};
use permit_engine::Agent;
use permit_kernel::Recalled;
use permit_kernel::limits::QUESTION_BYTES;
use permit_models::Message;

/// Blocks recalled into one turn, and the candidates for them: some are in the history already.
const RECALLED: usize = 8;
const CANDIDATES: usize = 32;

/// One piece of a message. It has no `Debug`, so that untrusted text is not printed by accident.
pub enum Part {
    /// From the user's own keyboard.
    Typed(String),
    /// Somebody else's words, at this place in the message. `about` is for the user alone.
    Pasted { text: String, about: String },
    /// A file's text. The agent is told `typed_name`, which must come from the keyboard.
    Attached { text: String, about: String, typed_name: Option<String> },
}

impl Part {
    /// Its text, if the user typed it.
    pub fn typed(&self) -> Option<&str> {
        if let Self::Typed(text) = self { Some(text) } else { None }
    }
}

/// A message with nothing untrusted left in it.
pub(crate) struct UserMessage {
    /// The typed words alone.
    typed: String,
    /// The typed words, with a handle for each paste.
    pub words: String,
    /// A line for each handle, saying what it stands for.
    legend: Vec<String>,
}

impl UserMessage {
    /// Stores the untrusted parts. `stored` gets each one's handle and `about`.
    pub fn new(
        agent: &Agent,
        parts: Vec<Part>,
        mut stored: impl FnMut(&str, &str),
    ) -> Result<Self> {
        let mut handle_for = |text, about: &str| -> Result<String> {
            let handle = agent.paste(text, about)?.to_string();
            stored(&handle, about);
            Ok(handle)
        };
        let mut typed = Vec::new();
        let mut pieces = Vec::new();
        let mut legend = Vec::new();
        for part in parts {
            match part {
                Part::Typed(text) if text.trim().is_empty() => {}
                Part::Typed(text) => {
                    pieces.push(text.trim().to_owned());
                    typed.push(text);
                }
                Part::Pasted { text, about } => {
                    let handle = handle_for(text, &about)?;
                    legend.push(format!("[{handle} is text that the user pasted.]"));
                    pieces.push(handle);
                }
                Part::Attached { text, about, typed_name } => {
                    let handle = handle_for(text, &about)?;
                    let name = typed_name.map_or(String::new(), |name| format!(": {name}"));
                    legend.push(format!("[{handle} is text that the user attached{name}]"));
                }
            }
        }
        if pieces.is_empty() && legend.is_empty() {
            return Err(Error::Empty);
        }
        // Joined with spaces, so that no word is made of the two sides of a paste.
        Ok(Self { typed: typed.join(" "), words: pieces.join(" "), legend })
    }

    /// Recalls by the typed words, within `room` bytes, and then stores them.
    pub fn entry(&self, agent: &Agent, history: &History, room: usize) -> Result<Entry> {
        let mut lines = [std::slice::from_ref(&self.words), &self.legend].concat();
        let mut blocks = Vec::new();
        let mut typed = None;
        if !self.typed.is_empty() {
            let recalled = self.recall(agent, history, room)?;
            if !recalled.is_empty() {
                let json = serde_json::to_string(&recalled)?;
                lines.push(format!("\n[memory_recall found, for these words: {json}]"));
            }
            blocks.extend(recalled.into_iter().map(|block| block.id));
            typed = Some(agent.hear(&self.words)?);
            blocks.extend(typed.map(|id| id.to_string()));
        }
        Ok(Entry { message: Message::User { text: lines.join("\n").trim().into() }, blocks, typed })
    }

    fn recall(&self, agent: &Agent, history: &History, mut room: usize) -> Result<Vec<Recalled>> {
        let query = self.typed.get(..self.typed.floor_char_boundary(QUESTION_BYTES));
        let reply = agent.recall(query.unwrap_or_default(), CANDIDATES)?;
        let is_new = |block: &&Recalled| block.text != self.words && !history.quotes(&block.id);
        let fits = |block: &&Recalled| {
            room.checked_sub(block.text.len()).map(|left| room = left).is_some()
        };
        Ok(reply.blocks().iter().filter(is_new).filter(fits).take(RECALLED).cloned().collect())
    }
}
