//! Runs the kernel, or the protocol, and its compiled Lean model on the same inputs, and compares
//! every step.
//!
//! The model is sent the inputs and nothing else. Each side keeps a state of its own.

mod coverage;
mod error;
mod generate;
mod input;
mod model;
mod protocol;
mod render;
mod run;
mod shrink;
mod world;

pub use error::{Disagreement, Error};

use coverage::Coverage;
use error::Subject;
use generate::Generator;
use input::Input;
use model::Model;
use run::Run;
use std::ops::Range;
use std::path::Path;

/// The seeds that CI runs, for the kernel and for the protocol.
pub const QUICK_SEEDS: Range<u64> = 0..1000;
/// The fewest steps that CI may compare, for each.
const QUICK_STEPS: u64 = 100_000;

/// A running model, and the coverage of all that has been compared with it.
pub struct Comparison {
    model: Model,
    coverage: Coverage,
    protocol: protocol::Coverage,
}

impl Comparison {
    pub fn start() -> Result<Self, Error> {
        Ok(Self {
            model: Model::start()?,
            coverage: Coverage::new(),
            protocol: protocol::Coverage::new(),
        })
    }

    pub fn seeds(&mut self, seeds: Range<u64>) -> Result<(), Error> {
        for seed in seeds {
            let mut generator = Generator::new(seed);
            let mut run = Run::default();
            while let Some(input) = generator.next(&run.memory) {
                run.feed(input, |memory, event, step| {
                    self.coverage.count(memory, event, step);
                    generator.follow(memory, event, &step.next);
                })?;
            }
            self.check(&run, &format!("seed {seed}"))?;
        }
        Ok(())
    }

    pub fn protocol_seeds(&mut self, seeds: Range<u64>) -> Result<(), Error> {
        for seed in seeds {
            let run = protocol::generate(seed, &mut self.protocol)?;
            self.check_protocol(&run, &format!("seed {seed}"))?;
        }
        Ok(())
    }

    pub fn kept_cases(&mut self) -> Result<(), Error> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
        let unreadable = |error| Error::BadCase(folder.clone(), format!("{error}"));
        for entry in folder.read_dir().map_err(unreadable)? {
            self.case(&entry.map_err(unreadable)?.path())?;
        }
        Ok(())
    }

    /// A case is a run's inputs as JSON Lines.
    pub fn case(&mut self, file: &Path) -> Result<(), Error> {
        let bad = |reason| Error::BadCase(file.to_owned(), reason);
        let text = permit_base::text::read(file, 1024).map_err(|error| bad(error.to_string()))?;
        let text = text.trim_start();
        if text.starts_with(protocol::OPENING) {
            let run = protocol::Run::replay(text, &mut self.protocol);
            let run = run.map_err(|error| bad(error.to_string()))?;
            return self.check_protocol(&run, &file.display().to_string());
        }
        let inputs = serde_json::Deserializer::from_str(text);
        let mut run = Run::default();
        for input in inputs.into_iter::<Input>() {
            let input = input.map_err(|error| bad(error.to_string()))?;
            run.feed(input, |memory, event, step| self.coverage.count(memory, event, step))?;
        }
        self.check(&run, &file.display().to_string())
    }

    pub fn shrink(&mut self, found: Disagreement) -> Result<Disagreement, Error> {
        let model = &mut self.model;
        match found.subject {
            Subject::Kernel => {
                shrink::shrink(found, &mut |run, source| model.disagreement(run, source))
            }
            Subject::Protocol => {
                protocol::shrink(found, |run, source| model.protocol_disagreement(run, source))
            }
        }
    }

    pub fn steps(&self) -> u64 {
        self.coverage.steps + self.protocol.steps
    }

    pub fn coverage(&self) -> impl std::fmt::Display {
        &self.coverage
    }

    pub fn protocol_coverage(&self) -> impl std::fmt::Display {
        &self.protocol
    }

    pub fn require_coverage(&self) -> Result<(), Error> {
        let mut missed = self.coverage.missed();
        missed.extend(self.protocol.missed());
        let steps = self.coverage.steps.min(self.protocol.steps);
        missed.extend((steps < QUICK_STEPS).then(|| format!("{QUICK_STEPS} steps")));
        if missed.is_empty() { Ok(()) } else { Err(Error::NeverReached(missed)) }
    }

    fn check(&mut self, run: &Run, source: &str) -> Result<(), Error> {
        self.model.disagreement(run, source)?.map(Error::Disagreement).map_or(Ok(()), Err)
    }

    fn check_protocol(&mut self, run: &protocol::Run, source: &str) -> Result<(), Error> {
        let found = self.model.protocol_disagreement(run, source)?;
        found.map(Error::Disagreement).map_or(Ok(()), Err)
    }
}
