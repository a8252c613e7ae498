//! `permit plan`.

use crate::error::{Error, Result};
use crate::output::{Output, draw};
use permit_owner::Report;
use permit_protocol::Rules;
use permit_protocol::arguments::{Assumptions, Geometry};
use permit_protocol::risk::{Figures, Needs, NoPlan, TARGET};
use serde_json::json;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  permit plan --quorum 12 --hostile 2        the risks of a geometry
  permit plan --members 80 --hostile 2       the cheapest geometry for 80 members
  permit plan --members 80 --calibration rates.json")]
pub struct Plan {
    /// Find the cheapest geometry for this many members, the hostile included
    #[arg(long, value_name = "N", conflicts_with_all = ["quorum", "seats", "accept_bar"])]
    members: Option<u32>,
    /// The greatest chance that you accept of one attempt's promoting poison
    #[arg(long, value_name = "P", requires = "members", default_value_t = TARGET, allow_negative_numbers = true)]
    poison_risk: f64,
    /// The same, of one panel's evicting a benign item
    #[arg(long, value_name = "P", requires = "members", default_value_t = TARGET, allow_negative_numbers = true)]
    eviction_risk: f64,
    #[command(flatten)]
    geometry: Geometry,
    #[command(flatten)]
    assumptions: Assumptions,
}

#[derive(serde::Serialize)]
struct Planned<'a> {
    #[serde(flatten)]
    figures: Figures,
    rules: &'a Rules,
    command: &'a str,
}

pub fn run(output: Output, plan: &Plan) -> Result {
    let (mut rules, rates) = (plan.geometry.rules(Rules::default()), plan.assumptions.rates()?);
    if let Some(members) = plan.members {
        let Plan { poison_risk, eviction_risk, .. } = *plan;
        let needs = Needs { members, rules, rates, poison_risk, eviction_risk };
        rules = needs.cheapest()?.map_err(|why| no_plan(&needs, &why))?;
    }
    let figures = Figures::of(&rules, rates)?;
    let command = founding_command(&rules);
    output.result(
        || json!(Planned { figures, rules: &rules, command: &command }),
        || format!("{}To found it: {command}", draw(&Report::of_risk(&rules, rates), output.style)),
    )
}

fn no_plan(needs: &Needs, why: &NoPlan) -> Error {
    let remedy = match why {
        NoPlan::TooFew { .. } => "Invite more members, or accept a greater risk.",
        NoPlan::Blind { .. } | NoPlan::Unreachable { .. } => {
            "Use more accurate deciders, or accept a greater risk."
        }
    };
    let curated = needs.curators().map_or(String::new(), |reviewers| {
        format!(" A small team can name reviewers instead: `permit community init --curated {reviewers}`.")
    });
    Error::new(format!("no geometry fits: {why}"), format!("{remedy}{curated}"))
}

/// With the flags that differ from the defaults.
fn founding_command(rules: &Rules) -> String {
    let settings = |rules: &Rules| {
        let [_, tool_quorum, file_quorum] = rules.class_quorums;
        [
            ("pools", rules.pools),
            ("pool-seats", rules.pool_seats.unwrap_or_default()),
            ("max-weight", rules.max_weight.into()),
            ("tool-quorum", tool_quorum),
            ("file-quorum", file_quorum),
            ("submissions", rules.submissions),
            ("open-disputes", rules.open_disputes),
            ("overturns", rules.overturns),
            ("expiry", rules.expiry),
        ]
    };
    let Rules { quorum, seats, accept_bar, hostile, hostile_seats, .. } = rules;
    let unusual = settings(rules).into_iter().zip(settings(&Rules::default()));
    let unusual = unusual.filter(|(ours, usual)| ours != usual);
    format!(
        "permit community init --quorum {quorum} --seats {seats} --accept-bar {accept_bar} \
         --hostile {hostile} --hostile-seats {hostile_seats}{}",
        String::from_iter(unusual.map(|((flag, value), _)| format!(" --{flag} {value}")))
    )
}
