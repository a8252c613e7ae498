//! The arguments of a tool, as confirmations and settings name them.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The keys that lead to a value in a call. Positions in an array count as one argument, so they
/// are left out. Every key is one that the tool's schema declares: an argument goes into the log and
/// into `recall`, where no untrusted text may.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Argument(pub Vec<String>);

impl Argument {
    pub(crate) fn member(&self, key: &str) -> Self {
        Self(self.0.iter().cloned().chain([key.to_owned()]).collect())
    }

    /// Whether a setting's `name`, such as `message.to`, is this argument or one that holds it.
    pub fn lies_within(&self, name: &str) -> bool {
        (1..=self.0.len())
            .filter_map(|depth| self.0.get(..depth))
            .any(|keys| keys.join(".") == name)
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}
