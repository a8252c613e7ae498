//! `permit allowed`: what each tool may take without asking.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::{BOLD, DIM, Output, counted, lines, local_time, tell, timestamp};
use crate::progress::during;
use permit_display::{grant, grant_json, line, merge, zone};
use permit_owner::lineage::{Allowed, LiveGrant, ToolAllowance};
use permit_owner::{what_a_tool_takes, what_every_tool_takes};
use serde_json::{Value, json};

pub fn run(context: &Context, tool: Option<&str>, limit: usize) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let allowances = during("Reading the log", |_| owner.allowances(tool, limit))?;
    if let Some(tool) = tool.filter(|_| allowances.tools.is_empty()) {
        let cause = format!("there is no tool {tool}, and nothing is confirmed for one");
        return Err(Error::new(cause, "`permit allowed` lists the tools by their full names."));
    }
    let typed = what_every_tool_takes(allowances.typed_values_pass);
    let tools = || allowances.tools.iter().map(|allowance| draw(allowance, output));
    let declared = allowances.declared.iter().map(|text| format!("  declared: {}", line(text)));
    let grants = || allowances.tools.iter().flat_map(|allowance| &allowance.grants);
    let as_json =
        || merge(json!(allowances), json!({"grants": Value::from_iter(grants().map(listed))}));
    output.result(as_json, || lines(tools().chain([typed.into()]).chain(declared)))?;
    if !output.json && allowances.tools.iter().any(|allowance| allowance.total > 0) {
        tell("`permit forget ID` takes one value back, and `permit revoke allowed:TOOL` all.");
    }
    if let Some(live) = grants().next().filter(|_| !output.json) {
        tell(&format!("`permit revoke {}` ends that grant.", live.id));
    }
    Ok(())
}

fn listed(live: &LiveGrant) -> Value {
    let standing = json!({
        "id": live.id.to_string(),
        "day": live.day,
        "used_today": live.used_today,
        "ends": live.ends_ms.map(timestamp),
    });
    merge(standing, grant_json(&live.pane, &live.grant, &live.left_out))
}

fn draw_grant(live: &LiveGrant, output: Output) -> String {
    let LiveGrant { id, pane, left_out, used_today, day, ends_ms, .. } = live;
    let lease = ends_ms.map_or(String::new(), |ends| format!(", until {}", local_time(ends)));
    let about = format!("your grant of {day}{lease}, {} today", counted(used_today, "call"));
    let terms = grant(pane, &live.grant, left_out, output.style);
    format!(
        "  {id}  {}\n{}",
        output.paint(DIM, &about),
        lines(terms.lines().map(|row| format!("  {row}")))
    )
}

fn draw(allowance: &ToolAllowance, output: Output) -> String {
    let takes = what_a_tool_takes(allowance.any_literal, allowance.round_trip);
    let mut takes = Vec::from_iter(takes.into_iter().map(String::from));
    if !allowance.grants.is_empty() {
        takes.push(counted(allowance.grants.len(), "grant"));
    }
    if allowance.total > 0 || takes.is_empty() {
        takes.push(counted(allowance.total, "confirmed value"));
    }
    let head = format!("{}  {}", output.paint(BOLD, &line(&allowance.tool)), takes.join("; "));
    let value = |Allowed { id, text, argument, day, decider, uses }: &Allowed| {
        let decider = decider.as_deref().unwrap_or("an unknown decider");
        let place = argument.as_ref().map_or("in any argument".into(), |name| format!("as {name}"));
        let about = line(&format!("{place}, {day}, by {decider}, {} since", counted(uses, "call")));
        format!("  {id}  {}\n{}", output.paint(DIM, &about), zone(text, output.style))
    };
    let older = allowance.total.saturating_sub(allowance.values.len());
    let older = (older > 0).then(|| format!("  and {older} more: raise --limit"));
    let grants = allowance.grants.iter().map(|live| draw_grant(live, output));
    lines([head].into_iter().chain(grants).chain(allowance.values.iter().map(value)).chain(older))
}
