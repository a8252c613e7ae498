//! Who may use a home, and who they are at the team's provider.

use crate::engine::blocking;
use crate::{Error, Home, Result};
use permit_oidc::Identity;
use permit_store::{Filed, Kind, Lock};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Account {
    pub name: String,
    pub suspended: bool,
    #[serde(flatten)]
    pub login: Login,
}

/// An address can pass to someone else, so it counts only until a subject is known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Login {
    pub email: Option<String>,
    pub subject: Option<String>,
    /// The provider at which they first signed in.
    pub issuer: Option<String>,
}

impl Login {
    pub fn new(email: Option<String>, subject: Option<String>) -> Result<Self> {
        let is_plain =
            |text: &str| (1..=255).contains(&text.len()) && !text.contains(char::is_control);
        let is_address =
            |text: &str| is_plain(text) && text.contains('@') && !text.contains([' ', '<', ',']);
        let email = email.map(|email| email.trim().to_ascii_lowercase());
        match (email.as_deref().is_none_or(is_address), subject.as_deref().is_none_or(is_plain)) {
            (true, true) => Ok(Self { email, subject, issuer: None }),
            (false, _) => Err(Error::Login("the email is not one plain address")),
            (_, false) => Err(Error::Login("the subject is not 1 to 255 bytes of text")),
        }
    }

    pub(super) fn is_of(&self, identity: &Identity) -> bool {
        let email = identity.text("email").map(str::to_ascii_lowercase);
        self.issuer.as_ref().is_none_or(|issuer| *issuer == identity.issuer)
            && match &self.subject {
                Some(subject) => *subject == identity.subject,
                None => self.email.is_some() && self.email == email,
            }
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.email.is_some() && self.email == other.email
            || self.subject.is_some() && self.subject == other.subject
    }
}

impl Home {
    /// The owner always has one.
    pub fn account(&self) -> Result<Option<Account>> {
        let site = self.site()?;
        let login = site.registry(Kind::Users).get(self.user())?.map(|filed| login_in(&filed));
        let Some(login) = login.or_else(|| self.is_owner().then(Login::default)) else {
            return Ok(None);
        };
        let suspended = site.registry(Kind::Suspensions).get(self.user())?.is_some();
        Ok(Some(Account { name: self.user().into(), suspended, login }))
    }

    pub fn is_active(&self) -> Result<bool> {
        Ok(self.is_owner() || blocking(|| self.account())?.is_some_and(|it| !it.suspended))
    }

    pub(crate) fn check_active(&self) -> Result<()> {
        if self.is_owner() || !self.existing_account()?.suspended {
            return Ok(());
        }
        Err(Error::Suspended(self.user().into()))
    }

    pub(super) fn existing_account(&self) -> Result<Account> {
        self.account()?.ok_or_else(|| Error::NoUser(self.user().into()))
    }

    pub(super) fn keep_login(&self, login: &Login) -> Result<()> {
        let value = serde_json::to_string(login).map_err(permit_store::Error::from)?;
        Ok(self.site()?.registry(Kind::Users).put(&Filed::about(self.user(), value))?)
    }

    /// Held from a look at the accounts to the change that rests on it.
    pub(super) fn lock_accounts(&self) -> Result<Lock> {
        Ok(self.site()?.lock("accounts")?)
    }
}

pub(super) fn login_in(filed: &Filed) -> Login {
    serde_json::from_str(&filed.value).unwrap_or_default()
}
