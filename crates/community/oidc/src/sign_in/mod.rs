//! Talking to a provider. Only the feature `sign-in` compiles it.

mod http;
mod loopback;
mod provider;

pub use loopback::sign_in_here;
pub use provider::{Attempt, Provider};

use crate::Error;

impl Error {
    fn unusable(error: impl std::error::Error) -> Self {
        Self::Unusable(quoted(&error))
    }

    fn refused(error: impl std::error::Error) -> Self {
        Self::Refused(quoted(&error))
    }
}

fn quoted(error: &dyn std::error::Error) -> String {
    permit_base::with_causes(error).chars().take(400).collect()
}
