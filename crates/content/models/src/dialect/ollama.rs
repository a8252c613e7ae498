//! Ollama's own API. Unlike its OpenAI-compatible one, it lets us set the size of the context and
//! forbid cutting the prompt.

use super::{arguments, list, number, openai, text};
use crate::draft::{CallDraft, Draft};
use crate::{Error, Message, ModelConfig, Request, ToolCall};
use serde_json::{Map, Value, json};

pub(super) fn fields(
    config: &ModelConfig,
    request: &Request,
    max_tokens: u32,
) -> Vec<(&'static str, Value)> {
    let mut options = Map::new();
    options.insert("num_ctx".into(), config.context().into());
    options.insert("num_predict".into(), max_tokens.into());
    options.extend(request.temperature.map(|degree| ("temperature".into(), degree.into())));
    vec![
        ("messages", openai::messages(request, message)),
        ("tools", openai::tools(request)),
        ("format", json!(request.schema)),
        ("options", options.into()),
        ("truncate", json!(false)),
        ("shift", json!(false)),
    ]
}

fn message(message: &Message) -> Value {
    let call =
        |call: &ToolCall| json!({"function": {"name": call.name, "arguments": call.arguments}});
    match message {
        Message::User { text } => json!({"role": "user", "content": text}),
        Message::Assistant { text, calls } => {
            let calls: Value = calls.iter().map(call).collect();
            json!({"role": "assistant", "content": text, "tool_calls": calls})
        }
        Message::ToolResult { name, text, .. } => {
            json!({"role": "tool", "tool_name": name, "content": text})
        }
    }
}

pub(super) fn read(part: &Value, draft: &mut Draft) {
    draft.text += text(part, "/message/content");
    for call in list(part, "/message/tool_calls") {
        let id = text(call, "/id").into();
        let name = text(call, "/function/name").into();
        let call = CallDraft { id, name, arguments: arguments(call, "/function/arguments") };
        draft.calls.insert(draft.next_place(), call);
    }
    if part.get("done") == Some(&Value::Bool(true)) {
        draft.input_tokens = number(part, "/prompt_eval_count").unwrap_or_default();
        draft.output_tokens = number(part, "/eval_count").unwrap_or_default();
        draft.end(if text(part, "/done_reason") == "length" { Err(Error::CutOff) } else { Ok(()) });
    }
}
