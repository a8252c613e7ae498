//! What tools and the reader bring back. Whatever it is, the agent gets the same handle.

use super::Turn;
use crate::budget::{ONE_OF_SEVERAL, YES_OR_NO};
use crate::datum::{excerpt, nests_deeper_than};
use crate::limits::{BLOCK_BYTES, JSON_DEPTH};
use crate::{
    Datum, Entry, Finding, Handle, Job, Next, Origin, Outcome, Payload, Query, Refusal, Reply,
    ToolResult,
};
use serde_json::{Map, Value};

impl Turn<'_> {
    pub(super) fn answered(
        &mut self,
        handle: Handle,
        query: &Query,
        finding: Result<Finding, String>,
    ) -> Next {
        if !self.state.running.contains(&handle) {
            return Next::Refused(Refusal::NotRunning(handle));
        }
        let about = excerpt(&query.about());
        let kept = finding.and_then(|Finding { value, read, verbatim }| {
            let payload = storable(&value, None, about.clone())?;
            if !query.admits(&payload.datum) {
                return Err("the answer is not of the kind that was asked for".into());
            }
            Ok((payload, read, verbatim))
        });
        let found = kept.as_ref().is_ok_and(|(payload, ..)| !payload.datum.is_nothing());
        match kept {
            Ok((payload, read, verbatim)) => {
                let by_path = query.path.is_some() && query.fields.is_empty();
                let choices = query.choices.len();
                self.store_untrusted(
                    Some(handle),
                    Origin::Reader { by_path, choices, verbatim },
                    payload,
                    read,
                );
            }
            Err(reason) => self.notify(
                format!("The reader has no answer, so {handle} holds nothing."),
                Some(&format!("{reason}: {about}")),
            ),
        }
        let outcome = if found { Outcome::Succeeded } else { Outcome::Failed };
        let told = self.state.may_tell(&self.policy().settings, YES_OR_NO);
        self.log(Entry::Ended { handle, outcome, told, bits: if told { YES_OR_NO } else { 0 } });
        Next::Reply(Reply::answered(handle, told.then_some(found)))
    }

    pub(super) fn returned(&mut self, job: Job, results: Vec<ToolResult>) -> Next {
        let Job { handle, tool, batch, parents } = job;
        if !self.state.running.contains(&handle) {
            return Next::Refused(Refusal::NotRunning(handle));
        }
        for (index, result) in results.iter().enumerate() {
            let call = if batch {
                format!("Call {} to {tool}", index + 1)
            } else {
                format!("The call to {tool}")
            };
            let what = match (result.outcome, &result.loss) {
                (Outcome::Succeeded, None) => continue,
                (Outcome::Succeeded, Some(_)) => "succeeded, but its output is not kept whole",
                (Outcome::Failed, _) => "failed",
                (Outcome::Unknown, _) => {
                    "may or may not have run (outcome unknown), and is not retried"
                }
            };
            let quote = result.loss.as_deref().or(result.text.as_deref());
            self.notify(format!("{call} ({handle}) {what}."), quote);
        }
        let outcome = results.iter().map(|result| result.outcome).max().unwrap_or(Outcome::Unknown);
        match output(results, batch) {
            Some(Ok(payload)) => {
                self.store_untrusted(Some(handle), Origin::Tool(tool), payload, parents);
            }
            Some(Err(reason)) => {
                self.notify(
                    format!("The output of {tool} ({handle}) is not kept: {reason}."),
                    None,
                );
            }
            None => {}
        }
        Next::Reply(Reply::issued(handle, self.end_call(handle, outcome)))
    }

    /// Returns the outcome if the agent may be told it. That must not depend on which it is.
    fn end_call(&mut self, handle: Handle, outcome: Outcome) -> Option<Outcome> {
        let told = self.state.may_tell(&self.policy().settings, ONE_OF_SEVERAL);
        self.log(Entry::Ended {
            handle,
            outcome,
            told,
            bits: if told { outcome.bits() } else { 0 },
        });
        told.then_some(outcome)
    }

    pub(super) fn abandon(&mut self, handle: Handle) {
        if self.state.running.contains(&handle) {
            // Only of a call that ran on acceptance will the agent still ask.
            if self.state.ran.values().any(|ran| ran.handle == handle) {
                self.end_call(handle, Outcome::Unknown);
            } else {
                self.log(Entry::Ended { handle, outcome: Outcome::Unknown, told: false, bits: 0 });
            }
            let message = format!(
                "The work for {handle} was interrupted: outcome unknown. It is not retried. `permit \
                 log --all` shows the call."
            );
            self.notify(message, None);
        }
    }
}

/// One block for all the output of a permit. A batch's holds a list, with `null` for no output.
/// An image alone is no output: an empty text in its place could be sent on as if it were the image.
fn output(results: Vec<ToolResult>, batch: bool) -> Option<Result<Payload, String>> {
    let about = match results.as_slice() {
        [only] => only.about.clone(),
        all => format!("{} calls", all.len()),
    };
    let (mut values, mut structured, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    for result in results {
        let (value, beside) = match result.text {
            Some(text) => (Some(Value::String(text)), result.structured),
            None => (result.structured, None),
        };
        values.push(value);
        structured.push(beside);
        parts.extend(result.parts);
    }
    let gather = |mut each: Vec<Option<Value>>| match batch {
        true if each.iter().any(Option::is_some) => {
            Some(each.into_iter().map(Option::unwrap_or_default).collect())
        }
        _ => each.pop().flatten(),
    };
    let mut extra = Map::new();
    extra.extend(gather(structured).map(|structured| ("structured".to_owned(), structured)));
    extra.extend((!parts.is_empty()).then(|| ("parts".to_owned(), Value::Array(parts))));
    let extra = (!extra.is_empty()).then(|| Value::Object(extra).to_string());
    Some(storable(&gather(values)?, extra, about))
}

fn storable(value: &Value, extra: Option<String>, about: String) -> Result<Payload, String> {
    if nests_deeper_than(value, JSON_DEPTH) {
        return Err(format!("it nests deeper than {JSON_DEPTH} levels"));
    }
    let datum = Datum::of(value);
    // Servers often repeat their text as structured content, so each has the limit to itself.
    if datum.text.len() > BLOCK_BYTES || extra.as_ref().is_some_and(|e| e.len() > 2 * BLOCK_BYTES) {
        return Err(format!("it is over the limit of {BLOCK_BYTES} bytes"));
    }
    Ok(Payload { datum, extra, about })
}
