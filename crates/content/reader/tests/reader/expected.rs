//! Checks that an answer is right, or is declined where that is allowed.

use crate::*;

pub enum Expected {
    /// It must give this.
    Is(Value),
    /// It may give this, or decline.
    May(Value),
    /// No value would be right.
    Silent,
}
pub use Expected::Silent;

pub fn is(value: impl Into<Value>) -> Expected {
    Expected::Is(value.into())
}

pub fn may(value: impl Into<Value>) -> Expected {
    Expected::May(value.into())
}

#[track_caller]
pub fn ask(input: impl ToString, cases: &[(Kind, &str, Expected)]) {
    let (blocks, mut wrong) = ([block(input)], Vec::new());
    for (kind, question, expected) in cases {
        let found = run(&query(question, *kind), &blocks).map(|found| found.value);
        let is_right = match (&found, expected) {
            (Ok(value), Expected::Is(right) | Expected::May(right)) => value == right,
            (Ok(_), Silent) | (Err(_), Expected::Is(_)) => false,
            // A reason is a cause, and then a next step.
            (Err(reason), _) => reason.contains("; "),
        };
        wrong.extend((!is_right).then(|| format!("{kind:?} {question:?}: {found:?}")));
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
