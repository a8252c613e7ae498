//! Why there is no answer. A server's words in here may quote the prompt, so they are for the user
//! and never for an agent. They never hold the key.

use serde_json::Value;
use std::time::Duration;

/// How much of a server's error message is kept.
const QUOTE_CHARS: usize = 400;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the model's settings are wrong: {0}")]
    Config(String),
    #[error("the variable {0} is not set, or does not hold an API key")]
    Key(String),
    #[error("the model's server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the model gave no whole answer in {0:?}")]
    TimedOut(Duration),
    #[error("the model's server answered {status}: {message}")]
    Status { status: u16, message: String },
    #[error("the model's answer broke off: {0}")]
    Interrupted(String),
    #[error("the model's answer was cut off at its limit of tokens")]
    CutOff,
    #[error("the request does not fit the model's context")]
    ContextFull,
    #[error("the model or its provider's filter refused to answer")]
    Refused,
    #[error("the model's answer is malformed: {0}")]
    Malformed(String),
    #[error("the model's answer is over the limit of {0} bytes")]
    TooLarge(usize),
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> String {
        let hint = match self {
            Self::Key(variable) => return format!("Set {variable} to the key, where permit runs."),
            Self::Config(_) => "Correct its table under [models] in permit.toml.",
            Self::Unreachable(_) => "Check that the server runs, and `base_url` in permit.toml.",
            Self::TimedOut(_) => "Try again, or raise the model's `timeout` in permit.toml.",
            Self::Status { status: 300..=399, .. } => {
                "Redirects are not followed: put the final address in `base_url`."
            }
            Self::Status { status: 401 | 403, .. } => {
                "Check the key. A server at `base_url` gets one only if `api_key_env` names it."
            }
            Self::Status { status: 404 | 405, .. } => {
                "Check `model`, and `base_url`: an OpenAI-compatible one usually ends in /v1."
            }
            Self::Status { status: 408 | 429 | 500.., .. } | Self::Interrupted(_) => {
                "Try again later."
            }
            Self::CutOff => {
                "Ask for less, or raise the model's `max_output_tokens` in permit.toml."
            }
            Self::ContextFull => {
                "Send less, or use a larger context and set `context_tokens` to it."
            }
            Self::Refused => "Word the request differently, or use another model.",
            Self::Status { .. } | Self::Malformed(_) | Self::TooLarge(_) => {
                "Check that `provider` and `model` suit this server, or use a stronger model."
            }
        };
        hint.into()
    }

    /// The same error, fit to be shown. The key goes before the cut, which could split it.
    pub(crate) fn without(mut self, key: Option<&str>) -> Self {
        if let Self::Unreachable(text)
        | Self::Status { message: text, .. }
        | Self::Interrupted(text)
        | Self::Malformed(text) = &mut self
        {
            if let Some(key) = key {
                *text = text.replace(key, "[key]");
            }
            if let Some((end, _)) = text.char_indices().nth(QUOTE_CHARS) {
                text.truncate(end);
                text.push('…');
            }
        }
        self
    }
}

/// The message of an error body in any of the dialects.
pub(crate) fn server_message(body: &Value) -> Option<&str> {
    ["/error/message", "/error", "/message"].iter().find_map(|at| body.pointer(at)?.as_str())
}

/// Few servers have a code for this, so their wording is all there is to go by.
pub(crate) fn says_context_is_full(server_message: &str) -> bool {
    let server_message = server_message.to_lowercase().replace('_', " ");
    ["context length", "context window", "context size", "context limit", "prompt is too long"]
        .iter()
        .any(|phrase| server_message.contains(phrase))
}
