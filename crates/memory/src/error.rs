//! The one error type of this crate.

use std::fmt;

/// A result with this crate's error.
pub type Result<T> = std::result::Result<T, Error>;

/// Why something failed. Its text is for the user, and may quote the store. An agent gets [`Error::for_agent`] alone.
#[derive(Debug)]
pub struct Error {
    cause: String,
    hint: String,
    for_agent: &'static str,
}

impl Error {
    pub(crate) fn new(cause: impl ToString, hint: &str) -> Self {
        Self { cause: cause.to_string(), hint: hint.into(), for_agent: "That cannot be done." }
    }

    /// The next step.
    pub fn hint(&self) -> &str {
        &self.hint
    }

    /// Fixed words that say whether anything may have run.
    pub fn for_agent(&self) -> &'static str {
        self.for_agent
    }
}

impl From<permit_engine::Error> for Error {
    fn from(error: permit_engine::Error) -> Self {
        Self { cause: error.to_string(), hint: error.hint(), for_agent: error.for_agent() }
    }
}

impl From<permit_owner::Error> for Error {
    fn from(error: permit_owner::Error) -> Self {
        match error {
            permit_owner::Error::Engine(error) => error.into(),
            error => Self::new(&error, &error.hint()),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}
