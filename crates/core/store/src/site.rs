//! Where a home's data lives: in its folder, or on PostgreSQL with only the keys in the folder.

use crate::keys::{self, Keyring};
use crate::sql::postgres::{AdvisoryLock, Locks, Pool, RegistryTable};
use crate::{Error, Result};
use permit_base::create_private_folder;
use permit_base::files::private;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

const CONNECTIONS: usize = 16;

/// A home's folder, with the PostgreSQL servers that hold its data if it has any. Clones share
/// their connections.
#[derive(Clone)]
pub struct Site {
    home: PathBuf,
    servers: Option<Arc<Servers>>,
}

/// The connections of a site on PostgreSQL.
pub(crate) struct Servers {
    pub data: Pool,
    pub registry: RegistryTable,
    locks: Locks,
    is_anchored: bool,
    /// What the registry's entries are signed with.
    keys: Mutex<Option<Keyring>>,
}

/// A named lock among all processes of a site. Dropping it unlocks, and so does the death of its
/// process.
pub struct Lock {
    _file: Option<File>,
    _held: Option<AdvisoryLock>,
}

impl From<&Path> for Site {
    fn from(home: &Path) -> Self {
        Self { home: home.into(), servers: None }
    }
}

impl From<&Site> for Site {
    fn from(site: &Site) -> Self {
        site.clone()
    }
}

impl Site {
    /// With no `anchor_url` the registry is in the same database, and is rolled back with it.
    pub fn on_postgres(home: &Path, url: &str, anchor_url: Option<&str>) -> Result<Self> {
        let servers = Servers {
            data: Pool::new(url, CONNECTIONS)?,
            registry: RegistryTable::new(anchor_url.unwrap_or(url))?,
            locks: Locks::new(url)?,
            is_anchored: anchor_url.is_some_and(|anchor| anchor != url),
            keys: Mutex::default(),
        };
        Ok(Self { home: home.into(), servers: Some(servers.into()) })
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Whether processes with other folders may be using it too.
    pub fn is_shared(&self) -> bool {
        self.servers.is_some()
    }

    pub fn notices_rollback(&self) -> bool {
        self.servers.as_ref().is_none_or(|servers| servers.is_anchored)
    }

    /// Waits until no other process holds the lock of this name.
    pub fn lock(&self, name: &str) -> Result<Lock> {
        self.take(name, Locks::exclusive, File::lock)
    }

    /// Any number may hold it so.
    pub fn lock_shared(&self, name: &str) -> Result<Lock> {
        self.take(name, Locks::shared, File::lock_shared)
    }

    /// `false` also if that cannot be told.
    pub fn is_unlocked(&self, name: &str) -> bool {
        match &self.servers {
            Some(servers) => servers.locks.is_free(name).unwrap_or(false),
            None => private().open(self.lock_path(name)).is_ok_and(|file| file.try_lock().is_ok()),
        }
    }

    /// A hash of secrets that is safe to store. It changes when the keys are rotated.
    pub fn keyed_digest(&self, bytes: &[u8]) -> Result<[u8; 32]> {
        Ok(Keyring::load(&self.keys_path())?.keyed_digest(bytes))
    }

    /// Held while a home's tables or users are created, rebuilt, erased or given new keys.
    pub(crate) fn lock_setup(&self) -> Result<Lock> {
        create_private_folder(&self.home)?;
        self.lock("setup")
    }

    pub(crate) fn servers(&self) -> Option<&Servers> {
        self.servers.as_deref()
    }

    pub(crate) fn keys_path(&self) -> PathBuf {
        self.home.join(keys::FILE)
    }

    fn take(
        &self,
        name: &str,
        on_server: fn(&Locks, String) -> Result<AdvisoryLock>,
        on_file: fn(&File) -> std::io::Result<()>,
    ) -> Result<Lock> {
        if let Some(servers) = &self.servers {
            return Ok(Lock { _file: None, _held: Some(on_server(&servers.locks, name.into())?) });
        }
        let path = self.lock_path(name);
        let file = private().open(&path).and_then(|file| on_file(&file).map(|()| file));
        Ok(Lock { _file: Some(file.map_err(Error::file(&path))?), _held: None })
    }

    fn lock_path(&self, name: &str) -> PathBuf {
        self.home.join(format!("{name}.lock"))
    }
}

impl Servers {
    /// With the keys as their file has them now.
    pub fn with_keys<T>(&self, path: &Path, work: impl FnOnce(&Keyring) -> Result<T>) -> Result<T> {
        let mut held = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        let mut keys = held.take().map_or_else(|| Keyring::load(path), Ok)?;
        keys.refresh()?;
        work(held.insert(keys))
    }
}
