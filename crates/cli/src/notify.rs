//! `permit notify`.

use crate::context::{Context, block_on};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Notify {
    /// Send a test to the command or webhook under [notify] in permit.toml
    Test,
}

pub fn run(context: &Context, Notify::Test: Notify) -> Result {
    let owner = context.owner()?;
    context.output.report(&block_on(async { Ok(owner.send_test_notification().await?) })?)
}
