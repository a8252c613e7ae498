//! The community's key, and where its log is kept.

use crate::log::{Log, Postgres, Sqlite};
use crate::{Admission, Error, Result, Sequencer};
use permit_base::{create_private_folder, now_ms};
use permit_member::{Act, Charter, Grant, Invitation, Key, Refusal, Secret, key_file};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A community's signing key and settings, as `issuer.json` holds them. Every server of the
/// community has a copy of that file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Issuer {
    format: u32,
    pub(crate) secret: Secret,
    /// A PostgreSQL URL. With none, the log is in `log.db` beside this file.
    pub database: Option<String>,
    /// A copy of what the log begins with.
    pub charter: Charter,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub admission: Option<Admission>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Issuer {
    /// If it fails or is cut off, it can be run again.
    pub fn found(home: &Path, charter: Charter, database: Option<String>) -> Result<Self> {
        charter.rules.check().map_err(Refusal::Flawed)?;
        let folder = home.join("community");
        let path = folder.join("issuer.json");
        let draft = folder.join("founding.json");
        if path.exists() {
            return Err(Error::Founded);
        }
        create_private_folder(&folder)?;
        let secret = key_file::read::<Self>(&draft)?
            .map_or_else(Secret::generate, |earlier| Ok(earlier.secret))?;
        let issuer = Self {
            format: key_file::FORMAT,
            secret,
            database,
            charter: charter.clone(),
            admission: None,
            folder,
        };
        key_file::write(&draft, &issuer)?;
        issuer.log().create()?;
        let founded =
            Sequencer::new(&issuer)?.append(now_ms(), |log| match log.replica().charter()? {
                None => log.issue(Act::Found { charter, time_ms: now_ms() }).map(drop),
                Some(earlier) => (earlier == charter).then_some(()).ok_or(Error::Founded),
            });
        founded.map_err(|error| {
            if matches!(error, Error::Tampered(_)) { Error::Founded } else { error }
        })?;
        key_file::write(&path, &issuer)?;
        std::fs::remove_file(&draft).map_err(permit_base::Error::file(&draft))?;
        Ok(issuer)
    }

    /// `PERMIT_COMMUNITY_DATABASE` takes the place of a PostgreSQL URL in the file.
    pub fn load(home: &Path) -> Result<Option<Self>> {
        let folder = home.join("community");
        let Some(issuer) = key_file::read::<Self>(&folder.join("issuer.json"))? else {
            return Ok(None);
        };
        let moved = std::env::var("PERMIT_COMMUNITY_DATABASE").ok().filter(|url| !url.is_empty());
        let database = issuer.database.map(|url| moved.unwrap_or(url));
        Ok(Some(Self { folder, database, ..issuer }))
    }

    /// Servers take it up when they next start.
    pub fn set_admission(&self, admission: Option<Admission>) -> Result<()> {
        let path = self.folder.join("issuer.json");
        let issuer = Self { admission, ..key_file::read::<Self>(&path)?.ok_or(Error::NotFounded)? };
        Ok(key_file::write(&path, &issuer)?)
    }

    pub fn key(&self) -> Key {
        self.secret.key()
    }

    pub fn invite(&self, grant: Grant, life: Duration) -> Result<Invitation> {
        if grant.weight > self.charter.rules.max_weight {
            return Err(Refusal::OutOfBounds.into());
        }
        let expires_ms = now_ms().saturating_add(permit_base::milliseconds(life));
        Ok(Invitation::issue(&self.secret, grant, expires_ms)?)
    }

    /// It connects when it is first used.
    pub(crate) fn log(&self) -> Box<dyn Log> {
        match &self.database {
            Some(url) => Box::new(Postgres::at(url)),
            None => Box::new(Sqlite::at(self.folder.join("log.db"))),
        }
    }
}
