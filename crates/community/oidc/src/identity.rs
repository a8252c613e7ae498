//! Who a provider says that someone is.

use serde_json::{Map, Value};

/// A person, by the claims of an ID token that has been verified.
#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    claims: Map<String, Value>,
}

impl Identity {
    /// Anyone can type another's address into their profile, so an unverified one is dropped.
    #[cfg(feature = "sign-in")]
    pub(crate) fn new(issuer: String, subject: String, mut claims: Map<String, Value>) -> Self {
        if claims.get("email_verified") != Some(&Value::Bool(true)) {
            claims.remove("email");
        }
        Self { issuer, subject, claims }
    }

    pub fn text(&self, claim: &str) -> Option<&str> {
        self.claims.get(claim)?.as_str()
    }

    /// Whether the claim is this value, or a list with it.
    pub fn has(&self, claim: &str, wanted: &str) -> bool {
        let is_wanted = |value: &Value| match value {
            Value::String(text) => text == wanted,
            Value::Bool(flag) => wanted.parse() == Ok(*flag),
            _ => false,
        };
        match self.claims.get(claim) {
            Some(Value::Array(values)) => values.iter().any(is_wanted),
            value => value.is_some_and(is_wanted),
        }
    }
}
