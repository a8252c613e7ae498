//! How much of a question's evidence `recall` finds, beside plain FTS5.

mod baseline;
mod locomo;

pub(crate) use locomo::{Conversation, load};

use crate::Result;
use baseline::Fts5;
use permit_owner::{Home, Owner};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

/// The blocks that count for a question.
pub const TOP: usize = 10;

/// The scores over all questions, by conversation and by category.
#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub all: Scores,
    pub conversations: Vec<Part>,
    pub categories: Vec<Part>,
}

/// The scores of one conversation or category.
#[derive(Debug, Serialize)]
pub struct Part {
    pub name: String,
    #[serde(flatten)]
    pub scores: Scores,
}

/// The mean share of a question's evidence that each search finds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Scores {
    pub questions: usize,
    pub fts5: f64,
    pub no_model: f64,
    /// `None` if no model was given.
    pub hybrid: Option<f64>,
}

/// Each conversation gets a throwaway home. `model` is the absolute path of an embedding model.
pub(crate) fn measure(
    conversations: &[Conversation],
    model: Option<&Path>,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Report> {
    let (mut parts, mut categories) = (Vec::new(), BTreeMap::<u8, Vec<Scores>>::new());
    for (done, conversation) in (0..).zip(conversations) {
        progress(done, conversations.len() as u64);
        let scores = ask(conversation, model)?;
        parts.push(Part { name: conversation.name.clone(), scores: mean(&scores) });
        for (question, scores) in conversation.questions.iter().zip(scores) {
            categories.entry(question.category).or_default().push(scores);
        }
    }
    let part = |(category, scores): (&u8, &Vec<_>)| Part {
        name: category.to_string(),
        scores: mean(scores),
    };
    Ok(Report {
        all: mean(&Vec::from_iter(categories.values().flatten().copied())),
        conversations: parts,
        categories: categories.iter().map(part).collect(),
    })
}

/// The scores of each question.
fn ask(
    Conversation { turns, questions, .. }: &Conversation,
    model: Option<&Path>,
) -> Result<Vec<Scores>> {
    let folder = tempfile::tempdir()?;
    let home = Home::locate(Some(folder.path().into()))?;
    let plain = Owner::open(&home, "eval")?;
    let ids = Vec::from_iter(plain.add(turns)?.iter().map(ToString::to_string));
    let hybrid = model.map(|model| with_model(&home, model)).transpose()?;
    let baseline = Fts5::of(turns)?;

    let mut scores = Vec::new();
    for question in questions {
        let share = |found: Vec<usize>| {
            let hits = question.evidence.iter().filter(|place| found.contains(place));
            hits.count() as f64 / question.evidence.len() as f64
        };
        let recall = |owner: &Owner| -> Result<f64> {
            let found = owner.recall(&question.text, TOP)?.into_iter();
            Ok(share(found.filter_map(|block| ids.iter().position(|id| *id == block.id)).collect()))
        };
        scores.push(Scores {
            questions: 1,
            fts5: share(baseline.search(&question.text, TOP)?),
            no_model: recall(&plain)?,
            hybrid: hybrid.as_ref().map(recall).transpose()?,
        });
    }
    Ok(scores)
}

fn with_model(home: &Home, model: &Path) -> Result<Owner> {
    // A JSON string is a TOML string too.
    let folder = serde_json::Value::from(model.to_string_lossy());
    std::fs::write(home.config_path(), format!("[memory]\nembedding_model = {folder}\n"))?;
    Ok(Owner::open(home, "eval")?)
}

fn mean(scores: &[Scores]) -> Scores {
    let count = scores.len() as f64;
    Scores {
        questions: scores.len(),
        fts5: scores.iter().map(|one| one.fts5).sum::<f64>() / count,
        no_model: scores.iter().map(|one| one.no_model).sum::<f64>() / count,
        hybrid: scores.iter().map(|one| one.hybrid).sum::<Option<f64>>().map(|sum| sum / count),
    }
}
