//! What goes to a model and what comes back, in no provider's dialect.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a chat template may add around one message or tool, in tokens.
const FRAME: usize = 16;
/// What it may add once: a default system prompt, today's date, the opening of the answer.
const PREAMBLE: usize = 128;
/// Its explanation of how to call tools.
const TOOL_PREAMBLE: usize = 512;

/// A prompt, with the tools and the form of answer that go with it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Request {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// Asks for JSON of this shape. Anthropic needs `"additionalProperties": false` on each object.
    /// The answer is checked to be JSON; its shape is the caller's to check.
    pub schema: Option<Value>,
    /// Capped by `max_output_tokens`. A reasoning model's hidden tokens count too.
    pub max_tokens: Option<u32>,
    /// Left out for a model that takes none.
    pub temperature: Option<f64>,
}

/// A tool that the model may call.
#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// One turn of a conversation. Conversations are stored in this form, so it must stay readable.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User { text: String },
    Assistant { text: String, calls: Vec<ToolCall> },
    ToolResult { id: String, name: String, text: String },
}

/// A call that the model asks for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Always an object, when it comes from a model. A number that would be rounded is marked in it.
    pub arguments: Value,
}

/// A model's whole answer, with the tokens that it used.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// As the server counts them; 0 if it does not say.
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Request {
    /// One question, whose answer is an object with exactly these members, each of its schema.
    pub fn for_object(system: &str, text: String, members: &[(&str, Value)]) -> Self {
        let schema = serde_json::json!({
            "type": "object",
            "properties": Value::from_iter(members.iter().cloned()),
            "required": Value::from_iter(members.iter().map(|(name, _)| *name)),
            "additionalProperties": false,
        });
        Self {
            system: system.trim_end().into(),
            messages: vec![Message::User { text }],
            schema: Some(schema),
            temperature: Some(0.0),
            ..Self::default()
        }
    }

    /// The most tokens that it can take. We do not have the tokenizer, but a token holds at least
    /// one byte, and hostile text can come close to that.
    pub(crate) fn most_tokens(&self) -> usize {
        let json = |value: &Value| value.to_string().len();
        let call = |call: &ToolCall| 4 * FRAME + call.name.len() + json(&call.arguments);
        let messages = self.messages.iter().map(|message| match message {
            Message::User { text } => FRAME + text.len(),
            Message::Assistant { text, calls } => {
                FRAME + text.len() + calls.iter().map(call).sum::<usize>()
            }
            Message::ToolResult { name, text, .. } => 2 * FRAME + name.len() + text.len(),
        });
        let tools = self.tools.iter();
        let tools = tools.map(|t| 4 * FRAME + t.name.len() + t.description.len() + json(&t.schema));
        PREAMBLE
            + if self.tools.is_empty() { 0 } else { TOOL_PREAMBLE }
            + self.system.len()
            + self.schema.as_ref().map_or(0, json)
            + messages.chain(tools).sum::<usize>()
    }
}
