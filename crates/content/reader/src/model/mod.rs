//! The reader model. It answers a query from more text than its context holds, by writing programs
//! that search, slice and sub-query that text.
//!
//! The model, its programs and the text may all be hostile. So all work is bounded, and what was
//! read is recorded on our side of the sandbox.

mod blocks;
mod direct;
mod error;
mod fixed;
mod form;
mod functions;
mod halves;
mod passages;
mod programs;
mod rows;
pub mod sandbox;
mod session;

pub use blocks::{Block, Scope, Store};

use error::Error;
use jiff::ZonedDateTime;
use permit_kernel::Query;
use permit_models::{Model, ModelConfig};
use serde_json::Value;
use session::Session;

/// A sub-query at this depth gets the fixed program, which makes no further ones.
const DEPTH: usize = 2;

/// The reader model's answer, and what it rests on.
#[derive(Debug)]
pub struct Found {
    pub value: Value,
    /// Every block of which a byte reached a program or a prompt.
    pub read: Vec<Block>,
}

/// Answers `query` with the model, for a user whose time is `now`. It blocks for as long as the model
/// takes, so it needs a thread of its own. The error may tell of the blocks' content: it is for the
/// user only.
pub fn read(
    model: &ModelConfig,
    query: &Query,
    scope: Scope<'_>,
    now: &ZonedDateTime,
) -> Result<Found, String> {
    let model = Model::new(model).map_err(|error| format!("{error}. {}", error.hint()))?;
    let mut session = Session::new(model, scope, now).map_err(|error| error.to_string())?;
    let mut query = query.clone();
    if query.question.trim().is_empty() {
        query.question = Vec::from_iter(rows::descriptions(&query)).join(", ");
    }
    let value = answer(&mut session, &query, 0).map_err(Error::into_message)?;
    let value = value.ok_or("the reader model found no answer")?;
    Ok(Found { value, read: session.blocks.into_read() })
}

fn answer(session: &mut Session<'_>, query: &Query, depth: usize) -> error::Result<Option<Value>> {
    let note = |route: &str| tracing::debug!(depth, route, "the reader model takes a route");
    if let Some(all) = fixed::small_input(session, query)? {
        note("one direct call");
        return fixed::read_whole(session, query, &all);
    }
    if direct::wants_overview(query) {
        note("an overview");
        return fixed::overview(session, query);
    }
    // A program that searches would leave records out, with no sign.
    if fixed::can_read_all_rows(session, query) {
        note("every record, in parts");
        let named = session.blocks.named().to_vec();
        return fixed::read_whole(session, query, &named);
    }
    if depth < DEPTH && sandbox::is_available() {
        note("the model's program");
        match programs::explore(session, query, depth) {
            Ok(Some(value)) => return Ok(Some(value)),
            Err(fatal @ Error::Fatal(_)) => return Err(fatal),
            Err(limit @ Error::Limit(_)) if depth > 0 => return Err(limit),
            _ if depth == 0 => session.renew_allowance(),
            _ => {}
        }
    }
    note("the fixed program");
    fixed::search_and_ask(session, query)
}
