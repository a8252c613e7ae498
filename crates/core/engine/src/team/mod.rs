//! The users of a home. Each has a log, blocks, handles and panes of their own.

mod account;
mod secrets;

pub use account::{Account, Login};
pub use secrets::{LINK_LIFE, Secret};

use crate::engine::blocking;
use crate::{Error, Home, Memory, Result};
use account::login_in;
use hashlink::LruCache;
use permit_oidc::Identity;
use permit_store::{Filed, Kind, OWNER};
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// On SQLite each holds some files open.
const OPEN_MEMORIES: usize = 64;

/// What the owner does for the others. Each change is a notice in the owner's log, and in the user's.
#[derive(Clone)]
pub struct Team {
    owner: Memory,
    open: Arc<Mutex<LruCache<String, Memory>>>,
}

impl Team {
    /// `memory` is the owner's. Nothing but that user's own memory is given for any other.
    pub fn of(memory: Memory) -> Self {
        Self { owner: memory, open: Arc::new(Mutex::new(LruCache::new(OPEN_MEMORIES))) }
    }

    pub fn home(&self) -> &Home {
        self.owner.home()
    }

    /// A suspended user's too.
    pub fn memory(&self, user: &str) -> Result<Memory> {
        if user == self.owner.user() {
            return Ok(self.owner.clone());
        }
        if let Some(memory) = self.open().get(user) {
            return Ok(memory.clone());
        }
        let home = self.home_of(user)?;
        let memory = blocking(|| home.existing_account().and_then(|_| self.owner.of_user(&home)))?;
        self.open().insert(user.into(), memory.clone());
        Ok(memory)
    }

    /// By name.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        let site = self.home().as_owner()?.site()?;
        let suspensions = site.registry(Kind::Suspensions).all(None)?;
        let suspended = BTreeSet::from_iter(suspensions.into_iter().map(|filed| filed.name));
        let mut logins = BTreeMap::from([(OWNER.to_owned(), Login::default())]);
        logins.extend(
            site.registry(Kind::Users).all(None)?.iter().map(|it| (it.name.clone(), login_in(it))),
        );
        let account = |(name, login)| Account { suspended: suspended.contains(&name), name, login };
        Ok(logins.into_iter().map(account).collect())
    }

    pub fn account(&self, user: &str) -> Result<Account> {
        self.home_of(user)?.existing_account()
    }

    pub fn create(&self, user: &str, login: &Login) -> Result<Account> {
        let (home, _accounts) = (self.home_of(user)?, self.home().lock_accounts()?);
        if home.account()?.is_some() {
            return Err(Error::UserExists(user.into()));
        }
        self.check_unused(user, login)?;
        // The log comes first, since it refuses the name of someone who was erased.
        self.owner.of_user(&home)?;
        home.keep_login(login)?;
        self.note(user, "was created")
    }

    /// Whoever was signed in as this user is signed out.
    pub fn set_login(&self, user: &str, login: &Login) -> Result<Account> {
        self.change(user, "was given another sign-in", |home| {
            self.check_unused(user, login)?;
            home.keep_login(login)?;
            home.sign_out_everywhere().map(drop)
        })
    }

    /// Their tokens and browsers are refused from the next request on. Their memory stays.
    pub fn suspend(&self, user: &str) -> Result<Account> {
        self.change(not_the_owner(user)?, "was suspended", |home| {
            home.site()?.registry(Kind::Suspensions).put(&Filed::about(user, String::new()))?;
            home.sign_out_everywhere().map(drop)
        })
    }

    pub fn resume(&self, user: &str) -> Result<Account> {
        self.change(not_the_owner(user)?, "may work again", |home| {
            Ok(home.site()?.registry(Kind::Suspensions).remove(user).map(drop)?)
        })
    }

    /// Earlier tokens stay good.
    pub fn issue_token(&self, user: &str) -> Result<String> {
        let token = self.home_of(user)?.issue(Secret::Token)?;
        self.note(user, "was issued a token").map(|_| token)
    }

    pub fn revoke_tokens(&self, user: &str) -> Result<Account> {
        self.change(not_the_owner(user)?, "had every token revoked", |home| {
            home.revoke_all(Secret::Token).map(drop)
        })
    }

    /// For an export, which the user is told of.
    pub fn memory_to_export(&self, user: &str) -> Result<Memory> {
        self.note(user, "had their memory exported")?;
        self.memory(user)
    }

    /// The copies of the database that repairs and restores kept. They hold every user's data, so
    /// erasing one user deletes them.
    pub fn old_copies(&self) -> Result<Vec<String>> {
        Ok(permit_store::erasure::old_copies(self.home().root())?)
    }

    /// It can be run again if it is cut off. It returns why the bytes may still be on disk.
    pub fn erase(&self, user: &str) -> Result<Option<String>> {
        let (home, _accounts) = (self.home_of(not_the_owner(user)?)?, self.home().lock_accounts()?);
        if home.site()?.registry(Kind::ErasedUsers).get(user)?.is_none() {
            home.existing_account()?;
        }
        self.open().remove(user);
        let old_copies = self.old_copies()?.join(", ");
        let unfinished = permit_store::admin::erase_user(home.site()?, user)?;
        // If they are no member or its server is away, their key goes all the same.
        let _ = permit_member::Member::leave(&home.own_folder());
        match std::fs::remove_dir_all(home.own_folder()) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed.map_err(permit_store::Error::file(&home.own_folder()))?,
        }
        let mut notice = format!("User {user} was erased.");
        if !old_copies.is_empty() {
            notice += &format!(" Old copies of the database went too: {old_copies}.");
        }
        self.owner.notify(notice, None)?;
        Ok(unfinished)
    }

    /// A session for the user whom the provider has vouched for.
    pub fn sign_in(&self, identity: &Identity) -> Result<String> {
        let accounts = self.home().lock_accounts()?;
        let theirs = self.accounts()?.into_iter().filter(|it| it.login.is_of(identity));
        let Account { name, login, .. } =
            theirs.max_by_key(|it| it.login.subject.is_some()).ok_or(Error::Stranger)?;
        let home = self.home_of(&name)?;
        home.check_active()?;
        if login.issuer.is_none() {
            let Identity { issuer, subject, .. } = identity.clone();
            home.keep_login(&Login { issuer: Some(issuer), subject: Some(subject), ..login })?;
        }
        home.issue_while(Secret::Session, &accounts)
    }

    fn change(
        &self,
        user: &str,
        what: &str,
        work: impl FnOnce(&Home) -> Result<()>,
    ) -> Result<Account> {
        let (home, _accounts) = (self.home_of(user)?, self.home().lock_accounts()?);
        home.existing_account()?;
        work(&home)?;
        self.note(user, what)
    }

    fn note(&self, user: &str, what: &str) -> Result<Account> {
        let (account, message) = (self.account(user)?, format!("User {user} {what}."));
        if user != OWNER {
            // A log that does not verify must not keep its user from being suspended.
            let _ = self.memory(user).and_then(|memory| memory.notify(message.clone(), None));
        }
        self.owner.notify(message, None).map(|()| account)
    }

    fn check_unused(&self, user: &str, login: &Login) -> Result<()> {
        if *login == Login::default() {
            return Ok(());
        }
        match self.accounts()?.iter().any(|it| it.name != user && it.login.overlaps(login)) {
            true => Err(Error::Login("another user signs in with that email or subject")),
            false => Ok(()),
        }
    }

    fn home_of(&self, user: &str) -> Result<Home> {
        self.home().as_owner()?.for_user(user)
    }

    fn open(&self) -> MutexGuard<'_, LruCache<String, Memory>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn not_the_owner(user: &str) -> Result<&str> {
    (user != OWNER).then_some(user).ok_or(Error::IsTheOwner)
}
