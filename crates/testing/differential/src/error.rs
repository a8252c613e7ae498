//! The ways in which a comparison fails.

use std::path::PathBuf;
use std::{fmt, io};

#[derive(Debug)]
pub enum Error {
    NoDriver(PathBuf, io::Error),
    Io(io::Error),
    BadCase(PathBuf, String),
    Disagreement(Disagreement),
    NeverReached(Vec<String>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject {
    Kernel,
    Protocol,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kernel => "kernel",
            Self::Protocol => "protocol",
        })
    }
}

/// Where the Rust and the model first differ: their steps on the last of `inputs`.
#[derive(Debug)]
pub struct Disagreement {
    pub(crate) subject: Subject,
    pub(crate) source: String,
    pub(crate) inputs: Vec<String>,
    pub(crate) rust: String,
    pub(crate) model: String,
}

impl Disagreement {
    /// Compares two renderings of a run, each with one line for each line of `inputs`.
    pub(crate) fn find(
        subject: Subject,
        source: &str,
        inputs: &str,
        rust: &str,
        model: &str,
    ) -> Option<Self> {
        if rust == model {
            return None;
        }
        let agreed = rust.lines().zip(model.lines()).take_while(|(a, b)| a == b).count();
        let line = |steps: &str| steps.lines().nth(agreed).unwrap_or_default().to_owned();
        Some(Self {
            subject,
            source: source.to_owned(),
            inputs: inputs.lines().take(agreed + 1).map(str::to_owned).collect(),
            rust: line(rust),
            model: line(model),
        })
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Io(error.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDriver(path, error) => write!(
                f,
                "The model's driver, {}, does not start: {error}. Build it with proofs/check.",
                path.display()
            ),
            Self::Io(error) => {
                write!(f, "The model's driver failed: {error}. Rebuild it with proofs/check.")
            }
            Self::BadCase(path, reason) => write!(
                f,
                "{} cannot be read as a case: {reason}. A case has one JSON input a line.",
                path.display()
            ),
            Self::Disagreement(Disagreement { subject, source, inputs, rust, model }) => write!(
                f,
                "The {subject} and the model disagree on the last of these inputs, from {source}.\n\
                 To keep them as a test, save them as crates/testing/differential/cases/NAME.jsonl.\n\n\
                 {}\n\nRust: {rust}\nLean: {model}",
                inputs.join("\n")
            ),
            Self::NeverReached(missed) => {
                write!(f, "Never reached: {}. Extend the generator.", missed.join("; "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_difference_ends_the_case() {
        assert!(Disagreement::find(Subject::Kernel, "", "1\n2\n", "a\nb\n", "a\nb\n").is_none());
        let found =
            Disagreement::find(Subject::Kernel, "", "1\n2\n3\n", "a\nb\nc\n", "a\nx\ny\n").unwrap();
        assert_eq!(found.inputs, ["1", "2"]);
        assert_eq!((found.rust.as_str(), found.model.as_str()), ("b", "x"));
    }

    #[test]
    fn a_model_that_says_too_little_or_too_much_disagrees() {
        for model in ["", "a\n", "a\nb\nc\n"] {
            assert!(
                Disagreement::find(Subject::Kernel, "", "1\n2\n", "a\nb\n", model).is_some(),
                "{model:?}"
            );
        }
    }
}
