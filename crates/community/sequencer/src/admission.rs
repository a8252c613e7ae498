//! Whom a team's provider may bring in with no invitation, and as what.

use permit_member::{Grant, Name};
use permit_oidc::{Identity, Registration};
use serde::{Deserialize, Serialize};

/// The rule by which people who sign in at a provider are admitted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Admission {
    /// Newcomers are told all of it.
    pub provider: Registration,
    /// Claims with their values. A newcomer needs every one, and with none nobody is admitted.
    pub required: Vec<(String, String)>,
    pub pool: Pool,
}

/// The pool that a newcomer joins: a fixed one, or the one that a claim names.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pool {
    Named(String),
    FromClaim(String),
}

impl Admission {
    pub(crate) fn grant(&self, person: &Identity, weight: u8) -> Option<Grant> {
        let is_met = |(claim, value): &(String, String)| person.has(claim, value);
        if self.required.is_empty() || !self.required.iter().all(is_met) {
            return None;
        }
        let pool = match &self.pool {
            Pool::Named(name) => name,
            Pool::FromClaim(claim) => person.text(claim).filter(|name| !name.is_empty())?,
        };
        let name = Name::new(person.text("email").unwrap_or(&person.subject)).unwrap_or_default();
        Some(Grant { weight, pool: Name::new(pool)?, name })
    }
}
