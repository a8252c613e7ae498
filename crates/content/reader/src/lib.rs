//! Answers the agent's queries from untrusted text, which the agent itself never sees.
//!
//! There are two readers. [`read`] is the built-in one, which needs no model. It cuts its input into
//! fields, and answers only with a value that accounts for every word of the question and has no
//! rival; otherwise it gives no answer. [`model::read`] asks a model, whose programs run in a sandbox.
//!
//! The query and the input may both be hostile, so all work is bounded.

mod amount_due;
mod boolean;
mod choice;
mod corrections;
mod count;
mod dates;
mod extract;
mod fields;
mod input;
mod language;
mod lines;
mod list;
pub mod model;
mod numbers;
mod passage;
mod path;
mod prose;
mod question;
mod ranking;
mod rows;
mod units;
mod vocabulary;

use fields::Fields;
use input::Document;
use jiff::tz::TimeZone;
use permit_kernel::{Datum, Kind, Payload, Query};
use question::Question;
use serde_json::Value;

/// The built-in reader's answer, and where it came from.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    pub value: Value,
    /// The places in `blocks` of those that the value came from, in order.
    pub used: Vec<usize>,
}

/// The nodes that `path` selects, for a pane to say where an answer was taken. None if it fails.
pub fn select_path<'a>(path: &str, document: &'a serde_json::Value) -> Vec<&'a serde_json::Value> {
    path::Path::parse(path).and_then(|path| path.nodes(document)).unwrap_or_default()
}

/// Whether `path` is a JSONPath within the limits. The error depends on the path alone.
pub fn check_path(path: &str) -> Result<(), String> {
    path::Path::parse(path).map(drop)
}

/// Whether `reason`, an error of [`read`], says only that some of the question's words are not in
/// the input. The same may be said there in other words.
pub fn lacked_words(reason: &str) -> bool {
    reason.contains(ranking::NOT_FOUND)
}

/// Answers `query` from `blocks`, for a user in `zone`. The error names the cause and the next
/// step. It may tell of the blocks' content, so it is for the user only.
pub fn read(query: &Query, blocks: &[&Payload], zone: &TimeZone) -> Result<Found, String> {
    let path = query.path.as_deref().map(path::Path::parse).transpose()?;
    let mut documents = input::load(blocks, query.from.is_empty())?;
    let Some(path) = path else {
        if !query.fields.is_empty() {
            return rows::find(query, &input::for_reading(documents)?, zone);
        }
        let question = Question::of(query, zone);
        question.check()?;
        return answer(&question, &input::for_reading(documents)?);
    };
    if path.expects_rows() && path.select(&documents).is_err() {
        documents.iter_mut().for_each(Document::make_a_list);
    }
    let nodes = path.select(&documents)?;
    if !query.fields.is_empty() {
        return rows::from_matches(query, &nodes);
    }
    let is_list = query.wanted() == Some(Kind::List);
    let sole = nodes.first().filter(|(_, first)| nodes.iter().all(|(_, node)| node == first));
    match (query.wanted(), sole.filter(|_| path.is_singular())) {
        (None | Some(Kind::List), Some((block, node))) if !is_list || node.is_array() => {
            Ok(Found { value: (*node).clone(), used: vec![*block] })
        }
        (None, None) if path.is_singular() => {
            Err("the path has different values in several blocks; name one, or ask for a list"
                .into())
        }
        (None | Some(Kind::List), _) => {
            let elements = nodes.iter().flat_map(|(block, node)| {
                let array = node.as_array().filter(|_| path.is_singular());
                let elements = array.map_or(std::slice::from_ref(*node), Vec::as_slice);
                elements.iter().map(|element| (*block, element.clone()))
            });
            Ok(Found::list(elements))
        }
        (Some(Kind::Text), _) if nodes.iter().all(|(_, node)| node.is_null()) => {
            Err("the path holds null, which is no text; show the handle to see its shape".into())
        }
        (Some(Kind::Text), _) => {
            let texts = nodes.iter().map(|(block, node)| (*block, Datum::of(node).text));
            Ok(Found::lines(texts))
        }
        (Some(_), _) => from_matches(query, &nodes, zone),
    }
}

/// The kind that is asked for, from what a path has selected.
fn from_matches(
    query: &Query,
    nodes: &[(usize, &Value)],
    zone: &TimeZone,
) -> Result<Found, String> {
    let question = Question::of(query, zone);
    let is_number = query.wanted() == Some(Kind::Number);
    match nodes {
        [(block, Value::Array(all))] if is_number && question.asks_count => {
            return Ok(Found { value: all.len().into(), used: vec![*block] });
        }
        // The path has said which value is meant, so the question need not.
        [(_, node)] if !node.is_array() && !node.is_object() => {}
        _ if is_number
            && (question.asks_count || question.label_only != 0 || question.asks_sum()) =>
        {
            return Err("the built-in reader does not calculate, and counts only an array; give \
                        the path of one value, or set up [models.reader]"
                .into());
        }
        _ => {}
    }
    let selected = nodes.iter().map(|(block, node)| Document::Json(*block, (*node).clone()));
    answer(&question, &input::for_reading(selected.collect())?)
}

fn answer(question: &Question<'_>, documents: &[Document<'_>]) -> Result<Found, String> {
    let query = question.query;
    let fields = Fields::of(documents, question)?;
    let reply = question.words(&["reply"]);
    let counts = question.asks_count && query.path.is_none();
    let found = match query.wanted() {
        // With no word on where replies go, they go to the sender.
        Some(Kind::Email) if reply != 0 && reply & fields.present == 0 => {
            let words = query.question.to_lowercase().replace("reply", "sender");
            let sender = Query { question: words, ..query.clone() };
            extract::find(
                &Fields::of(documents, &Question::of(&sender, question.zone))?,
                Kind::Email,
            )
        }
        None | Some(Kind::Text | Kind::Number) if counts => count::find(&fields),
        None | Some(Kind::Text) if question.is_closed() => boolean::find(&fields),
        None | Some(Kind::Text) => passage::find(&fields, documents),
        Some(Kind::List) => list::find(&fields),
        Some(Kind::Boolean) => boolean::find(&fields),
        Some(Kind::Choice) => choice::find(&fields, &query.choices),
        Some(kind @ (Kind::Email | Kind::Url | Kind::Number | Kind::Date)) => {
            extract::find(&fields, kind)
        }
    }?;
    Ok(match query.wanted() {
        Some(Kind::Text) => Found { value: Datum::of(&found.value).text.into(), ..found },
        _ => found,
    })
}

impl Found {
    fn list(elements: impl IntoIterator<Item = (usize, Value)>) -> Self {
        let (used, elements) = split(elements);
        Self { value: Value::Array(elements), used }
    }

    fn lines(lines: impl IntoIterator<Item = (usize, String)>) -> Self {
        let (used, lines) = split(lines);
        Self { value: lines.join("\n").into(), used }
    }
}

fn split<T>(parts: impl IntoIterator<Item = (usize, T)>) -> (Vec<usize>, Vec<T>) {
    let (mut used, parts): (Vec<_>, _) = parts.into_iter().unzip();
    used.sort_unstable();
    used.dedup();
    (used, parts)
}
