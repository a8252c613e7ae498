//! Whether a confirmed lesson is worth sharing, and fit to be.

use crate::{Owner, Result};
use permit_member::{TEXT_BYTES, hygiene};
use permit_models::{Model, Request, defang};
use permit_search::{stems, terms};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fmt;

const OPENERS: [&str; 11] = [
    "when", "whenever", "if", "to", "before", "after", "unless", "always", "never", "avoid",
    "prefer",
];
const FIRST_PERSON: [&str; 8] = ["i", "me", "my", "mine", "we", "us", "our", "ours"];
const SECRETS: [&str; 7] = ["password", "passcode", "passphrase", "pin", "secret", "token", "key"];
const FEWEST_WORDS: usize = 5;
/// So many digits in one word make it a ticket, an account or a date.
const DIGITS_OF_AN_ID: usize = 4;
/// The share of their words that two texts have in common, if they say the same.
const ALIKE: f64 = 0.9;
const COMPARED: u32 = 20;

/// Why a lesson stays at home.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Unfit {
    NoCommunity,
    /// With what it seems to hold.
    Private(String),
    Specific,
    Duplicate,
    TooLong,
    NoConsent,
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCommunity => write!(f, "this home is in no community"),
            Self::Private(what) => write!(f, "it seems to hold {what}"),
            Self::Specific => write!(f, "it is about one case"),
            Self::Duplicate => write!(f, "the community has it already"),
            Self::TooLong => write!(f, "it is over a community's limit of {TEXT_BYTES} bytes"),
            Self::NoConsent => write!(f, "there was no consent to publish it"),
        }
    }
}

/// With no model, only English can be told for advice.
pub(super) fn is_advice(text: &str) -> bool {
    terms(text).len() >= FEWEST_WORDS && is_advice_begun(text)
}

/// Whether its first word, past a bullet or a list's number, opens advice.
pub(super) fn is_advice_begun(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.next().is_some_and(|first| OPENERS.iter().any(|it| it.eq_ignore_ascii_case(first)))
}

pub(super) async fn unfit(owner: &Owner, text: &str, unsent: &[String]) -> Result<Option<Unfit>> {
    let similar = owner.memory.community_view().with(|member| {
        let replica = member.replica();
        Ok([replica.search_promoted(text, COMPARED)?, replica.search_candidates(text, COMPARED)?]
            .concat())
    });
    let Some(similar) = similar? else { return Ok(Some(Unfit::NoCommunity)) };
    if let Some(unfit) = by_rules(text, &owner.config().memory.declared) {
        return Ok(Some(unfit));
    }
    // A disputed item may be a poisoned variant, and must not keep the true one out.
    let undisputed = similar.into_iter().filter(|listed| listed.item.dispute.is_none());
    let mut known =
        undisputed.filter_map(|listed| Some(listed.text?.text)).chain(unsent.iter().cloned());
    if known.any(|other| are_alike(text, &other)) {
        return Ok(Some(Unfit::Duplicate));
    }
    match &owner.config().models.reader {
        Some(config) => by_model(&Model::new(config)?, text).await,
        None if terms(text).iter().any(|word| SECRETS.contains(&&**word)) => {
            Ok(Some(Unfit::Private("a secret".into())))
        }
        None => Ok((!is_advice(text)).then_some(Unfit::Specific)),
    }
}

fn by_rules(text: &str, declared: &BTreeSet<String>) -> Option<Unfit> {
    if text.len() > TEXT_BYTES {
        return Some(Unfit::TooLong);
    }
    if let Some(what) = hygiene::warnings(text).into_iter().next() {
        return Some(Unfit::Private(what));
    }
    if declared.iter().any(|value| text.to_lowercase().contains(&value.to_lowercase())) {
        return Some(Unfit::Private("one of your declared values".into()));
    }
    let is_id = |word: &str| word.chars().filter(|it| it.is_numeric()).count() >= DIGITS_OF_AN_ID;
    let is_personal = terms(text).iter().any(|word| FIRST_PERSON.contains(&&**word));
    (is_personal || text.split_whitespace().any(is_id)).then_some(Unfit::Specific)
}

fn are_alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| BTreeSet::from_iter(stems(text)));
    a.intersection(&b).count() as f64 >= ALIKE * a.union(&b).count() as f64
}

/// Only a clear `general` lets it through.
async fn by_model(model: &Model, text: &str) -> Result<Option<Unfit>> {
    let kind = json!({"type": "string", "enum": ["general", "specific", "private"]});
    let request = Request::for_object(
        include_str!("screen.txt"),
        defang(&format!("Note: {}", Value::from(text))),
        &[("kind", kind)],
    );
    if !model.fits(&request) {
        return Ok(Some(Unfit::Specific));
    }
    let reply: Value =
        serde_json::from_str(&model.complete(&request).await?.text).unwrap_or_default();
    Ok(match reply.get("kind").and_then(Value::as_str) {
        Some("general") => None,
        Some("private") => Some(Unfit::Private("something private".into())),
        _ => Some(Unfit::Specific),
    })
}
