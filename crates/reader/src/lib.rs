//! The built-in reader: search and extraction with no model.
//!
//! It cuts its input into fields, scores what each offers by where the question's words stand
//! around it, and answers only if one value wins. The query and the input may both be hostile, so
//! all work is bounded.

mod ballot;
mod boolean;
mod choice;
mod dates;
mod extract;
mod fields;
mod input;
mod lines;
mod list;
mod numbers;
mod passage;
mod path;
mod question;
mod vocabulary;

use fields::Fields;
use input::Document;
use permit_kernel::{Datum, Kind, Payload, Query};
use question::Question;
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    pub value: Value,
    /// The places in `blocks` of those that the value came from, in order.
    pub used: Vec<usize>,
}

/// Whether `path` is a JSONPath within the limits. The error depends on the path alone.
pub fn check_path(path: &str) -> Result<(), String> {
    path::Path::parse(path).map(drop)
}

/// Answers `query` from `blocks`. The error may tell of their content: it is for the user only.
pub fn read(query: &Query, blocks: &[&Payload]) -> Result<Found, String> {
    let path = query.path.as_deref().map(path::Path::parse).transpose()?;
    let mut documents = input::load(blocks, query.from.is_empty())?;
    let Some(path) = path else {
        return answer(query, &input::for_reading(documents)?);
    };
    if path.expects_rows() && path.select(&documents).is_err() {
        documents.iter_mut().for_each(Document::make_a_list);
    }
    let nodes = path.select(&documents)?;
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
        (Some(Kind::Text), _) => {
            let texts = nodes.iter().map(|(block, node)| (*block, Datum::of(node).text));
            Ok(Found::lines(texts))
        }
        (Some(_), _) => {
            let selected =
                nodes.iter().map(|(block, node)| Document::Json(*block, (*node).clone()));
            answer(query, &input::for_reading(selected.collect())?)
        }
    }
}

fn answer(query: &Query, documents: &[Document<'_>]) -> Result<Found, String> {
    let question = Question::of(query);
    let fields = Fields::of(documents, &question)?;
    let reply = question.words(&["reply"]);
    match query.wanted() {
        // With no word on where replies go, they go to the sender.
        Some(Kind::Email) if reply != 0 && reply & fields.present() == 0 => {
            let sender = Query { question: format!("sender {}", query.question), ..query.clone() };
            extract::find(&Fields::of(documents, &Question::of(&sender))?, Kind::Email)
        }
        Some(Kind::Number)
            if question.asks_count && question.telling == 0 && query.path.is_none() =>
        {
            list::count(&fields)
        }
        None | Some(Kind::Text) => passage::find(&fields, documents),
        Some(Kind::List) => list::find(&fields),
        Some(Kind::Boolean) => boolean::find(&fields),
        Some(Kind::Choice) => choice::find(&fields, &query.choices),
        Some(kind @ (Kind::Email | Kind::Url | Kind::Number | Kind::Date)) => {
            extract::find(&fields, kind)
        }
    }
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
