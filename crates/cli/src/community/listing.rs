//! `permit community status` and `items`.

use super::operator;
use crate::context::Context;
use crate::error::Result;
use crate::limit;
use crate::output::{draw, lines};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use permit_display::line;
use permit_member::Error::NotAMember;
use permit_owner::Report;
use permit_owner::community::{ItemState, SharedItem, state_name};
use permit_protocol::risk::Rates;
use serde_json::json;

#[derive(Args)]
pub struct Items {
    /// Only these [default: all but the gone]
    #[arg(long, value_parser = state())]
    state: Option<ItemState>,
    /// Show at most this many of each state, newest first
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
}

fn state() -> impl TypedValueParser<Value = ItemState> {
    let names = PossibleValuesParser::new(["promoted", "candidate", "disputed", "gone"]);
    names.try_map(|name| serde_json::from_value(name.into()))
}

pub fn status(context: &Context) -> Result {
    let member = context.owner()?.community()?.ok_or(NotAMember)?;
    let risk = member.charter.iter().map(|it| Report::of_risk(&it.rules, Rates::default()));
    let reports = [Report::from(&member)].into_iter().chain(risk);
    let as_text = || lines(reports.map(|report| draw(&report, context.output.style)));
    context.output.result(|| json!(member), as_text)
}

/// An operator who is no member sees the server's state.
pub fn items(context: &Context, options: &Items) -> Result {
    let owner = context.owner()?;
    let is_operator = owner.community()?.is_none() && operator::issuer(context).is_ok();
    let sequencer = is_operator.then(|| operator::sequencer(context)).transpose()?;
    let replica = sequencer.as_ref().map(|it| it.replica());
    let present = vec![ItemState::Promoted, ItemState::Candidate, ItemState::Disputed];
    let mut all = Vec::new();
    for state in options.state.map_or(present, |state| vec![state]) {
        let more = format!("There are older {} items", state_name(state));
        let list = |most: usize| {
            owner.shared_items(replica, state, None, most.try_into().unwrap_or(u32::MAX))
        };
        all.extend(limit::first(options.limit as usize, &more, list)?);
    }
    let as_text = |item: &SharedItem| {
        let text = item.text.iter().map(|text| permit_display::zone(text, context.output.style));
        lines([format!("{}  {}", item.id, line(&item.standing()))].into_iter().chain(text))
    };
    context.output.list(&all, |item| json!(item), as_text, "No such item is shared.")
}
