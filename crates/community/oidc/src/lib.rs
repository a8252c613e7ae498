//! Signing in at a team's OpenID Connect provider, by the authorization code flow with PKCE.
//!
//! A server keeps nothing between the two halves of a sign-in, so any process can finish one.

mod http;
mod identity;
mod loopback;
mod provider;

pub use http::is_private;
pub use identity::Identity;
pub use provider::{Attempt, Provider, Registration};

pub type Result<T> = std::result::Result<T, Error>;

/// Its text may quote the provider.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the sign-in provider's address is neither https nor on this machine: {0}")]
    Address(String),
    #[error("the sign-in provider cannot be used: {0}")]
    Unusable(String),
    #[error("the sign-in was refused: {0}")]
    Refused(String),
}

impl Error {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Address(_) => "Give the provider's issuer as https://HOST.",
            Self::Unusable(_) => {
                "Check that it is running, and that the issuer is spelt as it spells it."
            }
            Self::Refused(_) => "Sign in again. If that fails too, tell the operator.",
        }
    }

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
