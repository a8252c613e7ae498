//! An answer in each provider's words.

use crate::answer::Said;
use serde_json::{Value, json};

const OUTPUT_TOKENS: u64 = 5;

#[derive(Clone, Copy)]
pub(crate) enum Dialect {
    OpenAi,
    Anthropic,
    Ollama,
}

impl Dialect {
    pub fn at(path: &str) -> Option<Self> {
        match path {
            "/v1/chat/completions" => Some(Self::OpenAi),
            "/v1/messages" => Some(Self::Anthropic),
            "/api/chat" => Some(Self::Ollama),
            _ => None,
        }
    }

    pub fn stream_type(self) -> &'static str {
        match self {
            Self::OpenAi | Self::Anthropic => "text/event-stream",
            Self::Ollama => "application/x-ndjson",
        }
    }

    pub fn whole(self, said: &Said, number: usize) -> Value {
        let calls = self.calls(said, number);
        let reason = self.reason(said);
        let usage = self.usage(said);
        match self {
            Self::OpenAi => {
                let message =
                    json!({"role": "assistant", "content": said.text, "tool_calls": calls});
                json!({"choices": [{"index": 0, "message": message, "finish_reason": reason}], "usage": usage})
            }
            Self::Anthropic => {
                let content = [vec![json!({"type": "text", "text": said.text})], calls].concat();
                json!({"type": "message", "role": "assistant", "content": content, "stop_reason": reason, "usage": usage})
            }
            Self::Ollama => json!({
                "message": {"role": "assistant", "content": said.text, "tool_calls": calls},
                "done": true,
                "done_reason": reason,
                "prompt_eval_count": said.input_tokens,
                "eval_count": OUTPUT_TOKENS,
            }),
        }
    }

    pub fn stream(self, said: &Said, number: usize) -> Vec<String> {
        let (mut events, last) = match self {
            Self::OpenAi => self.openai_events(said, number),
            Self::Anthropic => self.anthropic_events(said, number),
            Self::Ollama => {
                let line =
                    |text| format!("{}\n", json!({"message": {"content": text}, "done": false}));
                let last = self.whole(&Said { text: String::new(), ..said.clone() }, number);
                (pieces(&said.text).into_iter().map(line).collect(), vec![format!("{last}\n")])
            }
        };
        if !said.is_broken_off {
            events.extend(last);
        }
        events
    }

    fn openai_events(self, said: &Said, number: usize) -> (Vec<String>, Vec<String>) {
        let event = |data: Value| format!("data: {data}\n\n");
        let delta = |delta: Value| event(json!({"choices": [{"index": 0, "delta": delta}]}));
        let mut events = vec![delta(json!({"role": "assistant"}))];
        events.extend(pieces(&said.text).iter().map(|text| delta(json!({"content": text}))));
        for (index, (name, arguments)) in said.calls.iter().enumerate() {
            let opening = json!({"index": index, "id": id(number, index), "type": "function", "function": {"name": name}});
            let rest = pieces(&arguments.to_string()).into_iter();
            let rest = rest.map(|piece| json!({"index": index, "function": {"arguments": piece}}));
            events.extend(
                [opening].into_iter().chain(rest).map(|call| delta(json!({"tool_calls": [call]}))),
            );
        }
        let last = vec![
            event(
                json!({"choices": [{"index": 0, "delta": {}, "finish_reason": self.reason(said)}]}),
            ),
            event(json!({"choices": [], "usage": self.usage(said)})),
            "data: [DONE]\n\n".into(),
        ];
        (events, last)
    }

    fn anthropic_events(self, said: &Said, number: usize) -> (Vec<String>, Vec<String>) {
        let event = |data: Value| {
            let kind = data.get("type").and_then(Value::as_str).unwrap_or_default();
            format!("event: {kind}\ndata: {data}\n\n")
        };
        let usage = json!({"input_tokens": said.input_tokens, "output_tokens": 1});
        let mut events = vec![
            json!({"type": "message_start", "message": {"usage": usage}}),
            json!({"type": "ping"}),
        ];
        let mut block = |index: usize, opening: Value, kind: &str, field: &str, text: &str| {
            events.push(
                json!({"type": "content_block_start", "index": index, "content_block": opening}),
            );
            for piece in pieces(text) {
                let delta = json!({"type": kind, field: piece});
                events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
            }
            events.push(json!({"type": "content_block_stop", "index": index}));
        };
        block(0, json!({"type": "text", "text": ""}), "text_delta", "text", &said.text);
        for (index, (name, arguments)) in said.calls.iter().enumerate() {
            let opening =
                json!({"type": "tool_use", "id": id(number, index), "name": name, "input": {}});
            block(index + 1, opening, "input_json_delta", "partial_json", &arguments.to_string());
        }
        let delta = json!({"stop_reason": self.reason(said)});
        let last = [
            json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": OUTPUT_TOKENS}}),
            json!({"type": "message_stop"}),
        ];
        (events.into_iter().map(event).collect(), last.map(event).into())
    }

    fn calls(self, said: &Said, number: usize) -> Vec<Value> {
        let call = |(index, (name, arguments)): (usize, &(String, Value))| match self {
            Self::OpenAi => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                json!({"id": id(number, index), "type": "function", "function": function})
            }
            Self::Anthropic => {
                json!({"type": "tool_use", "id": id(number, index), "name": name, "input": arguments})
            }
            Self::Ollama => json!({"function": {"name": name, "arguments": arguments}}),
        };
        said.calls.iter().enumerate().map(call).collect()
    }

    fn reason(self, said: &Said) -> &'static str {
        match (self, said.is_cut_off, said.calls.is_empty()) {
            (Self::Anthropic, true, _) => "max_tokens",
            (Self::Anthropic, _, true) => "end_turn",
            (Self::Anthropic, _, false) => "tool_use",
            (_, true, _) => "length",
            (Self::OpenAi, _, false) => "tool_calls",
            _ => "stop",
        }
    }

    fn usage(self, said: &Said) -> Value {
        match self {
            Self::Anthropic => {
                json!({"input_tokens": said.input_tokens, "output_tokens": OUTPUT_TOKENS})
            }
            _ => json!({"prompt_tokens": said.input_tokens, "completion_tokens": OUTPUT_TOKENS}),
        }
    }
}

fn id(number: usize, index: usize) -> String {
    format!("id_{number}_{index}")
}

/// About a token each, so that words and escape sequences are split as a model splits them.
fn pieces(text: &str) -> Vec<String> {
    Vec::from_iter(text.chars()).chunks(4).map(String::from_iter).collect()
}
