//! The rules. All are on by default, so there is a choice only where the owner's own `deciders`
//! leave something out.

use super::draft::Draft;
use crate::error::Result;
use crate::output::counted;
use crate::terminal::Terminal;
use clap::ValueEnum;
use permit_engine::{Config, DeciderConfig, agent_name};
use toml_edit::InlineTable;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Rule {
    /// The agent may read a yes or no, a choice, a number or a date, within a budget
    SmallAnswers,
    /// An id or a name from a server's output may go back to a data tool of that server
    RoundTrip,
    /// The agent is told whether a call succeeded, and whether a query found something
    Outcome,
}

pub struct RuleState {
    pub kind: &'static str,
    pub on: bool,
    /// How many data tools its own list leaves out.
    pub uncovered: usize,
}

impl Rule {
    fn kind(self) -> &'static str {
        match self {
            Self::SmallAnswers => "small_answers",
            Self::RoundTrip => "round_trip",
            Self::Outcome => "outcome",
        }
    }

    fn effect(self) -> &'static str {
        match self {
            Self::SmallAnswers => "let the agent read a yes or no, a choice, a number or a date",
            Self::RoundTrip => "let an id from a server's output go back to its data tools",
            Self::Outcome => "tell the agent whether a call succeeded",
        }
    }
}

pub fn choose(
    draft: &mut Draft,
    asked_for: &[Rule],
    terminal: &mut Option<Terminal>,
) -> Result<Vec<RuleState>> {
    let mut terminal = terminal.as_mut().filter(|_| asked_for.is_empty());
    let mut states = Vec::new();
    for rule in [Rule::RoundTrip, Rule::SmallAnswers, Rule::Outcome] {
        let kind = rule.kind();
        let mut agrees = |lack: String| match &mut terminal {
            Some(terminal) => {
                terminal.show(&format!("\n{lack}\nIt would {}.", rule.effect()))?;
                terminal.agrees("Add that?")
            }
            None => Ok(asked_for.contains(&rule)),
        };
        let left_out = uncovered(draft.config(), rule);
        if draft.place_of(kind).is_none() {
            if agrees(format!("Your `deciders` leave out the rule {kind}."))? {
                draft.add_decider(InlineTable::from_iter([("kind", kind)]))?;
                // Under `strict_data_tools`, the rule covers only what it lists.
                draft.add_round_trip_tools(&uncovered(draft.config(), rule))?;
            }
        } else if !left_out.is_empty() && draft.has(&["gate", "deciders"])? {
            let tools = counted(left_out.len(), "data tool");
            if agrees(format!("Your rule {kind} leaves out {tools}."))? {
                draft.add_round_trip_tools(&left_out)?;
            }
        }
        let is_spelled_out = draft.has(&["gate", "deciders"])?;
        let uncovered = if is_spelled_out { uncovered(draft.config(), rule).len() } else { 0 };
        states.push(RuleState { kind, on: draft.place_of(kind).is_some(), uncovered });
    }
    Ok(states)
}

/// The data tools that `round_trip` is on but does not cover, by the agent's names for them.
fn uncovered(config: &Config, rule: Rule) -> Vec<String> {
    let settings = config.settings();
    let is_on = config.gate.deciders.iter().any(|it| matches!(it, DeciderConfig::RoundTrip { .. }));
    if rule != Rule::RoundTrip || !is_on || settings.round_trip_all {
        return Vec::new();
    }
    let servers = config.servers.iter();
    let tools = servers
        .flat_map(|(name, server)| server.data_tools.iter().map(|tool| agent_name(name, tool)));
    tools.filter(|tool| !settings.round_trip.contains(tool)).collect()
}
