//! Asks the real engine for single facts in a store far larger than the reader model's context.
//! `docs/evaluation.md` gives the method and the results.

mod mail;

use clap::Parser;
use futures::future::BoxFuture;
use permit_engine::{Runner, Tools};
use permit_kernel::{Call, Content, Datum, Outcome, ToolResult};
use permit_owner::{Home, Owner};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;
use tracing::field::Field;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MAILS_IN_A_BLOCK: usize = 20;

#[derive(Parser)]
struct Options {
    /// A permit.toml with a [models.reader] table [default: none, so the built-in reader answers]
    config: Option<PathBuf>,
    /// How many facts to ask for
    #[arg(long, default_value_t = 12)]
    facts: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[tokio::main]
async fn ask(options: Options) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let home = Home::locate(Some(folder.path().join("home")))?;
    if let Some(config) = &options.config {
        std::fs::copy(config, home.config_path())?;
    }
    let owner = Owner::open(&home, "needle")?;
    let runner = Runner::new(owner.agent(), Arc::new(NoTools));
    let (facts, places) = mail::archive(options.seed);
    let (mut blocks, mut words, mut bytes) = (0, 0, 0);
    for page in facts.chunks(MAILS_IN_A_BLOCK) {
        let text = Vec::from_iter(page.iter().map(|fact| fact.mail.as_str())).join("\n\n");
        (blocks, bytes) = (blocks + 1, bytes + text.len());
        words += text.split_whitespace().count();
        runner.agent().paste(text, "mail")?;
    }
    println!("{} mails in {blocks} blocks: {words} words, {bytes} bytes", facts.len());

    let mut tally = BTreeMap::<_, usize>::new();
    for fact in places.iter().take(options.facts).filter_map(|place| facts.get(*place)) {
        let started = Instant::now();
        let query = json!({"question": fact.question, "kind": fact.kind});
        let reply = perform(&runner, "memory_query", query).await?;
        let seconds = started.elapsed().as_secs_f64();
        let route = ROUTE.lock().unwrap_or_else(PoisonError::into_inner).take();
        let route = route.unwrap_or("the built-in reader".into());
        let answer = shown(&owner, &runner, reply.get("handle").ok_or("no handle")?).await?;
        let expected = Datum::of(&fact.answer).text;
        let verdict = match &answer {
            Some(answer) if *answer == expected => "right",
            Some(_) => "wrong",
            None => "no answer",
        };
        println!(
            "{} {expected} | {answer:?}: {verdict}, by {route}, {seconds:.0} s",
            fact.question
        );
        *tally.entry((route, verdict)).or_default() += 1;
    }
    tally.iter().for_each(|((route, verdict), count)| println!("{route}: {count} {verdict}"));
    Ok(())
}

fn main() -> Result<()> {
    permit_engine::sandbox::serve_if_asked(&Vec::from_iter(std::env::args_os()));
    std::env::current_exe().into_iter().for_each(permit_reader::model::sandbox::use_executable);
    let options = Options::parse();
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Routes))?;
    ask(options)
}

async fn perform(runner: &Runner, tool: &str, arguments: Value) -> Result<Value> {
    Ok(json!(runner.call(tool, serde_json::from_value(arguments)?).await?))
}

/// What the user sees of a handle.
async fn shown(owner: &Owner, runner: &Runner, handle: &Value) -> Result<Option<String>> {
    perform(runner, "memory_show", json!({"text": handle})).await?;
    Ok(match owner.history(0, usize::MAX, false)?.pop().map(|logged| logged.change.content) {
        Some(Content::Preview(text)) => Some(text),
        _ => None,
    })
}

struct NoTools;

impl Tools for NoTools {
    fn run(&self, _: Call) -> BoxFuture<'_, ToolResult> {
        Box::pin(async { ToolResult::empty(Outcome::Failed) })
    }
}

/// The last way in which the reader model says that it tried to answer a query.
static ROUTE: Mutex<Option<String>> = Mutex::new(None);

/// Keeps [`ROUTE`] up to date.
struct Routes;

impl<S: tracing::Subscriber> Layer<S> for Routes {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        let mut fields = BTreeMap::new();
        event.record(&mut |field: &Field, value: &dyn std::fmt::Debug| {
            fields.insert(field.name(), format!("{value:?}"));
        });
        if let Some(route) = fields.get("route")
            && fields.get("depth").is_some_and(|depth| depth == "0")
        {
            *ROUTE.lock().unwrap_or_else(PoisonError::into_inner) =
                Some(route.trim_matches('"').into());
        }
    }
}
