//! What a profile has for one configured server.

use super::file::{Profile, SharedMatch, top_level};
use crate::error::{Error, Result};
use crate::init::draft::Setting;
use permit_engine::Server;
use permit_gateway::Probed;
use permit_kernel::{Match, ToolRules};
use std::collections::{BTreeMap, BTreeSet};
use url::Url;

/// A URL with no scheme or host, which stays on whatever server it is resolved against.
const PATH_ONLY: &str = "(/[A-Za-z0-9._~%@:+=,-]+)+/?";

#[derive(Default)]
pub struct Additions {
    /// Those that the server does not list yet.
    pub data_tools: Vec<String>,
    pub settings: Vec<Setting>,
    /// What the owner should know of them. None quotes a value of the server's `env`.
    pub notes: Vec<String>,
    /// Why any of the profile's data tools is not among them.
    pub held_back: Vec<String>,
}

/// `offered` is the server's own list of tools, if it gave one. It can only take away.
pub fn of(profile: &Profile, server: &Server, offered: Option<&[Probed]>) -> Result<Additions> {
    let mut additions = Additions::default();
    let shared = shared_matches(profile, server, &mut additions.notes);
    for (tool, arguments) in tools(profile, offered) {
        let mut rules = profile.tools.get(tool).cloned().unwrap_or_default();
        rules.matches = shared.clone().into_iter().chain(rules.matches).collect();
        if let Some(arguments) = &arguments {
            rules.fixed.retain(|name, _| arguments.contains(name));
            rules.matches.retain(|name, _| arguments.contains(top_level(name)));
        }
        let judged = profile.data_tools.get(tool).filter(|_| !server.data_tools.contains(tool));
        if let Some(judged) = judged {
            let mut unknown = arguments.iter().flatten().filter(|name| !judged.contains(*name));
            let reason =
                unknown.next().map(|name| format!("the profile does not know its `{name}`"));
            match reason.or_else(|| overridden(&rules, server.tools.get(tool))) {
                Some(reason) => {
                    additions.held_back.push(format!("{tool} stays sensitive: {reason}"))
                }
                None => additions.data_tools.push(tool.clone()),
            }
        }
        additions.settings.extend(settings(tool, &rules)?);
    }
    if offered.is_none() {
        additions.notes.push("not compared with the server's own list of tools".into());
    }
    Ok(additions)
}

/// The server's tools, or else those that the profile names, with their arguments where known.
fn tools<'a>(
    profile: &'a Profile,
    offered: Option<&'a [Probed]>,
) -> BTreeMap<&'a String, Option<BTreeSet<String>>> {
    match offered {
        Some(offered) => {
            let arguments = |tool: &Probed| tool.arguments.iter().cloned().collect();
            offered.iter().map(|tool| (&tool.name, Some(arguments(tool)))).collect()
        }
        None => {
            let named = profile.tools.keys().chain(profile.data_tools.keys());
            named.map(|tool| (tool, profile.data_tools.get(tool).cloned())).collect()
        }
    }
}

/// A data tool may be harmless only because of what the profile fixes.
fn overridden(rules: &ToolRules, owners: Option<&ToolRules>) -> Option<String> {
    let differs =
        |(name, value): &(&String, _)| rules.fixed.get(*name).is_some_and(|it| it != *value);
    let (name, _) = owners?.fixed.iter().find(differs)?;
    Some(format!("permit.toml fixes `{name}` to another value than the profile"))
}

fn shared_matches(
    profile: &Profile,
    server: &Server,
    notes: &mut Vec<String>,
) -> BTreeMap<String, Match> {
    let mut resolve = |argument: &str, shared: &SharedMatch| match shared {
        SharedMatch::Pattern(pattern) => Match::Pattern(pattern.clone()),
        SharedMatch::OriginOf { origin_of } => {
            match server.env.get(origin_of).and_then(|url| written_origin(url)) {
                Some(origin) => {
                    notes.push(format!("`{argument}` must stay on the host of {origin_of}"));
                    Match::Origin { origin }
                }
                None => {
                    notes.push(format!(
                        "`{argument}` takes only a path, since `env` does not write out the host \
                         of {origin_of}"
                    ));
                    Match::Pattern(PATH_ONLY.into())
                }
            }
        }
    };
    profile.matches.iter().map(|(name, shared)| (name.clone(), resolve(name, shared))).collect()
}

/// A `${VARIABLE}` is read only when the server starts, so before the path it could be any host.
fn written_origin(url: &str) -> Option<String> {
    let written = match url.split_once("${") {
        Some((before, _)) if before.matches('/').count() < 3 => return None,
        Some((before, _)) => before,
        None => url,
    };
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}

/// One for each list, and one for each argument of `fixed` and `match`.
fn settings(tool: &str, rules: &ToolRules) -> Result<Vec<Setting>> {
    let unwritable = |error: &dyn std::fmt::Display| {
        Error::new(
            format!("a profile's settings for {tool} cannot be written: {error}"),
            "Correct the profile. Nothing was changed.",
        )
    };
    let setting = |keys: &[&str], value: &toml::Value| {
        let keys = ["tools", tool].iter().chain(keys).map(ToString::to_string).collect();
        Ok(Setting { keys, value: value.to_string().parse().map_err(|error| unwritable(&error))? })
    };
    let mut settings = Vec::new();
    for (key, value) in &toml::Table::try_from(rules).map_err(|error| unwritable(&error))? {
        match value {
            toml::Value::Table(arguments) => {
                settings.extend(arguments.iter().map(|(name, value)| setting(&[key, name], value)));
            }
            _ if key == "keep" && rules.keep.is_empty() => {}
            _ => settings.push(setting(&[key], value)),
        }
    }
    settings.into_iter().collect()
}
