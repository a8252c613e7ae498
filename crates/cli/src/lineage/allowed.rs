//! `permit allowed`: what each tool may take without asking.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::{BOLD, DIM, Output, counted, lines, tell};
use crate::progress::during;
use permit_display::{line, zone};
use permit_owner::lineage::{Allowed, ToolAllowance};
use permit_owner::{what_a_tool_takes, what_every_tool_takes};
use serde_json::json;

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
    output.result(|| json!(allowances), || lines(tools().chain([typed.into()]).chain(declared)))?;
    if !output.json && allowances.tools.iter().any(|allowance| allowance.total > 0) {
        tell("`permit forget ID` takes one value back, and `permit revoke allowed:TOOL` all.");
    }
    Ok(())
}

fn draw(allowance: &ToolAllowance, output: Output) -> String {
    let takes = what_a_tool_takes(allowance.any_literal, allowance.round_trip);
    let mut takes = Vec::from_iter(takes.into_iter().map(String::from));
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
    lines([head].into_iter().chain(allowance.values.iter().map(value)).chain(older))
}
