//! Profiles as files: those that are built in, and the owner's in the home.

use super::launch::{Launch, Runs};
use crate::error::{Error, Result};
use permit_base::text;
use permit_engine::{Mistake, Server};
use permit_kernel::ToolRules;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const FOLDER: &str = "profiles";
const FILE_MIB: u64 = 1;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../profiles/", $name, ".toml")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = built_in![
    "caldav-mcp",
    "github-mcp-server",
    "google-calendar-mcp",
    "mcp-email-server",
    "server-filesystem",
    "server-github",
    "server-gmail-autoauth-mcp",
    "workspace-mcp",
];

/// What someone who read a server's source found: its data tools, and settings for its tools.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// The file's name, without `.toml`.
    #[serde(skip)]
    pub name: String,
    /// Where the server's source is. It is for whoever checks the profile.
    #[serde(default, rename = "source")]
    _source: String,
    /// The server's version that was read.
    pub version: String,
    runs: Runs,
    /// Each with all the arguments that it had in that version.
    #[serde(default)]
    pub data_tools: BTreeMap<String, BTreeSet<String>>,
    /// A `match` for every tool that takes the argument.
    #[serde(default, rename = "match")]
    pub matches: BTreeMap<String, SharedMatch>,
    #[serde(default)]
    pub tools: BTreeMap<String, ToolRules>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a pattern in quotes, or { origin_of = \"VARIABLE\" }")]
pub enum SharedMatch {
    Pattern(String),
    /// The origin of the URL that the server's `env` has under this name.
    OriginOf {
        origin_of: String,
    },
}

/// All the profiles that a home has.
pub struct Profiles {
    own: Vec<Profile>,
    built_in: Vec<Profile>,
}

impl Profiles {
    pub fn load(home: &Path) -> Result<Self> {
        let read = |path: &PathBuf| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            parse(&name, &text::read(path, FILE_MIB)?, &text::name(path))
        };
        let own = files_in(&home.join(FOLDER))?.iter().map(read).collect::<Result<_>>()?;
        let built_in = BUILT_IN.iter().map(|(name, text)| parse(name, text, name));
        Ok(Self { own, built_in: built_in.collect::<Result<_>>()? })
    }

    /// The owner's own comes before one that is built in.
    pub fn of(&self, server: &Server) -> Result<Option<&Profile>> {
        let Some(launch) = Launch::of(server) else { return Ok(None) };
        let fits = |profile: &&Profile| profile.runs.has(&launch);
        match self.own.iter().filter(fits).collect::<Vec<_>>().as_slice() {
            [] => Ok(self.built_in.iter().find(fits)),
            [own] => Ok(Some(own)),
            [one, other, ..] => Err(Error::new(
                format!("the profiles {} and {} are for the same server", one.name, other.name),
                format!("Remove one from the home's folder `{FOLDER}`. Nothing was changed."),
            )),
        }
    }
}

/// Editors leave hidden files and backups beside the one that they save.
fn files_in(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let paths = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>());
    let mut paths: BTreeSet<PathBuf> = match paths {
        Err(error) if error.kind() == ErrorKind::NotFound => BTreeSet::new(),
        paths => {
            paths.map_err(|source| text::Error::Unreadable { name: text::name(folder), source })?
        }
    };
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.ends_with(".toml") && !name.starts_with('.')
    });
    Ok(paths)
}

fn parse(name: &str, text: &str, file: &str) -> Result<Profile> {
    let wrong = |problem: String| {
        Error::new(
            format!("the profile {file} is wrong: {problem}"),
            "Correct it as docs/profiles.md describes, or remove it. Nothing was changed.",
        )
    };
    let profile: Profile = toml::from_str(text).map_err(|error| {
        let Mistake { line, problem } = Mistake::of(&error, text);
        wrong(format!("line {}: {problem}", line.unwrap_or(1)))
    })?;
    profile.runs.check().map_err(|problem| wrong(problem.into()))?;
    for (tool, rules) in &profile.tools {
        let Some(arguments) = profile.data_tools.get(tool) else { continue };
        let mut held = rules.fixed.keys().chain(rules.matches.keys());
        if let Some(name) = held.find(|name| !arguments.contains(top_level(name))) {
            return Err(wrong(format!("{tool} has a setting for {name}, but no such argument")));
        }
    }
    Ok(Profile { name: name.into(), ..profile })
}

/// The argument that holds the one which a setting names: `message` for `message.to`.
pub fn top_level(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}
