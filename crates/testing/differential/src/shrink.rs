//! Cuts a disagreement down: first whole inputs, then members and elements within them.

use crate::input::Input;
use crate::run::Run;
use crate::{Disagreement, Error};
use permit_kernel::{Counters, Facts};
use serde::Deserialize;
use serde_json::Value;

/// Bounds the work on a case that holds a large value.
const BYTES_TO_TRY: usize = 50 << 20;

/// Says whether the two sides still disagree on a run.
pub type Judge<'a> = dyn FnMut(&Run, &str) -> Result<Option<Disagreement>, Error> + 'a;

pub fn shrink(found: Disagreement, judge: &mut Judge<'_>) -> Result<Disagreement, Error> {
    let inputs = found.inputs.iter().map(|line| serde_json::from_str(line));
    let inputs = inputs.collect::<Result<_, _>>()?;
    let mut shrinker = Shrinker { inputs, best: found, judge, budget: BYTES_TO_TRY };
    while shrinker.drop_inputs()? || shrinker.drop_parts()? {}
    Ok(shrinker.best)
}

struct Shrinker<'a, 'b> {
    inputs: Vec<Value>,
    best: Disagreement,
    judge: &'a mut Judge<'b>,
    budget: usize,
}

impl Shrinker<'_, '_> {
    /// Adopts `candidate` if the two sides still disagree on it.
    fn adopt(&mut self, mut candidate: Vec<Value>) -> Result<bool, Error> {
        let Some(run) = replay(&candidate) else { return Ok(false) };
        self.budget = self.budget.saturating_sub(run.inputs.len() + run.steps.len());
        let Some(found) = (self.judge)(&run, &self.best.source)? else { return Ok(false) };
        candidate.truncate(found.inputs.len());
        (self.inputs, self.best) = (candidate, found);
        Ok(true)
    }

    fn drop_inputs(&mut self) -> Result<bool, Error> {
        let mut dropped = false;
        for place in (0..self.inputs.len()).rev() {
            if self.budget == 0 || place + 1 >= self.inputs.len() {
                continue;
            }
            let mut candidate = self.inputs.clone();
            candidate.remove(place);
            let mut renumbered = candidate.clone();
            let counters = |end| Some(replay(self.inputs.get(..end)?)?.memory.state().counters);
            if let Some(gap) = counters(place).zip(counters(place + 1)) {
                renumbered.iter_mut().skip(place).for_each(|input| renumber(input, "", gap));
            }
            let differs = renumbered != candidate;
            dropped |= self.adopt(renumbered)? || (differs && self.adopt(candidate)?);
        }
        Ok(dropped)
    }

    fn drop_parts(&mut self) -> Result<bool, Error> {
        let mut dropped = false;
        let mut nth = 0;
        while self.budget > 0 {
            let mut candidate = self.inputs.clone();
            let mut left = nth;
            if !candidate.iter_mut().any(|input| remove_part(input, &mut left)) {
                break;
            }
            if self.adopt(candidate)? {
                dropped = true;
            } else {
                nth += 1;
            }
        }
        Ok(dropped)
    }
}

/// `None` if some input is no longer well formed.
fn replay(inputs: &[Value]) -> Option<Run> {
    let mut run = Run::default();
    for input in inputs {
        run.feed(Input::deserialize(input).ok()?, |_, _, _| {}).ok()?;
    }
    Some(run)
}

/// Removes the member or element that has `left` others before it, outermost first.
fn remove_part(value: &mut Value, left: &mut usize) -> bool {
    match value {
        Value::Array(elements) if *left < elements.len() => {
            elements.remove(*left);
            true
        }
        Value::Array(elements) => {
            *left -= elements.len();
            elements.iter_mut().any(|element| remove_part(element, left))
        }
        Value::Object(members) => match members.keys().nth(*left).cloned() {
            Some(key) => members.remove(&key).is_some(),
            None => {
                *left -= members.len();
                members.values_mut().any(|member| remove_part(member, left))
            }
        },
        _ => false,
    }
}

/// Closes the gap in the ids that a dropped input leaves. `key` is the name that `value` goes by.
fn renumber(value: &mut Value, key: &str, gap: (Counters, Counters)) {
    let close = |id: u64, counter: fn(Counters) -> u64| {
        let before = counter(gap.0);
        let after = counter(gap.1);
        if id > after { id - after + before } else { id }
    };
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(|it| renumber(it, key, gap)),
        Value::Object(members) => members.iter_mut().for_each(|(name, member)| {
            renumber(member, if name == "through" { key } else { name }, gap);
        }),
        Value::Number(number) => {
            let counter: fn(Counters) -> u64 = match key {
                "pane" | "digest" | "expire" | "unanswered" | "consult_grants" | "run_accepted"
                | "end_grant" => |it| it.panes,
                "handle" | "list" | "from" | "abandon" => |it| it.handles,
                "untrusted" | "review" | "evict" => |it| it.untrusted,
                "readable" | "id" | "forget" | "restore" | "lapse" => |it| it.readable,
                _ => return,
            };
            if let Some(id) = number.as_u64() {
                *number = close(id, counter).into();
            }
        }
        Value::String(text) => {
            let parts = text.split("$h").enumerate().map(|(place, part)| {
                let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
                match part.strip_suffix(rest).and_then(|digits| digits.parse().ok()) {
                    Some(id) if place > 0 => format!("{}{rest}", close(id, |it| it.handles)),
                    _ => part.to_owned(),
                }
            });
            *text = parts.collect::<Vec<_>>().join("$h");
        }
        Value::Null | Value::Bool(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Subject;

    #[test]
    fn only_the_inputs_that_matter_remain_and_their_ids_follow() {
        // A model that differs from the kernel in one preview.
        let mut judge = |run: &Run, source: &str| {
            let (inputs, kernel) = (str::from_utf8(&run.inputs), str::from_utf8(&run.steps));
            let model = kernel.unwrap().replace(r#"{"preview":"secret"}"#, "");
            Ok(Disagreement::find(
                Subject::Kernel,
                source,
                inputs.unwrap(),
                kernel.unwrap(),
                &model,
            ))
        };
        let inputs = [
            r#"{"typed":"hello"}"#,
            r#"{"pasted":{"text":"other","about":""}}"#,
            r#"{"pasted":{"text":"secret","about":""}}"#,
            r#"{"day":"2027-01-01"}"#,
            r#"{"agent":{"show":{"text":"$h2"}}}"#,
            r#"{"typed":"later"}"#,
        ];
        let run = replay(&inputs.map(|line| serde_json::from_str(line).unwrap())).unwrap();
        let found = judge(&run, "").unwrap().unwrap();
        assert_eq!(
            shrink(found, &mut judge).unwrap().inputs,
            [r#"{"pasted":{"text":"secret","about":""}}"#, r#"{"agent":{"show":{"text":"$h1"}}}"#]
        );
    }
}
