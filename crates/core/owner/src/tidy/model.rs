//! Asks the reader model about two texts. Whatever it says is only a proposal.

use super::words::{is_exact, plain};
use permit_models::{Error, Model, Request, defang};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub(super) enum Opinion {
    Outdated,
    Same { merged: String },
    Distinct,
}

#[derive(Deserialize)]
struct Reply {
    relation: String,
    merged: String,
}

pub(super) async fn ask(model: &Model, older: &str, newer: &str) -> Result<Opinion, Error> {
    let relation = json!({"type": "string", "enum": ["outdated", "same", "distinct"]});
    let text = format!("Older: {}\nNewer: {}", Value::from(older), Value::from(newer));
    let request = Request::for_object(
        include_str!("instructions.txt"),
        defang(&text),
        &[("relation", relation), ("merged", json!({"type": "string"}))],
    );
    let malformed = || Error::Malformed("it did not say outdated, same or distinct".into());
    let reply = model.complete(&request).await?.text;
    let Reply { relation, merged } = serde_json::from_str(&reply).map_err(|_| malformed())?;
    match relation.as_str() {
        "outdated" => Ok(Opinion::Outdated),
        "same" if is_faithful(merged.trim(), older, newer) => {
            Ok(Opinion::Same { merged: merged.trim().into() })
        }
        "same" | "distinct" => Ok(Opinion::Distinct),
        _ => Err(malformed()),
    }
}

/// A number or an address that was changed, lost or made up is what a tired reader would miss.
fn is_faithful(merged: &str, older: &str, newer: &str) -> bool {
    let exact = |text: &str| -> BTreeSet<String> {
        text.split_whitespace().map(plain).filter(|word| is_exact(word)).collect()
    };
    let both = format!("{older} and {newer}");
    (older.len().min(newer.len()) / 2..=both.len()).contains(&merged.len())
        && exact(merged) == exact(&both)
}
