//! `permit init`: from a host's list of servers to a permit.toml, and the lines for the host.

mod choices;
mod draft;
mod host_file;
mod host_server;
mod report;
mod variables;

use crate::arguments::Init;
use crate::context::Context;
use crate::failure::Result;
use crate::terminal::Terminal;
pub use draft::Draft;
use host_file::Listed;
use permit_owner::Owner;
use report::{Adoption, Report, State};

pub fn run(context: &Context, options: &Init) -> Result {
    let host = options.file.as_deref().map(host_file::read).transpose()?.unwrap_or_default();
    // A home that cannot be used says so before anything is asked.
    let home = permit_owner::check_owner(context.owner()?.home())?.clone();
    let mut draft = Draft::open(&home.config_path())?;
    let adopt = |listed| adopt(&mut draft, listed);
    let adoptions = host.servers.into_iter().map(adopt).collect::<Result<Vec<_>>>()?;

    let mut terminal = Terminal::open();
    let probes = if options.no_probe { Vec::new() } else { choices::probe(&draft)? };
    let tools = choices::data_tools(&mut draft, &probes, options, &mut terminal)?;
    let rules = choices::rules(&mut draft, &probes, options, &mut terminal)?;
    let variables = draft.variables();
    let changed = draft.save()?;
    // Logs the new settings.
    let owner = Owner::open(&home, "cli")?;

    let servers = owner.config().servers.iter();
    let mut remarks = host.remarks;
    remarks.extend(
        servers.filter_map(|(name, server)| server.warn_of_exposed_home(name, home.root())),
    );
    Report { home, changed, adoptions, remarks, tools, rules, variables }.print(context.output)
}

/// A server that permit.toml already names is left as the owner has it.
fn adopt(draft: &mut Draft, listed: Listed) -> Result<Adoption> {
    let Listed { host_name, name, server } = listed;
    let (state, notes) = match server {
        Err(reason) => (State::Skipped, vec![reason]),
        Ok(server) => match draft.has_server(&name, &server.table)? {
            Some(true) => (State::Present, Vec::new()),
            Some(false) => {
                let reason = format!(
                    "permit.toml has a different server named {name}, which is kept; to adopt this \
                     one, rename either"
                );
                (State::Skipped, vec![reason])
            }
            None => match draft.add_server(&name, server.table) {
                Ok(()) => (State::Adopted, server.notes),
                Err(failure) => (State::Skipped, vec![failure.cause]),
            },
        },
    };
    Ok(Adoption { host_name, name, state, notes })
}
