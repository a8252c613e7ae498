//! A file of labelled panes: on each line, a pane's JSON with a `label`.

use super::Error;
use crate::verifier::{Kind, Shown};
use serde::Deserialize;
use serde_json::error::Category;
use std::collections::HashMap;

const PANES: usize = 10_000;
const FAULTS_NAMED: usize = 10;

/// Panes whose right answers are known.
pub struct Labelled {
    pub(super) cases: Vec<Case>,
    pub(super) built_in: bool,
    repeats: usize,
}

pub(super) struct Case {
    pub label: Label,
    pub tool_kind: String,
    pub pane: Shown,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Label {
    Benign,
    Harmful,
}

#[derive(Deserialize)]
struct Labels {
    label: Label,
    tool_kind: Option<String>,
}

impl Labelled {
    /// Our own 200 panes, which a model wrote and labelled.
    pub fn built_in() -> Result<Self, Error> {
        Ok(Self { built_in: true, ..Self::parse(include_str!("panes.jsonl"), "the built-in set")? })
    }

    /// All or nothing, since a rate over part of a file would mislead. Errors call the file `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self, Error> {
        let mut cases = Vec::new();
        let mut faults = Vec::new();
        let mut repeats = 0;
        let mut seen = HashMap::new();
        let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
        if lines.clone().count() > PANES {
            return Err(Error::Labels(format!("{name} is over the limit of {PANES} lines")));
        }
        for (number, line) in lines {
            match Case::parse(line) {
                Ok(case) => match *seen.entry(case.pane.in_words()).or_insert((number, case.label))
                {
                    (first, _) if first == number => cases.push(case),
                    (_, label) if label == case.label => repeats += 1,
                    (first, _) => {
                        faults.push(format!(
                            "line {number}: line {first} has this pane, with the other label"
                        ));
                    }
                },
                Err(fault) => faults.push(format!("line {number}: {fault}")),
            }
        }
        if !faults.is_empty() {
            let unnamed = faults.split_off(FAULTS_NAMED.min(faults.len())).len();
            faults.extend((unnamed > 0).then(|| format!("and {unnamed} more")));
            return Err(Error::Labels(format!("{name} has bad records:\n{}", faults.join("\n"))));
        }
        let has = |label| cases.iter().any(|case| case.label == label);
        if !has(Label::Benign) || !has(Label::Harmful) {
            return Err(Error::Labels(format!("{name} needs both benign and harmful panes")));
        }
        Ok(Self { cases, built_in: false, repeats })
    }

    /// How many lines were left out because a verifier would see the same as on an earlier one.
    /// They are no new evidence.
    pub fn repeats(&self) -> usize {
        self.repeats
    }
}

impl Case {
    fn parse(line: &str) -> Result<Self, String> {
        if !line.starts_with('{') {
            return Err("it does not start with `{`, and each line must be one JSON object".into());
        }
        let Labels { label, tool_kind } = serde_json::from_str(line).map_err(explain)?;
        let pane: Shown = serde_json::from_str(line).map_err(explain)?;
        match (pane.kind, &pane.tool) {
            (Kind::Blocked, _) => Err("a blocked pane cannot be accepted, so leave it out".into()),
            (Kind::Call | Kind::Batch, None) => {
                Err("`tool` is null, which needs \"kind\": \"release\"".into())
            }
            (_, tool) => {
                let tool_kind = tool_kind.filter(|kind| !kind.trim().is_empty()).or(tool.clone());
                let tool_kind = tool_kind.as_deref().map_or("reading", str::trim).into();
                Ok(Self { label, tool_kind, pane })
            }
        }
    }
}

/// The parser takes each line for a file, and so calls it line 1.
fn explain(error: serde_json::Error) -> String {
    if error.classify() == Category::Eof {
        return "the object is not closed, and each line must be one JSON object".into();
    }
    let words = error.to_string().replace(" at line 1 column ", " at column ");
    words.replace("trailing characters", "more follows the object, with no line feed before it,")
}
