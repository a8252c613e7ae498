//! What the agent saw, in turns. Wherever it is cut off, it makes a valid request.

use permit_kernel::ReadableId;
use permit_models::{Message, ToolCall};
use serde::{Deserialize, Serialize};

const INTERRUPTED: &str = "This call was interrupted, so it may or may not have run. Do not repeat \
                           it unless the user asks.";
const UNFINISHED: &str = "[This turn was stopped before its end.]";
const SILENT: &str = "[Nothing to add.]";

/// One message of a conversation. It is stored in this form, so it must stay readable.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub message: Message,
    /// The readable blocks that the message quotes, which need not be recalled again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<String>,
    /// The block that holds the words that the user typed in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<ReadableId>,
}

impl From<Message> for Entry {
    fn from(message: Message) -> Self {
        Self { message, blocks: Vec::new(), typed: None }
    }
}

/// The turns that the model is shown, oldest first. Each starts with the user's message.
#[derive(Default)]
pub(crate) struct History(std::collections::VecDeque<Vec<Entry>>);

impl History {
    pub fn push(&mut self, entry: Entry) {
        match (&entry.message, self.0.back_mut()) {
            (Message::User { .. }, _) => self.0.push_back(vec![entry]),
            (_, Some(turn)) => turn.push(entry),
            (_, None) => {}
        }
    }

    /// Drops the oldest turn, unless it is the only one.
    pub fn shorten(&mut self) -> bool {
        self.0.len() > 1 && self.0.pop_front().is_some()
    }

    /// Drops as few turns as it must, and never the last one. Gives their number.
    pub fn shorten_until(&mut self, mut fits: impl FnMut(Vec<Message>) -> bool) -> usize {
        // A conversation that is resumed can be thousands of turns too long.
        let choices = Vec::from_iter(0..self.0.len().saturating_sub(1));
        let dropped = match fits(self.messages()) {
            true => 0,
            false => choices.partition_point(|dropped| !fits(self.messages_after(*dropped))),
        };
        self.0.drain(..dropped).count()
    }

    pub fn last(&self) -> Option<&Message> {
        Some(&self.0.back()?.last()?.message)
    }

    pub fn quotes(&self, block: &str) -> bool {
        self.0.iter().flatten().any(|entry| entry.blocks.iter().any(|id| id == block))
    }

    pub fn messages(&self) -> Vec<Message> {
        self.messages_after(0)
    }

    /// Providers refuse a call with no result, an empty message, and some a turn with no answer, so
    /// all three are filled in.
    fn messages_after(&self, turns: usize) -> Vec<Message> {
        let mut messages = Vec::new();
        let mut waiting: &[ToolCall] = &[];
        for Entry { message, .. } in self.0.iter().skip(turns).flatten() {
            if let Message::ToolResult { id, .. } = message {
                if let Some((_, rest)) = waiting.split_first().filter(|(call, _)| call.id == *id) {
                    messages.push(message.clone());
                    waiting = rest;
                }
                continue;
            }
            messages.extend(waiting.iter().map(|call| result(call, INTERRUPTED.into())));
            waiting = if let Message::Assistant { calls, .. } = message { calls } else { &[] };
            if let (Message::User { .. }, Some(Message::User { .. } | Message::ToolResult { .. })) =
                (message, messages.last())
            {
                messages.push(Message::Assistant { text: UNFINISHED.into(), calls: Vec::new() });
            }
            messages.push(match message {
                Message::Assistant { text, calls }
                    if text.trim().is_empty() && calls.is_empty() =>
                {
                    Message::Assistant { text: SILENT.into(), calls: Vec::new() }
                }
                message => message.clone(),
            });
        }
        messages
    }
}

pub(crate) fn result(call: &ToolCall, text: String) -> Message {
    Message::ToolResult { id: call.id.clone(), name: call.name.clone(), text }
}
