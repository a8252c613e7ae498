//! How a key gets in, and how it shows the server that it is in.

use crate::bytes::{decode, encode, fields};
use crate::{Digest, Key, Name, Refusal, Result, Secret};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

const INVITATION: &str = "permit-invite-";
const GRANT: &[u8] = b"permit community invitation\0";
const APPLICATION: &[u8] = b"permit community application\0";
const JOINING: &[u8] = b"permit community joining\0";
const PERSON: &[u8] = b"permit community person\0";
const PASS: &[u8] = b"permit community pass\0";
/// How far the clocks of a member and the server may differ.
pub(crate) const SKEW_MS: u64 = 5 * 60_000;

/// What an identity is to be admitted as.
#[derive(Debug, Clone, PartialEq)]
pub struct Grant {
    pub weight: u8,
    pub pool: Name,
    pub name: Name,
}

/// A signed offer to admit one identity. It names the community, so a newcomer need not trust the
/// server's address. The log records its ticket, so it needs no table.
#[derive(Debug, Clone)]
pub struct Invitation {
    terms: Terms,
    signature: [u8; 64],
}

#[derive(Debug, Clone)]
struct Terms {
    community: Key,
    nonce: [u8; 16],
    expires_ms: u64,
    grant: Grant,
}

fields!(Grant: weight, pool, name);
fields!(Terms: community, nonce, expires_ms, grant);
fields!(Invitation: terms, signature);

impl Invitation {
    pub fn issue(issuer: &Secret, grant: Grant, expires_ms: u64) -> Result<Self> {
        let terms =
            Terms { community: issuer.key(), nonce: permit_base::random()?, expires_ms, grant };
        Ok(Self { signature: issuer.sign(&[GRANT, &encode(&terms)].concat()), terms })
    }

    /// `None` unless the community that it names has signed it. Mail may have wrapped it.
    pub fn parse(text: &str) -> Option<Self> {
        let text = String::from_iter(text.split_whitespace());
        let Self { terms, signature } =
            decode(&BASE64.decode(text.strip_prefix(INVITATION)?).ok()?)?;
        let is_signed = terms.community.signed(&[GRANT, &encode(&terms)].concat(), &signature);
        is_signed.then_some(Self { terms, signature })
    }

    pub fn community(&self) -> Key {
        self.terms.community
    }

    /// Its ticket and its grant, if this community issued it and it has not expired.
    pub fn redeem(self, community: Key, now_ms: u64) -> Result<(Digest, Grant), Refusal> {
        let Terms { community: issuer, nonce, expires_ms, grant } = self.terms;
        match issuer == community {
            true if now_ms < expires_ms => Ok((Digest::of(&[GRANT, &nonce]), grant)),
            true => Err(Refusal::Expired),
            false => Err(Refusal::BadInvitation),
        }
    }
}

impl std::fmt::Display for Invitation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{INVITATION}{}", BASE64.encode(encode(self)))
    }
}

/// A request to be admitted. It is signed, so that nobody can apply with another's key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Application {
    pub key: Key,
    pub credential: String,
    #[serde(with = "hex")]
    signature: Vec<u8>,
}

impl Application {
    pub fn sign(secret: &Secret, community: Key, credential: String) -> Self {
        let signature = secret.sign(&[APPLICATION, &community.0, credential.as_bytes()].concat());
        Self { key: secret.key(), credential, signature: signature.into() }
    }

    pub fn verify(&self, community: Key) -> Result<(), Refusal> {
        let message = [APPLICATION, &community.0, self.credential.as_bytes()].concat();
        self.key.signed(&message, &self.signature).then_some(()).ok_or(Refusal::BadSignature)
    }
}

/// What a server tells a newcomer who has no invitation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Welcome {
    pub community: Key,
    pub provider: permit_oidc::Registration,
}

/// The nonce of the ID token with which `key` applies. Whoever else gets that token cannot use it.
pub fn joining_nonce(community: Key, key: Key) -> String {
    Digest::of(&[JOINING, &community.0, &key.0]).to_string()
}

/// One person at a provider has one ticket, and so one identity for good.
pub fn ticket_of(community: Key, person: &permit_oidc::Identity) -> Digest {
    let issuer = Digest::of(&[person.issuer.as_bytes()]);
    Digest::of(&[PERSON, &community.0, &issuer.0, person.subject.as_bytes()])
}

/// A bearer token that a member signs for itself. It is good for some minutes.
pub struct Pass {
    key: Key,
    time_ms: u64,
    signature: [u8; 64],
}

fields!(Pass: key, time_ms, signature);

impl Pass {
    pub fn sign(secret: &Secret, community: Key, time_ms: u64) -> String {
        let signature = secret.sign(&[PASS, &community.0, &time_ms.to_be_bytes()].concat());
        BASE64.encode(encode(&Self { key: secret.key(), time_ms, signature }))
    }

    /// Whose it is.
    pub fn verify(token: &str, community: Key, now_ms: u64) -> Result<Key, Refusal> {
        let parsed = BASE64.decode(token).ok().and_then(|bytes| decode(&bytes));
        let Self { key, time_ms, signature } = parsed.ok_or(Refusal::NoPass)?;
        match key.signed(&[PASS, &community.0, &time_ms.to_be_bytes()].concat(), &signature) {
            true if time_ms.abs_diff(now_ms) <= SKEW_MS => Ok(key),
            true => Err(Refusal::Clock),
            false => Err(Refusal::BadSignature),
        }
    }
}
