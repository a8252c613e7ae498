//! One home's membership: its key, its copy of the community's state, and what it has yet to send.

mod client;
mod outbox;
mod sync;

pub use sync::Synced;

use crate::{Act, Application, Error, Invitation, Key, Refusal, Replica, Result, Secret};
use crate::{Welcome, joining_nonce, key_file};
use client::Client;
use permit_base::{Error as SystemError, create_private_folder};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// The member's key and the server that it follows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Membership {
    format: u32,
    pub url: String,
    pub community: Key,
    secret: Secret,
}

/// A home that has joined a community, with its copy of the state and its outbox.
pub struct Member {
    folder: PathBuf,
    membership: Membership,
    replica: Replica,
}

/// What has come of this member's checks of the server.
#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    /// When the copy was last known to be the whole log.
    pub verified_ms: Option<u64>,
    /// Why the last sync failed.
    pub sync_error: Option<String>,
    /// It is never lifted.
    pub alarm: Option<String>,
}

impl Standing {
    /// Whether what the community promoted may pass the gate.
    pub fn has_authority(&self, now_ms: u64, max_age_ms: u64) -> bool {
        let is_recent = |time: u64| now_ms.checked_sub(time).is_some_and(|age| age <= max_age_ms);
        self.alarm.is_none() && self.sync_error.is_none() && self.verified_ms.is_some_and(is_recent)
    }
}

impl Membership {
    pub fn path(home: &Path) -> PathBuf {
        folder_in(home).join("member.json")
    }

    pub fn load(home: &Path) -> Result<Option<Self>> {
        key_file::read(&Self::path(home))
    }

    pub fn key(&self) -> Key {
        self.secret.key()
    }
}

impl Member {
    /// `cursor` is the size of the personal log: no earlier decision is ever shared.
    pub fn join(
        home: &Path,
        url: &str,
        invitation: &str,
        allow_http: bool,
        cursor: u64,
    ) -> Result<Self> {
        let community = Invitation::parse(invitation).ok_or(Refusal::BadInvitation)?.community();
        Self::apply(home, client::checked_url(url, allow_http)?, community, cursor, |_| {
            Ok(invitation.into())
        })
    }

    /// With no invitation to name the community, the server at `url` is believed about which it is.
    pub fn join_by_provider(
        home: &Path,
        url: &str,
        allow_http: bool,
        cursor: u64,
        show: &dyn Fn(&str),
    ) -> Result<Self> {
        let url = client::checked_url(url, allow_http)?;
        let client = Client::newcomer(&url)?;
        let Welcome { community, provider } = client.welcome()?;
        Self::apply(home, url, community, cursor, |key| {
            client.sign_in(provider, joining_nonce(community, key), show)
        })
    }

    fn apply(
        home: &Path,
        url: String,
        community: Key,
        cursor: u64,
        credential: impl FnOnce(Key) -> Result<String>,
    ) -> Result<Self> {
        let _lock = lock(&folder_in(home))?;
        if Membership::load(home)?.is_some() {
            return Err(Error::AlreadyAMember);
        }
        // The key is kept first, so that a lost answer does not waste the invitation.
        let draft = folder_in(home).join("joining.json");
        let earlier =
            key_file::read::<Membership>(&draft)?.filter(|earlier| earlier.community == community);
        let secret = earlier.map_or_else(Secret::generate, |earlier| Ok(earlier.secret))?;
        let membership = Membership { format: key_file::FORMAT, url, community, secret };
        key_file::write(&draft, &membership)?;
        let application =
            Application::sign(&membership.secret, community, credential(membership.key())?);
        Client::new(&membership)?.join(&application)?;

        let member = Self::open(home, membership)?;
        member.replica.db.execute("UPDATE standing SET cursor = ?", [cursor.cast_signed()])?;
        key_file::write(&Membership::path(home), &member.membership)?;
        fs::remove_file(&draft).map_err(SystemError::file(&draft))?;
        Ok(member)
    }

    pub fn open(home: &Path, membership: Membership) -> Result<Self> {
        // Named for the key, so that a process of an earlier membership cannot write into it.
        let folder = folder_in(home);
        let path = folder.join(format!("{}.db", membership.key()));
        Ok(Self { replica: Replica::open(&path, membership.community)?, folder, membership })
    }

    /// Tells the server if it can, which the result says. The membership ends either way.
    pub fn leave(home: &Path) -> Result<Result<()>> {
        let path = Membership::path(home);
        if !path.exists() {
            return Err(Error::NotAMember);
        }
        let notified = Membership::load(home).and_then(|membership| {
            Self::open(home, membership.ok_or(Error::NotAMember)?)?.send_leave()
        });
        let folder = folder_in(home);
        let _lock = lock(&folder)?;
        fs::remove_file(&path).map_err(SystemError::file(&path))?;
        for entry in fs::read_dir(&folder).map_err(SystemError::file(&folder))?.flatten() {
            if entry.file_name().to_string_lossy().contains(".db") {
                fs::remove_file(entry.path()).map_err(SystemError::file(&entry.path()))?;
            }
        }
        Ok(notified)
    }

    pub fn membership(&self) -> &Membership {
        &self.membership
    }

    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// With the state of the identities and the log as it is now.
    pub fn loaded(&mut self) -> Result<&Replica> {
        self.replica.load().map(|()| &self.replica)
    }

    pub fn standing(&self) -> Result<Standing> {
        let mut query =
            self.replica.db.prepare_cached("SELECT time, trouble, alarm FROM standing")?;
        Ok(query.query_row([], |row| {
            let verified_ms = row.get::<_, Option<i64>>(0)?.map(i64::cast_unsigned);
            Ok(Standing { verified_ms, sync_error: row.get(1)?, alarm: row.get(2)? })
        })?)
    }

    fn send_leave(&mut self) -> Result<()> {
        self.sync(&mut |_, _| {})?;
        self.post(|cursor| Ok::<_, Error>((cursor, vec![(Act::Leave {}, None)])))?;
        Client::new(&self.membership)?.send(&self.unsent()?)
    }
}

fn folder_in(home: &Path) -> PathBuf {
    home.join("member")
}

/// One process at a time joins, syncs or leaves. Dropping it unlocks.
fn lock(folder: &Path) -> Result<File> {
    create_private_folder(folder)?;
    let path = folder.join("lock");
    let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
    Ok(locked.map_err(SystemError::file(&path))?)
}
