//! Talking to a provider. Only the feature `sign-in` compiles it.

mod http;
mod loopback;
mod provider;

pub use loopback::sign_in_here;
pub use provider::{Attempt, Provider};

use crate::Error;

impl Error {
    fn unusable(error: impl std::error::Error) -> Self {
        Self::Unusable(with_causes(&error))
    }

    fn refused(error: impl std::error::Error) -> Self {
        Self::Refused(with_causes(&error))
    }
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |cause| cause.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ").chars().take(400).collect()
}
