//! One query's use of the model, within an allowance.

use super::blocks::{Blocks, Scope};
use super::error::{Error, Result};
use jiff::ZonedDateTime;
use permit_models::{Error as ModelError, Model, Request};
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;

const MODEL_CALLS: usize = 64;
const TOKENS: u64 = 500_000;
/// Calls from programs to the host's functions.
const HOST_CALLS: usize = 2000;
const MINUTES: u64 = 10;

/// What a query may still spend. Sub-queries share it with their query.
struct Allowance {
    model_calls: usize,
    tokens: u64,
    host_calls: usize,
    deadline: Instant,
}

impl Allowance {
    fn fresh() -> Self {
        let deadline = Instant::now() + Duration::from_secs(60 * MINUTES);
        Self { model_calls: MODEL_CALLS, tokens: TOKENS, host_calls: HOST_CALLS, deadline }
    }
}

/// The model, the blocks and the allowance of one query.
pub(super) struct Session<'a> {
    pub model: Model,
    pub blocks: Blocks<'a>,
    /// A sentence that gives the user's date and time zone.
    pub today: String,
    runtime: Runtime,
    left: Allowance,
}

impl<'a> Session<'a> {
    pub fn new(model: Model, scope: Scope<'a>, now: &ZonedDateTime) -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let zone = now.time_zone().iana_name().map(|name| format!("{name}, ")).unwrap_or_default();
        let today = format!(
            "Today is {} in the user's time zone ({zone}UTC{}).",
            now.strftime("%A, %F"),
            now.strftime("%:z")
        );
        Ok(Self { model, blocks: Blocks::new(scope), today, runtime, left: Allowance::fresh() })
    }

    pub fn renew_allowance(&mut self) {
        self.left = Allowance::fresh();
        self.blocks.renew_allowance();
    }

    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let late = || Error::limit(format!("{MINUTES} minutes"));
        let time = self.left.deadline.checked_duration_since(Instant::now()).ok_or_else(late)?;
        self.runtime.block_on(async { tokio::time::timeout(time, work).await }).map_err(|_| late())
    }

    pub fn spend_host_call(&mut self) -> Result<()> {
        let left = self.left.host_calls.checked_sub(1);
        self.left.host_calls =
            left.ok_or_else(|| Error::limit(format!("{HOST_CALLS} function calls")))?;
        Ok(())
    }

    /// Whether this many more calls can read this much text.
    pub fn affords(&self, calls: usize, bytes: usize) -> bool {
        calls <= self.left.model_calls && least_tokens(bytes) <= self.left.tokens
    }

    /// The only way to the model, so no prompt that might be cut is ever sent.
    pub fn complete(&mut self, request: &Request) -> Result<String> {
        if !self.model.fits(request) {
            return Err(Error::mistake("the question is too long for the reader model's context"));
        }
        let sent = serde_json::to_string(&request.messages).map_or(0, |text| text.len());
        if !self.affords(1, sent) {
            return Err(Error::limit(format!("{MODEL_CALLS} calls or {TOKENS} tokens")));
        }
        self.left.model_calls -= 1;
        let completion = self.wait(self.model.complete(request))?;
        // Some servers report no usage, and a failed call reports none.
        let spent = completion.as_ref().map_or(least_tokens(sent), |completion| {
            let reported = completion.input_tokens.saturating_add(completion.output_tokens);
            reported.max(least_tokens(sent + completion.text.len()))
        });
        self.left.tokens = self.left.tokens.saturating_sub(spent);
        completion.map(|completion| completion.text).map_err(|error| {
            let words = format!("{error}. {}", error.hint());
            match error {
                ModelError::CutOff | ModelError::Malformed(_) | ModelError::ContextFull => {
                    Error::Mistake(words)
                }
                _ => Error::Fatal(words),
            }
        })
    }
}

fn least_tokens(bytes: usize) -> u64 {
    bytes as u64 / 4
}
