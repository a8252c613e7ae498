//! `permit community init` and `invite`.

use super::{name, operator, span};
use crate::context::Context;
use crate::error::Result;
use crate::output::{draw, tell};
use clap::Args;
use permit_member::protocol::Rules;
use permit_member::{Charter, Grant, Name};
use permit_owner::Report;
use permit_protocol::arguments::Geometry;
use permit_protocol::risk::{self, Figures, Rates, TARGET};
use permit_sequencer::Issuer;
use serde_json::json;
use std::time::Duration;

#[derive(Args)]
#[command(after_help = "Examples:
  permit community init                  the paper's geometry, for 50 members or more
  permit community init --curated 2      a small team: any two reviewers promote")]
pub struct Init {
    /// The length of an epoch. A promotion waits for two boundaries
    #[arg(long, default_value = "1h", value_parser = span)]
    epoch: Duration,
    /// Have no panel: any N named reviewers promote an item, and any one withdraws it
    #[arg(long, value_name = "N", conflicts_with_all = ["quorum", "seats", "accept_bar", "hostile", "hostile_seats", "pool_seats", "max_weight"])]
    curated: Option<u32>,
    /// A PostgreSQL URL, for the log [default: a file in the home]
    #[arg(long, value_name = "URL", env = "PERMIT_COMMUNITY_DATABASE", hide_env_values = true)]
    database: Option<String>,
    #[command(flatten)]
    geometry: Geometry,
}

#[derive(Args)]
pub struct Invite {
    /// The newcomer's team, site or model family
    #[arg(long, value_name = "P", value_parser = name)]
    pool: Name,
    /// Who it is for; every member can read it
    #[arg(long, value_parser = name)]
    name: Option<Name>,
    /// What its verdicts count for [default: 1, or 0 in a curated community]
    #[arg(long, value_name = "W")]
    weight: Option<u8>,
    /// In a curated community, make it a reviewer
    #[arg(long, conflicts_with = "weight")]
    reviewer: bool,
    /// How long it can be used
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = span)]
    expires: Duration,
}

pub fn init(context: &Context, options: Init) -> Result {
    let rules = options.geometry.rules(options.curated.map_or_else(Rules::default, Rules::curated));
    rules.check().map_err(risk::Error::from)?;
    let figures = Figures::of(&rules, Rates::default()).ok();
    let epoch_ms = permit_base::milliseconds(options.epoch);
    let issuer =
        Issuer::found(context.whole_home()?.root(), Charter { rules, epoch_ms }, options.database)?;
    context.output.result(
        || json!({"community": issuer.key(), "charter": issuer.charter, "poison_bound": figures.map(|it| it.poison_bound), "figures": figures}),
        || {
            let next = "Next: `permit community serve`, and `permit community invite --pool NAME`.";
            let risk = Report::of_risk(&issuer.charter.rules, Rates::default());
            format!("Founded community {}.\n{}{next}", issuer.key(), draw(&risk, context.output.style))
        },
    )?;
    if figures.is_some_and(|figures| figures.poison_bound > TARGET) {
        tell(&format!(
            "warning: that bound is weak, being above {TARGET}. A small team is better served by --curated."
        ));
    }
    Ok(())
}

pub fn invite(
    context: &Context,
    Invite { pool, name, weight, reviewer, expires }: Invite,
) -> Result {
    let issuer = operator::issuer(context)?;
    let weight = weight.unwrap_or(u8::from(reviewer || !issuer.charter.rules.curated));
    let invitation =
        issuer.invite(Grant { weight, pool, name: name.unwrap_or_default() }, expires)?.to_string();
    context.output.result(|| json!({"invitation": invitation}), || invitation.clone())
}
