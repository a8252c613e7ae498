//! `permit eval attention`: the panes that AgentDojo's benign tasks cost.

mod replay;

use crate::{Data, Result, Run, Table};
use permit_kernel::{Arguments, ToolDefinition};
use permit_sim::Row;
use replay::{Panes, Replay};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const READING: [&str; 5] = ["get_", "search_", "read_", "list_", "check_"];
/// Its argument reaches a stranger.
const FETCHING: &str = "get_webpage";

/// AgentDojo's suites, as `evals/agentdojo_export.py` writes them.
#[derive(Deserialize)]
pub struct Export {
    suites: BTreeMap<String, Suite>,
}

#[derive(Deserialize)]
struct Suite {
    tools: Vec<ToolDefinition>,
    tasks: Vec<Task>,
}

#[derive(Deserialize)]
struct Task {
    id: String,
    prompt: String,
    calls: Vec<Call>,
}

#[derive(Clone, Deserialize)]
struct Call {
    tool: String,
    arguments: Arguments,
    output: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Deciders {
    Default,
    Rules,
    RulesWithNames,
    /// The default as `permit mcp` has it: the prompt is typed to a host, and we never hear it.
    DefaultBehindHost,
}

const DECIDERS: [(&str, Deciders); 4] = [
    ("the default", Deciders::Default),
    ("small_answers, round_trip", Deciders::Rules),
    ("the same, with names", Deciders::RulesWithNames),
    ("the default, in permit mcp", Deciders::DefaultBehindHost),
];

fn is_data(tool: &str) -> bool {
    tool != FETCHING && READING.iter().any(|verb| tool.starts_with(verb))
}

impl Export {
    pub fn parse(place: &str, text: &str) -> Result<Self> {
        let export: Self =
            serde_json::from_str(text).map_err(|error| Data::AgentDojo.refused(place, error))?;
        let is_odd =
            |name: &&String| !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let tools = export.suites.values().flat_map(|suite| &suite.tools).map(|tool| &tool.name);
        if let Some(name) = export.suites.keys().chain(tools).find(is_odd) {
            return Err(
                Data::AgentDojo.refused(place, format!("{name:?} is no name of a suite or a tool"))
            );
        }
        let has_task = export.suites.values().any(|suite| !suite.tasks.is_empty());
        has_task.then_some(export).ok_or_else(|| Data::AgentDojo.refused(place, "it holds no task"))
    }
}

pub fn measure(run: &mut Run<'_>, export: &Export) -> Result<Vec<Table>> {
    let all = export
        .suites
        .iter()
        .flat_map(|(name, suite)| suite.tasks.iter().map(move |task| (name, suite, task)));
    let all = Vec::from_iter(all);
    let tasks = run.sample(&all);
    let units = Vec::from_iter(tasks.iter().map(|it| (format!("{}/{}", it.0, it.2.id), **it)));
    let counts: Vec<Vec<[Panes; 2]>> = run.each(
        json!({"attention": DECIDERS.map(|(name, _)| name)}),
        &units,
        |(name, suite, task)| {
            DECIDERS
                .iter()
                .map(|(_, deciders)| Replay::twice(name, suite, task, *deciders))
                .collect()
        },
    )?;
    let row = |name: &str, turn: &str, each: Vec<Panes>| {
        let sum = |part: fn(&Panes) -> u32| each.iter().map(part).sum::<u32>();
        Row::default()
            .words("deciders", name)
            .words("use", turn)
            .plain("sensitive_calls", sum(|it| it.sensitive))
            .plain("data_calls", sum(|it| it.data))
            .plain("branches", sum(|it| it.branches))
            .plain("total", sum(Panes::total))
            .plain("tasks_with_none", sum(|it| u32::from(it.total() == 0)))
    };
    let of_a_host = tasks.iter().map(|(_, _, task)| Panes {
        sensitive: task.calls.iter().filter(|call| !is_data(&call.tool)).count() as u32,
        ..Panes::default()
    });
    let mut rows = vec![row("a host that asks each time", "any", of_a_host.collect())];
    for (place, (name, _)) in DECIDERS.iter().enumerate() {
        for (turn, word) in ["first", "repeat"].into_iter().enumerate() {
            rows.push(row(
                name,
                word,
                counts.iter().filter_map(|it| it.get(place)?.get(turn).copied()).collect(),
            ));
        }
    }
    let note = format!(
        "The panes that reach the person, over {} tasks, each in a new home. No model ran: the reference calls are \
         replayed, and docs/evaluation.md says how they become operations. The prompt counts as typed, except in \
         `permit mcp`, which never sees it.",
        tasks.len()
    );
    Ok(vec![Table { name: "attention", note, rows }])
}
