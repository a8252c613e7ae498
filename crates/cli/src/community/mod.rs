//! `permit community`.

mod founding;
mod listing;
mod member;
mod operator;
mod provider;

pub use member::sync_if_member;

use crate::context::Context;
use crate::error::Result;
use clap::Subcommand;
use permit_kernel::ReadableId;
use permit_member::protocol::{ItemId, Who};
use permit_member::{Act, Name};
use std::time::Duration;

#[derive(Subcommand)]
pub enum Command {
    /// Become a member, with the operator's invitation or by signing in
    Join {
        /// The address of the community's server
        url: String,
        /// The invitation, or `-` to read it from standard input [default: sign in at the
        /// community's provider]
        invitation: Option<String>,
        /// Allow plain HTTP beyond this machine, which shows the shared items to the network
        #[arg(long)]
        allow_http: bool,
    },
    /// Share a confirmed block, once its consent pane is accepted
    Publish {
        /// The block, as `permit recall` names it: r12 or 12
        id: ReadableId,
    },
    /// Send your verdicts and follow the log now; running processes also do so by themselves
    Sync,
    /// Show how this home stands in its community
    Status,
    /// List the shared items
    Items(listing::Items),
    /// Judge an item on a pane, or else each one that you were asked to spot-check
    Check {
        /// The item: c12 or 12
        item: Option<ItemId>,
    },
    /// End the membership; your own blocks and the verdicts that you gave stay
    Leave,

    /// Operator: found a community in this home
    Init(founding::Init),
    /// Operator: run the community's server
    Serve {
        /// The address to listen on. Beyond loopback, put a proxy with TLS in front
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7438")]
        listen: String,
        /// What one identity may send in a second, after a burst of 1,024. Reading 1,024 entries counts as one
        #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
        rate: u32,
    },
    /// Operator: print a one-time invitation
    Invite(founding::Invite),
    /// Operator: let people join by signing in at an OpenID Connect provider
    Provider(provider::Provider),
    /// Operator: list the identities
    Members,
    /// Operator: print entries of the log
    Log {
        /// The first entry [default: so that the list ends with the latest]
        #[arg(long, value_name = "N")]
        from: Option<u64>,
        /// Show at most this many, up to 4,096
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: usize,
    },
    /// Operator: shut an identity out for good, and take back its endorsements
    Revoke {
        /// The identity: m3 or 3
        member: Who,
    },
    /// Operator: log a finding against a publisher, who then cannot publish
    Finding {
        /// The identity: m3 or 3
        member: Who,
        /// Every member can read it
        #[arg(value_parser = name)]
        reason: Name,
    },
    /// Operator: lift a finding, and restore a right to dispute that was lost
    Pardon {
        /// The identity: m3 or 3
        member: Who,
    },
    /// Operator: take an item out of the shared tier, and destroy the server's copy of its text
    Remove {
        /// The item: c12 or 12
        item: ItemId,
    },
    /// Operator: ask a member to look at a promoted item again
    SpotCheck {
        /// The item: c12 or 12
        item: ItemId,
        /// The identity: m3 or 3
        member: Who,
    },
}

pub fn run(context: &Context, command: Command) -> Result {
    use operator::{digest_of, issue, key_of};
    match command {
        Command::Join { url, invitation, allow_http } => {
            member::join(context, &url, invitation, allow_http)
        }
        Command::Publish { id } => member::publish(context, id),
        Command::Sync => member::sync(context),
        Command::Status => listing::status(context),
        Command::Items(options) => listing::items(context, &options),
        Command::Check { item } => member::check(context, item),
        Command::Leave => member::leave(context),
        Command::Init(options) => founding::init(context, options),
        Command::Serve { listen, rate } => operator::serve(context, &listen, rate),
        Command::Invite(options) => founding::invite(context, options),
        Command::Provider(options) => provider::set(context, options),
        Command::Members => operator::members(context),
        Command::Log { from, limit } => operator::log(context, from, limit),
        Command::Revoke { member } => {
            issue(context, |log| Ok(Act::Revoke { key: key_of(log, member)? }))
        }
        Command::Pardon { member } => {
            issue(context, |log| Ok(Act::Pardon { key: key_of(log, member)? }))
        }
        Command::Finding { member, reason } => {
            issue(context, |log| Ok(Act::Finding { key: key_of(log, member)?, reason }))
        }
        Command::Remove { item } => {
            issue(context, |log| Ok(Act::Remove { item: digest_of(log, item)? }))
        }
        Command::SpotCheck { item, member } => issue(context, |log| {
            Ok(Act::SpotCheck { key: key_of(log, member)?, item: digest_of(log, item)? })
        }),
    }
}

fn name(text: &str) -> std::result::Result<Name, &'static str> {
    Name::new(text.trim())
        .filter(|name| !name.as_str().is_empty())
        .ok_or("it must have 1 to 255 bytes")
}

fn span(text: &str) -> std::result::Result<Duration, String> {
    let span =
        humantime_serde::re::humantime::parse_duration(text).map_err(|error| error.to_string())?;
    (span >= Duration::from_millis(100))
        .then_some(span)
        .ok_or_else(|| "it must be at least 100ms".into())
}
