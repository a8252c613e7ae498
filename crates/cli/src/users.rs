//! `permit users`.

use crate::context::Context;
use crate::export::{self, Export};
use crate::failure::{Failure, Result};
use crate::output::counted;
use crate::terminal::make_sure;
use clap::{Args, Subcommand};
use permit_display::line;
use permit_owner::{Account, Login, Owner, Team};
use serde_json::json;

#[derive(Subcommand)]
pub enum Users {
    /// List the users
    List,
    /// Add a user, with an empty memory
    Create(Described),
    /// Say who a user is at the sign-in provider; with neither option, nobody signs in as them
    Login(Described),
    /// Refuse a user's tokens and browsers, and keep their memory
    Suspend { name: String },
    /// End a suspension
    Resume { name: String },
    /// Print a new token for a user's agents; it cannot be shown again
    Token {
        name: String,
        /// Instead, end all of their tokens
        #[arg(long)]
        revoke: bool,
    },
    /// Write a user's memory out
    Export {
        name: String,
        #[command(flatten)]
        options: Export,
    },
    /// Destroy a user's blocks, log and tokens; this cannot be undone, and the name stays taken
    Erase { name: String },
    /// Print a new token for the admin API of `permit serve`; it cannot be shown again
    AdminToken {
        /// Instead, end all such tokens
        #[arg(long)]
        revoke: bool,
    },
}

#[derive(Args)]
pub struct Described {
    /// 1 to 64 of a-z, 0-9, `-` and `_`
    name: String,
    /// Their verified address at the provider; their first sign-in pins their subject
    #[arg(long, value_name = "ADDRESS")]
    email: Option<String>,
    /// Their `sub` claim at the provider
    #[arg(long, value_name = "SUB")]
    subject: Option<String>,
}

pub fn run(context: &Context, command: Users) -> Result {
    let (owner, output) =
        (Owner::open(permit_owner::check_owner(&context.home()?)?, "cli")?, context.output);
    let team = Team::of(owner);
    let show = |account: Account| output.result(|| json!(account), || in_words(&account));
    let show_token = |token: String| output.result(|| json!({"token": token}), || token.clone());
    match command {
        Users::List => output.list(&team.accounts()?, |it| json!(it), in_words, ""),
        Users::Create(it) => show(team.create(&it.name, &Login::new(it.email, it.subject)?)?),
        Users::Login(it) => show(team.set_login(&it.name, &Login::new(it.email, it.subject)?)?),
        Users::Suspend { name } => show(team.suspend(&name)?),
        Users::Resume { name } => show(team.resume(&name)?),
        Users::Token { name, revoke: false } => show_token(team.issue_token(&name)?),
        Users::Token { name, revoke: true } => show(team.revoke_tokens(&name)?),
        Users::Export { name, options } => {
            export::run(context, &team.memory_to_export(&name)?, &options)
        }
        Users::Erase { name } => erase(context, &team, &name),
        Users::AdminToken { revoke: false } => show_token(team.issue_admin_token()?),
        Users::AdminToken { revoke: true } => {
            let ended = team.revoke_admin_tokens()?;
            output.result(
                || json!({"revoked": ended}),
                || format!("Ended {}.", counted(ended, "token")),
            )
        }
    }
}

fn erase(context: &Context, team: &Team, name: &str) -> Result {
    let old_files = team.old_copies()?;
    let old = |fate: &str| match old_files.is_empty() {
        true => String::new(),
        false => {
            let names = line(&old_files.join(", "));
            format!("Old copies of the database, with every user's data, {fate} deleted: {names}\n")
        }
    };
    let all = format!("All that {} has stored here will be destroyed for good.", line(name));
    make_sure(&format!("{}{all} Go on?", old("will be")))?;
    if let Some(cause) = team.erase(name)? {
        let cause = format!("{name} is erased, but the bytes may still be on disk: {cause}");
        return Err(Failure::new(cause, "Run this again once that is mended."));
    }
    context.output.result(
        || json!({"erased": name, "old_files": old_files}),
        || format!(
            "Erased {name}.\n{}Their data stays in earlier backups and exports, with the tools that it was \
             sent to, and in a community if they published it.", old("were")),
    )
}

fn in_words(Account { name, suspended, login, .. }: &Account) -> String {
    let known_as = login.email.as_ref().or(login.subject.as_ref()).map(|it| line(it));
    let state = if *suspended { "suspended" } else { "active" };
    format!("{name:<20} {state:<10} {}", known_as.unwrap_or_default()).trim_end().into()
}
