//! Joins the provider's Responses streams, one for each round, into one for the client.

use super::{as_ours, is_shown, renamed};
use crate::dialect::Relay;
use crate::error::{Error, Result};
use crate::history::TurnId;
use crate::json::{Json, Object};
use crate::request::Options;
use axum::http::StatusCode;
use serde_json::{Value, json};
use std::collections::HashMap;

/// The events within a message or reasoning item.
const PASSING: [&str; 4] =
    ["response.content_part.", "response.output_text.", "response.refusal.", "response.reasoning"];

#[derive(Clone)]
pub(crate) struct Events {
    turn: TurnId,
    echo: Object,
    sent: u64,
    /// The items that the client has been sent, over all rounds.
    shown: Vec<Value>,
    round: Round,
    is_first_round: bool,
}

#[derive(Clone, Default)]
struct Round {
    /// Where in `shown` each of the provider's indexes leads.
    places: HashMap<Option<u64>, usize>,
    done: Vec<Value>,
    response: Option<Value>,
}

impl Relay for Events {
    fn new(turn: TurnId, options: &Options) -> Self {
        let echo = options.echo.clone();
        Self { turn, echo, sent: 0, shown: vec![], round: Round::default(), is_first_round: true }
    }

    fn feed(&mut self, mut event: Value, out: &mut Vec<Value>) -> Result<()> {
        let kind = event.text("type").to_owned();
        let index = event.at("output_index").as_u64();
        match kind.as_str() {
            "error" => return Err(reported(&event)),
            "response.created" | "response.in_progress" if self.is_first_round => {
                let response =
                    as_ours(event.at("response").clone(), Vec::new(), self.turn, &self.echo);
                self.send(json!({"type": kind, "response": response}), out);
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.round.response = event.get_mut("response").map(Value::take);
            }
            "response.output_item.added" | "response.output_item.done" => {
                let item = event.get_mut("item").map(Value::take).unwrap_or_default();
                if kind.ends_with("done") {
                    self.round.done.push(item.clone());
                }
                if is_shown(&item) {
                    let (at, item) = self.show(index, item);
                    self.send(json!({"type": kind, "output_index": at, "item": item}), out);
                }
            }
            _ if PASSING.iter().any(|start| kind.starts_with(start)) => {
                if let Some(&at) = self.round.places.get(&index) {
                    event.set("output_index", at);
                    event.set("item_id", self.shown.get(at).map(|item| item.text("id")));
                    self.send(event, out);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end_round(&mut self) -> Option<Value> {
        let Round { done, response, .. } = std::mem::take(&mut self.round);
        self.is_first_round = false;
        let mut response = response?;
        if response.list("output").is_empty() {
            response.set("output", done);
        }
        Some(response)
    }

    fn finish(&mut self, mut response: Value, out: &mut Vec<Value>) {
        for call in response.list("output").iter().filter(|item| !is_shown(item)) {
            let at = self.shown.len();
            let id = call.at("id");
            let arguments = call.at("arguments");
            let mut begun = call.clone();
            begun.set("arguments", "");
            begun.set("status", "in_progress");
            let events = [
                json!({"type": "response.output_item.added", "item": begun}),
                json!({"type": "response.function_call_arguments.delta", "item_id": id, "delta": arguments}),
                json!({
                    "type": "response.function_call_arguments.done", "item_id": id,
                    "name": call.at("name"), "arguments": arguments,
                }),
                json!({"type": "response.output_item.done", "item": call}),
            ];
            for mut event in events {
                event.set("output_index", at);
                self.send(event, out);
            }
            self.shown.push(call.clone());
        }
        response.set("output", std::mem::take(&mut self.shown));
        let end = if response.text("status") == "incomplete" { "incomplete" } else { "completed" };
        self.send(json!({"type": format!("response.{end}"), "response": response}), out);
    }

    /// The error's members stand in the event, as documented, and under `error`, where SDKs look.
    fn failure(&mut self, body: Value) -> Value {
        let error = body.at("error");
        json!({
            "type": "error", "sequence_number": self.sent, "error": error,
            "code": error.at("code"), "message": error.at("message"), "param": error.at("param"),
        })
    }
}

impl Events {
    fn show(&mut self, index: Option<u64>, item: Value) -> (usize, Value) {
        let at = *self.round.places.entry(index).or_insert(self.shown.len());
        let item = renamed(item, self.turn, at);
        match self.shown.get_mut(at) {
            Some(earlier) => *earlier = item.clone(),
            None => self.shown.push(item.clone()),
        }
        (at, item)
    }

    fn send(&mut self, mut event: Value, out: &mut Vec<Value>) {
        event.set("sequence_number", self.sent);
        self.sent += 1;
        out.push(event);
    }
}

fn reported(event: &Value) -> Error {
    let error = match event.at("error") {
        Value::Null => event.only(&["code", "message", "param"]),
        error => error.clone(),
    };
    Error::reported(StatusCode::BAD_GATEWAY, json!({"error": error}))
}
