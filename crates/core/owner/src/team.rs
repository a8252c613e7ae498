//! The users of a home. Each has a log, blocks, handles and panes of their own.

use crate::account::{
    Account, Login, account, check_active, check_owner, existing_account, is_active, keep_login,
    lock_accounts, login_in,
};
use crate::credentials::{Credentials, Secret};
use crate::report::{Report, Section};
use crate::{Error, Home, Owner, Result};
use hashlink::LruCache;
use permit_engine::blocking;
use permit_oidc::Identity;
use permit_store::{Kind, OWNER, RegistryEntry};
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// On SQLite each holds some files open.
const OPEN_MEMORIES: usize = 64;

/// The users of a home, as its owner manages them. Each change is a notice in the owner's log, and in the user's.
#[derive(Clone)]
pub struct Team {
    owner: Owner,
    open: Arc<Mutex<LruCache<String, Owner>>>,
}

impl Report {
    /// For [`Team::erase`], with the [`Team::old_copies`] that go with it.
    pub fn of_erasing_user(user: &str, old_copies: &[String], is_foreseen: bool) -> Self {
        let (headline, fate) = match is_foreseen {
            true => {
                (format!("All that {user} has stored here will be destroyed for good."), "will be")
            }
            false => (format!("Erased {user}."), "were"),
        };
        let copies = format!("Old copies of the database, with every user's data, {fate} deleted");
        let elsewhere = "Their data stays in earlier backups and exports, with the tools that it was \
                         sent to, and in a community if they published it";
        Self {
            taken: Vec::from_iter(Section::naming(copies, old_copies)),
            remarks: vec![Section::says(elsewhere)],
            ..Self::says(headline)
        }
    }
}

impl Team {
    /// The team of the owner's home. Any other user gets a team of themselves alone.
    pub fn of(owner: Owner) -> Self {
        Self { owner, open: Arc::new(Mutex::new(LruCache::new(OPEN_MEMORIES))) }
    }

    pub fn home(&self) -> &Home {
        self.owner.home()
    }

    /// Whether the user exists, and is not suspended.
    pub fn is_active(&self, user: &str) -> Result<bool> {
        is_active(&self.home_of(user)?)
    }

    /// A user's memory, even if they are suspended.
    pub fn memory(&self, user: &str) -> Result<Owner> {
        if user == self.owner.user() {
            return Ok(self.owner.clone());
        }
        if let Some(memory) = self.open().get(user) {
            return Ok(memory.clone());
        }
        let home = self.home_of(user)?;
        let memory = blocking(|| existing_account(&home).and_then(|_| self.open_for(&home)))?;
        self.open().insert(user.into(), memory.clone());
        Ok(memory)
    }

    /// Every user, by name.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        let site = check_owner(self.home())?.site()?;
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
        existing_account(&self.home_of(user)?)
    }

    pub fn create(&self, user: &str, login: &Login) -> Result<Account> {
        let home = self.home_of(user)?;
        let _accounts = lock_accounts(self.home())?;
        if account(&home)?.is_some() {
            return Err(Error::UserExists(user.into()));
        }
        self.check_unused(user, login)?;
        // The log comes first, since it refuses the name of someone who was erased.
        self.open_for(&home)?;
        keep_login(&home, login)?;
        self.note(user, "was created")
    }

    /// Whoever was signed in as this user is signed out.
    pub fn set_login(&self, user: &str, login: &Login) -> Result<Account> {
        self.change(user, "was given another sign-in", |home| {
            self.check_unused(user, login)?;
            keep_login(home, login)?;
            Credentials::of(home).sign_out_everywhere().map(drop)
        })
    }

    /// Their tokens and browsers are refused from the next request on. Their memory stays.
    pub fn suspend(&self, user: &str) -> Result<Account> {
        self.change(not_the_owner(user)?, "was suspended", |home| {
            home.site()?
                .registry(Kind::Suspensions)
                .put(&RegistryEntry::about(user, String::new()))?;
            Credentials::of(home).sign_out_everywhere().map(drop)
        })
    }

    pub fn resume(&self, user: &str) -> Result<Account> {
        self.change(not_the_owner(user)?, "may work again", |home| {
            Ok(home.site()?.registry(Kind::Suspensions).remove(user).map(drop)?)
        })
    }

    /// Earlier tokens stay good.
    pub fn issue_token(&self, user: &str) -> Result<String> {
        let token = Credentials::of(&self.home_of(user)?).issue(Secret::Token)?;
        self.note(user, "was issued a token").map(|_| token)
    }

    pub fn revoke_tokens(&self, user: &str) -> Result<Account> {
        self.change(not_the_owner(user)?, "had every token revoked", |home| {
            Credentials::of(home).revoke_all(Secret::Token).map(drop)
        })
    }

    /// A token for the admin API. Earlier ones stay good.
    pub fn issue_admin_token(&self) -> Result<String> {
        let credentials = Credentials::of(check_owner(self.home())?);
        self.owner.memory.notify("A token for the admin API was issued.".into(), None)?;
        credentials.issue(Secret::AdminToken)
    }

    /// Returns how many there were.
    pub fn revoke_admin_tokens(&self) -> Result<usize> {
        Credentials::of(check_owner(self.home())?).revoke_all(Secret::AdminToken)
    }

    /// For an export, which the user is told of.
    pub fn memory_to_export(&self, user: &str) -> Result<Owner> {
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
        let home = self.home_of(not_the_owner(user)?)?;
        let _accounts = lock_accounts(self.home())?;
        if home.site()?.registry(Kind::ErasedUsers).get(user)?.is_none() {
            existing_account(&home)?;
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
        self.owner.memory.notify(notice, None)?;
        Ok(unfinished)
    }

    /// A session for the user whom the provider has vouched for.
    pub fn sign_in(&self, identity: &Identity) -> Result<String> {
        let accounts = lock_accounts(self.home())?;
        let theirs = self.accounts()?.into_iter().filter(|it| it.login.is_of(identity));
        let Account { name, login, .. } =
            theirs.max_by_key(|it| it.login.subject.is_some()).ok_or(Error::UnknownIdentity)?;
        let home = self.home_of(&name)?;
        check_active(&home)?;
        if login.issuer.is_none() {
            let Identity { issuer, subject, .. } = identity.clone();
            keep_login(&home, &Login { issuer: Some(issuer), subject: Some(subject), ..login })?;
        }
        Credentials::of(&home).issue_while(Secret::Session, &accounts)
    }

    fn change(
        &self,
        user: &str,
        what: &str,
        work: impl FnOnce(&Home) -> Result<()>,
    ) -> Result<Account> {
        let home = self.home_of(user)?;
        let _accounts = lock_accounts(self.home())?;
        existing_account(&home)?;
        work(&home)?;
        self.note(user, what)
    }

    fn note(&self, user: &str, what: &str) -> Result<Account> {
        let (account, message) = (self.account(user)?, format!("User {user} {what}."));
        if user != OWNER {
            // A log that does not verify must not keep its user from being suspended.
            let _ =
                self.memory(user).and_then(|user| Ok(user.memory.notify(message.clone(), None)?));
        }
        self.owner.memory.notify(message, None)?;
        Ok(account)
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

    fn open_for(&self, home: &Home) -> Result<Owner> {
        Ok(Owner { memory: self.owner.memory.open_for(home)? })
    }

    fn home_of(&self, user: &str) -> Result<Home> {
        Ok(check_owner(self.home())?.for_user(user)?)
    }

    fn open(&self) -> MutexGuard<'_, LruCache<String, Owner>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn not_the_owner(user: &str) -> Result<&str> {
    (user != OWNER).then_some(user).ok_or(Error::IsTheOwner)
}
