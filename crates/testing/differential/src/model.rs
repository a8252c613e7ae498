//! The compiled Lean model, as a child process. `proofs/Driver.lean` describes the exchange.

use crate::error::Subject;
use crate::run::Run;
use crate::{Disagreement, Error, protocol};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

const BUILT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../proofs/.lake/build/bin/driver");

/// The Lean model's driver process, which ends when its input is closed.
pub struct Model {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Model {
    pub fn start() -> Result<Self, Error> {
        let path = std::env::var_os("PERMIT_DRIVER").map_or(PathBuf::from(BUILT), PathBuf::from);
        let child = Command::new(&path).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let child = child.map_err(|error| Error::NoDriver(path, error))?;
        let (input, output) =
            child.stdin.zip(child.stdout).ok_or_else(|| io::Error::other("it has no pipes"))?;
        Ok(Self { input, output: BufReader::new(output) })
    }

    pub fn disagreement(&mut self, run: &Run, source: &str) -> Result<Option<Disagreement>, Error> {
        self.compare(Subject::Kernel, source, &run.inputs, &run.steps)
    }

    pub fn protocol_disagreement(
        &mut self,
        run: &protocol::Run,
        source: &str,
    ) -> Result<Option<Disagreement>, Error> {
        self.compare(Subject::Protocol, source, &run.inputs, &run.steps)
    }

    fn compare(
        &mut self,
        subject: Subject,
        source: &str,
        inputs: &[u8],
        steps: &[u8],
    ) -> Result<Option<Disagreement>, Error> {
        let text = |bytes| str::from_utf8(bytes).map_err(io::Error::other);
        let model = self.steps(inputs)?;
        Ok(Disagreement::find(subject, source, text(inputs)?, text(steps)?, text(&model)?))
    }

    fn steps(&mut self, inputs: &[u8]) -> io::Result<Vec<u8>> {
        self.input.write_all(format!("{}\n", inputs.len()).as_bytes())?;
        self.input.write_all(inputs)?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let length = header.trim().parse().map_err(|_| io::Error::other("it gave no answer"))?;
        let mut steps = vec![0; length];
        self.output.read_exact(&mut steps)?;
        Ok(steps)
    }
}
