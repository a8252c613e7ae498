//! `permit review show`: one pane, open or decided.

use super::draw_to_ask;
use crate::context::Context;
use crate::error::{Error, Result};
use permit_display::{detailed_pane, detailed_pane_json, merge};
use permit_kernel::{PaneId, PaneStatus};
use permit_owner::Owner;
use serde_json::{Value, json};

pub fn run(context: &Context, id: PaneId) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    owner.upkeep()?;
    let status = owner.pane(id)?.ok_or_else(|| {
        let hint = "`permit review list` names the open panes, and `permit log` the earlier ones.";
        Error::new(format!("there is no pane {id}, or it was erased"), hint)
    })?;
    let fate = owner.past_pane(id)?.map(|past| past.fate()).unwrap_or_default();
    if output.json {
        let data = merge(as_json(&owner, &status)?, json!({"fate": fate}));
        return output.result(|| data, String::new);
    }
    if status.is_open() {
        return output.prose(&draw_to_ask(&owner, &status.pane, output.style, false));
    }
    output.prose(&detailed_pane(&status.pane, &owner.details(&status.pane)?, output.style))?;
    output.prose(&crate::output::wrapped(&format!("Pane {id}: {}.", fate.join("; ")), ""))?;
    let answer = status.decision.as_ref().map(|decision| &decision.answer);
    match answer.and_then(|answer| Some((answer.grant()?, answer.left_out()))) {
        Some((grant, left_out)) => {
            output.prose("The grant, as it was made (`permit allowed` says if it still holds):")?;
            output.prose(&permit_display::grant(&status.pane, grant, left_out, output.style))
        }
        None => Ok(()),
    }
}

pub fn as_json(owner: &Owner, status: &PaneStatus) -> Result<Value> {
    Ok(detailed_pane_json(status, &owner.details(&status.pane)?, owner.user()))
}
