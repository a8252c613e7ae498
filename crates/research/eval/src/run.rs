//! What every evaluation shares: a seed, progress, and a journal to resume from.

use crate::{Error, Result};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

pub(crate) type SeededRng = ChaCha8Rng;

/// A generator for one purpose. Each has a stream of its own, so that its draws never shift
/// another's.
pub(crate) fn seeded(seed: u64, stream: u64) -> SeededRng {
    let mut rng = SeededRng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}

/// The settings of one evaluation, and where its progress goes.
pub struct Run<'a> {
    pub seed: u64,
    /// Takes a seeded sample of this many cases.
    pub limit: Option<usize>,
    /// Each finished unit of work is added to it, and is not done again.
    pub journal: Option<PathBuf>,
    pub progress: &'a mut dyn FnMut(u64, u64),
}

impl Run<'_> {
    /// In their own order.
    pub(crate) fn sample<'b, T>(&self, all: &'b [T]) -> Vec<&'b T> {
        let mut places = Vec::from_iter(0..all.len());
        places.shuffle(&mut seeded(self.seed, 0));
        places.truncate(self.limit.unwrap_or(usize::MAX));
        places.sort_unstable();
        places.into_iter().filter_map(|place| all.get(place)).collect()
    }

    /// Does `work` on each named unit. `settings` must hold all else that its result depends on.
    pub(crate) fn each<U, T: Serialize + DeserializeOwned>(
        &mut self,
        settings: Value,
        units: &[(String, U)],
        mut work: impl FnMut(&U) -> Result<T>,
    ) -> Result<Vec<T>> {
        let heading = json!(["settings", settings]);
        let mut journal =
            self.journal.as_deref().map(|path| Journal::open(path, &heading)).transpose()?;
        let mut results = Vec::new();
        for (done, (name, unit)) in (0..).zip(units) {
            (self.progress)(done, units.len() as u64);
            let earlier = journal.as_ref().and_then(|it| T::deserialize(it.done.get(name)?).ok());
            let is_new = earlier.is_none();
            let result = earlier.map_or_else(|| work(unit), Ok)?;
            if let Some(journal) = journal.as_mut().filter(|_| is_new) {
                journal.append(&json!([name, result]))?;
            }
            results.push(result);
        }
        Ok(results)
    }
}

struct Journal<'a> {
    path: &'a Path,
    file: File,
    done: HashMap<String, Value>,
}

impl<'a> Journal<'a> {
    fn open(path: &'a Path, heading: &Value) -> Result<Self> {
        let mut text = String::new();
        let opened = File::options().read(true).append(true).create(true).open(path);
        let mut file = opened.map_err(|error| unusable(path, error))?;
        file.read_to_string(&mut text).map_err(|error| unusable(path, error))?;
        let first = text.lines().next().map(|line| serde_json::from_str::<Value>(line).ok());
        if first.as_ref().is_some_and(|first| first.as_ref() != Some(heading)) {
            return Err(unusable(path, "it is not of this evaluation with these settings"));
        }
        // A line that a crash cut short does not parse, and its unit is done again.
        let done = text.lines().filter_map(|line| serde_json::from_str(line).ok());
        let mut journal =
            Self { path, file, done: done.collect::<Vec<(String, Value)>>().into_iter().collect() };
        if first.is_none() {
            write!(journal.file, "{heading}").map_err(|error| unusable(path, error))?;
        }
        Ok(journal)
    }

    fn append(&mut self, line: &Value) -> Result<()> {
        self.file
            .write_all(format!("\n{line}").as_bytes())
            .map_err(|error| unusable(self.path, error))
    }
}

fn unusable(path: &Path, problem: impl ToString) -> Error {
    Error::Journal { place: path.display().to_string(), problem: problem.to_string() }
}
