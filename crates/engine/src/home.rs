//! The folder that holds the configuration, the keys and the database.

use crate::{Error, Result};
use permit_store::{DATABASE, create_private_folder, random, write_private};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use subtle::ConstantTimeEq;

#[derive(Debug, Clone, PartialEq)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    /// With no folder given, it is `permit` in the platform's data folder. It is created if missing.
    pub fn locate(explicit: Option<PathBuf>) -> Result<Self> {
        let root =
            explicit.or_else(|| Some(dirs::data_dir()?.join("permit"))).ok_or(Error::NoHome)?;
        let root = std::path::absolute(&root).map_err(permit_store::Error::file(&root))?;
        create_private_folder(&root)?;
        Ok(Self { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn config_path(&self) -> PathBuf {
        self.root.join("permit.toml")
    }

    pub fn database_path(&self) -> PathBuf {
        self.root.join(DATABASE)
    }

    /// The agents' bearer token. It is made on first use.
    pub fn token(&self) -> Result<String> {
        if !self.token_path().exists() {
            self.create_once(&self.token_path(), &new_token()?)?;
        }
        self.stored_token().map_or_else(|| self.rotate_token(), Ok)
    }

    /// Running servers refuse the old token at once.
    pub fn rotate_token(&self) -> Result<String> {
        let token = new_token()?;
        write_private(&self.token_path(), token.as_bytes())?;
        Ok(token)
    }

    pub fn accepts_token(&self, offered: &str) -> bool {
        self.stored_token().is_some_and(|token| token.as_bytes().ct_eq(offered.as_bytes()).into())
    }

    /// Of several processes that race to create an owner-only file, one wins and none fails.
    pub(crate) fn create_once(&self, path: &Path, text: &str) -> Result<()> {
        let create = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.root)?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist_noclobber(path).map(drop).map_err(|refusal| refusal.error)
        };
        match create() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            created => Ok(created.map_err(permit_store::Error::file(path))?),
        }
    }

    fn token_path(&self) -> PathBuf {
        self.root.join("token")
    }

    /// A file that was emptied or cut short holds no token.
    fn stored_token(&self) -> Option<String> {
        let text = std::fs::read_to_string(self.token_path()).ok()?;
        Some(text.trim().to_owned()).filter(|token| token.len() >= 32)
    }
}

fn new_token() -> Result<String> {
    Ok(format!("permit_{}", hex::encode(random::<32>()?)))
}
