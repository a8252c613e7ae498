//! Signing in at a team's OpenID Connect provider, by the authorization code flow with PKCE.
//!
//! A server keeps nothing between the two halves of a sign-in, so any process can finish one.
//! Without the feature `sign-in`, only the plain data that settings name is compiled.

mod identity;
mod registration;
#[cfg(feature = "sign-in")]
mod sign_in;

pub use identity::Identity;
pub use registration::{Registration, is_private};
#[cfg(feature = "sign-in")]
pub use sign_in::{Attempt, Provider, sign_in_here};

/// Fails, since this build cannot sign in.
#[cfg(not(feature = "sign-in"))]
pub async fn sign_in_here(_: Registration, _: String, _: impl FnOnce(&str)) -> Result<String> {
    Err(Error::NotBuilt)
}

pub type Result<T> = std::result::Result<T, Error>;

/// Why a sign-in failed. Its text may quote the provider.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the sign-in provider's address is neither https nor on this machine: {0}")]
    Address(String),
    #[error("the sign-in provider cannot be used: {0}")]
    Unusable(String),
    #[error("the sign-in was refused: {0}")]
    Refused(String),
    #[error("this program was built without the feature `sign-in` of permit-oidc")]
    NotBuilt,
}

impl Error {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Address(_) => "Give the provider's issuer as https://HOST.",
            Self::Unusable(_) => {
                "Check that it is running, and that the issuer is spelt as it spells it."
            }
            Self::Refused(_) => "Sign in again. If that fails too, tell the operator.",
            Self::NotBuilt => "Use the `permit` command, which has it.",
        }
    }
}
