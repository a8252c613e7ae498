//! Identifiers. Each has a counter of its own, so that none says anything about another tier.

use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// Text that is not an identifier of the wanted kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IdError(&'static str);

impl fmt::Display for IdError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected an id such as {}12", self.0)
    }
}

impl std::error::Error for IdError {}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }

        impl FromStr for $name {
            type Err = IdError;

            fn from_str(text: &str) -> Result<Self, IdError> {
                let digits = text.strip_prefix($prefix).unwrap_or(text);
                digits.parse().map(Self).map_err(|_| IdError($prefix))
            }
        }
    };
}

id!(
    /// The agent's opaque name for an untrusted value. Only operations and pastes advance it.
    Handle, "$h"
);
id!(
    /// A block that the agent may read.
    ReadableId, "r"
);
id!(
    /// An untrusted block. The agent never sees one.
    UntrustedId, "u"
);
id!(
    /// A decision put before the user.
    PaneId, "p"
);
id!(
    /// A grant. It has the number of the pane on which it was made.
    GrantId, "g"
);

/// A block of either tier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockRef {
    Readable(ReadableId),
    Untrusted(UntrustedId),
}

impl fmt::Display for BlockRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Readable(id) => id.fmt(f),
            Self::Untrusted(id) => id.fmt(f),
        }
    }
}

/// A date, `YYYY-MM-DD`. It is an input: the kernel only repeats it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Day(pub String);

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
