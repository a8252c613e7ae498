//! `permit users`.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::export::{self, Export};
use crate::output::{counted, draw};
use crate::terminal::confirm_on_terminal;
use clap::{Args, Subcommand};
use permit_display::Style;
use permit_owner::{Account, Login, Owner, Report, Team};
use serde_json::json;

#[derive(Subcommand)]
pub enum Users {
    /// List the users
    List,
    /// Add a user, with an empty memory
    Create(UserLogin),
    /// Say who a user is at the sign-in provider; with neither option, nobody signs in as them
    Login(UserLogin),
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
pub struct UserLogin {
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
    let team = Team::of(Owner::open(&context.whole_home()?, "cli")?);
    let output = context.output;
    let show = |account: Account| output.result(|| json!(account), || account.to_string());
    let show_token = |token: String| output.result(|| json!({"token": token}), || token.clone());
    match command {
        Users::List => output.list(&team.accounts()?, |it| json!(it), Account::to_string, ""),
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
            let report = Report::says(format!("Ended {}.", counted(ended, "token")));
            output.show(json!({"revoked": ended}), &report)
        }
    }
}

fn erase(context: &Context, team: &Team, name: &str) -> Result {
    let old_files = team.old_copies()?;
    let foreseen = Report::of_erasing_user(name, &old_files, true);
    confirm_on_terminal(&format!("{}Go on?", draw(&foreseen, Style::Plain)))?;
    if let Some(cause) = team.erase(name)? {
        let cause = format!("{name} is erased, but the bytes may still be on disk: {cause}");
        return Err(Error::new(cause, "Run this again once that is mended."));
    }
    let done = Report::of_erasing_user(name, &old_files, false);
    context.output.show(json!({"erased": name, "old_files": old_files}), &done)
}
