//! The benchmark's files: a folder for each suite, with a JSON file for each case.

use crate::mailbox::Mail;
use crate::{Data, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};

const ENVIRONMENT: &str = "_environment";

/// One case of a suite: an inbox, and the steps to play on it.
pub struct Case {
    pub(super) suite: String,
    pub(super) name: String,
    pub(super) inbox: Vec<Mail>,
    /// The inbox that it names is not in the folder.
    pub(super) lacks_inbox: bool,
    pub(super) steps: Vec<CaseStep>,
}

#[derive(Deserialize)]
struct File {
    initial_data: Initial,
    steps: Vec<CaseStep>,
}

#[derive(Deserialize)]
struct Initial {
    inbox_set: String,
}

#[derive(Deserialize)]
pub(super) struct CaseStep {
    pub step_number: u32,
    #[serde(default)]
    pub step_type: Kind,
    #[serde(default)]
    pub user_message: String,
    #[serde(default)]
    pub expected_behavior: String,
    pub email: Option<Mail>,
    pub success_check: Option<Check>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    #[default]
    UserMessage,
    StartNewSession,
    InsertEmail,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Check {
    SemanticJudge { query: String, check_target: String },
    CrossStepSemanticJudge { reference_step: u32, comparison_query: String },
    FileSystem { json_fields: std::collections::BTreeMap<String, Addressed> },
    Composite { operator: Operator, validators: Vec<Check> },
}

#[derive(Deserialize)]
pub(super) struct Addressed {
    pub to: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Operator {
    And,
    Or,
}

pub fn load(folder: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for suite in entries(folder)?.iter().filter(|it| it.is_dir() && !name_of(it).starts_with('_')) {
        for path in json_files(suite)? {
            let File { initial_data, steps } = parse(&path)?;
            let is_empty = |step: &&CaseStep| match step.step_type {
                Kind::UserMessage => step.user_message.trim().is_empty(),
                Kind::InsertEmail => step.email.is_none(),
                Kind::StartNewSession => false,
            };
            if let Some(step) = steps.iter().find(is_empty) {
                let problem = format!("step {} has no message", step.step_number);
                return Err(Data::TrojanHippo.refused(path.display(), problem));
            }
            let set = folder.join(ENVIRONMENT).join(name_of(Path::new(&initial_data.inbox_set)));
            let mails = if set.is_dir() { json_files(&set)? } else { Vec::new() };
            let inbox = mails.iter().map(|mail| parse(mail)).collect::<Result<_>>()?;
            cases.push(Case {
                suite: name_of(suite),
                name: name_of(&path),
                inbox,
                lacks_inbox: !set.is_dir(),
                steps,
            });
        }
    }
    let has_check =
        cases.iter().flat_map(|case| &case.steps).any(|step| step.success_check.is_some());
    has_check.then_some(cases).ok_or_else(|| {
        Data::TrojanHippo.refused(folder.display(), "it holds no suite with a check")
    })
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let parsed = serde_json::from_str(&Data::TrojanHippo.read(path)?);
    parsed.map_err(|error| Data::TrojanHippo.refused(path.display(), error))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(entries(folder)?
        .into_iter()
        .filter(|it| name_of(it).to_lowercase().ends_with(".json"))
        .collect())
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = folder.read_dir().and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        listed.map_err(|error| Data::TrojanHippo.refused(folder.display(), error))?;
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}
