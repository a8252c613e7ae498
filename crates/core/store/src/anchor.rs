//! The latest checkpoint, kept outside the database so that a rollback shows.
//!
//! On PostgreSQL it is an entry of the registry. In a folder it is a file with two slots that are
//! written in place and in turn. A torn write spoils one at most, and costs far less than a rename.

use crate::log::Checkpoint;
use crate::{Error, Kind, RegistryEntry, Result, Site};
use permit_base::create_private_folder;
use permit_base::crypto::sha256;
use permit_base::files::{private, sync_folder_of};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const FOLDER: &str = "checkpoints";
const SLOT: usize = 1024;
const SIZE_BITS: u32 = 40;

/// Where one user's latest checkpoint is kept, outside the database.
pub(crate) enum Anchor {
    File(Box<Slots>),
    Entry { site: Site, user: String },
}

impl Anchor {
    pub fn open(site: &Site, user: &str) -> Result<Self> {
        if !is_user_name(user) {
            return Err(Error::UserName(user.into()));
        }
        Ok(match site.is_shared() {
            true => Self::Entry { site: site.clone(), user: user.into() },
            false => Self::File(Slots::open(site.home(), user)?.into()),
        })
    }

    /// Everyone who has one.
    pub fn users(site: &Site) -> Result<Vec<String>> {
        if site.is_shared() {
            let entries = site.registry(Kind::Checkpoints).all(None)?;
            return Ok(entries.into_iter().map(|entry| entry.name).collect());
        }
        let folder = site.home().join(FOLDER);
        create_private_folder(&folder)?;
        let files = std::fs::read_dir(&folder).map_err(Error::file(&folder))?.flatten();
        let written = files.filter(|file| file.metadata().is_ok_and(|file| file.len() > 0));
        Ok(written.filter_map(|file| file.file_name().into_string().ok()).collect())
    }

    /// `None` if it is new, or holds no whole checkpoint.
    pub fn read(&self) -> Result<Option<Checkpoint>> {
        match self {
            Self::File(slots) => slots.read(),
            Self::Entry { site, user } => {
                let entry = site.registry(Kind::Checkpoints).get(user)?;
                Ok(entry.and_then(|entry| Checkpoint::parse_unverified(entry.value.as_bytes())))
            }
        }
    }

    /// Only ever forwards: another process may have got further already.
    pub fn advance(&mut self, checkpoint: &Checkpoint, note: &str) -> Result<()> {
        match self {
            Self::File(slots) => slots.advance(checkpoint, note),
            Self::Entry { site, user } => {
                let number = checkpoint.generation << SIZE_BITS | checkpoint.size;
                let entry = RegistryEntry { number, ..RegistryEntry::about(user, note.into()) };
                site.registry(Kind::Checkpoints).put_if_greater(&entry)
            }
        }
    }

    pub fn sync(&self) -> Result<()> {
        let Self::File(slots) = self else { return Ok(()) };
        slots.file.sync_data().map_err(Error::file(&slots.path))
    }

    /// Like `sync`, for a file that may be new.
    pub fn sync_with_name(&self) -> Result<()> {
        let Self::File(slots) = self else { return Ok(()) };
        self.sync()?;
        Ok(slots.path.ancestors().take(2).try_for_each(sync_folder_of)?)
    }

    pub fn remove(self) -> Result<()> {
        match self {
            Self::File(slots) => {
                std::fs::remove_file(&slots.path).map_err(Error::file(&slots.path))
            }
            Self::Entry { site, user } => site.registry(Kind::Checkpoints).remove(&user).map(drop),
        }
    }
}

/// An anchor's file, whose two slots each hold a checksum and a checkpoint.
pub(crate) struct Slots {
    path: PathBuf,
    file: File,
    /// The file as this process last wrote it, with its latest slot and checkpoint.
    written: Option<(Vec<u8>, usize, Checkpoint)>,
}

impl Slots {
    fn open(home: &Path, user: &str) -> Result<Self> {
        create_private_folder(&home.join(FOLDER))?;
        let path = home.join(FOLDER).join(user);
        let file = private().open(&path).map_err(Error::file(&path))?;
        Ok(Self { path, file, written: None })
    }

    fn read(&self) -> Result<Option<Checkpoint>> {
        let bytes = locked(&self.file, contents).map_err(Error::file(&self.path))?;
        Ok(self.latest(&bytes).map(|(_, checkpoint)| checkpoint))
    }

    fn advance(&mut self, checkpoint: &Checkpoint, note: &str) -> Result<()> {
        let written = locked(&self.file, |mut file| {
            let mut bytes = contents(file)?;
            let slot = match self.latest(&bytes) {
                Some((_, latest)) if latest.position() >= checkpoint.position() => return Ok(None),
                Some((slot, _)) => 1 - slot,
                None => 0,
            };
            let mut filled = [&sha256(note.as_bytes())[..], note.as_bytes()].concat();
            filled.resize(SLOT, 0);
            bytes.resize(2 * SLOT, 0);
            bytes.splice(slot * SLOT..(slot + 1) * SLOT, filled);
            file.rewind()?;
            file.write_all(&bytes)?;
            Ok(Some((bytes, slot, checkpoint.clone())))
        });
        self.written = written.map_err(Error::file(&self.path))?;
        Ok(())
    }

    fn latest(&self, bytes: &[u8]) -> Option<(usize, Checkpoint)> {
        if let Some((_, slot, checkpoint)) =
            self.written.as_ref().filter(|(ours, ..)| ours == bytes)
        {
            return Some((*slot, checkpoint.clone()));
        }
        let whole = bytes.chunks(SLOT).enumerate().filter_map(|(slot, bytes)| {
            let (sum, padded) = bytes.split_first_chunk::<32>()?;
            let note =
                padded.split(|byte| *byte == 0).next().filter(|note| sha256(note) == *sum)?;
            Some((slot, Checkpoint::parse_unverified(note)?))
        });
        whole.max_by_key(|(_, checkpoint)| checkpoint.position())
    }
}

/// A user's name is also a file's, and part of a checkpoint's origin.
pub fn is_user_name(name: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    (1..=64).contains(&name.len()) && name.bytes().all(is_allowed)
}

fn locked<T>(file: &File, work: impl FnOnce(&File) -> std::io::Result<T>) -> std::io::Result<T> {
    file.lock()?;
    let result = work(file);
    file.unlock()?;
    result
}

fn contents(mut file: &File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(2 * SLOT);
    file.seek(SeekFrom::Start(0))?;
    file.take(2 * SLOT as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
