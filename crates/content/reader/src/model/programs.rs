//! The model writes a program, learns what came of it, and tries again.

use super::error::{Error, Result};
use super::form;
use super::functions::{self, Host};
use super::passages::prefix;
use super::sandbox::{Program, ProgramState, Sandbox};
use super::session::Session;
use permit_kernel::Query;
use permit_models::{Message, Request, defang};
use serde_json::Value;

const PROGRAMS: usize = 4;
/// Printed output is shown up to this, or a quarter of the context.
const SHOWN_BYTES: usize = 8000;
/// Named blocks that the first prompt tells of.
const INTRODUCED: usize = 5;

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const EXAMPLE_TASK: &str = "Question: Which room is booked for the Orion review?\nReturn text.";
const EXAMPLE_PROGRAM: &str = "```js\nconst passages = search(\"room booked Orion review\");\n\
                               return ask(question, passages);\n```";

/// `None` if the model's programs lead nowhere.
pub(super) fn explore(
    session: &mut Session<'_>,
    query: &Query,
    depth: usize,
) -> Result<Option<Value>> {
    let task = task(session, query);
    let room = SHOWN_BYTES.min(session.model.context_tokens() / 4);
    // Each program, with what came of it.
    let mut tried: Vec<(String, String)> = Vec::new();
    for _ in 0..PROGRAMS {
        // The oldest tries make room, but without the last one the model would only repeat it.
        let latest = (0..tried.len().max(1)).filter_map(|dropped| tried.get(dropped..));
        let mut requests = latest.map(|tried| request(&session.today, &task, tried));
        let Some(request) = requests.find(|request| session.model.fits(request)) else { break };
        let source = source_in(&session.complete(&request)?);
        if tried.iter().any(|(earlier, _)| *earlier == source) {
            break;
        }
        let mut host = Host { session, query, depth, printed: String::new() };
        let end = run(&mut host, &source)?;
        let printed = host.printed;
        let complaint = match end.and_then(|value| accept(session, query, value)) {
            Ok(value) => return Ok(Some(value)),
            Err(complaint) => complaint,
        };
        tried.push((source, feedback(&printed, room, &complaint)));
    }
    Ok(None)
}

/// The inner error is the program's own.
fn run(host: &mut Host<'_, '_>, source: &str) -> Result<std::result::Result<Value, String>> {
    let program = Program {
        source: source.into(),
        functions: functions::NAMES.map(String::from).into(),
        constants: [("question".into(), host.query.question.as_str().into())].into_iter().collect(),
    };
    let started = host.session.wait(async { Sandbox::start() })?;
    let mut sandbox =
        started.map_err(|error| Error::Mistake(format!("no sandbox starts: {error}")))?;
    let mut state = host.session.wait(sandbox.run(&program))?;
    let end = loop {
        let result = match state {
            ProgramState::Returned(value) => break Ok(value),
            ProgramState::Failed(error) => break Err(format!("The program failed: {error}")),
            ProgramState::Called { function, arguments } => {
                match host.call(&function, &arguments) {
                    Ok(value) => Ok(value),
                    Err(Error::Mistake(words)) => Err(words),
                    // A program must not be able to catch these.
                    Err(error) => return Err(error),
                }
            }
        };
        state = host.session.wait(sandbox.resume(result))?;
    };
    host.session.wait(sandbox.stop())?;
    Ok(end)
}

fn accept(
    session: &Session<'_>,
    query: &Query,
    value: Value,
) -> std::result::Result<Value, String> {
    let first = value.get(0).unwrap_or(&value);
    if form::is_nothing(query, &value) {
        return Err("The program returned no answer.".into());
    }
    if !session.blocks.has_read() {
        return Err("The program read nothing from the store, so its answer is a guess.".into());
    }
    let is_passage = first.get("block").is_some() && first.get("text").is_some();
    if is_passage && !query.fields.contains_key("block") {
        return Err("Those are passages. Give them to ask, and return its answer.".into());
    }
    let wrong =
        format!("It returned {}, not {}.", prefix(&value.to_string(), 200), form::describe(query));
    form::conform(query, value).ok_or(wrong)
}

fn task(session: &Session<'_>, query: &Query) -> String {
    let mut task = format!("{}\nReturn {}.", form::question(query), form::describe(query));
    let named = session.blocks.named();
    if (1..=INTRODUCED).contains(&named.len()) {
        let sizes =
            named.iter().map(|block| format!("\"{}\" ({} bytes)", block.id, block.text.len()));
        task += &format!("\nBlocks: {}.", Vec::from_iter(sizes).join(", "));
    }
    task
}

fn feedback(printed: &str, room: usize, complaint: &str) -> String {
    let output = match prefix(printed, room) {
        "" => String::new(),
        shown if shown.len() < printed.len() => format!("Printed, cut short:\n{shown}\n"),
        shown => format!("Printed:\n{shown}"),
    };
    format!("{output}{complaint}\nWrite another program. Variables are not kept.")
}

fn request(today: &str, task: &str, tried: &[(String, String)]) -> Request {
    let user = |text: &str| Message::User { text: defang(text) };
    let model = |text: &str| Message::Assistant { text: defang(text), calls: Vec::new() };
    let mut messages = vec![user(EXAMPLE_TASK), model(EXAMPLE_PROGRAM), user(task)];
    for (source, feedback) in tried {
        messages.extend([model(&format!("```js\n{source}\n```")), user(feedback)]);
    }
    let system = format!("{INSTRUCTIONS}{today}");
    Request { system, messages, temperature: Some(0.0), ..Request::default() }
}

/// The first fenced block, or all of a reply that has none.
fn source_in(reply: &str) -> String {
    let fenced = reply.split("```").nth(1);
    let code = fenced.map(|block| block.split_once('\n').map_or(block, |(_language, code)| code));
    code.unwrap_or(reply).trim().to_owned()
}
