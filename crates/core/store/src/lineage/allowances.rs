//! What each tool may take without asking.

use super::LiveGrant;
use super::graph::{Graph, Id};
use super::source::decider_names;
use crate::{Result, View};
use permit_kernel::{BlockRef, Day, Entry, Facts};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

/// Everything that passes the gate with no pane.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Allowances {
    /// Whether a conversation's recent words and the declared values go to any tool unasked, as they
    /// do without `first_use`.
    pub typed_values_pass: bool,
    /// The live declared values.
    pub declared: Vec<String>,
    /// By name.
    pub tools: Vec<ToolAllowance>,
}

/// What one tool takes with no pane.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ToolAllowance {
    pub tool: String,
    /// A data tool takes whatever the agent writes itself.
    pub any_literal: bool,
    /// The `round_trip` rule passes it ids from its server's own output.
    pub round_trip: bool,
    /// How many values are confirmed for it.
    pub total: usize,
    /// The newest of them.
    pub values: Vec<Allowed>,
    /// Its live grants, oldest first. `permit-display` has their JSON form.
    #[serde(skip)]
    pub grants: Vec<LiveGrant>,
}

/// A value that is confirmed for a tool.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Allowed {
    pub id: Id,
    /// All of it: these very bytes pass.
    pub text: String,
    /// The one argument at which they pass, or `None` for all.
    pub argument: Option<String>,
    pub day: Day,
    pub decider: Option<String>,
    /// The calls that it has let through since.
    pub uses: usize,
}

impl View<'_> {
    /// Of one tool or all, with at most `limit` values each.
    pub fn allowances(&self, only: Option<&str>, limit: usize) -> Result<Allowances> {
        let graph = Graph::read(self)?;
        let settings = &self.policy().settings;
        let is_wanted = |tool: &str| only.is_none_or(|only| only == tool);
        let mut tools = BTreeMap::<&str, ToolAllowance>::new();
        for tool in self.policy().tools().filter(|tool| is_wanted(tool.name)) {
            let allowance = tools.entry(tool.name).or_default();
            allowance.any_literal = tool.is_data() && !settings.strict_data_tools;
            allowance.round_trip = settings.round_trip.contains(tool.name)
                || (settings.round_trip_all && tool.is_data());
        }
        let grants = self.grants();
        for live in grants.iter().filter(|live| is_wanted(&live.grant.tool)) {
            tools.entry(&live.grant.tool).or_default().grants.push(live.clone());
        }
        let mut uses = HashMap::<BlockRef, usize>::new();
        for record in graph.records.iter().rev() {
            match record.entry() {
                Some(Entry::Started { .. }) => {
                    let parents = record.provenance.parents.iter();
                    parents.for_each(|parent| *uses.entry(*parent).or_default() += 1);
                }
                Some(Entry::Readable { id, label, .. })
                    if let Some(tool) = label.tool().filter(|tool| is_wanted(tool))
                        && self.is_live_block(record) =>
                {
                    let allowance = tools.entry(tool).or_default();
                    let block = BlockRef::Readable(*id);
                    allowance.total += 1;
                    if allowance.values.len() < limit
                        && let Some(content) = self.noting(self.sealed(record))
                    {
                        let decider = graph.decision_on(record).map(|d| decider_names(&d.decider));
                        allowance.values.push(Allowed {
                            id: Id::Block(block),
                            text: content.text,
                            argument: label.argument().map(ToString::to_string),
                            day: self.day_of(record),
                            decider: decider.map(|(kind, name)| format!("{kind} {name}")),
                            uses: uses.get(&block).copied().unwrap_or(0),
                        });
                    }
                }
                _ => {}
            }
        }
        let named = |(tool, rest): (&str, _)| ToolAllowance { tool: tool.into(), ..rest };
        let tools = tools.into_iter().map(named).collect();
        let is_live = |id| self.readable(id).is_some_and(|block| self.state().is_live(&block));
        let declared = self.policy().declared.iter().filter(|(_, id)| is_live(**id));
        let declared = declared.map(|(text, _)| text.clone()).collect();
        Ok(Allowances { typed_values_pass: !settings.first_use, declared, tools })
    }
}
