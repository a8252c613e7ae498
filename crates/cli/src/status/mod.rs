//! `permit status`. It prints no server's arguments, address or variables, which may hold secrets.

mod models;
mod surfaces;

use crate::context::Context;
use crate::failure::Result;
use crate::output::{BOLD, Output, RED, counted, inert_path, lines, local_time, timestamp};
use indicatif::HumanBytes;
use models::Verifier;
use permit_display::line;
use permit_engine::{DeciderConfig, Gate};
use permit_owner::audit::{self, Alarm};
use permit_owner::{Overview, Owner, ServerOverview};
use serde_json::{Value, json};
use std::time::Duration;

pub const SHELL_WARNING: &str = "An agent with a shell that permit does not mediate can run \
                                 `permit` as you, and accept its own requests.";
pub const NO_ANCHOR: &str =
    "with no `anchor_url` under [store], a rollback of the database would go unnoticed";
const ALARMS_SHOWN: usize = 5;

pub fn run(context: &Context) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let (overview, alarms) = (owner.status()?, audit::alarms(owner.home())?);
    let (verifiers, member) = (models::verifiers(&owner)?, owner.community()?);
    let (unrun, in_words) = (owner.calls_not_repeated()?, crate::review::not_repeated(&owner)?);
    output.result(
        || {
            let mut all = as_json(&owner, &overview, &verifiers, &alarms);
            let community = member.as_ref().map(crate::community::as_json).into();
            let unrun = unrun.iter().map(ToString::to_string).collect();
            let more = [("community".into(), community), ("accepted_not_run".into(), unrun)];
            all.as_object_mut().into_iter().for_each(|all| all.extend(more.clone()));
            all
        },
        || {
            let sections = [
                store(&owner, &overview),
                Vec::from_iter(in_words),
                servers(&overview.servers, output),
                gate(&owner.config().gate, output),
                models::as_text(&owner.config().models, &verifiers, output),
                surfaces::as_text(owner.config(), output),
                member.iter().map(|member| crate::community::summary(member, output)).collect(),
                raised(&alarms, "; run `permit audit verify`", output),
            ];
            sections
                .into_iter()
                .map(lines)
                .filter(|text| !text.is_empty())
                .collect::<Vec<_>>()
                .join("\n")
        },
    )
}

fn store(owner: &Owner, overview: &Overview) -> Vec<String> {
    let Overview { typed, confirmed, withdrawn, untrusted, untrusted_bytes, .. } = overview;
    let home = owner.home();
    let answer = if overview.open_panes > 0 { " (`permit review` answers them)" } else { "" };
    let place = match (owner.config().store.url.is_some(), notices_rollback(owner)) {
        (false, _) => inert_path(&home.database_path()),
        (true, true) => "PostgreSQL, anchored in a second database".into(),
        (true, false) => format!("PostgreSQL; {NO_ANCHOR}"),
    };
    let evicted = [("notes", overview.evicted_note), ("pastes", overview.evicted_paste)];
    let evicted = evicted.into_iter().filter_map(|(what, last)| {
        Some(format!("; the quota has evicted the {what} up to {}", last?))
    });
    let size = HumanBytes(*untrusted_bytes).to_string() + &String::from_iter(evicted);
    let user = if home.is_owner() { String::new() } else { format!(", as user {}", home.user()) };
    vec![
        format!("Home       {}{user}", inert_path(home.root())),
        format!("Settings   {}", inert_path(&home.config_path())),
        format!("Store      {place}"),
        format!("Readable   {typed} typed, {confirmed} confirmed, {withdrawn} withdrawn"),
        format!("Untrusted  {}, {size}", counted(untrusted, "block")),
        format!("Panes      {} open{answer}", overview.open_panes),
        format!("Log        {}", counted(overview.log_size, "record")),
        format!("Key        {}", line(&overview.verifier_key)),
    ]
}

fn servers(servers: &[ServerOverview], output: Output) -> Vec<String> {
    let mut text = vec![output.paint(BOLD, "Servers")];
    if servers.is_empty() {
        text.push("  none: `permit init FILE` adopts a host's".into());
    }
    for server in servers {
        let state = match server.pinned {
            true => counted(server.tools.len(), "tool"),
            false => {
                "not started yet; its tools are pinned when the gateway first starts it".into()
            }
        };
        text.push(format!("  {}: {state}", line(&server.name)));
        let tool =
            |(name, is_data): &(String, bool)| format!("    {:9}  {}", class(*is_data), line(name));
        text.extend(server.tools.iter().map(tool));
        text.extend(server.exposed_home.iter().map(|it| format!("    warning: {}", line(it))));
        for name in &server.unknown_tools {
            text.push(format!(
                "    warning: permit.toml names {}, which it does not offer",
                line(name)
            ));
        }
    }
    text
}

fn gate(gate: &Gate, output: Output) -> Vec<String> {
    let switch = |on| if on { "on" } else { "off" };
    let deciders: Vec<_> = gate.deciders.iter().map(DeciderConfig::kind).collect();
    vec![
        output.paint(BOLD, "Gate"),
        format!("  deciders           {}", deciders.join(", then ")),
        format!("  wait               {}", span(gate.wait)),
        format!("  expire             {}", span(gate.expire)),
        format!("  typed_for          {}", span(gate.typed_for)),
        format!("  lease              {}", gate.lease.map_or("off".into(), span)),
        format!("  first_use          {}", switch(gate.first_use)),
        format!("  strict_data_tools  {}", switch(gate.strict_data_tools)),
        format!("  elicitation        {}", switch(gate.elicitation)),
    ]
}

/// `advice` ends their title.
pub fn raised(alarms: &[Alarm], advice: &str, output: Output) -> Vec<String> {
    if alarms.is_empty() {
        return Vec::new();
    }
    let title = format!("{}, latest first{advice}", counted(alarms.len(), "alarm"));
    let mut text = vec![output.paint(RED, &title)];
    let one = |alarm: &Alarm| format!("  {}  {}", local_time(alarm.time_ms), line(&alarm.message));
    text.extend(alarms.iter().rev().take(ALARMS_SHOWN).map(one));
    if alarms.len() > ALARMS_SHOWN {
        text.push("  --json lists them all.".into());
    }
    text
}

fn as_json(owner: &Owner, overview: &Overview, verifiers: &[Verifier], alarms: &[Alarm]) -> Value {
    let (home, gate) = (owner.home(), &owner.config().gate);
    let servers = overview.servers.iter().map(|server| {
        let tool =
            |(name, is_data): &(String, bool)| json!({ "name": name, "class": class(*is_data) });
        json!({
            "name": server.name,
            "pinned": server.pinned,
            "tools": server.tools.iter().map(tool).collect::<Value>(),
            "unknown_tools": server.unknown_tools,
            "exposed_home": server.exposed_home,
        })
    });
    let deciders = gate.deciders.iter().map(|decider| json!({ "kind": decider.kind() }));
    let milliseconds = |span: Duration| u64::try_from(span.as_millis()).unwrap_or(u64::MAX);
    json!({
        "home": home.root().to_string_lossy(),
        "config": home.config_path().to_string_lossy(),
        "database": if owner.config().store.url.is_some() { "postgresql".into() } else { home.database_path().to_string_lossy().into_owned() },
        "notices_rollback": notices_rollback(owner),
        "user": owner.user(),
        "blocks": {
            "typed": overview.typed,
            "confirmed": overview.confirmed,
            "withdrawn": overview.withdrawn,
            "untrusted": overview.untrusted,
            "untrusted_bytes": overview.untrusted_bytes,
        },
        "open_panes": overview.open_panes,
        "log": { "size": overview.log_size, "verifier_key": overview.verifier_key },
        "servers": servers.collect::<Value>(),
        "gate": {
            "deciders": deciders.collect::<Value>(),
            "wait_ms": milliseconds(gate.wait),
            "expire_ms": milliseconds(gate.expire),
            "typed_for_ms": milliseconds(gate.typed_for),
            "lease_ms": gate.lease.map(milliseconds),
            "first_use": gate.first_use,
            "strict_data_tools": gate.strict_data_tools,
            "elicitation": gate.elicitation,
        },
        "models": models::as_json(&owner.config().models),
        "verifiers": verifiers.iter().map(Verifier::as_json).collect::<Value>(),
        "surfaces": surfaces::as_json(owner.config()),
        "alarms": alarms_json(alarms),
    })
}

pub fn alarms_json(alarms: &[Alarm]) -> Value {
    let one = |alarm: &Alarm| json!({ "time": timestamp(alarm.time_ms), "message": alarm.message });
    alarms.iter().map(one).collect()
}

fn notices_rollback(owner: &Owner) -> bool {
    owner.home().site().is_ok_and(permit_store::Site::notices_rollback)
}

fn class(is_data: bool) -> &'static str {
    if is_data { "data" } else { "sensitive" }
}

fn span(span: Duration) -> String {
    jiff::SignedDuration::try_from(span)
        .map_or_else(|_| format!("{span:?}"), |span| format!("{span:#}"))
}
