//! Joins the provider's Messages streams, one for each round, into one for the client.

use super::is_shown;
use crate::dialect::Relay;
use crate::error::{Error, Result};
use crate::history::TurnId;
use crate::json::Json;
use crate::request::Options;
use axum::http::StatusCode;
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(crate) struct Events {
    has_started: bool,
    /// How many blocks the client has been sent, over all rounds.
    shown: usize,
    round: Round,
}

#[derive(Clone, Default)]
struct Round {
    message: Value,
    /// By the provider's index, each with the client's if it is shown.
    blocks: BTreeMap<Option<u64>, (Value, Option<usize>)>,
    has_ended: bool,
}

impl Relay for Events {
    fn new(_: TurnId, _: &Options) -> Self {
        Self::default()
    }

    fn feed(&mut self, mut event: Value, out: &mut Vec<Value>) -> Result<()> {
        let index = event.at("index").as_u64();
        match event.text("type") {
            "error" => return Err(Error::reported(StatusCode::BAD_GATEWAY, event)),
            "message_start" => {
                self.round.message = event.at("message").clone();
                self.round.message.set("content", json!([]));
                if !std::mem::replace(&mut self.has_started, true) {
                    out.push(json!({"type": "message_start", "message": self.round.message}));
                }
                return Ok(());
            }
            "content_block_start" => {
                let block = event.at("content_block").clone();
                let place = is_shown(&block).then_some(self.shown);
                self.shown += usize::from(place.is_some());
                self.round.blocks.insert(index, (block, place));
            }
            "content_block_delta" => {
                if let Some((block, _)) = self.round.blocks.get_mut(&index) {
                    add_delta(block, event.at("delta"));
                }
            }
            "content_block_stop" => {}
            kind => {
                self.round.has_ended |= kind == "message_stop";
                if kind == "message_delta" {
                    self.round.conclude(&event);
                }
                return Ok(());
            }
        }
        if let Some((_, Some(place))) = self.round.blocks.get(&index) {
            event.set("index", *place);
            out.push(event);
        }
        Ok(())
    }

    fn end_round(&mut self) -> Option<Value> {
        let Round { mut message, blocks, has_ended } = std::mem::take(&mut self.round);
        message.set("content", blocks.into_values().map(|(block, _)| block).collect::<Value>());
        has_ended.then_some(message)
    }

    fn finish(&mut self, response: Value, out: &mut Vec<Value>) {
        let calls = response.list("content").iter().filter(|block| !is_shown(block));
        for (call, index) in calls.zip(self.shown..) {
            let mut begun = call.clone();
            begun.set("input", json!({}));
            let delta =
                json!({"type": "input_json_delta", "partial_json": call.at("input").to_string()});
            out.extend([
                json!({"type": "content_block_start", "index": index, "content_block": begun}),
                json!({"type": "content_block_delta", "index": index, "delta": delta}),
                json!({"type": "content_block_stop", "index": index}),
            ]);
        }
        let mut delta = response.only(&["stop_reason", "stop_details"]);
        delta.set("stop_sequence", response.at("stop_sequence").clone());
        out.push(json!({"type": "message_delta", "delta": delta, "usage": response.at("usage")}));
        out.push(json!({"type": "message_stop"}));
    }

    fn failure(&mut self, body: Value) -> Value {
        json!({"type": "error", "error": body.at("error")})
    }
}

impl Round {
    /// Its counts are the round's totals, not increments.
    fn conclude(&mut self, event: &Value) {
        let mut usage = self.message.at("usage").clone();
        let counts = event.at("usage").as_object().into_iter().flatten();
        counts
            .filter(|(_, count)| !count.is_null())
            .for_each(|(key, count)| usage.set(key, count.clone()));
        self.message.set("usage", usage);
        self.message.extend(event.at("delta").as_object().cloned().unwrap_or_default());
    }
}

/// A call's input gathers as JSON text, which is parsed with the rest of the answer.
fn add_delta(block: &mut Value, delta: &Value) {
    match delta.text("type") {
        "text_delta" => block.append("text", delta.text("text")),
        "thinking_delta" => block.append("thinking", delta.text("thinking")),
        "signature_delta" => block.set("signature", delta.text("signature")),
        // An empty piece must not replace an input that came whole with the block's start.
        "input_json_delta" if !delta.text("partial_json").is_empty() => {
            block.append("input", delta.text("partial_json"));
        }
        _ => {}
    }
}
