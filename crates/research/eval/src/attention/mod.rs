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

/// The settings, the surface and the person with which a task is run twice.
#[derive(Clone, Copy)]
struct Setup {
    /// What the rows of its first use and of its repeat are called.
    names: [&'static str; 2],
    /// More lines of `permit.toml`.
    settings: &'static str,
    /// Whether the surface sees the prompt being typed, as `permit chat` does and `permit mcp` does not.
    sees_typing: bool,
    /// Whether the person answers a call with "always" and its default grant, and not with `accept`.
    makes_grants: bool,
}

const ACCEPTING: Setup = Setup {
    names: ["default", "default, with no grant"],
    settings: "",
    sees_typing: true,
    makes_grants: false,
};

const SETUPS: [Setup; 4] = [
    ACCEPTING,
    Setup { names: ["default, making grants", "default"], makes_grants: true, ..ACCEPTING },
    Setup {
        names: ["default, sees no typing"; 2],
        sees_typing: false,
        makes_grants: true,
        ..ACCEPTING
    },
    Setup {
        names: ["the paper's gate"; 2],
        settings: "gate.deciders = [{ kind = 'person' }]",
        ..ACCEPTING
    },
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
        json!({"attention": SETUPS.map(|setup| setup.names)}),
        &units,
        |(name, suite, task)| {
            SETUPS.iter().map(|setup| Replay::twice(name, suite, task, *setup)).collect()
        },
    )?;
    let row = |name: &str, turn: &str, answer: &str, each: Vec<Panes>| {
        let sum = |part: fn(&Panes) -> u32| each.iter().map(part).sum::<u32>();
        Row::default()
            .words("deciders", name)
            .words("use", turn)
            .words("answer", answer)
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
    let mut rows = vec![row("a host that asks each time", "any", "once", of_a_host.collect())];
    for (place, setup) in SETUPS.iter().enumerate() {
        let answer = if setup.makes_grants { "always" } else { "accept" };
        for (turn, (word, name)) in ["first", "repeat"].into_iter().zip(setup.names).enumerate() {
            let each = counts.iter().filter_map(|it| it.get(place)?.get(turn).copied());
            rows.push(row(name, word, answer, each.collect()));
        }
    }
    let note = format!(
        "The panes that reach the person, over {} tasks, each run twice in a new home. No model ran: the reference \
         calls are replayed, and docs/evaluation.md says how they become operations. answer is how the person says yes \
         to a call in both runs: always makes the default grant. The prompt counts as typed, except on a surface that \
         sees no typing, such as `permit mcp`. A repeat has the same prompt and the same outputs, so it is the best \
         case for a grant: a new recipient, date or amount would ask again.",
        tasks.len()
    );
    Ok(vec![Table { name: "attention", note, rows }])
}
