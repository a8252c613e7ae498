//! Tells the other processes of a home where its review page is served, and whether it is watched.

use super::Home;
use crate::Result;
use permit_base::Error;
use permit_base::create_private_folder;
use std::fs::{self, File, TryLockError};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// An open page asks for news more often than this.
const WATCH: Duration = Duration::from_secs(15);

/// A locked file, named for the address. The system drops the lock when the process dies, so nobody
/// is sent to a port that another program may have taken since.
pub struct AddressFile {
    path: PathBuf,
    url: String,
    _lock: File,
}

impl AddressFile {
    /// Announces the address until this is dropped.
    pub fn create(home: &Home, mut address: SocketAddr) -> Result<Self> {
        match address {
            _ if !address.ip().is_unspecified() => {}
            SocketAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            SocketAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        }
        let folder = home.page_folder().join("addresses");
        create_private_folder(&folder)?;
        let path = folder.join(address.to_string());
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
        let url = home.origin().map_or_else(|| url_of(address), |origin| format!("{origin}/"));
        Ok(Self { _lock: lock.map_err(Error::file(&path))?, path, url })
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for AddressFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Home {
    pub fn page_folder(&self) -> PathBuf {
        self.root().join("page")
    }

    /// Where the review page is served now, if it is. It signs nobody in.
    pub fn page_url(&self) -> Option<String> {
        if let Some(origin) = self.origin() {
            return Some(format!("{origin}/"));
        }
        let entries = fs::read_dir(self.page_folder().join("addresses")).ok()?;
        let locked = entries.filter_map(|entry| {
            let entry = entry.ok()?;
            let address: SocketAddr = entry.file_name().to_str()?.parse().ok()?;
            let attempt = File::open(entry.path()).ok()?.try_lock_shared();
            matches!(attempt, Err(TryLockError::WouldBlock)).then_some(address)
        });
        locked.min().map(url_of)
    }

    /// Notes that the owner would see a new pane on the page by themselves.
    pub fn note_page_watched(&self) {
        let file = File::create(self.watch_path());
        // Without the note, a host merely offers the link as well.
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub fn is_page_watched(&self) -> bool {
        let noted = fs::metadata(self.watch_path()).and_then(|file| file.modified());
        noted.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < WATCH))
    }

    fn watch_path(&self) -> PathBuf {
        let folder = if self.is_owner() { self.page_folder() } else { self.own_folder() };
        folder.join("watched")
    }
}

fn url_of(address: SocketAddr) -> String {
    format!("http://{address}/")
}
