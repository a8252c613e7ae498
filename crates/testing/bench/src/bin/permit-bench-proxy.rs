//! Measures the time that the model proxy adds to a request. `docs/benchmarks.md` gives the method.

use clap::Parser;
use permit_bench::http::{self, Connection};
use permit_bench::{Result, Server};
use permit_owner::Home;
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;
use tempfile::TempDir;

/// The stand-in calls a tool in answer to a request that holds this near its end.
const WANTS_CALL: &str = "[look]";
const PATH: &str = "/v1/chat/completions";
const MAIL: &str = "The meeting is moved to Thursday, and the agenda follows. ";

/// The request that the stand-in got last.
static LATEST: Mutex<Vec<u8>> = Mutex::new(Vec::new());

#[derive(Parser)]
struct Options {
    /// How many turns each conversation has
    #[arg(long, value_delimiter = ',', default_value = "10,100,1000")]
    turns: Vec<usize>,
    /// How often each request is timed
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// Where to put the store. It must be on a real disk [default: beside this program]
    #[arg(long)]
    folder: Option<PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let permit = std::env::current_exe()?.with_file_name("permit");
    let folder = TempDir::new_in(options.folder.unwrap_or_else(|| permit.with_file_name("")))?;
    let home = Home::locate(Some(folder.path().join("home")))?;
    let model = http::serve(answer)?;
    let settings = "user_messages = \"typed\"\ndata_tools = [\"read_inbox\"]";
    let config = format!("[proxy]\nopenai_url = \"http://{model}/v1\"\n{settings}\n");
    std::fs::write(home.config_path(), config)?;
    let server = Server::start(home.root(), &["serve"])?;
    let mut proxied = Connection::open(&server.address, PATH)?;
    let token = permit_owner::Credentials::of(&home).token()?;
    let mut direct = Connection::open(&model, PATH)?;

    let histories = options.turns.iter().map(|turns| converse(&mut proxied, &token, *turns));
    let histories = histories.collect::<Result<Vec<_>>>()?;
    let mut times = vec![(0, Vec::new(), Vec::new()); histories.len()];
    // Sizes take turns, so that a noisy spell falls on all of them alike.
    for sample in 0..options.samples {
        for (history, (bytes, straight, added)) in histories.iter().zip(&mut times) {
            let question = user(&format!("What is item {sample} of {}?", history.len()));
            let body = request(&[history.as_slice(), &[question]].concat());
            let without = time(&mut direct, &token, &body)?;
            let with = time(&mut proxied, &token, &body)?;
            check_restored(history)?;
            *bytes = body.len();
            straight.push(without);
            added.push(with - without);
        }
    }

    let mut out = std::io::stdout().lock();
    writeln!(
        out,
        "| Turns | Request (KiB) | Straight (ms) | Added (ms) | Added, 95th percentile (ms) | Added for each KiB (µs) |"
    )?;
    writeln!(out, "|---|---|---|---|---|---|")?;
    for (turns, (bytes, straight, added)) in options.turns.iter().zip(&mut times) {
        let median = percentile(added, 50);
        let slow = percentile(added, 95);
        let size = *bytes as f64 / 1024.0;
        let straight = percentile(straight, 50);
        let each = median * 1e3 / size;
        writeln!(
            out,
            "| {turns} | {size:.0} | {straight:.2} | {median:.2} | {slow:.2} | {each:.0} |"
        )?;
    }
    Ok(())
}

/// A turn is a user message and its answer. Every other one has a tool call and its result too.
fn converse(proxy: &mut Connection, token: &str, turns: usize) -> Result<Vec<Value>> {
    let mut history = Vec::new();
    for turn in 0..turns {
        let ask = if turn % 2 == 0 { WANTS_CALL } else { "" };
        history
            .push(user(&format!("Please help me with task {turn} of {turns}, as before. {ask}")));
        loop {
            let mut response: Value =
                serde_json::from_slice(&proxy.post_as(token, &request(&history))?)?;
            let message = response.pointer_mut("/choices/0/message").ok_or("no message")?.take();
            let call = message.pointer("/tool_calls/0/id").cloned();
            history.push(message);
            let Some(id) = call else { break };
            history.push(json!({"role": "tool", "tool_call_id": id, "content": MAIL.repeat(18)}));
        }
    }
    match history.len() == 2 * turns + 2 * turns.div_ceil(2) {
        true => Ok(history),
        false => Err("the conversation lacks its tool calls".into()),
    }
}

/// No figure may time a proxy that lost the history, or passed it on as it came.
fn check_restored(history: &[Value]) -> Result<()> {
    let latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    let seen = std::str::from_utf8(&latest)?;
    let results = history.iter().filter(|item| item.get("tool_call_id").is_some()).count();
    // Each call has the model's own id back. The two more messages are the prompt and the question.
    let is_restored = seen.matches("\"id\":\"call_1\"").count() == results
        && seen.matches("\"role\":").count() == history.len() + 2
        && !seen.contains(MAIL);
    if is_restored { Ok(()) } else { Err("the model did not get the restored history".into()) }
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn request(history: &[Value]) -> Vec<u8> {
    let schema = json!({"type": "object", "properties": {"folder": {"type": "string"}}});
    let tool = |name| json!({"type": "function", "function": {"name": name, "parameters": schema}});
    let tools = ["read_inbox", "send_mail", "list_events", "add_event", "search"].map(tool);
    json!({"model": "m", "messages": history, "tools": tools}).to_string().into_bytes()
}

/// It parses nothing, so that it takes the same time with the proxy and without.
fn answer(request: Vec<u8>) -> String {
    let end = String::from_utf8_lossy(request.rchunks(16 << 10).next().unwrap_or_default());
    let message = if end.contains(&format!("{WANTS_CALL}\",\"role\":\"user\"}}]")) {
        let function = json!({"name": "read_inbox", "arguments": "{\"folder\":\"new\"}"});
        let call = json!({"id": "call_1", "type": "function", "function": function});
        json!({"role": "assistant", "content": null, "tool_calls": [call]})
    } else {
        json!({"role": "assistant", "content": "I have done that, and shown you the result. ".repeat(5)})
    };
    *LATEST.lock().unwrap_or_else(PoisonError::into_inner) = request;
    json!({"id": "1", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
        .to_string()
}

fn time(connection: &mut Connection, token: &str, body: &[u8]) -> Result<f64> {
    let start = Instant::now();
    connection.post_as(token, body)?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn percentile(figures: &mut [f64], percent: usize) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures.get(figures.len() * percent / 100).copied().unwrap_or(f64::NAN)
}
