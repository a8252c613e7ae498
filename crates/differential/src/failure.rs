//! The ways in which a comparison fails.

use std::path::PathBuf;
use std::{fmt, io};

#[derive(Debug)]
pub enum Failure {
    NoDriver(PathBuf, io::Error),
    Io(io::Error),
    BadCase(PathBuf, String),
    Disagreement(Disagreement),
    NeverReached(Vec<String>),
}

/// The two sides' steps on the last of `inputs`. They agree on all before it.
#[derive(Debug)]
pub struct Disagreement {
    pub(crate) source: String,
    pub(crate) inputs: Vec<String>,
    pub(crate) kernel: String,
    pub(crate) model: String,
}

impl Disagreement {
    /// Compares two renderings of a run, each with one line for each line of `inputs`.
    pub(crate) fn find(source: &str, inputs: &str, kernel: &str, model: &str) -> Option<Self> {
        if kernel == model {
            return None;
        }
        let agreed = kernel.lines().zip(model.lines()).take_while(|(a, b)| a == b).count();
        let line = |steps: &str| steps.lines().nth(agreed).unwrap_or_default().to_owned();
        Some(Self {
            source: source.to_owned(),
            inputs: inputs.lines().take(agreed + 1).map(str::to_owned).collect(),
            kernel: line(kernel),
            model: line(model),
        })
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Io(error.into())
    }
}

impl fmt::Display for Failure {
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
            Self::Disagreement(Disagreement { source, inputs, kernel, model }) => write!(
                f,
                "The kernel and the model disagree on the last of these inputs, from {source}.\n\
                 To keep them as a test, save them as crates/differential/cases/NAME.jsonl.\n\n\
                 {}\n\nkernel: {kernel}\nmodel:  {model}",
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
        assert!(Disagreement::find("", "1\n2\n", "a\nb\n", "a\nb\n").is_none());
        let found = Disagreement::find("", "1\n2\n3\n", "a\nb\nc\n", "a\nx\ny\n").unwrap();
        assert_eq!(found.inputs, ["1", "2"]);
        assert_eq!((found.kernel.as_str(), found.model.as_str()), ("b", "x"));
    }

    #[test]
    fn a_model_that_says_too_little_or_too_much_disagrees() {
        for model in ["", "a\n", "a\nb\nc\n"] {
            assert!(Disagreement::find("", "1\n2\n", "a\nb\n", model).is_some(), "{model:?}");
        }
    }
}
