//! Erasure's work on the home's files. Callers hold the setup lock.

use crate::files::{private, sync_folder_of};
use crate::log::Record;
use crate::sql::Database;
use crate::{DATABASE, Error, Result};
use hex::FromHex;
use std::collections::HashSet;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// The commitments of what was erased, kept outside the database so that no restore undoes it.
const REGISTER: &str = "erased";
/// It exists from before an erasure commits until no file holds the bytes, so a crash only delays that.
const SCRUB_OWED: &str = "scrub.pending";

pub(crate) type Register = HashSet<[u8; 32]>;

pub(super) fn register(home: &Path, records: &[Arc<Record>]) -> Result<()> {
    let path = home.join(REGISTER);
    // Each starts its line, since a crash may have torn the last.
    let lines: String =
        records.iter().map(|r| format!("\n{}", hex::encode(r.commitment))).collect();
    let append = || {
        let mut file = private().append(true).open(&path)?;
        file.write_all(lines.as_bytes())?;
        file.sync_all()
    };
    append().map_err(Error::file(&path))
}

pub(crate) fn registered(home: &Path) -> Result<Register> {
    let path = home.join(REGISTER);
    let lines = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(Error::file(&path))?,
    };
    let parse = |line: &[u8]| FromHex::from_hex(line.trim_ascii()).ok();
    Ok(lines.split(|byte| *byte == b'\n').filter_map(parse).collect())
}

pub(crate) fn owe_scrub(home: &Path) -> Result<()> {
    let path = home.join(SCRUB_OWED);
    private().open(&path).map_err(Error::file(&path))?;
    sync_folder_of(&path)
}

pub(crate) fn scrub_if_owed(home: &Path, patience: Duration) -> Result<()> {
    let path = home.join(SCRUB_OWED);
    if !path.exists() {
        return Ok(());
    }
    Database::open(&home.join(DATABASE))?.scrub(patience)?;
    std::fs::remove_file(&path).map_err(Error::file(&path))
}

/// What repairs and restores kept of the database, or left behind when they were cut off.
pub(super) fn old_copies(home: &Path) -> Result<Vec<String>> {
    let files = std::fs::read_dir(home).map_err(Error::file(home))?.flatten();
    let is_copy = |name: &String| {
        let suffix = name.strip_prefix(DATABASE).unwrap_or_default();
        suffix.starts_with(".before-") || suffix.starts_with(".partial-")
    };
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(is_copy).collect();
    names.sort();
    Ok(names)
}

pub(super) fn remove(home: &Path, names: &[String]) -> Result<()> {
    for path in names.iter().map(|name| home.join(name)) {
        std::fs::remove_file(&path).map_err(Error::file(&path))?;
    }
    sync_folder_of(&home.join(DATABASE))
}
