//! RFC 9535 JSONPath. A library parses it. We evaluate it, since no library's evaluator can be
//! stopped, and a path of twenty bytes can ask for more than any machine holds.

mod budget;
mod filter;
mod select;

use crate::input::Document;
use budget::Budget;
use jsonpath_rust::parser::errors::JsonPathError;
use jsonpath_rust::parser::model::{
    Comparable, Filter, FilterAtom, FnArg, Segment, Selector, Test, TestFunction,
};
use jsonpath_rust::parser::parse_json_path;
use serde_json::Value;

const PATH_BYTES: usize = 1024;
/// The parser backtracks, so its time grows threefold with each level.
const PATH_DEPTH: usize = 6;

/// A JSONPath that is within the limits.
pub(crate) struct Path(Vec<Segment>);

impl Path {
    pub fn parse(path: &str) -> Result<Self, String> {
        if path.len() > PATH_BYTES {
            return Err(format!("it is longer than {PATH_BYTES} bytes"));
        }
        if depth(path) > PATH_DEPTH {
            return Err(format!("its brackets nest deeper than {PATH_DEPTH} levels"));
        }
        let segments = parse_json_path(path.trim()).map_err(|error| syntax_error(path, &error))?;
        check_segments(&segments.segments)?;
        Ok(Self(segments.segments))
    }

    pub fn is_singular(&self) -> bool {
        is_singular(&self.0)
    }

    /// Whether it picks elements of an outermost list, and then names something in them.
    pub fn expects_rows(&self) -> bool {
        use Selector::{Filter, Index, Name, Slice, Wildcard};
        matches!(
            self.0.as_slice(),
            [
                Segment::Selector(Index(_) | Slice(..) | Wildcard | Filter(_)),
                Segment::Selector(Name(_)),
                ..
            ]
        )
    }

    /// The matches in one document.
    pub fn nodes<'a>(&self, root: &'a Value) -> Result<Vec<&'a Value>, String> {
        (select::Evaluation { root, budget: &mut Budget::new() }).segments(&self.0, root)
    }

    /// The matches in each block, from the first of its documents that has any.
    pub fn select<'a>(
        &self,
        documents: &'a [Document<'_>],
    ) -> Result<Vec<(usize, &'a Value)>, String> {
        let mut budget = Budget::new();
        let mut found = Vec::new();
        let mut any_json = false;
        for document in documents {
            let Document::Json(block, root) = document else { continue };
            any_json = true;
            if found.last().is_some_and(|(last, _)| last == block) {
                continue;
            }
            for node in
                (select::Evaluation { root, budget: &mut budget }).segments(&self.0, root)?
            {
                budget.keep(node)?;
                found.push((*block, node));
            }
        }
        match (found.is_empty(), any_json) {
            (false, _) => Ok(found),
            (true, true) => Err("nothing is at the path; show the handle to see its shape".into()),
            (true, false) => {
                Err("a path needs a JSON object or array, and there is only text; ask in words"
                    .into())
            }
        }
    }
}

fn is_singular(segments: &[Segment]) -> bool {
    segments.iter().all(|s| matches!(s, Segment::Selector(Selector::Name(_) | Selector::Index(_))))
}

fn depth(path: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut quote = None;
    let mut chars = path.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(_), '\\') => drop(chars.next()),
            (Some(open), _) if open == c => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '[' | '(') => depth += 1,
            (None, ']' | ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn syntax_error(path: &str, error: &JsonPathError) -> String {
    match error {
        _ if !path.trim_start().starts_with('$') => "it does not start with $".into(),
        JsonPathError::PestError(error) => format!(
            "{} (write an unusual name as ['a-b'])",
            error
                .variant
                .message()
                .replace('_', " ")
                .replace("EOI", "the end")
                .replace("ALPHA", "a letter")
        ),
        _ => error.to_string(),
    }
}

/// The rules on the types of functions, which the parser leaves to us.
fn check_segments(segments: &[Segment]) -> Result<(), String> {
    segments.iter().flat_map(select::selectors).try_for_each(|selector| match selector {
        Selector::Filter(filter) => check_filter(filter),
        _ => Ok(()),
    })
}

fn check_filter(filter: &Filter) -> Result<(), String> {
    match filter {
        Filter::Or(parts) | Filter::And(parts) => parts.iter().try_for_each(check_filter),
        Filter::Atom(FilterAtom::Filter { expr, .. }) => check_filter(expr),
        Filter::Atom(FilterAtom::Test { expr, .. }) => match &**expr {
            Test::Function(function) if function.is_comparable() => {
                Err("length, count and value must be compared with something".into())
            }
            test => check_test(test),
        },
        Filter::Atom(FilterAtom::Comparison(comparison)) => {
            <[_; 2]>::from(comparison.vals()).into_iter().try_for_each(|side| match side {
                Comparable::Function(function) => check_function(function),
                _ => Ok(()),
            })
        }
    }
}

fn check_test(test: &Test) -> Result<(), String> {
    match test {
        Test::RelQuery(segments) => check_segments(segments),
        Test::AbsQuery(query) => check_segments(&query.segments),
        Test::Function(function) => check_function(function),
    }
}

fn check_function(function: &TestFunction) -> Result<(), String> {
    match function {
        TestFunction::Length(argument) => check_one_value(argument),
        TestFunction::Match(text, pattern) | TestFunction::Search(text, pattern) => {
            check_one_value(text).and(check_one_value(pattern))
        }
        TestFunction::Count(FnArg::Test(test)) | TestFunction::Value(FnArg::Test(test))
            if !matches!(**test, Test::Function(_)) =>
        {
            check_test(test)
        }
        TestFunction::Count(_) | TestFunction::Value(_) => {
            Err("count and value take a path".into())
        }
        TestFunction::Custom(..) => {
            Err("the functions are length, count, value, match and search".into())
        }
    }
}

fn check_one_value(argument: &FnArg) -> Result<(), String> {
    let is_one_value = |test: &Test| match test {
        Test::RelQuery(segments) => is_singular(segments),
        Test::AbsQuery(query) => is_singular(&query.segments),
        Test::Function(function) => function.is_comparable(),
    };
    match argument {
        FnArg::Literal(_) => Ok(()),
        FnArg::Test(test) if is_one_value(test) => check_test(test),
        _ => Err("each argument of length, match and search must be one value".into()),
    }
}
