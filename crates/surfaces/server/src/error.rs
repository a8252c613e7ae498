//! What can keep the server from starting, or from serving a user.

/// An error for the operator.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Owner(#[from] permit_owner::Error),
    #[error(transparent)]
    Gateway(#[from] permit_gateway::Error),
    #[error("cannot serve HTTP: {0}")]
    Listen(#[source] std::io::Error),
    #[error("PERMIT_LOG is not one of error, warn, info, debug and off")]
    LogLevel,
}

impl From<permit_engine::Error> for Error {
    fn from(error: permit_engine::Error) -> Self {
        Self::Owner(error.into())
    }
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> String {
        match self {
            Self::Owner(error) => error.hint(),
            Self::Gateway(error) => error.hint(),
            Self::Listen(_) => "Give another address with `--listen`.".into(),
            Self::LogLevel => "Set it to one of those, or unset it.".into(),
        }
    }
}
