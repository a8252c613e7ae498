//! The registry: small entries that must outlive a rollback of the database, and that whoever has
//! only the database must not be able to make.
//!
//! In a folder they are files, as safe as the keys beside them. On PostgreSQL they are signed rows.

use crate::anchor::is_user_name;
use crate::keys::Keyring;
use crate::site::Servers;
use crate::{Error, Result, Site};
use ed25519_dalek::Signer;
use permit_base::crypto::{sha256_of_parts, verifies};
use permit_base::files::sync_folder_of;
use permit_base::{create_private_folder, write_private};
use serde::{Deserialize, Serialize};
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

const FOLDER: &str = "registry";
/// A `number` that no other exceeds.
pub const FOR_EVER: u64 = i64::MAX.cast_unsigned();

/// A section of the registry, which has its own names. Its own name is stored, so it never changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// On PostgreSQL only. A folder has a faster form for them.
    Checkpoints,
    Alarms,
    ErasedRecords,
    /// Work that a crash must only delay.
    #[strum(to_string = "chores")]
    PendingWork,
    Users,
    ErasedUsers,
    Suspensions,
    Tokens,
    AdminTokens,
    Links,
    Sessions,
    Audits,
}

impl Kind {
    /// What goes when its user is erased.
    pub(crate) const PERSONAL: [Self; 8] = [
        Self::Users,
        Self::Tokens,
        Self::Links,
        Self::Sessions,
        Self::Suspensions,
        Self::Audits,
        Self::Alarms,
        Self::Checkpoints,
    ];
    pub(crate) const OF_THE_HOME: [Self; 4] =
        [Self::ErasedRecords, Self::PendingWork, Self::ErasedUsers, Self::AdminTokens];
}

/// An entry of the registry.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RegistryEntry {
    /// It has the form of a user's name, which 64 hex digits have too.
    #[serde(skip)]
    pub name: String,
    pub user: String,
    /// A time or a size, by which entries are ordered and removed.
    pub number: u64,
    pub value: String,
}

impl RegistryEntry {
    /// The one entry of its kind that a user has.
    pub fn about(user: &str, value: String) -> Self {
        Self { name: user.into(), user: user.into(), number: permit_base::now_ms(), value }
    }
}

/// An entry as PostgreSQL holds it. Nothing is believed until its signature is checked.
pub(crate) struct SignedEntry {
    pub kind: String,
    pub filed: RegistryEntry,
    pub signature: Vec<u8>,
}

/// The entries of one kind. One that is damaged or forged is not there.
pub struct Registry<'a> {
    site: &'a Site,
    kind: &'static str,
}

impl Site {
    pub fn registry(&self, kind: Kind) -> Registry<'_> {
        Registry { site: self, kind: kind.into() }
    }

    /// Puts every entry under the newest key, while the old one still verifies.
    pub(crate) fn re_sign_registry(&self) -> Result<()> {
        let Some(servers) = self.servers() else { return Ok(()) };
        for entry in servers.registry.everything()? {
            let renewed = |keys: &Keyring| {
                is_genuine(&entry, keys)
                    .then(|| signature(&entry.kind, &entry.filed, keys))
                    .transpose()
            };
            if let Some(signature) = servers.with_keys(&self.keys_path(), renewed)? {
                servers.registry.replace_signature(&entry, &signature)?;
            }
        }
        Ok(())
    }
}

impl Registry<'_> {
    /// When this returns, the entry is durable.
    pub fn put(&self, filed: &RegistryEntry) -> Result<()> {
        let path = self.path(&filed.name).ok_or_else(|| Error::UserName(filed.name.clone()))?;
        if let Some(servers) = self.site.servers() {
            return servers.registry.put(&self.signed(servers, filed)?);
        }
        if !self.folder().exists() {
            create_private_folder(&self.folder())?;
            self.folder().ancestors().take(2).try_for_each(sync_folder_of)?;
        }
        Ok(write_private(&path, &serde_json::to_vec(filed)?)?)
    }

    /// Leaves an entry whose number is no less. Only on PostgreSQL is that one step.
    pub(crate) fn put_if_greater(&self, filed: &RegistryEntry) -> Result<()> {
        if let Some(servers) = self.site.servers()
            && servers.registry.put_if_greater(&self.signed(servers, filed)?)?
        {
            return Ok(());
        }
        match self.get(&filed.name)? {
            Some(found) if found.number >= filed.number => Ok(()),
            _ => self.put(filed),
        }
    }

    pub fn get(&self, name: &str) -> Result<Option<RegistryEntry>> {
        let Some(path) = self.path(name) else { return Ok(None) };
        if let Some(servers) = self.site.servers() {
            let found = servers.registry.get(self.kind, name)?.filter(|it| it.filed.name == name);
            return Ok(self.genuine(servers, found.into_iter().collect())?.pop());
        }
        let bytes = unless_missing(fs::read(&path)).map_err(Error::file(&path))?;
        let filed = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(filed.map(|filed| RegistryEntry { name: name.into(), ..filed }))
    }

    /// Those of one user or of all, by number.
    pub fn all(&self, user: Option<&str>) -> Result<Vec<RegistryEntry>> {
        let mut all = match self.site.servers() {
            Some(servers) => self.genuine(servers, servers.registry.of_kind(self.kind, user)?)?,
            None => {
                let folder = self.folder();
                let files = unless_missing(fs::read_dir(&folder)).map_err(Error::file(&folder))?;
                let files = files.into_iter().flatten().flatten();
                let read = |file: fs::DirEntry| self.get(&file.file_name().to_string_lossy());
                files.filter_map(|file| read(file).transpose()).collect::<Result<_>>()?
            }
        };
        all.retain(|filed| user.is_none_or(|user| filed.user == user));
        all.sort_by(|a, b| (a.number, &a.name).cmp(&(b.number, &b.name)));
        Ok(all)
    }

    /// Says whether this call was the one that removed it.
    pub fn remove(&self, name: &str) -> Result<bool> {
        let Some(path) = self.path(name) else { return Ok(false) };
        if let Some(servers) = self.site.servers() {
            return servers.registry.remove(self.kind, name);
        }
        let removed = unless_missing(fs::remove_file(&path)).map_err(Error::file(&path))?;
        Ok(removed.map(|()| sync_folder_of(&path)).transpose()?.is_some())
    }

    /// Removes those of one user or of all, up to a number. Returns how many there were.
    pub fn remove_all(&self, user: Option<&str>, up_to: u64) -> Result<usize> {
        if let Some(servers) = self.site.servers() {
            return servers.registry.remove_all(self.kind, user, up_to.min(FOR_EVER).cast_signed());
        }
        let due = self.all(user)?.into_iter().filter(|filed| filed.number <= up_to);
        due.map(|filed| self.remove(&filed.name).map(usize::from)).sum()
    }

    fn signed(&self, servers: &Servers, filed: &RegistryEntry) -> Result<SignedEntry> {
        let signature =
            servers.with_keys(&self.site.keys_path(), |keys| signature(self.kind, filed, keys))?;
        Ok(SignedEntry { kind: self.kind.into(), filed: filed.clone(), signature })
    }

    /// The server may have answered with entries other than those that were asked for.
    fn genuine(&self, servers: &Servers, entries: Vec<SignedEntry>) -> Result<Vec<RegistryEntry>> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        servers.with_keys(&self.site.keys_path(), |keys| {
            let genuine =
                entries.into_iter().filter(|it| it.kind == self.kind && is_genuine(it, keys));
            Ok(genuine.map(|entry| entry.filed).collect())
        })
    }

    fn folder(&self) -> PathBuf {
        self.site.home().join(FOLDER).join(self.kind)
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        is_user_name(name).then(|| self.folder().join(name))
    }
}

fn signed_bytes(
    kind: &str,
    RegistryEntry { name, user, number, value }: &RegistryEntry,
) -> Vec<u8> {
    let number = number.to_string();
    let digest = sha256_of_parts([kind, name, user, &number, value].map(str::as_bytes));
    [b"permit registry\0", &digest[..]].concat()
}

fn signature(kind: &str, filed: &RegistryEntry, keys: &Keyring) -> Result<Vec<u8>> {
    Ok(keys.signer(keys.current())?.sign(&signed_bytes(kind, filed)).to_vec())
}

/// A retired key may have been stolen.
fn is_genuine(entry: &SignedEntry, keys: &Keyring) -> bool {
    let signed = signed_bytes(&entry.kind, &entry.filed);
    keys.signers().any(|key| verifies(&key.verifying_key(), &signed, &entry.signature))
}

fn unless_missing<T>(result: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
