//! Alarms for the owner, kept outside the database that they are about.

use crate::files::private;
use crate::{Error, Result, now_ms};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

const FILE: &str = "alarms.jsonl";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    pub time_ms: u64,
    pub message: String,
}

/// The alarms since the last repair or restore, oldest first.
pub fn alarms(home: &Path) -> Result<Vec<Alarm>> {
    let path = home.join(FILE);
    let lines = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(Error::file(&path))?,
    };
    // A crash may tear a line.
    let parse = |line| serde_json::from_slice(line).ok();
    Ok(lines.split(|byte| *byte == b'\n').filter_map(parse).collect())
}

pub(crate) fn clear(home: &Path) -> Result<()> {
    let path = home.join(FILE);
    match std::fs::remove_file(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(Error::file(&path)),
    }
}

/// Raises each alarm once, however often its cause is met.
pub(crate) struct Siren {
    home: PathBuf,
    raised: BTreeSet<String>,
    pub untold: Vec<String>,
}

impl Siren {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), raised: BTreeSet::new(), untold: Vec::new() }
    }

    /// The read is refused whether or not the alarm can be filed, so this cannot fail.
    pub fn raise(&mut self, message: String) {
        let filed = alarms(&self.home).unwrap_or_default();
        let is_new = !filed.iter().any(|alarm| alarm.message == message);
        let alarm = Alarm { time_ms: now_ms(), message };
        let was_filed = is_new && self.file(&alarm).is_ok();
        if self.raised.insert(alarm.message.clone()) || was_filed {
            self.untold.push(alarm.message);
        }
    }

    pub fn watch<T>(&mut self, result: Result<T>) -> Result<T> {
        if let Err(error @ (Error::Tampered(_) | Error::Replaced)) = &result {
            self.raise(error.to_string());
        }
        result
    }

    fn file(&self, alarm: &Alarm) -> std::io::Result<()> {
        let line = serde_json::to_string(alarm)? + "\n";
        private().append(true).open(self.home.join(FILE))?.write_all(line.as_bytes())
    }
}
