//! Who may use a home, and who they are at the team's provider.

use crate::{Error, Home, Result};
use permit_engine::blocking;
use permit_oidc::Identity;
use permit_store::{Kind, Lock, RegistryEntry};
use serde::{Deserialize, Serialize};
use std::fmt;

/// One user of a home.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Account {
    pub name: String,
    pub suspended: bool,
    #[serde(flatten)]
    pub login: Login,
}

/// Who a user is at the team's provider. An address can pass to someone else, so it counts only until a subject is known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Login {
    pub email: Option<String>,
    pub subject: Option<String>,
    /// The provider at which they first signed in.
    pub issuer: Option<String>,
}

/// One row of a list of users. It is inert.
impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, suspended, login } = self;
        let state = if *suspended { "suspended" } else { "active" };
        match login.email.as_ref().or(login.subject.as_ref()) {
            Some(known_as) => {
                write!(f, "{name:<20} {state:<10} {}", permit_display::line(known_as))
            }
            None => write!(f, "{name:<20} {state}"),
        }
    }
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

    pub(crate) fn is_of(&self, identity: &Identity) -> bool {
        let email = identity.text("email").map(str::to_ascii_lowercase);
        self.issuer.as_ref().is_none_or(|issuer| *issuer == identity.issuer)
            && match &self.subject {
                Some(subject) => *subject == identity.subject,
                None => self.email.is_some() && self.email == email,
            }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.email.is_some() && self.email == other.email
            || self.subject.is_some() && self.subject == other.subject
    }
}

/// The account of the home's user. The owner always has one.
pub(crate) fn account(home: &Home) -> Result<Option<Account>> {
    let site = home.site()?;
    let login = site.registry(Kind::Users).get(home.user())?.map(|filed| login_in(&filed));
    let Some(login) = login.or_else(|| home.is_owner().then(Login::default)) else {
        return Ok(None);
    };
    let suspended = site.registry(Kind::Suspensions).get(home.user())?.is_some();
    Ok(Some(Account { name: home.user().into(), suspended, login }))
}

pub(crate) fn is_active(home: &Home) -> Result<bool> {
    Ok(home.is_owner() || blocking(|| account(home))?.is_some_and(|it| !it.suspended))
}

pub(crate) fn check_active(home: &Home) -> Result<()> {
    if home.is_owner() || !existing_account(home)?.suspended {
        return Ok(());
    }
    Err(Error::Suspended(home.user().into()))
}

pub(crate) fn existing_account(home: &Home) -> Result<Account> {
    account(home)?.ok_or_else(|| Error::NoUser(home.user().into()))
}

pub(crate) fn keep_login(home: &Home, login: &Login) -> Result<()> {
    let value = serde_json::to_string(login).map_err(permit_store::Error::from)?;
    Ok(home.site()?.registry(Kind::Users).put(&RegistryEntry::about(home.user(), value))?)
}

/// Held from a look at the accounts to the change that rests on it.
pub(crate) fn lock_accounts(home: &Home) -> Result<Lock> {
    Ok(home.site()?.lock("accounts")?)
}

/// Refuses any user but the home's owner, for work on all users at once.
pub fn check_owner(home: &Home) -> Result<&Home> {
    home.is_owner().then_some(home).ok_or(Error::OwnerOnly)
}

pub(crate) fn login_in(filed: &RegistryEntry) -> Login {
    serde_json::from_str(&filed.value).unwrap_or_default()
}
