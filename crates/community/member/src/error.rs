//! Why an entry or a request is refused, and what else can go wrong.

use crate::{TEXT_BYTES, WRITE_ENTRIES};
use permit_protocol::{Flaw, Inert};
use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an entry or a request is refused. What is refused is not logged, and changes nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
pub enum Refusal {
    #[error("the bytes do not follow the format")]
    Malformed,
    #[error("the record has format version {0}, and this program knows only 1")]
    Version(u8),
    #[error("it is over the limit of {TEXT_BYTES} bytes of text or {WRITE_ENTRIES} entries")]
    Oversized,
    #[error("the text is missing, or is not the one that the record names")]
    WrongText,
    #[error("the signature is not valid for this community")]
    BadSignature,
    #[error("the key is no identity of this community")]
    UnknownIdentity,
    #[error("the identity was revoked")]
    Revoked,
    #[error("the identity has left")]
    Left,
    #[error("the author may not sign a record of this kind here")]
    WrongAuthor,
    #[error("the log has a record at this place in its author's chain already")]
    Replayed,
    #[error("the record does not follow its author's last one")]
    BrokenChain,
    #[error("no such item was ever submitted")]
    UnknownItem,
    #[error("the epoch ends too early")]
    EarlyEpoch,
    #[error("the founding geometry cannot work: {0}")]
    Flawed(Flaw),
    #[error("the weight is above the community's bound, or there are too many pools")]
    OutOfBounds,
    #[error("the key, the invitation or the person has been admitted before")]
    Admitted,
    #[error("the invitation is damaged, or is for another community")]
    BadInvitation,
    #[error("the provider's token is not valid for this key, or its holder may not join")]
    NotVouched,
    #[error("the community has no sign-in provider, so it takes an invitation")]
    NoProvider,
    #[error("the invitation has expired")]
    Expired,
    #[error("the request has no member's pass")]
    NoPass,
    #[error("the clocks of the member and the server differ by over five minutes")]
    Clock,
    #[error("the identity has sent too much, and must wait")]
    TooFast,
}

impl Refusal {
    /// Its name in the HTTP API and in the test vectors.
    pub fn code(&self) -> &'static str {
        self.into()
    }
}

/// Why a member could not do something. [`Error::hint`] gives the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(#[from] Refusal),
    #[error("it would have no effect: {0}")]
    Inert(#[from] Inert),
    #[error("this home is no member of a community")]
    NotAMember,
    #[error("this home is a member of a community already")]
    AlreadyAMember,
    #[error("`{0}` is no address of a community's server")]
    Address(String),
    #[error("{0} is plain HTTP, and is not on this machine")]
    PlainHttp(String),
    #[error("the community's server cannot be reached: {0}")]
    Unreachable(String),
    /// The words are the server's.
    #[error("the community's server refuses: {message}")]
    Server { code: String, message: String },
    #[error("the community's server gave no valid answer: {0}")]
    Unsound(&'static str),
    #[error("ALARM: {0}. Nothing that this community confirmed passes the gate any more")]
    Alarm(String),
    #[error("{} is damaged, or was written by a later version", .0.display())]
    Damaged(PathBuf),
    #[error("the copy of the community's state cannot be used: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the copy of the community's state is damaged: {0}")]
    Encoding(#[from] postcard::Error),
    #[error(transparent)]
    Provider(#[from] permit_oidc::Error),
    #[error("this cannot be stored: {0}")]
    Unstorable(#[from] serde_json::Error),
    #[error(transparent)]
    System(#[from] permit_base::Error),
}

impl Error {
    pub fn hint(&self) -> &'static str {
        let invitation = "Ask the community's operator for a new invitation.";
        match self {
            Self::Refused(Refusal::BadInvitation) => {
                "Copy the whole invitation, or ask for a new one."
            }
            Self::Refused(Refusal::Oversized) => "Publish a shorter block.",
            Self::Refused(Refusal::Flawed(flaw)) => flaw.hint(),
            Self::Refused(Refusal::OutOfBounds) => "Give a lower weight, or a pool that exists.",
            Self::Refused(_) | Self::Inert(_) => {
                "`permit community status` shows how things stand."
            }
            Self::NotAMember => "Run `permit community join URL INVITATION`.",
            Self::AlreadyAMember => "Run `permit community leave` first, or use another home.",
            Self::Address(_) => "Give it as https://HOST, with no login, query or fragment.",
            Self::PlainHttp(_) => "Use https, or give --allow-http if the network is yours alone.",
            Self::Server { code, .. }
                if ["admitted", "expired", "not_vouched", "no_provider"].contains(&&**code) =>
            {
                invitation
            }
            Self::Unreachable(_) | Self::Server { .. } | Self::Unsound(_) => {
                "Nothing is lost, and the next sync tries again. Until then, you confirm values yourself."
            }
            Self::Alarm(_) => {
                "Tell the operator. `permit community leave` and a new invitation start afresh."
            }
            Self::Damaged(_) | Self::Database(_) | Self::Encoding(_) => {
                "Check the disk and the version of permit. `permit community leave` discards the membership."
            }
            Self::Provider(error) => error.hint(),
            Self::Unstorable(_) => "Nothing changed. Send something simpler.",
            Self::System(error) => error.hint(),
        }
    }

    /// For a file that could not be read, and that says it has this format.
    pub(crate) fn of_format(path: &std::path::Path, found: u64) -> Self {
        match found {
            0 | 1 => Self::Damaged(path.into()),
            _ => permit_base::Error::NewerFormat { path: path.into(), found }.into(),
        }
    }
}
