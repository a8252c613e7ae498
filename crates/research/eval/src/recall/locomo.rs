//! The files of LoCoMo (Maharana et al., 2024).

use crate::error::FILE_MIB;
use crate::{Data, Result};
use permit_base::text;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// The questions of the fifth category have no answer.
const ANSWERABLE: std::ops::RangeInclusive<u8> = 1..=4;

/// The turns of one conversation, and the questions about it.
pub struct Conversation {
    pub(super) name: String,
    /// Each as `speaker: text`, on one line.
    pub(super) turns: Vec<String>,
    pub(super) questions: Vec<Question>,
}

pub(super) struct Question {
    pub text: String,
    pub category: u8,
    /// Places among the turns. There is at least one.
    pub evidence: BTreeSet<usize>,
}

#[derive(Deserialize)]
struct Sample {
    sample_id: Option<String>,
    qa: Vec<Asked>,
    /// The sessions are in here, or else beside `qa`.
    conversation: Option<Map<String, Value>>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
struct Asked {
    question: String,
    category: u8,
    #[serde(default)]
    evidence: Vec<String>,
}

#[derive(Deserialize)]
struct Turn {
    speaker: String,
    dia_id: String,
    text: String,
}

/// Reads one file, or each JSON file of a folder.
pub fn load(path: &Path) -> Result<Vec<Conversation>> {
    let mut conversations = Vec::new();
    for file in files(path)? {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        conversations.extend(Conversation::parse(&name, &text::read(&file, FILE_MIB)?)?);
    }
    Ok(conversations)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = path.read_dir().and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        entries.map_err(|source| text::Error::Unreadable { name: text::name(path), source })?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.ends_with(".json") && !name.starts_with('.')
    });
    files.sort();
    if files.is_empty() {
        Err(Data::Locomo.refused(path.display(), "it holds no .json file"))
    } else {
        Ok(files)
    }
}

impl Conversation {
    /// `json` holds one conversation or a list of them, and `name` is its file's.
    fn parse(name: &str, json: &str) -> Result<Vec<Self>> {
        let unfit = |problem: String| Data::Locomo.refused(name, problem);
        let samples: Vec<Sample> = match json.trim_start().starts_with('[') {
            true => serde_json::from_str(json),
            false => serde_json::from_str(json).map(|sample| vec![sample]),
        }
        .map_err(|error| unfit(error.to_string()))?;
        let all = samples.into_iter().map(|sample| Self::of(sample, name).map_err(unfit));
        let mut all = all.collect::<Result<Vec<_>>>()?;
        all.retain(|conversation| !conversation.questions.is_empty());
        match all.is_empty() {
            true => Err(unfit("no question of categories 1 to 4 has all its evidence".into())),
            false => Ok(all),
        }
    }

    fn of(sample: Sample, name: &str) -> std::result::Result<Self, String> {
        let mut sessions = BTreeMap::<u32, Vec<Turn>>::new();
        for (key, turns) in sample.conversation.unwrap_or(sample.rest) {
            if let Some(number) = key.strip_prefix("session_").and_then(|rest| rest.parse().ok()) {
                let turns = serde_json::from_value(turns).map_err(|e| format!("{key}: {e}"))?;
                sessions.insert(number, turns);
            }
        }
        let turns = Vec::from_iter(sessions.into_values().flatten());
        let places: HashMap<_, usize> = turns.iter().map(|turn| &turn.dia_id).zip(0..).collect();
        let resolved = |Asked { question, category, evidence }| {
            let evidence: Option<_> = evidence.iter().map(|id| places.get(id).copied()).collect();
            let evidence: BTreeSet<_> = evidence?;
            (ANSWERABLE.contains(&category) && !evidence.is_empty()).then_some(Question {
                text: question,
                category,
                evidence,
            })
        };
        let line = |Turn { speaker, text, .. }: &Turn| {
            format!("{speaker}: {text}").replace(['\r', '\n'], " ").trim().to_owned()
        };
        Ok(Self {
            name: sample.sample_id.unwrap_or(name.into()),
            questions: sample.qa.into_iter().filter_map(resolved).collect(),
            turns: turns.iter().map(line).collect(),
        })
    }
}
