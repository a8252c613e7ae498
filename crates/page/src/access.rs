//! One-time links, and the sessions that they are exchanged for.
//!
//! Each is a file in the home, named for its secret's hash, that holds the time at which it ends. So
//! every process of the home honours them, and someone with only the database cannot make one.

use permit_engine::{Home, Result};
use permit_store::{Error, create_private_folder, now_ms, random, write_private};
use sha2::{Digest, Sha256};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const LINK_LIFE: Duration = Duration::from_mins(10);
const SESSION_LIFE: Duration = Duration::from_hours(30 * 24);

pub struct Access {
    links: Secrets,
    sessions: Secrets,
}

impl Access {
    pub fn of(home: &Home) -> Self {
        let secrets = |name, life| Secrets { folder: home.page_folder().join(name), life };
        Self { links: secrets("links", LINK_LIFE), sessions: secrets("sessions", SESSION_LIFE) }
    }

    /// The secret is in the fragment, which a browser sends to no server and no proxy's log.
    pub fn new_link(&self, page_url: &str) -> Result<String> {
        Ok(format!("{page_url}#link={}", self.links.issue()?))
    }

    /// Ends every session and unused link, and returns how many sessions there were.
    pub fn sign_out_everywhere(&self) -> Result<usize> {
        self.links.sweep(|_| true)?;
        self.sessions.sweep(has_ended)?;
        self.sessions.sweep(|_| true)
    }

    /// Spends a link. Of all who race for one, only one gets a session.
    pub(crate) fn sign_in(&self, link: &str) -> Result<Option<String>> {
        let is_ours = self.links.holds(link) && self.links.remove(link)?;
        is_ours.then(|| self.sessions.issue()).transpose()
    }

    pub(crate) fn admits(&self, session: &str) -> bool {
        self.sessions.holds(session)
    }

    pub(crate) fn sign_out(&self, session: &str) -> Result<()> {
        self.sessions.remove(session).map(drop)
    }
}

struct Secrets {
    folder: PathBuf,
    life: Duration,
}

impl Secrets {
    fn issue(&self) -> Result<String> {
        create_private_folder(&self.folder)?;
        self.sweep(has_ended)?;
        let secret = hex::encode(random::<24>()?);
        let end = u128::from(now_ms()) + self.life.as_millis();
        write_private(&self.path(&secret), end.to_string().as_bytes())?;
        Ok(secret)
    }

    fn holds(&self, secret: &str) -> bool {
        end_of(&self.path(secret)).is_some_and(|end| now_ms() < end)
    }

    fn remove(&self, secret: &str) -> Result<bool> {
        remove(&self.path(secret))
    }

    fn sweep(&self, is_due: fn(&Path) -> bool) -> Result<usize> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
            entries => entries.map_err(Error::file(&self.folder))?,
        };
        let paths = entries.flatten().map(|entry| entry.path());
        paths.filter(|path| is_due(path)).map(|path| remove(&path).map(usize::from)).sum()
    }

    fn path(&self, secret: &str) -> PathBuf {
        self.folder.join(hex::encode(Sha256::digest(secret)))
    }
}

fn end_of(path: &Path) -> Option<u64> {
    fs::read_to_string(path).ok()?.parse().ok()
}

fn has_ended(path: &Path) -> bool {
    end_of(path).is_some_and(|end| end <= now_ms())
}

/// Whether this call was the one that removed it.
fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        removed => Ok(removed.map(|()| true).map_err(Error::file(path))?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access() -> (tempfile::TempDir, Access) {
        let folder = tempfile::tempdir().unwrap();
        let access = Access::of(&Home::locate(Some(folder.path().into())).unwrap());
        (folder, access)
    }

    #[test]
    fn of_those_who_race_for_a_link_one_signs_in() {
        let (_folder, access) = access();
        let link = access.links.issue().unwrap();
        let sessions: Vec<_> = std::thread::scope(|scope| {
            let racers = [(); 8].map(|()| scope.spawn(|| access.sign_in(&link).unwrap()));
            racers.into_iter().filter_map(|racer| racer.join().unwrap()).collect()
        });
        assert_eq!(sessions.len(), 1);
        assert!(access.admits(&sessions[0]));
    }

    #[test]
    fn a_link_is_no_session_and_a_session_no_link() {
        let (_folder, access) = access();
        assert!(!access.admits(&access.links.issue().unwrap()));
        assert_eq!(access.sign_in(&access.sessions.issue().unwrap()).unwrap(), None);
    }

    #[test]
    fn what_has_ended_is_refused_and_swept_away() {
        let (_folder, mut access) = access();
        (access.links.life, access.sessions.life) = (Duration::ZERO, Duration::ZERO);
        assert_eq!(access.sign_in(&access.links.issue().unwrap()).unwrap(), None);
        assert!(!access.admits(&access.sessions.issue().unwrap()));
        access.sessions.issue().unwrap();
        assert_eq!(fs::read_dir(&access.sessions.folder).unwrap().count(), 1);
    }
}
