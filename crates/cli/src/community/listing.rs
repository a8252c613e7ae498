//! `permit community status` and `items`.

use super::{founding, operator};
use crate::context::Context;
use crate::failure::Result;
use crate::output::{GREEN, Output, RED, counted, lines, tell, timestamp};
use clap::{Args, ValueEnum};
use permit_display::line;
use permit_member::Error;
use permit_owner::community::{ItemState, Overview, SharedItem};
use serde_json::{Value, json};

#[derive(Args)]
pub struct Items {
    /// Only these [default: all but the gone]
    #[arg(long)]
    state: Option<State>,
    /// Show at most this many of each state, newest first
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum State {
    Promoted,
    Candidate,
    Disputed,
    Gone,
}

pub fn status(context: &Context) -> Result {
    let member = context.owner()?.community()?.ok_or(Error::NotAMember)?;
    let as_text = || {
        let items = Vec::from_iter(
            member.items.iter().map(|(shelf, count)| format!("{count} {}", word(*shelf))),
        );
        let identity = member.identity.iter().map(|(name, pool, state)| {
            let counts =
                member.charter.as_ref().is_some_and(|charter| state.has_authority(&charter.rules));
            let weight = if counts {
                format!("have a weight of {}", state.weight)
            } else {
                "carry no weight now".into()
            };
            format!("You are {name}, in the pool {}. Your verdicts {weight}.", line(pool))
        });
        let log = format!(
            "Items: {}. Epoch {}, {} in the log.",
            items.join(", "),
            member.epoch,
            counted(member.entries, "record")
        );
        let rules = member.charter.iter().map(|charter| founding::risk_in_words(&charter.rules));
        lines(
            [summary(&member, context.output)]
                .into_iter()
                .chain(identity)
                .chain([log])
                .chain(rules),
        )
    };
    context.output.result(|| as_json(&member), as_text)
}

pub fn summary(member: &Overview, output: Output) -> String {
    let standing = &member.standing;
    let state = match (&standing.alarm, &standing.trouble) {
        (Some(alarm), _) => {
            output.paint(RED, &format!("ALARM: {}. Tell its operator.", line(alarm)))
        }
        _ if member.has_authority => output.paint(GREEN, "What it has promoted passes the gate."),
        (_, Some(trouble)) => format!("You confirm values yourself for now: {}.", line(trouble)),
        _ => "You confirm values yourself until the next sync.".into(),
    };
    let waiting = (member.waiting > 0)
        .then(|| format!("Not logged yet: {} of yours.", counted(member.waiting, "record")));
    let asked = member.spot_checks.len();
    let asked = (asked > 0)
        .then(|| format!("`permit community check` has {} for you.", counted(asked, "spot check")));
    lines(
        [format!("Community at {}", line(&member.url)), state]
            .into_iter()
            .chain(waiting)
            .chain(asked),
    )
}

pub fn as_json(member: &Overview) -> Value {
    let identity = member.identity.as_ref().map(|(id, pool, state)| {
        let has_authority =
            member.charter.as_ref().is_some_and(|charter| state.has_authority(&charter.rules));
        json!({"id": id, "pool": pool, "weight": state.weight, "verdicts_count": has_authority})
    });
    json!({
        "url": member.url,
        "community": member.community,
        "key": member.key,
        "identity": identity,
        "charter": member.charter,
        "authority": member.has_authority,
        "verified": member.standing.verified_ms.map(timestamp),
        "trouble": member.standing.trouble,
        "alarm": member.standing.alarm,
        "epoch": member.epoch,
        "entries": member.entries,
        "waiting": member.waiting,
        "items": Value::from_iter(member.items.iter().map(|(shelf, count)| (word(*shelf), *count))),
        "spot_checks": Vec::from_iter(member.spot_checks.iter().map(|item| &item.id)),
    })
}

/// An operator who is no member sees the server's state.
pub fn items(context: &Context, options: &Items) -> Result {
    let owner = context.owner()?;
    let is_operator = owner.community()?.is_none() && operator::issuer(context).is_ok();
    let sequencer = is_operator.then(|| operator::sequencer(context)).transpose()?;
    let shelves = match options.state {
        None => vec![ItemState::Promoted, ItemState::Candidate, ItemState::Disputed],
        Some(State::Promoted) => vec![ItemState::Promoted],
        Some(State::Candidate) => vec![ItemState::Candidate],
        Some(State::Disputed) => vec![ItemState::Disputed],
        Some(State::Gone) => vec![ItemState::Gone],
    };
    let mut all = Vec::new();
    for shelf in shelves {
        let (replica, limit) = (sequencer.as_ref().map(|it| it.replica()), options.limit);
        let items = owner.shared_items(replica, shelf, None, limit.saturating_add(1))?;
        if items.len() > limit as usize {
            tell(&format!(
                "There are older {} items than these {limit}: raise --limit.",
                word(shelf)
            ));
        }
        all.extend(items.into_iter().take(limit as usize));
    }
    let as_text = |item: &SharedItem| {
        let text = item.text.iter().map(|text| permit_display::zone(text, context.output.style));
        lines([format!("{}  {}", item.id, line(&item.standing()))].into_iter().chain(text))
    };
    context.output.list(&all, |item| json!(item), as_text, "No such item is shared.")
}

fn word(shelf: ItemState) -> String {
    format!("{shelf:?}").to_lowercase()
}
