//! Segments and selectors.

use super::budget::Budget;
use jsonpath_rust::parser::model::{Segment, Selector};
use serde_json::Value;

/// One evaluation of a path on one document.
pub(super) struct Evaluation<'a, 'b> {
    pub root: &'a Value,
    pub budget: &'b mut Budget,
}

impl<'a> Evaluation<'a, '_> {
    pub fn segments(
        &mut self,
        segments: &[Segment],
        start: &'a Value,
    ) -> Result<Vec<&'a Value>, String> {
        let mut nodes = vec![start];
        for segment in segments {
            self.budget.spend(1)?;
            // A stack in place of recursion: a document's depth costs none of ours.
            let mut waiting = std::mem::take(&mut nodes);
            waiting.reverse();
            while let Some(node) = waiting.pop() {
                for selector in selectors(segment) {
                    self.select(selector, node, &mut nodes)?;
                }
                if matches!(segment, Segment::Descendant(_)) {
                    waiting.extend(children(node).rev());
                }
            }
        }
        Ok(nodes)
    }

    fn select(
        &mut self,
        selector: &Selector,
        node: &'a Value,
        found: &mut Vec<&'a Value>,
    ) -> Result<(), String> {
        let before = found.len();
        match selector {
            Selector::Name(name) => found.extend(node.get(name)),
            Selector::Index(index) => found.extend(element(node, *index)),
            Selector::Wildcard => found.extend(children(node)),
            Selector::Slice(start, end, step) => {
                let elements = node.as_array().map_or(&[][..], Vec::as_slice);
                slice(elements, *start, *end, step.unwrap_or(1), found);
            }
            Selector::Filter(filter) => {
                for child in children(node) {
                    if self.holds(filter, child)? {
                        found.push(child);
                    }
                }
            }
        }
        self.budget.spend(1 + found.len() - before)
    }
}

pub(super) fn selectors(segment: &Segment) -> &[Selector] {
    match segment {
        Segment::Descendant(inner) => selectors(inner),
        Segment::Selector(selector) => std::slice::from_ref(selector),
        Segment::Selectors(selectors) => selectors,
    }
}

pub(super) fn children(node: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    let members = node.as_object().into_iter().flat_map(|members| members.values());
    node.as_array().into_iter().flatten().chain(members)
}

pub(super) fn element(node: &Value, index: i64) -> Option<&Value> {
    let elements = node.as_array()?;
    elements.get(usize::try_from(from_start(index, elements)).ok()?)
}

fn slice<'a>(
    elements: &'a [Value],
    start: Option<i64>,
    end: Option<i64>,
    step: i64,
    found: &mut Vec<&'a Value>,
) {
    let Ok(stride @ 1..) = usize::try_from(step.unsigned_abs()) else { return };
    let bound = |index: Option<i64>, absent| {
        let Some(index) = index else { return absent };
        let index = from_start(index, elements).saturating_add(i64::from(step < 0));
        usize::try_from(index).unwrap_or(0).min(elements.len())
    };
    let (low, high) = if step > 0 { (start, end) } else { (end, start) };
    let range = elements.get(bound(low, 0)..bound(high, elements.len())).unwrap_or_default();
    if step > 0 {
        found.extend(range.iter().step_by(stride));
    } else {
        found.extend(range.iter().rev().step_by(stride));
    }
}

fn from_start(index: i64, elements: &[Value]) -> i64 {
    if index < 0 { index.saturating_add_unsigned(elements.len() as u64) } else { index }
}
